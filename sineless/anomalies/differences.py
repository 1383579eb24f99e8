"""The main way in which something unusual differs from what was expected."""

from typing import NamedTuple

import numpy as np

from sineless.anomalies.result import Difference
from sineless.kernels.arrays import Floats

_ONE_SIDED = 0.75  # the mean difference, as a share of the mean absolute one
_STUCK, _FLAT, _CALM, _ROUGH = 0.1, 0.25, 0.4, 1.6  # times the expected variation
_FEWEST_FOR_TEXTURE = 6  # steps


class Contrast(NamedTuple):
    difference: Difference
    value: float
    expected_value: float


def contrast(
    observed: Floats, expected: Floats, examples: Floats, cycles: bool = False
) -> Contrast:
    """Of one channel. `examples` are rows of ordinary data, with the noise that `expected` lacks.

    Only in data that has `cycles` can one be missing.
    """
    known = np.isfinite(observed - expected)
    if not known.any():
        return Contrast("shape", 0, 0)
    observed, expected, examples = observed[known], expected[known], examples[:, known]
    rest, noise = observed - expected, mean_size(examples - expected)
    levels = float(observed.mean()), float(expected.mean())
    sizes = float(observed.std()), float(expected.std())
    moves = mean_size(np.diff(observed)), mean_size(np.diff(examples))
    has_texture = len(rest) >= _FEWEST_FOR_TEXTURE
    is_in_range = expected.min() - 4 * noise <= levels[0] <= expected.max() + 4 * noise
    if has_texture and is_in_range:
        is_flat = sizes[0] < max(_FLAT * sizes[1], 1.2 * moves[0])  # or only noise is left
        if cycles and is_flat and sizes[1] > max(2 * noise, sizes[0] / _CALM):
            return Contrast("missing_cycle", *sizes)
        if moves[0] < (_CALM if mean_size(rest) < 2 * noise else _STUCK) * moves[1]:
            return Contrast("quieter", *moves)
    if abs(rest.mean()) >= _ONE_SIDED * mean_size(rest) > 0:
        return Contrast("higher" if rest.mean() > 0 else "lower", *levels)
    # Noise moves as far in one step as it lies from what was expected; another shape does not.
    if has_texture and moves[0] > _ROUGH * moves[1] and mean_size(np.diff(rest)) > mean_size(rest):
        return Contrast("noisier", *moves)
    return Contrast("shape", *sizes)


def mean_size(values: Floats) -> float:
    known = np.abs(values[np.isfinite(values)])
    return float(known.mean()) if len(known) else 0.0
