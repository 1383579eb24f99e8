"""Holding plain vectors against ordinary ones."""

import numpy as np

from sineless.anomalies.whole.neighborhood import FARTHEST, Deviations, Judged, Neighborhood
from sineless.anomalies.whole.shapes import Block
from sineless.anomalies.whole.yardstick import Yardstick
from sineless.kernels.arrays import Floats, Ints

_SLIGHT = 0.002  # of a coordinate's spread
_KNEE = 3  # standard deviations, past which scores are tested by their logarithm
_LIGHTEST, _HEAVIEST = 0.7, 1.2  # of coordinates' tails: about a normal one, and Student's t(3)


class OrdinaryPoints:
    """Points are (points, channels, coordinates). Each coordinate may have units of its own."""

    def __init__(self, block: Block, cluster_sizes: Ints) -> None:
        points = block.values
        self._middle = np.nanmedian(points, axis=0)
        self._points = self._filled(points)
        apart = np.abs(self._points - self._middle)
        spread = np.quantile(apart, 0.75, axis=0)
        # A coordinate may be nearly always the same, or always.
        self._spread = np.where(spread, spread, apart.std(axis=0) + 1e-12)
        self._neighborhood = Neighborhood(rows := self._rows(points), cluster_sizes)
        inner, outer = np.quantile(np.abs(rows), [0.7, 0.97]) + _SLIGHT
        self._heaviness = np.clip(np.log(outer / inner), _LIGHTEST, _HEAVIEST)
        distances = self._neighborhood.distances(rows, self._neighborhood.own)
        self._yardstick = Yardstick(distances, _SLIGHT)
        self.judged = self._judged(points, distances)

    def judge(self, points: Block) -> Judged:
        """Points that are not among the ordinary ones."""
        rows, around = self._rows(points.values), self._neighborhood
        return self._judged(points.values, around.distances(rows, around.of(rows)))

    def examples(self, _points: Floats, neighbors: Ints) -> Floats:
        return self._points[neighbors]

    def _filled(self, points: Floats) -> Floats:
        return np.where(np.isnan(points), self._middle, points)

    def _rows(self, points: Floats) -> Floats:
        scaled = (self._filled(points) - self._middle) / self._spread
        return np.asarray(scaled.clip(-FARTHEST, FARTHEST).reshape(len(points), -1))

    def _judged(self, points: Floats, distances: Deviations) -> Judged:
        rest = (self._filled(points) - self._points[distances.neighbors[:, -1]]) / self._spread
        scores = self._yardstick(distances)
        # The outermost of any cloud lie many times further apart than the rest: a Pareto tail.
        views = _KNEE * np.log1p(scores / _KNEE) / self._heaviness
        return Judged(scores[:, 0], views, np.linalg.norm(rest, axis=2), distances.neighbors)
