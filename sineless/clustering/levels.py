"""Noticing that the series' level or size, which z-normalising removes, divides a collection."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from sineless.data.windows import Windows
from sineless.distances.euclidean import Euclidean
from sineless.distances.metric import all_pairs
from sineless.distances.neighbors import from_matrix
from sineless.kernels.arrays import Floats, Ints, sample_indices, unit_rows
from sineless.significance.bisection import MOST_TESTED, evident_groups
from sineless.significance.verdict import ALPHA

_FEWEST = 12
_NEIGHBORS = 5
_NOTICEABLE = 0.25  # of a typical series' size, by which levels and sizes have to differ
_RELATED, _PARTED = 0.3, 0.9  # Cohen's kappa between the groups of series that are alike in shape


class Levels(NamedTuple):
    groups: int
    sharpen_shapes: bool  # the shapes lean towards the same groups, and have no clear ones


def find_levels(normalized: Windows) -> Levels | None:
    """None unless levels and sizes fall into evident groups, which the shapes do not already part."""
    if normalized.size < _FEWEST:
        return None
    sample = normalized.take(sample_indices(normalized.size, MOST_TESTED, np.random.default_rng(0)))
    sizes = np.divide(1, sample.scale, out=np.zeros_like(sample.scale), where=sample.scale > 0)
    features = np.vstack([sample.shift, sizes]).T / np.median(np.linalg.norm(sizes, axis=0))
    if np.linalg.norm(features.std(axis=0)) < _NOTICEABLE:
        return None
    distances = squareform(pdist(features))
    if not (labels := evident_groups(distances, level=ALPHA)).any():
        return None
    rows = np.nan_to_num(sample.rows())
    by_shape = all_pairs(rows, Euclidean(sample))
    if (agreement := _kappa(by_shape, labels)) >= _PARTED:
        return None
    if agreement >= _RELATED and not evident_groups(by_shape, unit_rows(rows), ALPHA).any():
        return Levels(int(labels.max()) + 1, sharpen_shapes=True)
    # With no need of them in the shapes, levels are worth a word only if they leave no doubt.
    labels = evident_groups(distances)
    return Levels(int(labels.max()) + 1, sharpen_shapes=False) if labels.any() else None


def _kappa(distances: Floats, labels: Ints) -> float:
    alike = from_matrix(distances, min(_NEIGHBORS, len(labels) // 6))
    chance = np.square(np.bincount(labels) / len(labels)).sum()
    return float((np.mean(labels[alike] == labels[:, None]) - chance) / (1 - chance))
