"""Which clusters the data parts from each other, told from their distances alone.

The clusters are split in two at the deepest valley among them, and each half again, until a split
fails. One group can thus raise a false alarm only at the first split (as in Kimes et al.).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.significance import gaps, valleys
from sineless.significance.monte_carlo import Assessment, Judgement
from sineless.significance.verdict import ALPHA

ENOUGH_OBJECTS = 16  # among fewer, to find no valley says nothing
_FEWEST_MEMBERS = 3  # an outlier or two always stand apart
_MOST_TRIED = 12  # ways to split, the thinnest first
_FOLDED = 0.3  # the variance of unit vectors along one line, at which they gather at its two ends
_FEWEST_AXES = 10  # of which the median one can be taken for noise
_ABOVE_NOISE = 4.0  # times its variance; Gavish and Donoho's threshold runs from 2 to 8


class _Evidence(NamedTuple):
    """The stronger sorts first."""

    p_value: float = 1
    shared: float = 1  # what chance has of its strength, which is one minus the effect size

    def doubled(self) -> _Evidence:
        return self._replace(p_value=min(2 * self.p_value, 1))

    def judged(self, is_enough: bool) -> Judgement:
        return Judgement.of(self.p_value, 1 - self.shared, is_enough)


class _Split(NamedTuple):
    evidence: _Evidence
    parts: list[Ints]  # of clusters


def judge_splits(
    distances: Floats,
    labels: Ints,
    shapes: Floats | None = None,
    *,
    plain: Floats | None = None,
    others: Sequence[Floats] = (),
) -> Assessment:
    """Clusters are numbered from the largest, with -1 for noise.

    Of those that the data does not part, the first bears their verdict and the others name it as
    `same_as`. `shapes` are the objects as unit vectors, if they were scaled to one size, and `plain`
    their Euclidean distances, if `distances` shift or warp. Once the first split has passed, any of
    the `others` may show a further one.
    """
    is_enough, sizes = len(labels) >= ENOUGH_OBJECTS, np.bincount(labels[labels >= 0])
    untested = _Evidence().judged(is_enough)
    judged, tested = [untested] * len(sizes), np.flatnonzero(sizes >= _FEWEST_MEMBERS)
    if len(tested) < 2:
        return Assessment(untested, judged, 0)
    # Noise stays in: leaving out the objects between two clusters would dig a valley.
    members = np.flatnonzero(np.isin(labels, tested))
    labels = np.where(
        np.isin(labels, tested), labels, labels[members[distances[:, members].argmin(axis=1)]]
    )
    cleaned = _without_noise(distances if plain is None else plain)

    def split(clusters: Ints) -> _Split:
        own, is_first = np.flatnonzero(np.isin(labels, clusters)), len(clusters) == len(tested)
        theirs = None if shapes is None else shapes[own]
        main, *more = (
            _best_split(table[np.ix_(own, own)], labels[own], theirs, is_first)
            for table in [distances, *cleaned, *(() if is_first else others)]
        )
        if is_first:  # a second look is a second chance of a false alarm
            more = [one._replace(evidence=one.evidence.doubled()) for one in more]
        return min([main, *more], key=lambda one: one.evidence)

    first = split(tested)
    waiting = [(tested, first, first.evidence)]
    while waiting:
        clusters, (evidence, parts), weakest = waiting.pop()
        if evidence.p_value <= ALPHA:
            waiting += [(part, split(part), max(weakest, evidence)) for part in parts]
            continue
        judged[clusters[0]] = weakest.judged(is_enough)
        for cluster in clusters[1:]:
            judged[cluster] = replace(evidence.judged(is_enough), same_as=int(clusters[0]))
    return Assessment(first.evidence.judged(is_enough), judged, valleys.SURROGATES)


def _without_noise(distances: Floats) -> list[Floats]:
    """The distances along the axes of classical scaling that stand out, if any do.

    Noise in many dimensions scrambles neighbours long before it fills a valley.
    """
    products = np.square(distances)
    products -= products.mean(axis=0)
    sizes, axes = np.linalg.eigh((products.mean(axis=1, keepdims=True) - products) / 2)
    present = sizes[sizes > 1e-6 * sizes[-1]]
    if len(present) < _FEWEST_AXES:
        return []
    is_signal = sizes > _ABOVE_NOISE * np.median(present)
    if not is_signal.any():
        return []
    return [squareform(pdist(axes[:, is_signal] * np.sqrt(sizes[is_signal])))]


def _best_split(distances: Floats, labels: Ints, shapes: Floats | None, is_first: bool) -> _Split:
    clusters, labels = np.unique(labels, return_inverse=True)
    if len(clusters) < 2:
        return _Split(_Evidence(), [])
    kept = _without_repeats(distances)

    def weigh(table: Floats, graph: valleys.Graph, side: Flags) -> _Evidence:
        gap = gaps.judge_gap(table, labels, side)
        return min(_valley(graph, side[kept], is_first), _Evidence(*gap))

    graph = _graph(distances, kept)
    halves = _halves(graph.weights, labels[kept], len(clusters))
    tried = [(weigh(distances, graph, half[labels]), half) for half in halves]
    best = None
    for evidence, half in sorted(tried, key=lambda one: one[0]):
        if best and evidence >= best.evidence:
            break
        if shapes is not None and evidence.p_value <= ALPHA:
            table = _unscaled(distances, shapes, half[labels])
            evidence = max(evidence, weigh(table, _graph(table, kept), half[labels]))
        if not best or evidence < best.evidence:
            best = _Split(evidence, [clusters[half], clusters[~half]])
    assert best
    return best


def _without_repeats(distances: Floats) -> Ints:
    """Copies are no evidence where most objects have as many, so they are thinned by that number."""
    originals = gaps.originals(distances)
    order, counts = np.argsort(originals, kind="stable"), np.bincount(originals)
    earlier = np.arange(len(order)) - (counts.cumsum() - counts)[originals[order]]
    usual = int(np.median(counts[counts > 0]))
    return np.asarray(np.sort(order[earlier % usual == 0]))


def _graph(distances: Floats, kept: Ints) -> valleys.Graph:
    """Ties are broken at random, or the first of equally near objects would be everyone's neighbour."""
    squares = np.square(distances[np.ix_(kept, kept)])
    squares += 1e-10 * squares.max() * np.random.default_rng(0).random(squares.shape)
    return valleys.neighbor_graph(squares)


