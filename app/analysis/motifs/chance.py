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

from app.analysis.arrays import Floats, Singles
from app.analysis.compiled import inlined, kernel
from app.analysis.motifs.view import View, make_view

_GRID = np.geomspace(1, 1e6, 24)
_SAMPLE = 2000
_CLOSEST = 0.9995  # r² beyond this counts no more, so exact copies do not drown all else


class Chance(NamedTuple):
    axes: Singles  # eigenvectors of the windows' covariance
    shrinkage: Singles  # (axes, grid)
    volume: Floats  # (grid,)

    def commonness(self, shapes: Singles) -> Singles:
        """For each shape, the sums in the formula above."""
        return np.asarray(np.square(shapes @ self.axes) @ self.shrinkage)


class Field(NamedTuple):
    """A view, with what chance looks like in it."""

    view: View
    chance: Chance


def make_field(values: Floats, length: int, resolution: float) -> Field:
    view = make_view(values, length, resolution)
    return Field(view, _fit_chance(view))


def _fit_chance(view: View) -> Chance:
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
    return Chance(axes.astype(np.float32), (spread / (1 + spread)).astype(np.float32), volume)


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
