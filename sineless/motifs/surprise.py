"""How surprising a match is, given the series' own kind of wiggle.

A correlation of 0.95 with a ramp is routine in a random walk, while 0.7 with a jagged shape is
remarkable in white noise. So matches are measured in surprise: minus the log of the chance that a
Gaussian window with the series' covariance correlates as well with that very shape.

With eigenvalues v and the shape's squared coordinates t, Chernoff's bound on that chance is
    1 / sqrt(max over u of  prod(1 + u v) * (1 - sum(t u v / (1 + u v)) / r²)),
which a fixed grid of u makes a few multiplications.
"""

from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats, Singles
from sineless.kernels.compiled import inlined, kernel
from sineless.motifs.view import View, make_view

_GRID = np.geomspace(1, 1e6, 24)
_SAMPLE = 2000
_CLOSEST = 0.9995  # r² beyond this counts no more, so exact copies do not drown all else


class NullModel(NamedTuple):
    axes: Singles  # eigenvectors of the windows' covariance
    shrinkage: Singles  # (axes, grid)
    volume: Floats  # (grid,)

    def commonness(self, shapes: Singles) -> Singles:
        """For each shape, the sums in the formula above."""
        return np.asarray(np.square(shapes @ self.axes) @ self.shrinkage)


class SearchSpace(NamedTuple):
    """A view, with the null model that says what chance looks like in it."""

    view: View
    null_model: NullModel


def make_space(values: Floats, length: int, resolution: float) -> SearchSpace:
    view = make_view(values, length, resolution)
    return SearchSpace(view, _fit_null_model(view))


def _fit_null_model(view: View) -> NullModel:
    usable = np.flatnonzero(view.usable)
    rows = view.rows(usable[:: len(usable) // _SAMPLE + 1])
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64) / max(len(rows), 1))
    variances = np.maximum(variances, 0)
    squares = np.square(rows @ axes)
    # Scaling each window to unit norm evens out the variances. Tyler's iteration undoes that.
    for _ in range(2 if len(rows) else 0):
        variances = (1 / (squares @ (1 / (variances + 1e-3)))) @ squares
        variances /= variances.sum()
    spread = np.outer(variances, _GRID)
    volume = np.exp(np.minimum(np.log1p(spread).sum(axis=0), 700))
    return NullModel(axes.astype(np.float32), (spread / (1 + spread)).astype(np.float32), volume)


@inlined
def surprise(correlation: float, volume: Floats, commonness: Singles, shape: int) -> float:
    if correlation <= 0:
        return 0.0
    inverse, best = 1 / min(correlation * correlation, _CLOSEST), 1.0
    for point in range(len(volume)):
        best = max(best, volume[point] * (1 - commonness[shape, point] * inverse))
    return float(0.5 * np.log(best))


@kernel
def surprises(correlations: Singles, volume: Floats, commonness: Singles) -> Floats:
    """Of many correlations with one shape, or of one correlation with each of many shapes."""
    out = np.empty(len(correlations))
    for i in range(len(out)):
        out[i] = surprise(correlations[i], volume, commonness, min(i, len(commonness) - 1))
    return out
