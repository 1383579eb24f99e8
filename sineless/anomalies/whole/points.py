"""Holding plain vectors against ordinary ones."""

import numpy as np

from sineless.anomalies.whole.neighborhood import Deviations, Judged, Neighborhood
from sineless.anomalies.whole.yardstick import Yardstick
from sineless.kernels.arrays import Floats, Ints

_SLIGHT = 0.02  # of a coordinate's spread


class OrdinaryPoints:
    """Points are (points, channels, coordinates). Each coordinate may have units of its own."""

    def __init__(self, points: Floats, cluster_sizes: Ints) -> None:
        self._middle = np.nanmedian(points, axis=0)
        self._points = self._filled(points)
        apart = np.abs(self._points - self._middle)
        # The second term serves a coordinate that is nearly always the same.
        self._spread = np.maximum(np.quantile(apart, 0.75, axis=0), apart.mean(axis=0)) + 1e-12
        self._neighborhood = Neighborhood(rows := self._rows(points), cluster_sizes)
        distances = self._neighborhood.distances(rows, self._neighborhood.own)
        self._yardstick = Yardstick(distances, _SLIGHT)
        self.judged = self._judged(points, distances)

    def judge(self, points: Floats) -> Judged:
        """Points that are not among the ordinary ones."""
        rows, around = self._rows(points), self._neighborhood
        return self._judged(points, around.distances(rows, around.of(rows)))

    def examples(self, _points: Floats, neighbors: Ints) -> Floats:
        return self._points[neighbors]

    def _filled(self, points: Floats) -> Floats:
        return np.where(np.isnan(points), self._middle, points)

    def _rows(self, points: Floats) -> Floats:
        return ((self._filled(points) - self._middle) / self._spread).reshape(len(points), -1)

    def _judged(self, points: Floats, distances: Deviations) -> Judged:
        rest = (self._filled(points) - self._points[distances.neighbors[:, -1]]) / self._spread
        scores = self._yardstick(distances)[:, 0]
        return Judged(scores, np.linalg.norm(rest, axis=2), distances.neighbors)
