"""Dynamic time warping within a band: the root of the least sum of squared differences.

A row holds its channels end to end, and they warp together.
"""

import numpy as np

from sineless.distances.elastic import Elastic, gather, side_by_side
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats, Singles
from sineless.kernels.compiled import inlined, kernel
from sineless.kernels.lanes import LANES, lesser, load, splat, store

_BLOCK = 4 * LANES  # pairs that go through the table side by side


class DynamicTimeWarping(Elastic):
    traits = DISTANCES["dtw"]

    def between_singles(self, first: Singles, second: Singles) -> Singles:
        return between_singles(first, second, self.channels, self.band)

    def align(self, first: Floats, second: Floats, totals: Floats) -> Floats:
        return _align(first, second, self.channels, self.band, totals)


@kernel
def _align(first: Floats, second: Floats, channels: int, band: int, totals: Floats) -> Floats:
    length, tracing = first.shape[1] // channels, len(totals) > 0
    kept = length + 1 if tracing else 2
    # Row i holds columns i - band - 1 to i + band + 1, so the diagonal runs straight down.
    table, out = np.full((kept, 2 * band + 3), np.inf), np.empty(len(first))
    for pair in range(len(first)):
        table[:2] = np.inf
        table[0, band + 1] = 0
        for i in range(length):
            above, row, left = table[i % kept], table[(i + 1) % kept], np.inf
            for j in range(max(i - band, 0), min(i + band + 1, length)):
                cost, at = 0.0, j - i + band + 1
                for channel in range(channels):
                    cost += (
                        first[pair, channel * length + i] - second[pair, channel * length + j]
                    ) ** 2
                row[at] = left = cost + min(min(above[at], above[at + 1]), left)
        out[pair] = np.sqrt(table[length % kept, band + 1])
        i = j = length - 1
        while tracing and min(i, j) >= 0:
            gather(second[pair], j, i, length, totals)
            at = j - i + band + 1
            diagonal, up, left = table[i, at], table[i, at + 1], table[i + 1, at - 1]
            if diagonal <= min(up, left):
                i, j = i - 1, j - 1
            else:
                i, j = (i - 1, j) if up <= left else (i, j - 1)
    return out


@kernel
def paired_singles(first: Singles, second: Singles, channels: int, band: int) -> Singles:
    a, b, table = _workspace(first.shape[1], channels)
    out = np.empty(len(first), dtype=np.float32)
    for start in range(0, len(first), _BLOCK):
        side_by_side(first, start, a)
        side_by_side(second, start, b)
        _warp(a, b, channels, band, table, out[start : start + _BLOCK])
    return out


@kernel
def between_singles(first: Singles, second: Singles, channels: int, band: int) -> Singles:
    a, b, table = _workspace(first.shape[1], channels)
    out = np.empty((len(first), len(second)), dtype=np.float32)
    for start in range(0, len(second), _BLOCK):
        side_by_side(second, start, b)
        for i in range(len(first)):
            for column in range(len(a)):
                for lane in range(0, _BLOCK, LANES):
                    store(a, column * _BLOCK + lane, splat(first[i, column]))
            _warp(a, b, channels, band, table, out[i, start : start + _BLOCK])
    return out


@kernel
def _workspace(width: int, channels: int) -> tuple[Singles, Singles, Singles]:
    a, b = np.empty((width, _BLOCK), dtype=np.float32), np.empty((width, _BLOCK), dtype=np.float32)
    return a, b, np.empty((width // channels + 1, _BLOCK), dtype=np.float32)


@inlined
def _warp(a: Singles, b: Singles, channels: int, band: int, table: Singles, out: Singles) -> None:
    """One row of the table is kept, and overwritten as it goes. Four chains hide the latency."""
    length, never = len(table) - 1, splat(np.inf)
    for at in range(0, table.size, LANES):
        store(table, at, splat(0) if at < _BLOCK else never)
    for i in range(length):
        low = max(i - band, 0)
        at = low * _BLOCK
        d0, d1, d2, d3 = (
            load(table, at),
            load(table, at + 8),
            load(table, at + 16),
            load(table, at + 24),
        )
        l0 = l1 = l2 = l3 = never
        for quarter in range(4):
            store(table, at + quarter * LANES, never)
        for j in range(low, min(i + band + 1, length)):
            here, there, at = i * _BLOCK, j * _BLOCK, (j + 1) * _BLOCK
            u0, u1, u2, u3 = (
                load(table, at),
                load(table, at + 8),
                load(table, at + 16),
                load(table, at + 24),
            )
            l0, l1 = lesser(lesser(d0, u0), l0), lesser(lesser(d1, u1), l1)
            l2, l3 = lesser(lesser(d2, u2), l2), lesser(lesser(d3, u3), l3)
            d0, d1, d2, d3 = u0, u1, u2, u3
            remaining = channels
            while True:
                x0, x1 = load(a, here) - load(b, there), load(a, here + 8) - load(b, there + 8)
                x2, x3 = (
                    load(a, here + 16) - load(b, there + 16),
                    load(a, here + 24) - load(b, there + 24),
                )
                l0, l1, l2, l3 = l0 + x0 * x0, l1 + x1 * x1, l2 + x2 * x2, l3 + x3 * x3
                remaining -= 1
                if remaining == 0:
                    break
                here, there = here + length * _BLOCK, there + length * _BLOCK
            store(table, at, l0)
            store(table, at + 8, l1)
            store(table, at + 16, l2)
            store(table, at + 24, l3)
    for lane in range(len(out)):
        out[lane] = np.sqrt(table[length, lane])
