"""Manhattan and Chebyshev distances."""

import numpy as np

from sineless.distances.metric import Metric
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats
from sineless.kernels.compiled import kernel


class _Minkowski(Metric):
    def between(self, first: Floats, second: Floats) -> Floats:
        if len(first) > len(second):  # the second side fills the vectors
            return np.ascontiguousarray(self.between(second, first).T)
        return _between(np.ascontiguousarray(first), second.T.copy(), self.traits.minkowski == 1)

    def paired(self, first: Floats, second: Floats) -> Floats:
        return np.asarray(np.linalg.norm(first - second, self.traits.minkowski, axis=1))


class Manhattan(_Minkowski):
    traits = DISTANCES["manhattan"]

    def center(self, rows: Floats, start: Floats) -> Floats:
        return np.asarray(np.median(rows, axis=0))


class Chebyshev(_Minkowski):
    traits = DISTANCES["chebyshev"]


@kernel
def _between(rows: Floats, columns: Floats, adds: bool) -> Floats:
    """The sum of the absolute differences or, unless it `adds`, the largest."""
    out = np.zeros((len(rows), columns.shape[1]))
    for i in range(len(rows)):
        for step in range(len(columns)):
            value = rows[i, step]
            for j in range(columns.shape[1]):
                gap, so_far = abs(value - columns[step, j]), out[i, j]
                out[i, j] = so_far + gap if adds else gap if gap > so_far else so_far
    return out
