"""Any distance between whole series that have gaps."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from sineless.data.options import Normalization
from sineless.data.preparation.alignment import fewest_shared
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.gapped_mean import completed, gapped_mean
from sineless.distances.metric import Metric
from sineless.distances.overlap import Overlap
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import spans

_LANDMARKS = 200
_DONORS = 5
_DIMENSIONS = 20
_ROUNDS = 12


class Shared(Metric):
    """Two rows are compared on the steps that they share.

    Where they share less than half of the shorter one, as when one ended before the other began,
    the distance is borrowed from the first one's nearest neighbour among some landmark rows. Any
    fixed value would set such pairs apart, and so make clusters of the rows that ran together.
    """

    def __init__(self, windows: Windows, base: Metric, normalization: Normalization) -> None:
        self.traits = base.traits._replace(is_plain=False, minkowski=None)
        super().__init__(windows)
        self.base, self._normalization = base, normalization
        self._landmarks = windows.rows(
            np.arange(0, windows.size, -(-windows.size // _LANDMARKS) or 1)
        )
        known = self._known(self._landmarks)
        shared = known @ known.T
        fewest = fewest_shared(np.diag(shared).astype(np.int64)) if len(known) else 1
        # Rows that are mostly gaps share less than half with anyone.
        self._ample = float(np.median(shared[shared >= fewest])) if len(known) else 1
        self._overlap = Overlap(windows, base, normalization, min(fewest, max(fewest // 2, 8)))
        self.cost = self._overlap.cost

    def between(self, first: Floats, second: Floats) -> Floats:
        distances, is_sound = self._compare(first, second)
        is_weak = ~is_sound
        down, across = np.flatnonzero(is_weak.any(axis=1)), np.flatnonzero(is_weak.any(axis=0))
        if len(down):
            nearest, block = self._to_landmarks(first[down])[1], np.ix_(down, across)
            borrowed = self._to_landmarks(second[across])[0][:, nearest].T
            distances[block] = np.where(is_weak[block], borrowed, distances[block])
        return distances

    def paired(self, first: Floats, second: Floats) -> Floats:
        distances, (a, b) = self._overlap.paired(first, second), map(self._known, (first, second))
        needed = self._needed(np.minimum(a.sum(axis=1), b.sum(axis=1)))
        distances *= self._spread(lambda weights: (a * b) @ weights)
        if len(weak := np.flatnonzero(np.isnan(distances) | ((a * b).sum(axis=1) < needed))):
            nearest = self._to_landmarks(first[weak])[1]
            distances[weak] = self._to_landmarks(second[weak])[0][np.arange(len(weak)), nearest]
        return distances

    def center(self, rows: Floats, start: Floats) -> Floats:
        """It has a gap where none of the rows has a value."""
        channels = np.hsplit(self.on_one_scale(rows), self.channels)
        if not self.traits.aligns:
            return np.hstack([gapped_mean(one) for one in channels])
        filled = np.hstack([completed(one) for one in channels])
        start = np.where(np.isnan(start), filled.mean(axis=0), start)
        center = self.base.center(np.nan_to_num(filled), np.nan_to_num(start))
        return np.where(np.isnan(filled[0]), np.nan, center)

    def on_one_scale(self, rows: Floats) -> Floats:
        """Each was normalised on its own steps. Now it has the mean and spread that all have there."""
        if self._normalization not in ("z", "offset") or not np.isnan(rows).any():
            return rows
        channels = rows.reshape(len(rows), self.channels, self.length).transpose(1, 0, 2)
        scaled = [_on_one_scale(one, self._normalization == "z") for one in channels]
        return np.stack(scaled, axis=1).reshape(rows.shape)

    def as_points(self, windows: Windows) -> Windows:
        """Vectors with about these distances, by landmark scaling, for methods that take no others."""
        squares = np.square(self._among_landmarks)
        means = squares.mean(axis=0)
        sizes, axes = np.linalg.eigh((means + means[:, None] - squares - means.mean()) / 2)
        # Axes no larger than the most negative one only reflect that the distances are not Euclidean.
        count = np.clip(np.count_nonzero(sizes > max(1e-9 * sizes[-1], -sizes[0])), 1, _DIMENSIONS)
        projection = axes[:, -count:] / (2 * np.sqrt(np.maximum(sizes[-count:], 1e-300)))
        points = [
            (means - np.square(self._to_landmarks(windows.rows(np.arange(*span)))[0])) @ projection
            for span in spans(windows.size, 4096)
        ]
        return windows_of_rows(np.concatenate(points)[:, None], "none")

    def _known(self, rows: Floats) -> Floats:
        return (~np.isnan(rows[:, : self.length])).astype(np.float64)

    def _needed(self, shorter: Floats) -> Floats:
        return np.minimum(shorter / 2, self._ample)

    def _compare(self, first: Floats, second: Floats) -> tuple[Floats, Flags]:
        """The distances, and which of them rest on enough."""
        a, b = self._known(first), self._known(second)
        distances = self._overlap.between(first, second)
        distances *= self._spread(lambda weights: (a * weights) @ b.T)
        needed = self._needed(np.minimum.outer(a.sum(axis=1), b.sum(axis=1)))
        return distances, (a @ b.T >= needed) & ~np.isnan(distances)

    def _spread(self, total: Callable[[Floats], Floats]) -> Floats | float:
        """How much rows vary on the shared steps, beside how much they do on all.

        Normalising on steps where the shape common to all is flat magnifies the noise, so rows that
        have only those would lie apart from the rest. `total` sums a value over each pair's steps.
        """
        if self._normalization != "z":
            return 1
        common, counts = self._common_shape, np.maximum(total(np.ones(self.length)), 1)
        variance = total(np.square(common).mean(axis=0)) / counts
        variance -= sum(np.square(total(channel) / counts) for channel in common) / self.channels
        variance = np.maximum(variance + max(1 - common.var(axis=1).mean(), 0), 1e-12)
        return np.sqrt(variance) if self.traits.has_units else variance

    @cached_property
    def _common_shape(self) -> Floats:
        rows = self.on_one_scale(self._landmarks)
        counts = np.maximum(np.count_nonzero(~np.isnan(rows), axis=0), 1)
        return np.asarray(np.nansum(rows, axis=0) / counts).reshape(self.channels, self.length)

    def _measured(self, rows: Floats) -> Floats:
        """To the landmarks; NaN where too little is shared, unless that leaves a row with none."""
        distances, is_sound = self._compare(rows, self._landmarks)
        is_alone = np.count_nonzero(is_sound & (distances > 0), axis=1) == 0
        return np.where(is_sound | is_alone[:, None], distances, np.nan)

    def _to_landmarks(self, rows: Floats) -> tuple[Floats, Ints]:
        """Each row's distances to all of them, and which one is nearest."""
        distances = self._measured(rows)
        nearest = np.nan_to_num(distances, nan=np.inf).argmin(axis=1)
        is_unknown = np.isnan(distances)
        distances = np.where(is_unknown, self._among_landmarks[nearest], distances)
        distances[is_unknown.all(axis=1)] = self._among_landmarks.max()
        return distances, nearest

    @cached_property
    def _among_landmarks(self) -> Floats:
        table = _completed(self._measured(self._landmarks))
        if np.isnan(table).any():  # then the little that two cohorts share is all that links them
            table = _completed(
                np.where(np.isnan(table), self._compare(*[self._landmarks] * 2)[0], table)
            )
        return np.asarray(np.nan_to_num(table, nan=np.fmax.reduce(table, axis=None) or 1))


