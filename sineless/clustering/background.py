"""Telling noise from the thin outskirts that every cluster has."""

import numpy as np
from scipy.stats import norm

from sineless.clustering.modes import FINE, WIDE, Density
from sineless.clustering.partition import groups
from sineless.kernels.arrays import Flags, Floats, Ints

_FAR = 5.0  # times a cluster's radius, to the nearest few points
# These are logs of how many times sparser a point lies than its cluster's median one.
_LEAST = 1.1  # the edge of an even shape is half as dense as its middle, and a corner less
_LEVELS = np.arange(1.75, 9, 0.25)
_SPREAD = 0.6  # to start from
_CLEAR = 22.0  # the gain in log-likelihood, which is high because neighbours err together
_PREVAILS = 3.0  # at its own level, the background outnumbers the outskirts so many times


def find_noise(points: Floats, density: Density, labels: Ints) -> tuple[Flags, Floats]:
    """The points of the background and the far outliers; and how far is far, from each point."""
    excess, reach = np.empty(len(points)), np.empty(len(points))
    for members in groups(labels):
        own, sparsity = points[members], density.sparsity[members, WIDE]
        excess[members] = (sparsity - np.median(sparsity)) * density.dimension
        radius = np.median(np.linalg.norm(own - np.median(own, axis=0), axis=1))
        reach[members] = _FAR * max(radius, np.exp(np.median(sparsity)))
    is_far = density.sparsity[:, FINE] > np.log(reach)
    return is_far | (excess > _threshold(excess[excess > 0], density.dimension)), reach


def _threshold(excess: Floats, dimension: float) -> float:
    """Outskirts thin out exponentially, even heavy tails. A background heaps up at one level.

    For each level, that mixture is fitted by expectation-maximisation.
    """
    if not len(excess):
        return np.inf
    counts = np.bincount((excess.clip(max=_LEVELS[-1] + _SPREAD) * 20).astype(np.int64))
    at = (np.arange(len(counts)) + 0.5) / 20
    apart = at - _LEVELS[:, None]
    weights = 1.0 * (apart > -_SPREAD)
    for _ in range(30):
        rest = (1 - weights) @ counts + 1e-9
        scale, share = ((1 - weights) @ (counts * at) / rest + 1e-9)[:, None], rest / len(excess)
        outskirts = share[:, None] * np.exp(-at / scale) / scale + 1e-300
        spread = np.sqrt((weights * apart**2) @ counts / (weights @ counts + 1e-9)).clip(0.5, 1)
        mixed = outskirts + (1 - share[:, None]).clip(0) * norm.pdf(apart, 0, spread[:, None])
        weights = 1 - outskirts / mixed
    gains = np.log(mixed) @ counts + len(excess) * (np.log(counts @ at / len(excess)) + 1)
    best = gains.argmax()
    is_strong = weights[best, at <= _LEVELS[best]][-1] > _PREVAILS / (1 + _PREVAILS)
    if gains[best] < _CLEAR * max(2 / dimension, 1) or not is_strong:
        return np.inf
    return float(max(at[np.argmax(weights[best] > 0.25)], _LEAST))
