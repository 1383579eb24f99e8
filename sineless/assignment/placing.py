"""Which cluster is nearest to a newcomer of the members' length, and whether it is near enough."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sineless.assignment.limits import POINT_POWER, ROUNDING, SERIES_POWER, Limits, calibrate
from sineless.assignment.rhythm import Rhythms
from sineless.clustering.options import Parameters
from sineless.clustering.partition import groups
from sineless.clustering.voting import elect, find_voters, most_faithful
from sineless.data.members import NOISE
from sineless.data.options import Normalization
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.blend import Blend, View
from sineless.distances.euclidean import Euclidean
from sineless.distances.mahalanobis import Mahalanobis
from sineless.distances.metric import Metric, make_metric, nearest, to_centers
from sineless.distances.options import TREE_WIDTH
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.progress import Progress, silent
from sineless.motifs.motif import spread_out

_MOST_LEFT_OUT = 1000  # members whose nearest fellow is sought, if clusters are few
_ENOUGH_MEMBERS = 50  # to show a cluster's spread
_MOST_NEIGHBORS = 300  # that stand for a cluster which has a center
_FIRST_NEIGHBORS = 24  # of those, which settle most newcomers
_MOST_RIVALS = 1000  # centers, among which a small cluster's nearest is sought
_HANDFUL = 5  # members, who may be in one cluster only for lack of another
_UNRELATED = 0.75  # of the distance to a shuffled shape; for Euclidean, a correlation of 0.44
_OUT_OF_REACH = 1e9  # times a limit; unlike infinity, it can be multiplied by 0


@dataclass(frozen=True, eq=False)
class Clusters:
    """Members of one length, with their centers. The rule for -1 is worked out on first use."""

    known: Windows
    labels: Ints
    centers: Floats
    metric: Metric
    normalization: Normalization
    are_series: bool = True  # unlike points, they have an order of steps

    @classmethod
    def one(cls, members: Windows, center: Floats, parameters: Parameters) -> Clusters:
        metric, labels = make_metric(parameters.distance, members), np.zeros(members.size, np.int64)
        return cls(members, labels, center.reshape(1, -1), metric, parameters.normalization or "z")

    @property
    def power(self) -> float:
        return SERIES_POWER if self.are_series and self.known.width > TREE_WIDTH else POINT_POWER

    def to_center(self, windows: Windows) -> Floats:
        """To the only one, in the user's units."""
        windows, clusters = windows.in_units_of(self.known), np.zeros(windows.size, np.int64)
        return self.in_user_units(to_centers(windows, self.centers, clusters, self.metric))

    def measure(self, windows: Windows) -> tuple[Floats, Flags]:
        """As `to_center`, and whether that is near enough."""
        windows, clusters = windows.in_units_of(self.known), np.zeros(windows.size, np.int64)
        distances = to_centers(windows, self.centers, clusters, self.metric)
        fits = self.is_near(windows, clusters, distances)
        fits &= self.is_alike(windows, clusters, distances)
        return self.in_user_units(distances), fits & ~windows.flat

    def in_user_units(self, distances: Floats) -> Floats:
        return distances * (self.known.unit if self.metric.traits.has_units else 1)

    def is_near(
        self, windows: Windows, clusters: Ints, distances: Floats, is_moved: Flags | bool = False
    ) -> Flags:
        """To the center and, since a ball around a long or bent cluster is mostly empty, a member."""
        ratios = self.to_limit(windows, clusters, distances, is_moved)
        is_near = ratios <= 1
        if self.power == SERIES_POWER and not isinstance(self.metric, Shared):
            is_outer = self.as_lengths(distances) > self._limits.usual[clusters]
            outer = np.flatnonzero(is_outer & np.logical_not(is_moved))
            if len(outer):
                is_near[outer] = self._neighbors.are_near(
                    windows.take(outer), clusters[outer], ratios[outer]
                )
        return is_near

    def to_limit(
        self, windows: Windows, clusters: Ints, distances: Floats, is_moved: Flags | bool
    ) -> Floats:
        """Their `distances` to these centers, as shares of the limit. What `is_moved` is of another year."""
        distances, limits = self.as_lengths(distances), self._limits.newcomers[clusters]
        far = np.flatnonzero((distances > limits) & np.isnan(windows.energy))
        if len(far):
            limits[far] = np.maximum(
                limits[far], self._on_own_steps(windows.rows(far), clusters[far])
            )
        # Members share their year's chance events with their center, which another year does not.
        far = np.flatnonzero((distances > limits) & is_moved)
        if len(far):
            unrelated = self._to_unrelated(windows.rows(far), self.centers[clusters[far]])
            limits[far] = np.maximum(limits[far], (limits[far] + unrelated) / 2)
        ratios = distances / limits
        # A center between templates is like none of them, so only they can refuse.
        return np.where(self.are_templates[clusters], np.minimum(ratios, 1), ratios)

    def is_alike(self, windows: Windows, clusters: Ints, distances: Floats) -> Flags:
        """For series: in the ways to which the clustering's own distance may be blind."""
        is_alike = self._rhythms.admit(windows, clusters)
        if plain := self._unwhitened:
            distances = to_centers(windows, self.centers, clusters, plain.metric)
            is_alike &= plain.is_near(windows, clusters, distances)
        return is_alike

    @cached_property
    def are_templates(self) -> Flags:
        """The clusters of a handful of unrelated shapes. Each member stands for itself alone.

        Taken for a spread, the distances between them would let in anything.
        """
        flags = np.zeros(len(self.centers), dtype=bool)
        is_by_shape = self.power == SERIES_POWER and self.normalization in ("z", "minmax")
        small = np.flatnonzero((self._sizes > 1) & (self._sizes <= _HANDFUL))
        if not (is_by_shape and len(small)) or isinstance(self.metric, Shared):
            return flags
        members = groups(self.labels)
        for cluster in small:
            rows = self.known.rows(members[cluster])
            table = self.as_lengths(self.metric.between(rows, rows))
            np.fill_diagonal(table, np.inf)
            chance = self._to_unrelated(rows, rows[table.argmin(axis=1)])
            flags[cluster] = (table.min(axis=1) > _UNRELATED * chance).all()
        return flags

    def as_lengths(self, distances: Floats) -> Floats:
        """One less a correlation grows with the square of a difference."""
        traits = self.metric.traits
        is_square = not traits.has_units and traits.error_power == 1
        return np.sqrt(np.maximum(distances, 0)) if is_square else distances

    def with_room(self, limits: Limits) -> Floats:
        """For newcomers. Only small clusters need to know how far off anything else lies."""
        separations, rivals = np.zeros(len(self.centers)), self.centers[:_MOST_RIVALS]
        small = np.flatnonzero(limits.counts < _ENOUGH_MEMBERS)

        def separate(span: tuple[int, int]) -> None:
            own = self.centers[some := small[slice(*span)]]
            table = self.as_lengths(self.metric.between(own, rivals))
            table[some[:, None] == np.arange(len(rivals))] = np.inf
            if self.are_series:
                table = np.column_stack([table, self._to_unrelated(own, own)])
            least = np.where(table > ROUNDING, table, np.inf).min(axis=1)
            separations[some] = np.nan_to_num(least, posinf=0)

        parallel_map(separate, spans(len(small), 32))
        return limits.with_room(separations) * self.metric.inflation

    @cached_property
    def _unwhitened(self) -> Clusters | None:
        """Whitening ignores each direction in which no member varies, and a few leave many."""
        is_blind = isinstance(self.metric, Mahalanobis) and self.known.size <= self.known.width
        return replace(self, metric=Euclidean(self.known)) if is_blind else None

    @cached_property
    def _rhythms(self) -> Rhythms:
        return Rhythms(self.known, self.labels)

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.labels + 1, minlength=len(self.centers) + 1)[1:]

    @cached_property
    def _limits(self) -> Limits:
        distances = to_centers(self.known, self.centers, self.labels, self.metric)
        limits = self._calibrated(distances, self.labels)
        return limits._replace(newcomers=self.with_room(limits))

    @cached_property
    def _neighbors(self) -> Neighbors:
        each = int(np.clip(np.sqrt(1e9 / self.metric.cost), _ENOUGH_MEMBERS, _MOST_NEIGHBORS))
        return Neighbors(
            self, np.concatenate([spread_out(one, each) for one in groups(self.labels)])
        )

    def _calibrated(self, distances: Floats, labels: Ints) -> Limits:
        # Members drew their center towards themselves, as no newcomer has. For a mean this undoes it.
        undoing = np.sqrt((self._sizes + 1) / np.maximum(self._sizes - 1, 1))
        shows_spread = (self._sizes > 1) & ~self.are_templates
        distances = self.as_lengths(distances) * (undoing * shows_spread)[labels]
        return calibrate(distances, labels, len(self.centers), self.power)

    def _to_unrelated(self, rows: Floats, centers: Floats) -> Floats:
        """From each row to its center with the steps shuffled."""
        order = np.random.default_rng(0).permutation(self.known.length)
        shuffled = (
            centers.reshape(len(centers), -1, len(order)).take(order, axis=2).reshape(centers.shape)
        )
        return self.as_lengths(self.metric.paired(rows, shuffled))

    def _on_own_steps(self, rows: Floats, clusters: Ints) -> Floats:
        """The limits, had the members just the span that each row has.

        Part of a shape may be mostly noise, as the winter is for a product that sells in summer.
        """
        known, has_value, members = self.known, ~np.isnan(rows), groups(self.labels)
        ends = [clusters, has_value.argmax(axis=1), has_value[:, ::-1].argmax(axis=1)]
        _, examples, kinds = np.unique(ends, axis=1, return_index=True, return_inverse=True)

        def limit(row: int) -> float:
            cluster = clusters[row]
            seen = known.to_user_units(known.rows(spread_out(members[cluster], _ENOUGH_MEMBERS)))
            seen[:, ~has_value[row]] = np.nan
            seen = seen[~np.isnan(seen).all(axis=1)].reshape(-1, len(known.values), known.length)
            if not len(seen):
                return 0
            parts = windows_of_rows(seen, self.normalization).in_units_of(known)
            distances = self.metric.between(parts.rows(), self.centers[cluster, None])[:, 0]
            limits = self._calibrated(distances, np.full(len(seen), cluster))
            return float(limits.newcomers[cluster])

        return np.array(list(map(limit, examples)))[kinds]


