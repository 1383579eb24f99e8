"""Manhattan and Chebyshev distances."""

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.compiled import kernel
from app.analysis.distances.metric import Metric


class _Minkowski(Metric):
    def between(self, first: Floats, second: Floats) -> Floats:
        if len(first) > len(second):  # the second side fills the vectors
            return np.ascontiguousarray(self.between(second, first).T)
        return _between(np.ascontiguousarray(first), second.T.copy(), self.minkowski == 1)

    def paired(self, first: Floats, second: Floats) -> Floats:
        return np.asarray(np.linalg.norm(first - second, self.minkowski, axis=1))


class Manhattan(_Minkowski):
    name, minkowski = "manhattan", 1

    def center(self, rows: Floats, start: Floats) -> Floats:
        return np.asarray(np.median(rows, axis=0))


class Chebyshev(_Minkowski):
    name, minkowski = "chebyshev", np.inf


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
