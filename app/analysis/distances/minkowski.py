"""Manhattan and Chebyshev distances."""

import numpy as np
from scipy.spatial.distance import cdist

from app.analysis.arrays import Floats
from app.analysis.distances.metric import Metric


class _Minkowski(Metric):
    scipy_name: str

    def between(self, first: Floats, second: Floats) -> Floats:
        return np.asarray(cdist(first, second, self.scipy_name))

    def paired(self, first: Floats, second: Floats) -> Floats:
        return np.asarray(np.linalg.norm(first - second, self.minkowski, axis=1))


class Manhattan(_Minkowski):
    name, scipy_name, minkowski = "manhattan", "cityblock", 1

    def center(self, rows: Floats, start: Floats) -> Floats:
        return np.asarray(np.median(rows, axis=0))


class Chebyshev(_Minkowski):
    name, scipy_name, minkowski = "chebyshev", "chebyshev", np.inf
