"""Scores of a clustering."""

import numpy as np

from app.analysis.arrays import Floats, Ints
from app.analysis.distances.euclidean import all_pairs


def silhouette(rows: Floats, labels: Ints) -> float | None:
    """The mean silhouette, or None where it is undefined."""
    present, labels = np.unique(labels, return_inverse=True)
    if not 1 < len(present) < len(rows):
        return None
    membership = np.eye(len(present))[labels]
    sizes = membership.sum(axis=0)
    totals = all_pairs(rows) @ membership
    own = (totals * membership).sum(axis=1) / np.maximum(sizes[labels] - 1, 1)
    other = np.where(membership > 0, np.inf, totals / sizes).min(axis=1)
    larger = np.maximum(own, other)
    counted = (sizes[labels] > 1) & (larger > 0)  # a cluster's only member scores 0
    return float(((other - own)[counted] / larger[counted]).sum() / len(rows))
