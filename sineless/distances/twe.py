"""Time warp edit distance (Marteau, 2009): the cheapest way to match two series' segments.

To match a segment costs the distances between its two ends and the other's, and `nu` for each step
that either end is shifted. To delete one costs its own rise, `nu` and `lmbda`. A row holds its
channels end to end, and a step is a point among them.
"""

from typing import Any, NamedTuple

import numpy as np

from sineless.data.windows import Windows
from sineless.distances.elastic import Elastic, gather, side_by_side
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats, Singles
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.kernels.lanes import (
    LANES,
    absolute,
    lesser,
    load,
    load_one,
    splat,
    square_root,
    store,
)

_ROWS = 4  # of the table, filled together: they hide each other's latency, and share their loads
_PROHIBITIVE = 1e30  # a cost that float32 still holds
_MATCH, _UP, _LEFT = range(3)


class Costs(NamedTuple):
    """In the windows' own units."""

    channels: int
    band: int
    stiffness: float  # of a match, for each step between its two sides
    deletion: float

    @classmethod
    def of(cls, channels: int, band: int, nu: float, lmbda: float, unit: float) -> Costs:
        stiffness, deletion = 2 * nu / unit, (nu + lmbda) / unit if band else _PROHIBITIVE
        return cls(channels, band, min(stiffness, _PROHIBITIVE), min(deletion, _PROHIBITIVE))


class TimeWarpEdit(Elastic):
    traits = DISTANCES["twe"]

    def __init__(self, windows: Windows, band: float, nu: float, lmbda: float) -> None:
        super().__init__(windows, band)
        self._costs = Costs.of(self.channels, self.band, nu, lmbda, windows.unit)

    def between_singles(self, first: Singles, second: Singles) -> Singles:
        return between_singles(first, second, self._costs)

    def align(self, first: Floats, second: Floats, totals: Floats) -> Floats:
        return align(first, second, self._costs, totals)


@kernel
def align(first: Floats, second: Floats, costs: Costs, totals: Floats) -> Floats:
    channels, band, stiffness, deletion = costs
    length, tracing = first.shape[1] // channels, len(totals) > 0
    # Row i of the moves starts at the band's first column.
    moves = np.empty((length if tracing else 1, min(2 * band + 1, length)), dtype=np.int8)
    out, apart, lefts = np.empty(len(first)), np.empty(length), np.full(length, np.inf)
    ends, starts = np.empty((2, length + 1)), np.empty((2, length + 1))
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        for j in range(1, length):
            lefts[j] = _rise(b, j, length) + deletion
        ends[:], starts[:] = np.inf, np.inf
        starts[1, 0] = 0
        for i in range(length):
            low, high = max(i - band, 0), min(i + band + 1, length)
            _distances(a, i, b, low, high, apart)
            above, row = ends[1 - i % 2], ends[i % 2]
            started, starting = starts[1 - i % 2], starts[i % 2]
            starting[low], left, down = np.inf, np.inf, _rise(a, i, length) + deletion
            columns, one = range(unsigned(low), unsigned(high)), unsigned(1)
            for j in columns:
                row[j] = min(started[j] + apart[j], above[j] + down)
            for j in columns:  # only this loop cannot be vectorised
                left += lefts[j]
                row[j] = left = left if left < row[j] else row[j]
            for j in columns:
                starting[j + one] = row[j] + apart[j] + stiffness * abs(i - np.int64(j))
            if tracing:
                for j in columns:
                    other = _UP if above[j] + down <= row[j] else _LEFT
                    is_match = started[j] + apart[j] <= row[j]
                    moves[i, j - unsigned(low)] = _MATCH if is_match else other
        out[pair] = ends[(length - 1) % 2, length - 1]
        i = j = length - 1
        while tracing and min(i, j) >= 0:
            gather(b, j, i, length, totals)
            move = moves[i, j - max(i - band, 0)]
            i, j = i - (move != _LEFT), j - (move != _UP)
    return out


@inlined
def _rise(row: Any, step: int, length: int) -> float:
    """How far a step lies from the one before."""
    if len(row) == length:
        return float(abs(row[step] - row[max(step - 1, 0)]))
    total = 0.0
    for at in range(step, len(row) if step else 0, length):
        total += (row[at] - row[at - 1]) ** 2
    return float(np.sqrt(total))


@inlined
def _distances(a: Floats, step: int, b: Floats, low: int, high: int, out: Floats) -> None:
    """From one step of `a` to those of `b` from `low` to `high`."""
    length, columns = len(out), range(unsigned(low), unsigned(high))
    if len(a) == length:
        for j in columns:
            out[j] = abs(a[step] - b[j])
        return
    out[low:high] = 0
    for first in range(0, len(a), length):
        for j in columns:
            out[j] += (a[first + step] - b[unsigned(first) + j]) ** 2
    for j in columns:
        out[j] = np.sqrt(out[j])


