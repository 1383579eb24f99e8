"""Classical multidimensional scaling: points that lie as far apart as a table says."""

import numpy as np

from sineless.kernels.arrays import Floats

_UNEVEN = 0.03  # of the radius
_FEWEST_AXES = 3  # any two or three groups in a plane lie on a circle


def classical_scaling(distances: Floats) -> tuple[Floats, Floats]:
    """Each axis' sum of squares, largest first, and the points.

    Where no points have these distances, some sums are negative. The points are 0 on those axes.
    """
    products = np.square(distances)
    products -= products.mean(axis=0)
    sizes, axes = np.linalg.eigh((products.mean(axis=1, keepdims=True) - products) / 2)
    return sizes[::-1], (axes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1]


def on_sphere(distances: Floats) -> Floats | None:
    """The objects as unit vectors, if they lie about equally far from some point, as scaled ones do."""
    sizes, points = classical_scaling(distances)
    misfit = max(-sizes[-1], 1e-9 * sizes[0])  # axes that are no larger say nothing
    if np.count_nonzero(is_real := sizes > misfit) < _FEWEST_AXES:
        return None
    uneven = _UNEVEN + np.sqrt(misfit / sizes[0])
    points, sizes = points[:, is_real], sizes[is_real]
    # |x|^2 = 2 x.center + constant, by least squares along axes that are at right angles.
    points -= np.square(points).sum(axis=1) @ points / (2 * sizes)
    radii = np.linalg.norm(points, axis=1, keepdims=True)
    return points / radii if radii.std() < uneven * radii.mean() else None
