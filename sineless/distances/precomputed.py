"""Distances that the user measured. A row holds an object's distances to the clustered objects."""

from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from sineless.data.scaling import classical_scaling
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.metric import Metric
from sineless.distances.options import DISTANCES, TREE_WIDTH
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.parallel import spans

_LANDMARKS = 300
_ROUNDING = 1e-3  # of the largest distance or axis


class Precomputed(Metric):
    """The second side of a comparison has to be clustered objects. The first may be new ones."""

    traits = DISTANCES["precomputed"]

    def __init__(self, windows: Windows) -> None:
        """Of all the clustered objects, in the order of the columns."""
        super().__init__(windows)
        self.cost = self.traits.cost  # a look-up, however long the row
        self._windows, self._level = windows, windows.level[0]
        self._weights = np.random.default_rng(0).random(windows.width)
        pieces = (windows.rows(np.arange(*span)) for span in spans(windows.size, 256))
        marks, zeros = zip(
            *((one @ self._weights, (self._as_distances(one) == 0).sum(axis=1)) for one in pieces),
            strict=True,
        )
        self._marks, self._has_twin = np.concatenate(marks), np.concatenate(zeros) > 1

    def between(self, first: Floats, second: Floats) -> Floats:
        return self._as_distances(first.take(self._columns(second), axis=1))

    def paired(self, first: Floats, second: Floats) -> Floats:
        return self._as_distances(first[np.arange(len(first)), self._columns(second)])

    def center(self, rows: Floats, start: Floats) -> Floats:
        """The medoid."""
        return np.array(rows[rows.sum(axis=0)[self._columns(rows)].argmin()])

    @property
    def suits_ward(self) -> bool:
        """Whether these could be the Euclidean distances of some points."""
        sizes = self._landmarks[2]
        return bool(-sizes[-1] <= _ROUNDING * sizes[0])

    def as_points(self, windows: Windows) -> Windows | None:
        """The points that have these distances, if there are any in few dimensions."""
        columns, table, sizes, places = self._landmarks
        is_real = sizes > max(1e-10 * sizes[0], -2 * sizes[-1])  # the other axes are rounding
        if not 0 < np.count_nonzero(is_real) <= TREE_WIDTH:
            return None
        pieces = (windows.rows(np.arange(*span))[:, columns] for span in spans(windows.size, 256))
        distances, places = self._as_distances(np.vstack(list(pieces))), places[:, is_real]
        offsets = np.square(table).mean(axis=0) - np.square(distances)
        # Unlike a matrix product, this rounds equal rows alike.
        points = np.einsum("ij,jk->ik", offsets, places / (2 * sizes[is_real]))
        is_faithful = np.abs(cdist(points, places) - distances).max() <= _ROUNDING * table.max()
        return windows_of_rows(points[:, None], "none") if is_faithful else None

    @cached_property
    def _landmarks(self) -> tuple[Ints, Floats, Floats, Floats]:
        """Some objects, the distances among them, and their classical scaling."""
        columns = np.arange(0, self._windows.size, self._windows.size // _LANDMARKS + 1)
        table = self._as_distances(self._windows.rows(columns)[:, columns])
        return columns, table, *classical_scaling(table)

    def _as_distances(self, values: Floats) -> Floats:
        return np.asarray(np.maximum(values + self._level, 0))

    def _columns(self, rows: Floats) -> Ints:
        """Which objects these are: each has its zero in its own column."""
        columns = rows.argmin(axis=1)
        # Unless distances are a metric, two objects at 0 may differ in their distances to others.
        for row in np.flatnonzero(self._has_twin[columns]):
            twins = np.flatnonzero(rows[row] <= rows[row, columns[row]])
            columns[row] = twins[np.abs(self._marks[twins] - rows[row] @ self._weights).argmin()]
        return np.asarray(columns)
