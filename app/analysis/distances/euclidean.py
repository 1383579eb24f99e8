"""Euclidean distance, and the two that are Euclidean after a change of coordinates."""

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.compiled import kernel
from app.analysis.distances.metric import Metric
from app.analysis.windows import Windows, squared_distance


class Euclidean(Metric):
    name = "euclidean"
    minkowski = 2

    def between(self, first: Floats, second: Floats) -> Floats:
        first, second = self.embed(first), self.embed(second)
        middle = second.mean(axis=0)
        a, b = first - middle, second - middle
        products: Floats = a @ b.T
        _finish(products, np.einsum("ij,ij->i", a, a), np.einsum("ij,ij->i", b, b), first, second)
        return self.from_euclidean(products)

    def paired(self, first: Floats, second: Floats) -> Floats:
        return self.from_euclidean(np.linalg.norm(self.embed(first) - self.embed(second), axis=1))

    def from_euclidean(self, distances: Floats) -> Floats:
        return distances


@kernel
def _finish(products: Floats, left: Floats, right: Floats, first: Floats, second: Floats) -> None:
    """Turn dot products into distances."""
    for i in range(len(left)):
        doubtful = False
        for j in range(len(right)):
            scale = left[i] + right[j]
            squared = scale - 2 * products[i, j]
            lost = squared < 1e-6 * scale  # cancellation has eaten its digits
            products[i, j] = -1.0 if lost else np.sqrt(abs(squared))
            doubtful |= lost
        for j in range(len(right) if doubtful else 0):
            if products[i, j] < 0:
                products[i, j] = np.sqrt(squared_distance(first, i, second, j))


class Mahalanobis(Euclidean):
    """Under the objects' own covariance. Directions in which they do not vary are ignored."""

    name = "mahalanobis"
    has_units = False

    def __init__(self, windows: Windows) -> None:
        super().__init__(windows)
        rows = windows.rows(
            np.arange(0, windows.size, windows.size * windows.width // 20_000_000 + 1)
        )
        self._whitening = np.zeros((windows.width, 1))
        if len(rows) > 1 and (spread := np.ptp(rows, axis=0)).any():
            spread[spread == 0] = (
                1  # columns in unlike units must not look like noise to each other
            )
            _, sizes, axes = np.linalg.svd((rows - rows.mean(axis=0)) / spread, full_matrices=False)
            kept = sizes > 1e-7 * sizes[0]
            self._whitening = (axes[kept] / spread).T / sizes[kept] * np.sqrt(len(rows) - 1)

    def embed(self, rows: Floats) -> Floats:
        return rows @ self._whitening


class Cosine(Euclidean):
    """One less the cosine of the angle."""

    name = "cosine"
    has_units = False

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
