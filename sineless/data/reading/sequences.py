"""How a column of numbers moves from row to row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sineless.kernels.arrays import Floats


def without_gaps(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def is_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def is_whole_within(values: Floats, least: float, most: float) -> bool:
    return (
        len(values) > 0 and is_whole(values) and bool(least <= values.min() <= values.max() <= most)
    )


def counts_by_one(values: Floats) -> bool:
    return len(values) > 2 and bool((np.diff(values) == 1).all())


def is_row_number(values: Floats) -> bool:
    return counts_by_one(values) and values[0] in (0, 1)


def always_rises(values: Floats) -> bool:
    return bool((np.diff(values) > 0).all())


def runs_one_way(values: NDArray[Any], share: float = 0.9) -> bool:
    rises, falls = (values[1:] > values[:-1]).sum(), (values[1:] < values[:-1]).sum()
    return bool(max(rises, falls) >= share * (rises + falls))


def is_even(values: Floats) -> bool:
    """Whether most steps are of about one size."""
    steps = np.diff(values)
    usual = np.median(steps) if len(steps) else 0
    return bool(usual and np.mean(np.abs(steps - usual) < 0.4 * abs(usual)) >= 0.8)


def filled_down(values: NDArray[Any], written: NDArray[np.bool_]) -> NDArray[Any]:
    """For a column that is written only where it changes."""
    return values[np.maximum.accumulate(np.where(written, np.arange(len(values)), 0))]
