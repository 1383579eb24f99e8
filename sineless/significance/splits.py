"""Which clusters the data parts from each other, told from their distances alone.

The clusters are split in two at the deepest valley among them, and each half again, until a split
fails. One group can thus raise a false alarm only at the first split (as in Kimes et al.).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, comb

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.significance import valleys
from sineless.significance.monte_carlo import Assessment, Judgement
from sineless.significance.verdict import ALPHA

ENOUGH_OBJECTS = 16  # among fewer, to find no valley says nothing
_FEWEST_MEMBERS = 3  # an outlier or two always stand apart
_MOST_TRIED = 12  # ways to split, the thinnest first
_LEAST_P_VALUE = 1e-6
# Where a split's line holds this share of normalised shapes, normalising doubles their density.
_BENT = 0.37


class _Split(NamedTuple):
    p_value: float
    effect_size: float
    parts: list[Ints]  # of clusters


def judge_splits(distances: Floats, labels: Ints, shapes: Floats | None = None) -> Assessment:
    """Clusters are numbered from the largest, with -1 for noise.

    Of those that the data does not part, the first bears their verdict and the others name it as
    `same_as`. `shapes` are the objects as unit vectors, if they were scaled to one size.
    """
    is_enough, sizes = len(labels) >= ENOUGH_OBJECTS, np.bincount(labels[labels >= 0])
    untested = Judgement.of(1, 0, is_enough)
    judged, tested = [untested] * len(sizes), np.flatnonzero(sizes >= _FEWEST_MEMBERS)
    if len(tested) < 2:
        return Assessment(untested, judged, 0)
    # Noise stays in: leaving out the objects between two clusters would dig a valley.
    members = np.flatnonzero(np.isin(labels, tested))
    labels = np.where(
        np.isin(labels, tested), labels, labels[members[distances[:, members].argmin(axis=1)]]
    )

    def split(clusters: Ints) -> _Split:
        own = np.flatnonzero(np.isin(labels, clusters))
        return _best_split(
            distances[np.ix_(own, own)], labels[own], None if shapes is None else shapes[own]
        )

    first = split(tested)
    overall = Judgement.of(first.p_value, first.effect_size, is_enough)
    waiting = [(tested, first, overall)]
    while waiting:
        clusters, found, so_far = waiting.pop()
        here = Judgement.of(found.p_value, found.effect_size, is_enough)
        if found.p_value > ALPHA:
            judged[clusters[0]] = so_far
            for cluster in clusters[1:]:
                judged[cluster] = replace(here, same_as=int(clusters[0]))
            continue
        weakest = max(so_far, here, key=lambda one: one.p_value or 0)
        waiting += [(part, split(part), weakest) for part in found.parts]
    return Assessment(overall, judged, valleys.SURROGATES)


def _best_split(distances: Floats, labels: Ints, shapes: Floats | None) -> _Split:
    clusters, labels = np.unique(labels, return_inverse=True)
    if len(clusters) < 2:
        return _Split(1, 0, [])
    kept = _without_repeats(distances)
    graph, far = _graph(distances[np.ix_(kept, kept)]), _far_apart(distances, labels)
    tried = []
    for half in _halves(graph.weights, labels[kept], len(clusters)):
        side = half[labels]
        tried.append((min(far, _valley(graph, side[kept]), key=_weakness), half))
    best = _Split(2, 0, [])
    for evidence, half in sorted(tried, key=lambda one: _weakness(one[0])):
        if evidence[0] >= best.p_value:
            break
        side = half[labels]
        if shapes is not None and (line := _unbent(shapes, side)) is not None:
            along = np.abs(line[:, None] - line)
            there = _valley(_graph(along[np.ix_(kept, kept)]), side[kept])
            there = min(there, _far_apart(along, side.astype(np.int64)), key=_weakness)
            if far[0] <= ALPHA:
                there = min(there, _far_apart(along, labels), key=_weakness)
            evidence = max(evidence, there, key=_weakness)
        if evidence[0] < best.p_value:
            best = _Split(*evidence, [clusters[half], clusters[~half]])
    return best


def _weakness(evidence: tuple[float, float]) -> tuple[float, float]:
    return evidence[0], -evidence[1]


def _without_repeats(distances: Floats) -> Ints:
    """Copies are no evidence where most objects have as many, so they are thinned by that number."""
    originals = (distances <= 1e-6 * distances.max()).argmax(axis=1)
    order, counts = np.argsort(originals, kind="stable"), np.bincount(originals)
    earlier = np.arange(len(order)) - (counts.cumsum() - counts)[originals[order]]
    usual = int(np.median(counts[counts > 0]))
    return np.sort(order[earlier % usual == 0])


def _graph(distances: Floats) -> valleys.Graph:
    """Ties are broken at random, or the first of equally near objects would be everyone's neighbour."""
    squares = np.square(distances)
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


def _valley(graph: valleys.Graph, side: Flags) -> tuple[float, float]:
    """At the border as it was drawn, or as it settles when objects side with their neighbours."""
    settled = side
    for _ in range(5):
        settled = graph.weights @ np.where(settled, 1.0, -1.0) > 0
    depths = [
        valleys.depth(graph, one)
        for one in ([side] if (settled == side).all() else [side, settled])
        if _FEWEST_MEMBERS <= one.sum() <= len(one) - _FEWEST_MEMBERS
    ]
    return valleys.chance_of(max(depths), graph) if depths else (1, 0)


def _far_apart(distances: Floats, labels: Ints) -> tuple[float, float]:
    """Groups too small for lists of neighbours still show if every gap is wider than any of them.

    The p-value bounds the chance that so few of the spacings on a line hold so much of its length.
    """
    is_within = labels[:, None] == labels
    width, gap = distances[is_within].max(), distances[~is_within].min()
    if gap <= width:
        return 1, 0
    count, k = len(labels), labels.max() + 1
    filled = k * width / (k * width + (k - 1) * (gap - width))
    with np.errstate(invalid="ignore"):
        chance = np.nan_to_num(comb(count - 1, k - 1) * betainc(count - k, k - 1, filled))
    return float(np.clip(chance, _LEAST_P_VALUE, 1)), float(1 - width / gap)


def _unbent(shapes: Floats, side: Flags) -> Floats | None:
    """Each object's place between the sides, in units of what else it holds; None if it is no matter.

    Scaling to one size pushes a single group, such as random walks or lines of any slope, into a
    rising and a falling half. Measured so, the valley that this makes is gone.
    """
    line = shapes[side].mean(axis=0) - shapes[~side].mean(axis=0)
    along = shapes @ line / (np.linalg.norm(line) + 1e-300)
    if np.square(along).mean() < _BENT:
        return None
    return np.asarray(along / np.sqrt(np.maximum(1 - along**2, 1e-6)))
