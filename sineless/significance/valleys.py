"""How deep a valley lies between two sets of objects, and how deep chance makes one.

Objects are linked if each is among the other's nearest. A cut is swept through them, and the links
that it crosses are counted. In one group, however skewed or curved, the count does not fall and
rise again. The null is the group in which it wavers most: points drawn evenly along a line.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.significance.monte_carlo import p_value
from sineless.significance.verdict import ALPHA

SURROGATES = 1999  # they cost so little that every call is settled as a close one would be
# A valley shows best in lists of neighbours that are a little shorter than the groups beside it.
_LIST_LENGTHS = np.array([6, 9, 13, 19, 28, 42])
_LEAST_SPREAD = 0.03  # of the null's tail, in units of the depth that just passes


class Graph(NamedTuple):
    weights: Floats  # between all pairs, falling quickly with the rank of the farther neighbour
    links: Ints  # rows of two objects, and the length of list at which each first lists the other
    lengths: Ints


def neighbor_graph(squares: Floats) -> Graph:
    """From squared distances."""
    count, rows = len(squares), np.arange(len(squares))[:, None]
    # A noisy object is far from everything. Allowing for that keeps it linked (Conneau et al.).
    last = min(5, count - 1)
    own = np.partition(squares, last, axis=1)[:, : last + 1].sum(axis=1) / last
    adjusted = squares - own / 4
    np.fill_diagonal(adjusted, -np.inf)
    ranks = np.empty((count, count), dtype=np.int32)
    ranks[rows, adjusted.argsort(axis=1)] = rows.T
    ranks = np.maximum(ranks, ranks.T)
    lengths = _LIST_LENGTHS[: max(np.count_nonzero(0.55 * count >= _LIST_LENGTHS), 1)]
    first, second = np.nonzero(np.triu(ranks <= lengths[-1], 1))
    weights = np.append(0, (np.arange(1, count) + 3.0) ** -3)[ranks]
    return Graph(weights, np.column_stack([first, second, ranks[first, second]]), lengths)


def depth(graph: Graph, side: Flags) -> float:
    """Of the deepest valley at the border of one `side`, over the depth that chance rarely reaches."""
    count, size = len(side), np.count_nonzero(side)
    order = np.append(_sweep(graph.weights, side)[::-1], _sweep(graph.weights, ~side))
    slack = min(size, count - size) // 4  # no algorithm puts every object on its proper side
    places = np.argsort(order)[graph.links[:, :2]]
    depths = []
    for length in graph.lengths:
        ends = places[graph.links[:, 2] <= length]
        steps = np.bincount(ends.min(axis=1), minlength=count)
        crossing = np.cumsum(steps - np.bincount(ends.max(axis=1), minlength=count))
        depths.append(_depths(crossing, len(ends), length)[size - 1 - slack : size + slack].max())
    return float(np.max(depths / _null(count, len(graph.lengths))[0]))


def chance_of(observed: float, graph: Graph) -> tuple[float, float]:
    """The p-value of a depth, against the deepest valley anywhere on a line; and the effect size."""
    null = _null(len(graph.weights), len(graph.lengths))[1]
    effect = 1 - np.median(null) / max(observed, np.median(null))
    return float(p_value(observed, null, _LEAST_SPREAD)), float(effect)


def _null(count: int, lengths: int) -> tuple[Floats, Floats]:
    """The depth changes so slowly with the number of points that near numbers can share their draws."""
    step = 1 << max(count.bit_length() - 4, 0)
    return _drawn(-(-count // step) * step, lengths)


@lru_cache(maxsize=256)
def _drawn(count: int, lengths: int) -> tuple[Floats, Floats]:
    """The depth that few lines reach at each length of list, and each line's best in those units."""
    spacings = np.random.default_rng(count).standard_exponential((SURROGATES, count))
    depths = _on_lines(spacings.cumsum(axis=1), np.minimum(_LIST_LENGTHS[:lengths], count // 2))
    units = np.quantile(depths, 1 - ALPHA, axis=0) + 1e-9
    return units, (depths / units).max(axis=1)


@kernel
def _sweep(weights: Floats, side: Flags) -> Ints:
    """One side's objects from the border outward: next comes the one most tied to those passed."""
    waiting, pull = np.flatnonzero(side), np.zeros(len(side))
    share, order = 1 / weights.sum(axis=1), np.empty_like(waiting)
    for passed in np.flatnonzero(~side):
        pull += weights[passed]
    for step in range(len(order)):
        best = step
        for slot in range(step, len(waiting)):
            one, leader = waiting[slot], waiting[best]
            if pull[one] * share[one] > pull[leader] * share[leader]:
                best = slot
        order[step], waiting[best] = waiting[best], waiting[step]
        pull += weights[order[step]]
    return order


@kernel
def _depths(crossing: Ints, links: int, length: int) -> Floats:
    """How far each cut lies below the highest on both sides of it.

    Square roots give counts an even spread, so that thin and thick clouds compare. In many
    dimensions fewer neighbours are mutual, and the depth is scaled up by as much.
    """
    heights = np.sqrt(crossing) * (len(crossing) * length / (2 * max(links, 1)))
    out, highest = np.empty(len(heights)), 0.0
    for cut in range(len(heights)):
        out[cut] = highest = max(highest, heights[cut])
    highest = 0.0
    for cut in range(len(heights) - 1, -1, -1):
        highest = max(highest, heights[cut])
        out[cut] = min(out[cut], highest) - heights[cut]
    return out


@kernel
def _on_lines(lines: Floats, lengths: Ints) -> Floats:
    """The deepest valley among each row's ascending points, whose lists of neighbours are runs."""
    count, out = lines.shape[1], np.empty((len(lines), len(lengths)))
    starts, crossing = np.empty(count, dtype=np.int64), np.empty(count, dtype=np.int64)
    for row, points in enumerate(lines):
        for column, length in enumerate(lengths):
            start = 0
            for i, point in enumerate(points):
                while start + length + 1 < count and (
                    points[start + length + 1] - point < point - points[start]
                ):
                    start += 1
                starts[i] = start
            first = last = links = level = 0  # the first and last that are linked with i
            for i in range(count):
                while first < starts[i] or starts[first] + length < i:
                    first += 1
                while last < min(starts[i] + length, count - 1) and starts[last + 1] <= i:
                    last += 1
                links, level = links + last - i, level + (last - i) - (i - first)
                crossing[i] = level
            out[row, column] = _depths(crossing, links, length).max()
    return out
