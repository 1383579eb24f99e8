"""Holding plain vectors against ordinary ones."""

import numpy as np

from sineless.anomalies.whole.neighborhood import FARTHEST, Deviations, Judged, Neighborhood, Tail
from sineless.anomalies.whole.shapes import Block
from sineless.anomalies.whole.yardstick import Yardstick
from sineless.kernels.arrays import Floats, Ints

_SLIGHT = 0.002  # of a coordinate's spread


class OrdinaryPoints:
    """Points are (points, channels, coordinates). Each coordinate may have units of its own."""

    # In few dimensions, the outermost of any cloud lie many times further apart than the rest.
    tail = Tail(3, 0.28)

    def __init__(self, block: Block, cluster_sizes: Ints) -> None:
        points = block.values
        self._middle = np.nanmedian(points, axis=0)
        self._points = self._filled(points)
        apart = np.abs(self._points - self._middle)
        spread = np.quantile(apart, 0.75, axis=0)
        # A coordinate may be nearly always the same, or always.
        self._spread = np.where(spread, spread, apart.std(axis=0) + 1e-12)
        self._neighborhood = Neighborhood(rows := self._rows(points), cluster_sizes)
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
        scores = self._yardstick(distances)[:, 0]
        return Judged(scores, np.linalg.norm(rest, axis=2), distances.neighbors)
