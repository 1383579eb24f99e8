"""Choosing positions that keep their distance from each other."""

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import kernel

FEWEST_OCCURRENCES = 3  # that a template is built from


@kernel
def local_maxima(values: Singles, floor: float) -> Ints:
    peaks, count, last = np.empty(len(values), dtype=np.int64), 0, len(values) - 1
    for i in range(len(values)):
        peaks[count] = i
        rises = i == 0 or values[i] > values[i - 1]
        count += values[i] > floor and rises and values[i] >= values[min(i + 1, last)]
    return peaks[:count].copy()


def spaced(positions: Ints, scores: Floats | Singles, apart: int) -> Ints:
    """Indices of the best positions, best first, without those too near a better one."""
    order = np.argsort(-scores, kind="stable")
    return order[_first_come(positions[order], apart)]


@kernel
def _first_come(positions: Ints, apart: int) -> Flags:
    kept = np.zeros(len(positions), dtype=np.bool_)
    taken = np.zeros(positions.max() + 1 if len(positions) else 0, dtype=np.bool_)
    for i in range(len(positions)):
        if not taken[positions[i]]:
            kept[i] = True
            taken[max(positions[i] - apart + 1, 0) : positions[i] + apart] = True
    return kept


@kernel
def schedule_intervals(gains: Floats, apart: int) -> Ints:
    """Weighted interval scheduling: positions at least `apart`, with the greatest sum of gains."""
    best = np.zeros(len(gains) + apart + 1)
    for i in range(len(gains) - 1, -1, -1):
        best[i] = max(best[i + 1], gains[i] + best[i + apart])
    positions, count, i = np.empty(len(gains) // apart + 1, dtype=np.int64), 0, 0
    while i < len(gains):
        if best[i] > best[i + 1]:
            positions[count], count, i = i, count + 1, i + apart
        else:
            i += 1
    return positions[:count]


def away_from(anchors: Ints, positions: Ints, reach: float) -> Flags:
    """Which positions are at least `reach` from every one of the ascending anchors."""
    return np.asarray(
        np.searchsorted(anchors, positions - reach, side="right")
        == np.searchsorted(anchors, positions + reach)
    )
