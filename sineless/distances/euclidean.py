"""Euclidean distance, and the base of those that are Euclidean after a change of coordinates."""

import numpy as np

from sineless.data.windows import squared_distance
from sineless.distances.metric import Metric
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats
from sineless.kernels.compiled import kernel


class Euclidean(Metric):
    traits = DISTANCES["euclidean"]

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
