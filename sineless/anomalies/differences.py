"""The main way in which something unusual differs from what was expected."""

from typing import NamedTuple

import numpy as np

from sineless.anomalies.result import Difference
from sineless.kernels.arrays import Floats


class Contrast(NamedTuple):
    difference: Difference
    value: float
    expected_value: float


def contrast(observed: Floats, expected: Floats, examples: Floats) -> Contrast:
    """Of one channel. `examples` are rows of ordinary data, with the noise that `expected` lacks."""
    rest = observed - expected
    if np.nanmean(rest) ** 2 > np.nanvar(rest):
        side: Difference = "higher" if np.nanmean(rest) > 0 else "lower"
        return Contrast(side, float(np.nanmean(observed)), float(np.nanmean(expected)))
    return Contrast("shape", float(np.nanstd(observed)), float(np.nanstd(expected)))
