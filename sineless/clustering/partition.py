"""What every clustering algorithm returns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from sineless.data.members import NOISE, Members
from sineless.data.windows import Windows, read_row
from sineless.distances.metric import Metric, nearest
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress
from sineless.significance.monte_carlo import Assessment, Judgement


class Compared(NamedTuple):
    """Some of the objects as an algorithm saw them, which the verdict need not measure again."""

    objects: Ints
    rows: Floats
    tables: list[Floats]  # between all pairs, under each of the metrics
    metrics: list[Metric]

    def take(self, indices: Ints) -> Compared:
        tables = [table[np.ix_(indices, indices)] for table in self.tables]
        return Compared(self.objects[indices], self.rows[indices], tables, self.metrics)


class Division(NamedTuple):
    """The objects in one number of clusters."""

    labels: Ints  # one per object, from the largest cluster, with -1 for noise
    score: float
    judgement: Judgement | None = None  # of its weakest split, if it was tested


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
    # A test of the algorithm's own. It also gives the number of objects that it rests on.
    judge: Callable[[np.random.Generator, Progress], tuple[Assessment, int]] | None = None

    @property
    def sizes(self) -> Ints:
        labels = self.labels if self.labels.min(initial=0) >= 0 else self.labels[self.labels >= 0]
        return np.bincount(labels, minlength=len(self.centers))

    def largest_first(self) -> Partition:
        order = np.argsort(-self.sizes, kind="stable")
        renumbered = np.append(np.argsort(order), NOISE)
        return replace(self, labels=renumbered[self.labels], centers=self.centers[order])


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
