"""How far each window lies from its nearest neighbours: exactly, where that is far."""

import numpy as np

from sineless.data.windows import Windows, read_row
from sineless.kernels.arrays import Floats, Singles
from sineless.kernels.compiled import kernel
from sineless.kernels.lanes import LANES, absolute, lesser, load, load_one, splat, store, where_less
from sineless.kernels.parallel import parallel_map, spans

NEIGHBORS = 3  # so what happens twice still lies far from two of them
_EXACT = 600  # windows, which is enough to fit a tail
_THINNING = 4
_SIDE_BY_SIDE = 4 * LANES


def neighbor_distances(
    asked: Windows, known: Windows, are_own: bool, rng: np.random.Generator
) -> Floats:
    """The root mean square difference of each of the `asked` from its nearest `known` windows.

    Of many, those that are sure to be ordinary get -inf, by successive halving: a sample of the
    known gives each an upper bound, and the highest quarter goes on to four times the sample.
    """
    kept, distances = np.arange(asked.size), np.full(asked.size, -np.inf)
    for left in range(_rounds(asked.size), 0, -1):
        stride = min(_THINNING**left, max(known.size // _EXACT, 1))
        # One at random from each stride: even steps could meet a cycle at the same phase each time.
        sample = np.arange(known.size // stride) * stride
        sample += rng.integers(stride, size=len(sample))
        bounds = _measure(asked.take(kept), known.take(sample), are_own, stride)
        kept = np.sort(kept[np.argsort(-bounds, kind="stable")[: _EXACT * _THINNING ** (left - 1)]])
    distances[kept] = _measure(asked.take(kept), known, are_own, 1)
    return distances


def is_thinned(windows: int) -> bool:
    return _rounds(windows) > 0


def _rounds(windows: int) -> int:
    return int(np.log(max(windows / _EXACT, 1)) / np.log(_THINNING) + 0.5)


def _measure(asked: Windows, known: Windows, are_own: bool, stride: int) -> Floats:
    nearest = np.empty((asked.size, NEIGHBORS), np.float32)
    parallel_map(
        lambda span: _nearest(
            asked, *span, known, known.length * stride, known.length * are_own, nearest
        ),
        spans(asked.size, 4 * _SIDE_BY_SIDE),
    )
    found = np.isfinite(nearest)
    totals, counts = nearest.sum(axis=1, where=found, dtype=np.float64), found.sum(axis=1)
    return np.asarray(np.sqrt(totals / np.maximum(counts * known.length, 1)))


@kernel
def _nearest(
    asked: Windows, first: int, end: int, known: Windows, block: int, apart: int, out: Singles
) -> None:
    """The least squared distances, one from each `block` of starts.

    So the trivial matches of one neighbour seldom count as several. Windows that start less than
    `apart` from each other do not count at all.
    """
    width, groups = known.length, -((first - end) // _SIDE_BY_SIDE)
    rows = np.empty((width, width), np.float32)
    columns = np.empty((groups, width, _SIDE_BY_SIDE), np.float32)
    starts = np.empty(groups * _SIDE_BY_SIDE, np.int64)
    for index in range(len(starts)):
        read_row(asked, min(first + index, end - 1), rows, 0)
        columns[index // _SIDE_BY_SIDE, :, index % _SIDE_BY_SIDE] = rows[0]
        starts[index] = asked.starts[min(first + index, end - 1)]
    best = np.full((NEIGHBORS, len(starts)), np.inf, np.float32)
    ahead, least = np.empty(len(starts), np.float32), np.empty(len(starts), np.float32)
    offsets, at = np.empty(width, np.float32), 0
    far, reach = splat(np.inf), splat(apart)
    while at < len(known.starts):
        origin, count = known.starts[at] // block * block, 0
        while at < len(known.starts) and known.starts[at] < origin + block and count < width:
            read_row(known, at, rows, count)
            offsets[count] = known.starts[at] - origin
            at, count = at + 1, count + 1
        for index in range(len(starts)):
            ahead[index] = starts[index] - origin
        for group in range(groups):
            lane, m0, m1, m2, m3 = group * _SIDE_BY_SIDE, far, far, far, far
            for row in range(count):
                s0 = s1 = s2 = s3 = splat(0)
                for step in range(width):
                    x, here = load_one(rows, row * width + step), lane * width + step * 32
                    d0, d1 = load(columns, here) - x, load(columns, here + 8) - x
                    d2, d3 = load(columns, here + 16) - x, load(columns, here + 24) - x
                    s0, s1, s2, s3 = s0 + d0 * d0, s1 + d1 * d1, s2 + d2 * d2, s3 + d3 * d3
                x = load_one(offsets, row)
                m0 = lesser(m0, where_less(absolute(load(ahead, lane) - x), reach, far, s0))
                m1 = lesser(m1, where_less(absolute(load(ahead, lane + 8) - x), reach, far, s1))
                m2 = lesser(m2, where_less(absolute(load(ahead, lane + 16) - x), reach, far, s2))
                m3 = lesser(m3, where_less(absolute(load(ahead, lane + 24) - x), reach, far, s3))
            store(least, lane, m0)
            store(least, lane + 8, m1)
            store(least, lane + 16, m2)
            store(least, lane + 24, m3)
        for lane in range(0, len(starts), LANES):
            new = load(least, lane)
            for rank in range(NEIGHBORS):
                old = load(best, rank * len(starts) + lane)
                store(best, rank * len(starts) + lane, lesser(old, new))
                new = where_less(old, new, new, old)
    for index in range(first, end):
        out[index] = best[:, index - first]
