"""How surprising a match is, given the series' own kind of wiggle.

A correlation of 0.95 with a ramp is routine in a random walk, while 0.7 with a jagged shape is
remarkable in white noise. So matches are measured in surprise: minus the log of the chance that a
Gaussian window with the series' covariance correlates as well with that very shape.

With eigenvalues v and the shape's squared coordinates t, Chernoff's bound on that chance is
    1 / sqrt(max over u of  prod(1 + u v) * (1 - sum(t u v / (1 + u v)) / r²)),
which a fixed grid of u makes a few multiplications. Over n such channels, the product is raised to n.
"""

from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import inlined, kernel
from sineless.motifs.view import View

_GRID = np.geomspace(1 / 64, 1e6, 31)  # the more channels, the smaller the best u
SAMPLE = 2000
CLOSEST = 0.9995  # r² beyond this counts no more, so exact copies do not drown all else


class Curves(NamedTuple):
    """For each shape, the surprise at some ascending squared correlations."""

    levels: Floats
    surprises: Floats


class NullModel(NamedTuple):
    """Of whole rows. For a model of each channel, every array has a first axis of channels."""

    axes: Singles  # eigenvectors of the windows' covariance, the main one last
    shrinkage: Singles  # (axes, grid)
    volume: Floats  # (grid,)

    def commonness(self, shapes: Singles) -> Singles:
        """For each shape, the sums in the formula above."""
        return np.asarray(np.square(shapes @ self.axes) @ self.shrinkage)

    def curves(self, shapes: Singles, weights: Singles, independent: Floats) -> Curves:
        """For (channels, shapes, width), whose channels are worth so many `independent` ones.

        Each u is the best for one correlation, which is where the bound's slope in u is 0.
        """
        shrinkage = self.shrinkage.reshape(-1, len(_GRID))
        squares = np.square(shapes @ self.axes) * weights[..., None]
        squares = squares.swapaxes(0, 1).reshape(len(independent), len(shrinkage))
        rise = independent[:, None] * (weights.T @ self.shrinkage.sum(axis=1)) + 1e-30
        margins = squares @ (shrinkage * (1 - shrinkage)) / rise + 1e-30
        levels = squares @ shrinkage + margins
        volume = independent[:, None] * (weights.T @ np.log(self.volume))
        return Curves(levels, (volume + np.log(margins / levels)) / 2)

    def channel(self, index: int | Ints) -> NullModel:
        return NullModel(self.axes[index], self.shrinkage[index], self.volume[index])


class SearchSpace(NamedTuple):
    """A view, with the null model that says what chance looks like in it."""

    view: View
    null_model: NullModel


def sample_of(usable: Flags, most: int) -> Ints:
    positions = np.flatnonzero(usable)
    return positions[:: len(positions) // most + 1]


def fit_null_model(rows: Singles) -> NullModel:
    """From (windows, width), or (channels, windows, width)."""
    variances, vectors = np.linalg.eigh(
        (rows.mT @ rows).astype(np.float64) / max(rows.shape[-2], 1)
    )
    variances, axes = np.maximum(variances, 0), vectors.astype(np.float32)
    squares = np.square(rows @ axes)
    # Scaling each window to unit norm evens out the variances. Tyler's iteration undoes that.
    for _ in range(2):
        sizes = np.matvec(squares, (1 / (variances + 1e-3)).astype(np.float32))
        variances = np.vecmat(1 / np.where(sizes > 0, sizes, 1), squares)
        variances /= np.maximum(variances.sum(axis=-1, keepdims=True), 1e-30)
    spread = variances[..., None] * _GRID
    volume = np.exp(np.minimum(np.log1p(spread).sum(axis=-2), 700))
    return NullModel(axes, (spread / (1 + spread)).astype(np.float32), volume)


@inlined
def surprise(correlation: float, volume: Floats, commonness: Singles, shape: int) -> float:
    if correlation <= 0:
        return 0.0
    inverse, best = 1 / min(correlation * correlation, CLOSEST), 1.0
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
