"""What every clustering algorithm returns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from sineless.clustering.saddles import SaddleTest
from sineless.data.members import NOISE, Members
from sineless.data.windows import Windows, read_row
from sineless.distances.blend import View
from sineless.distances.metric import Metric, all_pairs, nearest
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress, portion
from sineless.significance.monte_carlo import Judgement


class Compared(NamedTuple):
    """Some of the objects as an algorithm saw them, which the verdict need not measure again."""

    objects: Ints
    rows: Floats
    tables: list[Floats]  # between all pairs, in each of the views
    views: list[View]

    @classmethod
    def of(cls, objects: Ints, rows: Floats, views: list[View], progress: Progress) -> Compared:
        stages = (
            portion(progress, i / len(views), (i + 1) / len(views)) for i in range(len(views))
        )
        tables = [
            all_pairs(one.rows, one.metric, stage) for one, stage in zip(views, stages, strict=True)
        ]
        return cls(objects, rows, tables, views)

    def take(self, indices: Ints) -> Compared:
        if np.array_equal(indices, np.arange(len(self.objects))):
            return self
        tables = [table[np.ix_(indices, indices)] for table in self.tables]
        views = [one._replace(rows=one.rows[indices]) for one in self.views]
        return Compared(self.objects[indices], self.rows[indices], tables, views)


class Voters(NamedTuple):
    """For each object, the others whose clusters speak for its own."""

    objects: Ints
    weights: Floats


class Division(NamedTuple):
    """The objects in one number of clusters."""

    labels: Ints  # one per object, from the largest cluster, with -1 for noise
    score: float
    judgement: Judgement | None = None  # of its weakest split, if it was tested

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


def best_first(divisions: list[Division]) -> list[Division]:
    return sorted(divisions, key=lambda one: -one.score)


@dataclass(frozen=True)
class Partition:
    labels: Ints  # one per object; every center has members
    centers: Floats  # (clusters, width), in the windows' own units
    settings: dict[str, Any] = field(default_factory=dict)  # parameters that were left open
    chosen: list[str] = field(default_factory=list)  # those of them that came from the data
    notes: list[str] = field(default_factory=list)
    columns: Members = field(default_factory=dict)  # more to say about each object
    details: dict[str, Any] = field(default_factory=dict)  # facts about the fit, for the result
    compared: Compared | None = None
    divisions: list[Division] = field(default_factory=list)  # that were tried; this one first
    rate: Callable[[Ints], float] | None = None  # gives any labels a score like theirs
    voters: Voters | None = None
    own_test: Callable[[np.random.Generator, Progress], SaddleTest] | None = None

    @property
    def sizes(self) -> Ints:
        labels = self.labels if self.labels.min(initial=0) >= 0 else self.labels[self.labels >= 0]
        return np.bincount(labels, minlength=len(self.centers))

    def largest_first(self) -> Partition:
        order = np.argsort(-self.sizes, kind="stable")
        return replace(
            self,
            labels=by_size(self.labels),
            centers=self.centers[order],
            divisions=[one._replace(labels=by_size(one.labels)) for one in self.divisions],
        )


def by_size(labels: Ints) -> Ints:
    """The same clusters, numbered from the largest."""
    sizes = np.bincount(labels + 1, minlength=1)[1:]
    return np.append(np.argsort(np.argsort(-sizes, kind="stable")), NOISE)[labels]


def from_labels(windows: Windows, labels: Ints, metric: Metric) -> Partition:
    """Give each group its center. Labels are renumbered so that none is unused."""
    present = np.unique(labels[labels >= 0])
    labels = np.where(labels < 0, NOISE, np.searchsorted(present, labels))
    if type(metric).center is Metric.center:
        sums = _sums(windows, labels, len(present))
        return Partition(labels, sums / np.bincount(labels[labels >= 0])[:, None])

    def center(members: Ints) -> Floats:
        rows = windows.rows(members[:: len(members) * windows.width // 5_000_000 + 1].copy())
        few = rows[:: len(rows) // 32 + 1].copy()
        return metric.center(rows, few[metric.between(few, few).sum(axis=1).argmin()])

    centers = parallel_map(center, groups(labels))
    return Partition(labels, np.array(centers).reshape(len(present), windows.width))


def groups(labels: Ints) -> list[Ints]:
    """The members of each cluster."""
    return np.split(
        np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels + 1, minlength=1))
    )[1:-1]


@kernel
def _sums(windows: Windows, labels: Ints, count: int) -> Floats:
    sums, row = (
        np.zeros((count, len(windows.values) * windows.length)),
        np.empty((1, len(windows.values) * windows.length)),
    )
    for index in range(len(labels)):
        if labels[index] >= 0:
            read_row(windows, index, row, 0)
            for column in range(row.shape[1]):
                sums[labels[index], column] += row[0, column]
    return sums


def around_centers(windows: Windows, centers: Floats, metric: Metric) -> Partition:
    """Each window goes to its nearest center. Centers that get none are dropped."""
    labels = nearest(windows, centers, metric)[0]
    used = np.bincount(labels, minlength=len(centers)) > 0
    return Partition((np.cumsum(used) - 1)[labels], centers[used])


def training_sample(
    windows: Windows, most: int, rng: np.random.Generator
) -> tuple[Windows, list[str]]:
    """The objects to fit on, and the note that a sample calls for."""
    if windows.size <= most:
        return windows, []
    note = f"The clusters were fitted on a sample of {most} objects, and the rest assigned to them."
    return windows.take(sample_indices(windows.size, most, rng)), [note]
