"""Which clusters the data parts from each other, told from their distances alone.

The clusters are split in two at the deepest valley among them, and each half again, until a split
fails. One group can thus raise a false alarm only at the first split (as in Kimes et al.).
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import pdist, squareform

from sineless.data.scaling import classical_scaling
from sineless.kernels.arrays import Floats, Ints
from sineless.significance import valleys
from sineless.significance.looks import CLEAR, FEWEST_MEMBERS, Evidence, Look, Split, closest_pair
from sineless.significance.monte_carlo import Assessment, Judgement
from sineless.significance.verdict import ALPHA

ENOUGH_OBJECTS = 16  # among fewer, to find no valley says nothing
_CHOSEN_LOOK = 3  # the views are so alike that to pick one of them is about this many chances
_FURTHER_LOOK = 100  # some view shows any continuum as uneven, so only a clear valley counts there
_MOST_FURTHER, _NEIGHBORS = 3, 20
_FEWEST_AXES = 10  # of which the median one can be taken for noise
_ABOVE_NOISE = 4.0  # times its variance; Gavish and Donoho's threshold runs from 2 to 8


class SplitTest:
    """Judges any number of divisions of the same objects, which share most of the work.

    `shapes` are the objects as unit vectors, if they were scaled to one size, and `plain` their
    Euclidean distances, if `distances` shift or warp. Of these and the `others`, each split is tested
    in those whose neighbours cross it least. Distances between `features` are never the first.
    """

    def __init__(
        self,
        distances: Floats,
        shapes: Floats | None = None,
        *,
        plain: Floats | None = None,
        others: Sequence[Floats] = (),
        features: Sequence[Floats] = (),
    ) -> None:
        self._distances, self._shapes = distances, shapes
        self._views, self._lengths = [distances, *others, *features], 1 + len(others)
        self._plain = distances if plain is None else plain
        self._is_enough = len(distances) >= ENOUGH_OBJECTS
        self._looks: dict[tuple[int, bytes], Look] = {}
        self._cleaning = threading.Lock()  # divisions are judged side by side

    def assess(self, labels: Ints, k: int) -> Assessment:
        """The `k` clusters are numbered from the largest, with -1 for noise.

        Of those that the data does not part, the first bears their verdict and the others name it
        as `same_as`.
        """
        untested = Evidence().judged(self._is_enough)
        judged, first = [untested] * k, None
        for clusters, evidence, weakest in self._descend(labels):
            first = first or evidence
            if not evidence.passes:
                judged[clusters[0]] = weakest.judged(self._is_enough)
                for cluster in clusters[1:]:
                    failed = evidence.judged(self._is_enough)
                    judged[cluster] = replace(failed, same_as=int(clusters[0]))
        if first is None:
            return Assessment(untested, judged, 0)
        return Assessment(first.judged(self._is_enough), judged, valleys.SURROGATES)

    def judge(self, labels: Ints) -> Judgement:
        """Whether all of the clusters are real: the first split to fail, or else the weakest."""
        if labels.max() < 1 or np.bincount(labels[labels >= 0]).min() < FEWEST_MEMBERS:
            return Evidence().judged(self._is_enough)
        # Where clusters are too many, the closest two nearly always show it, and most cheaply.
        filled = self._all_in_clusters(labels, np.arange(labels.max() + 1))
        pair = np.array(
            closest_pair(self._look(self._distances, np.arange(len(labels))).flows(filled))
        )
        if not (closest := self._split(pair, filled).evidence).passes:
            return closest.judged(self._is_enough)
        splits = []
        for clusters, evidence, _ in self._descend(labels):
            if len(clusters) > 1:
                splits.append(evidence)
                if not evidence.passes:
                    break
        return max(splits).judged(self._is_enough)

    def _descend(self, labels: Ints) -> Iterator[tuple[Ints, Evidence, Evidence]]:
        """Sets of clusters, with the evidence for splitting each and the weakest on the way to it."""
        tested = np.flatnonzero(np.bincount(labels[labels >= 0]) >= FEWEST_MEMBERS)
        if len(tested) < 2:
            return
        labels = self._all_in_clusters(labels, tested)
        waiting: list[tuple[Ints, Evidence | None]] = [(tested, None)]
        while waiting:
            clusters, above = waiting.pop()
            evidence, parts = self._split(clusters, labels)
            yield clusters, evidence, above or evidence
            if evidence.passes:
                waiting += [(part, max(above or evidence, evidence)) for part in parts]

    def _all_in_clusters(self, labels: Ints, tested: Ints) -> Ints:
        """Noise joins its nearest cluster: leaving out the objects between two would dig a valley."""
        is_member, labels = np.isin(labels, tested), labels.copy()
        nearest = self._distances[np.ix_(~is_member, is_member)].argmin(axis=1)
        labels[~is_member] = labels[is_member][nearest]
        return labels

    def _look(self, table: Floats, own: Ints) -> Look:
        if (key := (id(table), own.tobytes())) not in self._looks:
            shapes = None if self._shapes is None else self._shapes[own]
            self._looks[key] = Look(table.take(own, 0).take(own, 1), shapes, len(own) == len(table))
        return self._looks[key]

    def _split(self, clusters: Ints, labels: Ints) -> Split:
        best, own = Split(Evidence(), []), np.flatnonzero(np.isin(labels, clusters))
        if len(clusters) < 2:
            return best
        is_first = len(own) == len(labels)
        for table, chances in self._tables(labels, own):
            evidence, parts = self._look(table, own).best_split(labels[own])
            evidence = evidence.times(chances if is_first else 1)
            best = min(best, Split(evidence, parts), key=lambda one: one.evidence)
            if best.evidence.p_value <= (CLEAR if is_first else ALPHA):
                break
        return best

    def _tables(self, labels: Ints, own: Ints) -> Iterator[tuple[Floats, int]]:
        """With what its first p-value is multiplied by: each look is a chance of a false alarm."""
        ranked = [0]
        if len(self._views) > 1:
            strays = [np.mean(labels[lists[own]] != labels[own, None]) for lists in self._neighbors]
            ranked = np.argsort(strays, kind="stable").tolist()
        ranked.remove(first := next(index for index in ranked if index < self._lengths))
        yield self._views[first], min(self._lengths, _CHOSEN_LOOK)
        with self._cleaning:
            cleaned = self._cleaned
        yield from ((table, 2) for table in cleaned)
        yield from ((self._views[index], _FURTHER_LOOK) for index in ranked[:_MOST_FURTHER])

    @cached_property
    def _neighbors(self) -> list[Ints]:
        count = min(_NEIGHBORS, len(self._distances) // 3)
        return [np.argpartition(table, count)[:, : count + 1] for table in self._views]

    @cached_property
    def _cleaned(self) -> list[Floats]:
        return _without_noise(self._plain)


def _without_noise(distances: Floats) -> list[Floats]:
    """The distances along the axes of classical scaling that stand out, if any do.

    Noise in many dimensions scrambles neighbours long before it fills a valley.
    """
    sizes, points = classical_scaling(distances)
    present = sizes[sizes > 1e-6 * sizes[0]]
    if len(present) < _FEWEST_AXES:
        return []
    is_signal = sizes > _ABOVE_NOISE * np.median(present)
    if not is_signal.any():
        return []
    return [squareform(pdist(points[:, is_signal]))]
