"""Lower bounds on squared Euclidean distances, from a few principal axes.

Along any axes, two points are no farther apart than in all. Nor do the lengths of what those axes
leave of them differ by more than the rest of their distance.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.kernels.parallel import parallel_map, spans

_AXES = (12, 24, 48)
_LEAST_WORK = 1e10  # multiplications for all pairs, below which a sketch cannot repay its making
_SAMPLE, _PROBES = 600, 32
# In multiplications of a matrix product: looking at one bound, and one value of a pair on its own.
_SCANNING, _MEASURING = 25, 20


class Sketch(NamedTuple):
    """A row of `left` times one of `right` is their bound. Both are in `order`, like with like."""

    order: Ints
    left: Singles
    right: Singles


def useful_sketch(points: Floats, count: int) -> Sketch | None:
    """If a trial on a few points shows that it speeds up the search for `count` neighbours."""
    size, width = points.shape
    if size**2 * width < _LEAST_WORK or width < 2 * _AXES[-1] or size < _SAMPLE:
        return None
    sample = points[:: size // _SAMPLE]
    middle = np.median(sample[::6], axis=0)
    axes = _principal_axes(sample - middle)
    trial = points[:: max(size // 2000, 1)] - middle
    costs = _costs(trial, axes, max(count * len(trial) // size, 1)) * size
    if costs.min() > size * (width + _SCANNING) / 2:
        return None
    axes = axes[:, : _AXES[costs.argmin()]]
    placed = np.concatenate(
        parallel_map(lambda span: _place(points[slice(*span)] - middle, axes), spans(size, 256))
    )
    order = KDTree(placed[:, :6], 32).indices
    return Sketch(order, *_factors(placed[order]))


def _principal_axes(centered: Floats) -> Floats:
    """Nearly, by subspace iteration. Any orthonormal axes give true bounds."""
    axes = centered[: _AXES[-1] + 8].T
    for _ in range(2):
        axes = np.linalg.qr(centered.T @ (centered @ axes))[0]
    along = centered @ axes
    return np.asarray(axes @ np.linalg.eigh(along.T @ along)[1][:, ::-1])


def _costs(centered: Floats, axes: Floats, count: int) -> Floats:
    """For one pair, with each number of axes."""
    probes = slice(None, None, len(centered) // _PROBES)
    energies = np.einsum("ij,ij->i", centered, centered)
    squares = energies[probes, None] + energies - 2 * centered[probes] @ centered.T
    limits, costs = np.partition(squares, count, axis=1)[:, count, None], []
    for used in _AXES:
        left, right = _factors(_place(centered, axes[:, :used]))
        share_open = np.mean(left[probes] @ right.T <= limits)
        costs.append(used + _SCANNING + share_open * _MEASURING * centered.shape[1])
    return np.array(costs)


def _place(centered: Floats, axes: Floats) -> Floats:
    along = centered @ axes
    rest = np.einsum("ij,ij->i", centered, centered) - np.einsum("ij,ij->i", along, along)
    return np.column_stack([along, np.sqrt(rest.clip(0))])


def _factors(placed: Floats) -> tuple[Singles, Singles]:
    """The squared lengths are lowered by more than float32 can get wrong in the whole product."""
    slack = 4 * (placed.shape[1] + 4) * float(np.finfo(np.float32).eps)
    energies, ones = np.square(placed).sum(axis=1) * (1 - slack) - 1e-30, np.ones(len(placed))
    return (
        np.column_stack([placed, energies, ones]).astype(np.float32),
        np.column_stack([-2 * placed, ones, energies]).astype(np.float32),
    )
