"""Dynamic time warping within a band, for many pairs at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.analysis.compiled import inlined, kernel, unsigned

BLOCK = 32  # pairs that go through the table side by side, which is what vectorises


@kernel
def paired(first: NDArray[Any], second: NDArray[Any], channels: int, band: int) -> NDArray[Any]:
    """The distance between each row of `first` and the same row of `second`, in their precision.

    A row holds its channels end to end, and they warp together.
    """
    count, length = len(first), first.shape[1] // channels
    a, b = np.zeros((2, channels, length, BLOCK), dtype=first.dtype)
    table = np.empty((3, length + 1, BLOCK), dtype=first.dtype)
    out = np.empty(count, dtype=first.dtype)
    for start in range(0, count, BLOCK):
        lanes = min(BLOCK, count - start)
        for channel in range(channels):
            for step in range(length):
                for lane in range(lanes):
                    a[channel, step, lane] = first[start + lane, channel * length + step]
                    b[channel, step, lane] = second[start + lane, channel * length + step]
        _fill_table(a, b, band, table)
        for lane in range(lanes):
            out[start + lane] = np.sqrt(table[length % 2, length, lane])
    return out


@inlined
def _fill_table(a: NDArray[Any], b: NDArray[Any], band: int, table: NDArray[Any]) -> None:
    """Only two rows of the table are kept. The third holds the current row's squared differences."""
    channels, length, lanes = a.shape
    for column in range(length + 1):
        for lane in range(lanes):
            table[0, column, lane] = table[1, column, lane] = np.inf if column else 0
    for i in range(length):
        above, row, costs = table[i % 2], table[(i + 1) % 2], table[2]
        low, high = unsigned(max(i - band, 0)), unsigned(min(i + band + 1, length))
        for lane in range(lanes):
            row[low, lane] = np.inf
        for channel in range(channels):
            for j in range(low, high):
                for lane in range(BLOCK):
                    difference = a[channel, i, lane] - b[channel, j, lane]
                    square = difference * difference
                    costs[j, lane] = costs[j, lane] + square if channel else square
        for j in range(low, high):
            after = j + unsigned(1)
            for lane in range(lanes):
                diagonal, up, left = above[j, lane], above[after, lane], row[j, lane]
                least = diagonal if diagonal < up else up
                row[after, lane] = costs[j, lane] + (least if least < left else left)
