"""The evidence that one table of distances gives for splitting its objects in two."""

from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.significance import gaps, valleys
from sineless.significance.monte_carlo import Judgement
from sineless.significance.verdict import ALPHA

FEWEST_MEMBERS = 3  # an outlier or two always stand apart
CLEAR = 0.0005  # no surrogate did as well
_MOST_TRIED = 12  # ways to split, the thinnest first
_FOLDED = 0.3  # the variance of unit vectors along one line, at which they gather at its two ends


class Evidence(NamedTuple):
    """The stronger sorts first."""

    p_value: float = 1
    shared: float = 1  # what chance has of its strength, which is one minus the effect size

    @property
    def passes(self) -> bool:
        return self.p_value <= ALPHA

    def times(self, chances: int) -> Evidence:
        return self._replace(p_value=min(chances * self.p_value, 1))

    def judged(self, is_enough: bool) -> Judgement:
        return Judgement.of(self.p_value, 1 - self.shared, is_enough)


class Split(NamedTuple):
    evidence: Evidence
    parts: list[Ints]  # of clusters


class Look:
    """`shapes` are the objects as unit vectors, if they were scaled to one size."""

    def __init__(self, distances: Floats, shapes: Floats | None, is_first: bool) -> None:
        self._distances, self._shapes, self._is_first = distances, shapes, is_first
        self.kept = _without_repeats(distances)
        self.graph = _graph(distances, self.kept)
        self._valleys: dict[tuple[bool, bytes], Evidence] = {}

    def best_split(self, labels: Ints) -> Split:
        """Of the clusters, of which there are several, into two sets."""
        clusters, labels = np.unique(labels, return_inverse=True)
        halves = _halves(self.flows(labels))
        best = None
        for half in halves:
            evidence = self._weigh(labels, half[labels])
            if best and evidence >= best.evidence:
                continue
            if self._shapes is not None and evidence.passes:
                evidence = max(evidence, self._weigh(labels, half[labels], is_unscaled=True))
            if not best or evidence < best.evidence:
                best = Split(evidence, [clusters[half], clusters[~half]])
            # The first split gives the verdict its strength. The others only have to pass.
            if best.evidence.p_value <= (CLEAR if self._is_first else ALPHA):
                break
        assert best
        return best

    def flows(self, labels: Ints) -> Floats:
        """The weight of the links between each two clusters."""
        membership = np.eye(labels.max() + 1)[labels[self.kept]]
        return np.asarray(membership.T @ self.graph.weights @ membership)

    def _weigh(self, labels: Ints, side: Flags, is_unscaled: bool = False) -> Evidence:
        table, side = self._distances, side ^ side[0]  # either side gives one answer
        if is_unscaled and self._shapes is not None:
            table = _unscaled(table, self._shapes, side)
        gap = Evidence(*gaps.judge_gap(table, labels, side))
        if gap.p_value <= CLEAR:
            return gap
        if (key := (is_unscaled, side.tobytes())) not in self._valleys:
            graph = _graph(table, self.kept) if is_unscaled else self.graph
            self._valleys[key] = _valley(graph, side[self.kept], self._is_first)
        return min(self._valleys[key], gap)


def _without_repeats(distances: Floats) -> Ints:
    """Copies are no evidence where most objects have as many, so they are thinned by that number."""
    originals = gaps.originals(distances)
    order, counts = np.argsort(originals, kind="stable"), np.bincount(originals)
    earlier = np.arange(len(order)) - (counts.cumsum() - counts)[originals[order]]
    usual = int(np.median(counts[counts > 0]))
    return np.asarray(np.sort(order[earlier % usual == 0]))


def _graph(distances: Floats, kept: Ints) -> valleys.Graph:
    is_all = len(kept) == len(distances)
    return valleys.neighbor_graph(distances if is_all else distances[np.ix_(kept, kept)])


def closest_pair(flows: Floats) -> tuple[int, int]:
    """The two clusters that are most closely linked, for their sizes."""
    volumes = flows.sum(axis=1) + 1e-300
    return divmod(int(np.triu(flows / volumes / volumes[:, None] + 1e-300, 1).argmax()), len(flows))


def _halves(between: Floats) -> Flags:
    """Sets of clusters to part from the rest: those met in joining the most closely linked in turn."""
    groups = np.eye(len(between), dtype=bool)
    found = list(groups.copy())
    while len(groups) > 2:
        a, b = closest_pair(groups @ between @ groups.T)
        groups[a] |= groups[b]
        found.append(groups[a].copy())
        groups = np.delete(groups, b, 0)
    halves, volumes = np.array(found[:-1]), between.sum(axis=1)  # the last is another's complement
    crossing = (halves @ between * ~halves).sum(axis=1)
    conductance = crossing / (np.minimum(halves @ volumes, ~halves @ volumes) + 1e-300)
    return np.asarray(halves[np.argsort(conductance, kind="stable")[:_MOST_TRIED]])


def _valley(graph: valleys.Graph, side: Flags, is_first: bool) -> Evidence:
    if min(side.sum(), (~side).sum()) < FEWEST_MEMBERS:
        return Evidence()
    p_value, effect = valleys.judge_valley(graph, side, is_first)
    return Evidence(p_value, 1 - effect)


def _unscaled(distances: Floats, shapes: Floats, side: Flags) -> Floats:
    """The distances if objects were scaled by what they hold apart from the line between the sides.

    Scaling all to one size pushes a single group, such as random walks or lines of any slope, into
    a rising and a falling half. Measured so, the valley that this makes is gone.
    """
    line = shapes[side].mean(axis=0) - shapes[~side].mean(axis=0)
    along = shapes @ line / (np.linalg.norm(line) + 1e-300)
    stretch = np.maximum(1 - along**2, 1e-6) ** -0.5
    if along.var() < _FOLDED:
        return np.asarray(distances * np.outer(stretch, stretch))
    return np.asarray(np.abs((along * stretch)[:, None] - along * stretch))