def _halves(weights: Floats, labels: Ints, count: int) -> list[Flags]:
    """Sets of clusters to part from the rest: those met in joining the most closely linked in turn."""
    membership = np.eye(count)[labels]
    flows = between = membership.T @ weights @ membership
    groups = np.eye(count, dtype=bool)
    found = list(groups.copy())
    while len(groups) > 2:
        volumes = flows.sum(axis=1) + 1e-300
        closeness = np.triu(flows / volumes / volumes[:, None] + 1e-300, 1)
        a, b = np.unravel_index(closeness.argmax(), closeness.shape)
        groups[a] |= groups[b]
        flows = flows.copy()
        flows[a] += flows[b]
        flows[:, a] += flows[:, b]
        found.append(groups[a].copy())
        groups, flows = np.delete(groups, b, 0), np.delete(np.delete(flows, b, 0), b, 1)

    def conductance(half: Flags) -> float:
        volume = min(between[half].sum(), between[~half].sum())
        return float(between[np.ix_(half, ~half)].sum() / (volume + 1e-300))

    return sorted(found[:-1], key=conductance)[:_MOST_TRIED]  # the last is another's complement


def _valley(graph: valleys.Graph, side: Flags, is_first: bool) -> _Evidence:
    if min(side.sum(), (~side).sum()) < _FEWEST_MEMBERS:
        return _Evidence()
    p_value, effect = valleys.judge_valley(graph, side, is_first)
    return _Evidence(p_value, 1 - effect)


def _unscaled(distances: Floats, shapes: Floats, side: Flags) -> Floats:
    """The distances if objects were scaled by what they hold apart from the line between the sides.

    Scaling all to one size pushes a single group, such as random walks or lines of any slope, into
    a rising and a falling half. Measured so, the valley that this makes is gone.
    """
    line = shapes[side].mean(axis=0) - shapes[~side].mean(axis=0)
    along = shapes @ line / (np.linalg.norm(line) + 1e-300)
    stretch = np.maximum(1 - along**2, 1e-6) ** -0.5
    if along.var() < _FOLDED:
        return np.asarray(distances * stretch * stretch[:, None])
    return np.asarray(np.abs((along * stretch)[:, None] - along * stretch))