class _Workspace(NamedTuple):
    """All but the first two have a lane for each row of a block."""

    shifts: Singles  # the cost of a match, by how far it is off the diagonal
    downs: Singles  # of deleting each step of the rows that take turns
    block: Singles
    lefts: Singles  # of deleting each step of the block's rows
    ends: Singles  # one row of the table: the least cost up to each pair of steps
    starts: Singles  # the same, with what a match that starts there costs at that end


@kernel
def between_singles(first: Singles, second: Singles, costs: Costs) -> Singles:
    length = first.shape[1] // costs.channels
    # Only matches are held to the band: deletions cost the same in any order, and so can keep to it.
    off = np.abs(np.arange(-length - _ROWS, length + _ROWS))
    shifts = np.where(off <= costs.band, off * costs.stiffness, np.inf).astype(np.float32)
    downs, theirs = _deletions(first, length, costs), _deletions(second, length, costs)
    block = np.empty((first.shape[1], LANES), dtype=np.float32)
    lefts = np.empty((length, LANES), dtype=np.float32)
    ends, starts = np.empty_like(lefts), np.empty_like(lefts)
    space = _Workspace(shifts, downs, block, lefts, ends, starts)
    out = np.empty((len(first), len(second)), dtype=np.float32)
    is_mirrored = np.array_equal(first, second)
    for start in range(0, len(second), LANES):
        end = min(start + LANES, len(second))
        side_by_side(second, start, block)
        side_by_side(theirs, start, lefts)
        for i in range(end if is_mirrored else len(first)):
            if costs.channels == 1:  # as a constant, it leaves no loop over channels
                _edit(first, i, space, 1, costs.band)
            else:
                _edit(first, i, space, costs.channels, costs.band)
            for j in range(start, end):
                out[i, j] = ends[length - 1, j - start]
                if is_mirrored:
                    out[j, i] = out[i, j]
    return out


@kernel
def _deletions(rows: Singles, length: int, costs: Costs) -> Singles:
    out = np.empty((len(rows), length), dtype=np.float32)
    for index in range(len(rows)):
        for step in range(length):
            out[index, step] = _rise(rows[index], step, length) + costs.deletion
    return out


@inlined
def _edit(rows: Singles, index: int, space: _Workspace, channels: int, band: int) -> None:
    """From one row to a block of them. The distances are left in the last step of `ends`."""
    shifts, _, block, lefts, ends, starts = space
    row, downs = rows[index], space.downs[index]
    length, never = len(ends), splat(np.inf)
    for at in range(0, ends.size, LANES):
        store(ends, at, never)
        store(starts, at, never)
    last = length - 1
    for i0 in range(0, length, _ROWS):
        i1, i2, i3 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last)
        low = max(i0 - band, 0)
        s0 = load(starts, (low - 1) * LANES) if low else never if i0 else splat(0)
        s1 = s2 = s3 = e0 = e1 = e2 = e3 = never
        x0, x1, x2, x3 = load_one(row, i0), load_one(row, i1), load_one(row, i2), load_one(row, i3)
        d0, d1 = load_one(downs, i0), load_one(downs, i1)
        d2, d3 = load_one(downs, i2), load_one(downs, i3)
        for j in range(low, min(i3 + band + 1, length)):
            at, off = j * LANES, length + _ROWS + j - i0
            y, left = load(block, at), load(lefts, at)
            a0, a1, a2, a3 = x0 - y, x1 - y, x2 - y, x3 - y
            if channels == 1:
                a0, a1, a2, a3 = absolute(a0), absolute(a1), absolute(a2), absolute(a3)
            else:
                a0, a1, a2, a3 = a0 * a0, a1 * a1, a2 * a2, a3 * a3
                for channel in range(1, channels):
                    first = channel * length
                    y = load(block, first * LANES + at)
                    b0, b1 = load_one(row, first + i0) - y, load_one(row, first + i1) - y
                    b2, b3 = load_one(row, first + i2) - y, load_one(row, first + i3) - y
                    a0, a1, a2, a3 = a0 + b0 * b0, a1 + b1 * b1, a2 + b2 * b2, a3 + b3 * b3
                a0, a1, a2, a3 = square_root(a0), square_root(a1), square_root(a2), square_root(a3)
            e0 = lesser(lesser(s0 + a0, e0 + left), load(ends, at) + d0)
            e1 = lesser(lesser(s1 + a1, e1 + left), e0 + d1)
            e2 = lesser(lesser(s2 + a2, e2 + left), e1 + d2)
            e3 = lesser(lesser(s3 + a3, e3 + left), e2 + d3)
            s0, s1 = load(starts, at), e0 + (a0 + load_one(shifts, off))
            s2, s3 = e1 + (a1 + load_one(shifts, off - 1)), e2 + (a2 + load_one(shifts, off - 2))
            store(starts, at, e3 + (a3 + load_one(shifts, off - 3)))
            store(ends, at, e3)
        if i0 + 3 > last:  # the rows past the end only repeated the last
            store(ends, last * LANES, e0 if i0 == last else e1 if i1 == last else e2)
