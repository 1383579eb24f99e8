"""How deep a valley lies between two sets of objects, and how deep chance makes one.

Objects are linked if each is among the other's nearest. A cut is swept through them, and the links
that it crosses are counted. In one group, however skewed or curved, the count does not fall and
rise again. The null is the group in which it wavers most: points drawn along a line.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel, unsigned
from sineless.significance.monte_carlo import p_value
from sineless.significance.verdict import ALPHA

SURROGATES = 1999  # they cost so little that every call is settled as a close one would be
# A valley shows best in lists of neighbours that are a little shorter than the groups beside it.
_LIST_LENGTHS = np.array([6, 9, 13, 19, 28, 42])
_OWN_SHARE = 0.4  # of an object's squared distance to its nearest, taken for its own noise
# Lists far shorter than the smaller side show only its grain, such as peaks at whole hours.
_FINEST_SHARE, _COARSE_ENOUGH = 1 / 7, 19
_UNEVEN = 3.0  # no continuum is even, so a line of 100 points or more is this much thinner midway
_SHORTEST_LINE = 20  # a shorter one has too few valleys to compare with
_LEAST_SPREAD = 0.03  # of the null's tail, in units of the depth that just passes


class Graph(NamedTuple):
    weights: Floats  # between all pairs, falling quickly with the rank of the farther neighbour
    degrees: Floats  # their sums
    links: Ints  # rows of two objects, and the length of list at which each first lists the other


def neighbor_graph(squares: Floats) -> Graph:
    """From squared distances."""
    count = len(squares)
    # A noisy object is far from everything. Allowing for that keeps it linked (Conneau et al.).
    last = min(5, count - 1)
    own = np.partition(squares, last, axis=1)[:, : last + 1].sum(axis=1) / max(last, 1)
    adjusted = squares - _OWN_SHARE * own
    np.fill_diagonal(adjusted, -np.inf)
    return Graph(*_link(adjusted.argsort(axis=1), _lengths(count)[-1]))


@kernel
def _link(nearest: Ints, longest: int) -> tuple[Floats, Floats, Ints]:
    """Each row lists all objects, its own first."""
    count, found = len(nearest), 0
    ranks, weights = np.empty((count, count), dtype=np.int32), np.empty((count, count))
    links, by_rank = np.empty((count * longest, 3), dtype=np.int64), (np.arange(count) + 3.0) ** -3
    by_rank[0] = 0
    for i in range(count):
        for rank in range(count):
            ranks[i, nearest[i, rank]] = rank
    for i in range(count):
        for j in range(count):
            rank = max(ranks[i, j], ranks[j, i])
            weights[i, j] = by_rank[rank]
            if rank <= longest and i < j:
                links[found, 0], links[found, 1], links[found, 2] = i, j, rank
                found += 1
    return weights, weights.sum(axis=1), links[:found].copy()


def judge_valley(graph: Graph, side: Flags, is_first: bool) -> tuple[float, float]:
    """The p-value and effect size of the valley at the border of one `side`.

    The first split is set against the deepest valley anywhere on a line of as many points. Once there
    are groups, to merge real ones is as bad as to part one, so a later split gets a line that is only
    as long as its own neighbourhood.
    """
    count, size = len(side), int(np.count_nonzero(side))
    order = np.append(_sweep(graph, side)[::-1], _sweep(graph, ~side))
    smaller = int(min(size, count - size))
    searched = count if is_first else min(max(2 * smaller, _SHORTEST_LINE), count)
    lengths = _lengths(searched)
    slack = smaller // 3  # no algorithm puts every object on its proper side
    depths = _at_border(graph.links, np.argsort(order), size, slack, lengths, _margins(lengths))
    # The null changes so slowly with the number of points that near numbers can share their draws.
    step = 1 << max(searched.bit_length() - 4, 0)
    units, null, usual = _null(-(-searched // step) * step, len(depths))
    is_coarse = lengths >= is_first * min(_FINEST_SHARE * smaller, _COARSE_ENOUGH)
    depth = np.max((depths / units)[is_coarse])
    return float(p_value(depth, null, _LEAST_SPREAD)), float(1 - usual / max(depth, usual))


def _lengths(count: int) -> Ints:
    fitting = _LIST_LENGTHS[0.55 * count >= _LIST_LENGTHS]
    return fitting if len(fitting) else np.array([count // 2])


def _margins(lengths: Ints) -> Floats:
    """By what factor a valley has to be lower to have any depth.

    Long lists count so precisely that they would show the mere unevenness of a continuum.
    """
    return np.asarray(1 + lengths / 80)


@lru_cache(maxsize=256)
def _null(count: int, lengths: int) -> tuple[Floats, Floats, float]:
    """The depth that few lines reach at each length, their best in those units, and its median."""
    spacings = np.random.default_rng(count).standard_exponential((SURROGATES, count))
    spacings *= _UNEVEN ** (min(count / 100, 1) * np.sin(np.linspace(0, np.pi, count)))
    used = _lengths(count)[:lengths]
    depths = _on_lines(spacings.cumsum(axis=1), used, _margins(used))
    units = np.quantile(depths, 1 - ALPHA, axis=0).clip(min=0.1)
    best = np.sort((depths / units).max(axis=1))
    return units, best, max(float(np.median(best)), 1e-9)


@kernel
def _sweep(graph: Graph, side: Flags) -> Ints:
    """One side's objects from the border outward: next comes the one most tied to those passed."""
    waiting, others = np.flatnonzero(side), np.flatnonzero(~side)
    pull, order = np.zeros(len(waiting)), np.empty_like(waiting)
    for slot, one in enumerate(waiting):
        for passed in others:
            pull[slot] += graph.weights[one, unsigned(passed)]
    share, best = 1 / graph.degrees[waiting], int(np.argmax(pull / graph.degrees[waiting]))
    for step in range(len(order)):
        order[step] = waiting[best]
        waiting[best], pull[best], share[best] = waiting[step], pull[step], share[step]
        ties, most = graph.weights[order[step]], -1.0
        for slot in range(step + 1, len(waiting)):
            pull[slot] += ties[unsigned(waiting[slot])]
            if pull[slot] * share[slot] > most:
                best, most = slot, pull[slot] * share[slot]
    return order