class _Reach(NamedTuple):
    limits: Floats  # for each cluster
    vouches: Flags  # for each member: it is no outlier


class Neighbors:
    """Some members, which stand for their clusters."""

    def __init__(self, clusters: Clusters, sample: Ints) -> None:
        self._clusters, self._metric = clusters, clusters.metric
        self._known, self._labels = clusters.known.take(sample), clusters.labels[sample]
        self._rows = self._known.rows()

    def place(self, windows: Windows, progress: Progress) -> tuple[Ints, Floats]:
        """Each one's cluster, which is -1 beside noise, and its distance as a share of the limit."""
        closest, distances = nearest(windows, self._rows, self._metric, progress)
        clusters = self._labels[closest]
        if self._view:
            clusters = elect(find_voters(windows, self._view, silent), self._labels)
        limits, vouches = self._reach
        ratios = self._clusters.as_lengths(distances) / limits[self._labels[closest]]
        return clusters, np.where(vouches[closest], ratios, _OUT_OF_REACH)

    def are_near(self, windows: Windows, clusters: Ints, to_center: Floats) -> Flags:
        """To a member of each one's own cluster. Lying well within the center's limit makes up for
        lying beyond a member's, and the other way round."""
        is_near, (limits, vouches) = np.zeros(windows.size, dtype=bool), self._reach
        pairs = zip(groups(clusters), groups(np.where(vouches, self._labels, NOISE)), strict=False)
        for limit, (own, fellows) in zip(limits, pairs, strict=False):
            first = spread_out(fellows, _FIRST_NEIGHBORS)
            for some in (first, np.setdiff1d(fellows, first, assume_unique=True)):
                own = own[~is_near[own]]
                if len(own) and len(some):
                    distances = nearest(windows.take(own), self._rows[some], self._metric)[1]
                    is_near[own] = self._clusters.as_lengths(distances) * to_center[own] <= limit
        return is_near

    @cached_property
    def _view(self) -> View | None:
        """In which members vote, since a blend's own distance may be blind to what parts them."""
        if not isinstance(self._metric, Blend):
            return None
        return most_faithful(self._metric.views(self._rows, with_shifts=False), self._labels)

    @cached_property
    def _reach(self) -> _Reach:
        labels, count = self._labels, len(self._clusters.centers)
        gaps, each = np.full(len(labels), np.nan), max(_MOST_LEFT_OUT // count, _ENOUGH_MEMBERS)
        tried = [(spread_out(one, each), one) for one in groups(labels) if len(one) > 1]

        def measure(pair: tuple[Ints, Ints]) -> None:
            some, fellows = pair
            rows, starts = self._rows[fellows], self._known.starts
            for span in spans(len(some), 64):
                own = some[slice(*span)]
                table = self._metric.between(self._rows[own], rows)
                # A window is left out with all that overlap it, which no newcomer does.
                table[np.abs(starts[own, None] - starts[fellows]) < self._known.length] = np.inf
                gaps[own] = self._clusters.as_lengths(table.min(axis=1))

        parallel_map(measure, tried)
        gaps[self._clusters.are_templates[labels]] = np.nan
        limits = calibrate(gaps, labels, count, self._clusters.power)
        is_outlier = np.isfinite(gaps) & (gaps > limits.members[labels] + ROUNDING)
        return _Reach(self._clusters.with_room(limits), (labels != NOISE) & ~is_outlier)
