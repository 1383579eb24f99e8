"""Which way the series run in a block of numbers that nothing else explains."""

from typing import Literal

import numpy as np

from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats

FEWEST_STEPS = 8
_CLEARLY = 0.75


def roughness(series: Floats) -> float:
    """How much neighbours along the last axis differ, beside values far apart.

    It is near 0 along time, and near 1 where the order means nothing.
    """
    series = series[:: len(series) // 200 + 1, :20_000]
    shuffled = series[:, np.random.default_rng(0).permutation(series.shape[1])]
    with np.errstate(invalid="ignore", over="ignore"):
        near, far = (np.nansum(np.abs(np.diff(one)), axis=1) for one in (series, shuffled))
    return float(np.mean(near[far > 0] / far[far > 0])) if (far > 0).any() else 1.0


def refuse_wrapped(table: Floats) -> None:
    """Old data sets fill each line with values, so a row's end runs on into the next row's start."""
    table = table[:-1][:1000]
    if len(table) < FEWEST_STEPS or table.shape[1] < 3 or np.isnan(table).any():
        return
    across, down = (np.abs(np.diff(table, axis=axis)).mean() for axis in (1, 0))
    onward = np.abs(table[1:, 0] - table[:-1, -1]).mean()
    if max(across, onward) < _CLEARLY * down and onward < 2 * across:
        raise InvalidError(
            "layout",
            "the values can be one series that runs on from line to line (layout=wrapped), a series "
            "in each row (layout=rows) or one in each column (layout=columns). Choose.",
        )


def find_direction(table: Floats) -> Literal["rows", "columns"]:
    """`table` is (rows, columns)."""
    height, width = table.shape
    if min(height, width) < FEWEST_STEPS:
        return "columns" if height >= width else "rows"
    across, down = roughness(table), roughness(table.T)
    if min(across, down) < _CLEARLY * max(across, down):
        return "rows" if across < down else "columns"
    if max(height, width) >= 20 * min(height, width):
        return "rows" if width > height else "columns"
    raise InvalidError(
        "layout",
        f"the values can be {height} series of {width} steps (layout=rows) or {width} series of "
        f"{height} steps (layout=columns). Choose.",
    )


def channel_direction(height: int, width: int) -> Literal["rows", "columns"]:
    """Libraries disagree on the order of a series' two axes, but channels are the fewer."""
    return "rows" if width >= height else "columns"
