"""Cosine distance, which ranks like the Euclidean distance of rows with unit norm."""

import numpy as np

from sineless.data.windows import Windows
from sineless.distances.euclidean import Euclidean
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats


class Cosine(Euclidean):
    """One less the cosine of the angle."""

    traits = DISTANCES["cosine"]

    def __init__(self, windows: Windows) -> None:
        super().__init__(windows)
        self._level = np.repeat(windows.level, windows.length)

    def embed(self, rows: Floats) -> Floats:
        rows = rows + self._level
        norms = np.linalg.norm(rows, axis=1, keepdims=True)
        # A row of zeros has no direction. An axis of its own puts it at a right angle to all.
        return np.hstack([rows / np.where(norms > 0, norms, 1), norms == 0])

    def from_euclidean(self, distances: Floats) -> Floats:
        return distances**2 / 2

    def center(self, rows: Floats, start: Floats) -> Floats:
        size = np.linalg.norm(rows + self._level, axis=1).mean()
        return np.asarray(self.embed(rows)[:, :-1].mean(axis=0) * size - self._level)