@kernel
def _at_border(
    links: Ints, places: Ints, size: int, slack: int, lengths: Ints, margins: Floats
) -> Floats:
    """At each length of list, the greatest depth within `slack` of the cut after `size` places."""
    opened = np.zeros((len(lengths), len(places)), dtype=np.int64)
    closed, first_with = opened.copy(), np.searchsorted(lengths, np.arange(lengths[-1] + 1))
    for link in range(len(links)):
        a, b, length = places[links[link, 0]], places[links[link, 1]], links[link, 2]
        if length <= lengths[-1]:
            opened[first_with[length], min(a, b)] += 1
            closed[first_with[length], max(a, b)] += 1
    out = np.empty(len(lengths))
    for index, length in enumerate(lengths):
        if index:
            opened[index] += opened[index - 1]
            closed[index] += closed[index - 1]
        ends = opened[index] + closed[index]
        degree = ends[max(size - 2 * length, 0) : size + 2 * length].mean()
        profile = _depths(np.cumsum(opened[index] - closed[index]), degree / length, margins[index])
        out[index] = profile[size - 1 - slack : size + slack].max()
    return out


@kernel
def _depths(crossing: Ints, mutual: float, margin: float) -> Floats:
    """How far each cut lies below the highest on both sides of it.

    Square roots give counts an even spread, so that thin and thick clouds compare. In many
    dimensions a smaller share of neighbours is `mutual`, and the depth is scaled up, at most twice.
    """
    heights = np.sqrt(crossing) / max(mutual, 0.5)
    out, highest = np.empty(len(heights)), 0.0
    for cut in range(len(heights)):
        out[cut] = highest = max(highest, heights[cut])
    highest = 0.0
    for cut in range(len(heights) - 1, -1, -1):
        highest = max(highest, heights[cut])
        out[cut] = min(out[cut], highest) - margin * heights[cut]
    return out


@kernel
def _on_lines(lines: Floats, lengths: Ints, margins: Floats) -> Floats:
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
            out[row, column] = _depths(
                crossing, 2 * links / (count * length), margins[column]
            ).max()
    return out
