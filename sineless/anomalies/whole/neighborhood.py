"""An object's nearest ordinary ones, and what is measured from them."""

from typing import NamedTuple

import numpy as np

from sineless.data.windows import windows_of_rows
from sineless.distances.euclidean import Euclidean
from sineless.distances.neighbors import nearest_neighbors
from sineless.kernels.arrays import Floats, Ints

FARTHEST = 1e9  # of a row's coordinates, which the search squares in single precision
_FEWEST, _MOST = 7, 11  # neighbours. An oddity needs most of them to be its twins to pass as usual


class Judged(NamedTuple):
    scores: Floats
    views: Floats  # (objects, views): standard deviations above the usual, or 0
    by_channel: Floats  # (objects, channels)
    neighbors: Ints


class Deviations(NamedTuple):
    """Of one kind."""

    amounts: Floats  # (objects, channels), or one column for all; NaN where it cannot be measured
    neighbors: Ints  # from which they are measured


class Neighborhood:
    """Among ordinary rows. Neighbours are (rows, an odd number), nearest first."""

    def __init__(self, rows: Floats, cluster_sizes: Ints) -> None:
        """`cluster_sizes` has, for each row, the size of the cluster that it is known to be in."""
        self._rows, windows = rows, windows_of_rows(rows[:, None], "none")
        self._metric, self._sizes = Euclidean(windows), cluster_sizes
        self._count = min(int(np.clip(np.sqrt(len(rows)) / 2, _FEWEST, _MOST)), len(rows) - 2) | 1
        found = nearest_neighbors(windows, self._metric, self._count)
        self.own = _shared_among(found, np.maximum(cluster_sizes - 1, 1))

    def of(self, rows: Floats) -> Ints:
        """For rows that are not among the ordinary ones."""
        distances = self._metric.between(rows, self._rows)
        found = np.argpartition(distances, self._count - 1, axis=1)[:, : self._count]
        order = np.take_along_axis(distances, found, axis=1).argsort(axis=1)
        found = np.take_along_axis(found, order, axis=1)
        return _shared_among(found, self._sizes[found[:, 0]])

    def distances(self, rows: Floats, neighbors: Ints) -> Deviations:
        """To the middle neighbour."""
        middle = self._rows[neighbors[:, self._count // 2]]
        return Deviations(self._metric.paired(rows, middle)[:, None], neighbors)


def _shared_among(neighbors: Ints, available: Ints) -> Ints:
    """A small cluster is normal too, so its few members take all the places."""
    count = neighbors.shape[1]
    ranks = np.arange(count) * np.minimum(available, count)[:, None] // count
    return np.take_along_axis(neighbors, ranks, axis=1)


def median_of(values: Floats, neighbors: Ints) -> Floats:
    return np.asarray(np.sort(values[neighbors], axis=1)[:, neighbors.shape[1] // 2])