def _completed(table: Floats) -> Floats:
    """Unknown distances pass from neighbour to neighbour, the surest first, along any chain."""
    table = np.fmin(table, table.T)
    np.fill_diagonal(table, np.nan)
    rows, donors = np.arange(len(table)), _DONORS
    neighbors = np.argsort(table, axis=1)  # NaN sorts last
    gaps = np.take_along_axis(table, neighbors, axis=1)
    while np.count_nonzero(is_open := np.isnan(table) & (rows != rows[:, None])):
        offered, doubt = np.full(table.shape, np.nan), np.full(table.shape, np.inf)
        for rank in range(min(donors, len(table)))[::-1]:
            theirs = table[neighbors[:, rank]]
            is_offered = is_open & ~np.isnan(theirs) & ~np.isnan(gaps[:, rank, None])
            offered = np.where(is_offered, theirs, offered)
            doubt = np.where(is_offered, gaps[:, rank, None], doubt)
        if np.isfinite(doubt).any():
            offered = np.where(doubt <= doubt.T, offered, offered.T)
            table = np.where(is_open, np.fmin(offered, offered.T), table)
        elif donors < len(table):
            donors *= 2
        else:
            break
    np.fill_diagonal(table, 0)
    return table


def _on_one_scale(rows: Floats, rescales: bool) -> Floats:
    """Alternately: each step's mean and mean square, and each row's over its own steps."""
    known = (~np.isnan(rows)).astype(np.float64)
    values, own, present = np.nan_to_num(rows), known.sum(axis=1), np.maximum(known.sum(axis=0), 1)
    values = (values - (values.sum(axis=1) / own)[:, None]) * known
    squares, used = np.square(values), known.any(axis=0)
    shift, scale = np.zeros(len(rows)), np.ones(len(rows))
    for _ in range(_ROUNDS):
        mean = (shift @ known + scale @ values) / present
        square = (shift**2 @ known + 2 * (shift * scale) @ values + scale**2 @ squares) / present
        level, shift = mean[used].mean(), known @ mean / own
        if rescales:
            size = np.sqrt(max(square[used].mean() - level**2, 1e-300))
            scale = np.sqrt(np.maximum(known @ square / own - shift**2, 0)) / size
            shift, level = shift / size, level / size
        shift -= level
    return np.where(known > 0, shift[:, None] + scale[:, None] * values, np.nan)
