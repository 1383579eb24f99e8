"""Distances between sets of cluster centers."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from app.analysis.arrays import Floats
from app.analysis.parameters import Matching
from app.analysis.recordings import offsets_of

_OVER_NEAREST = {"nearest": np.add, "minimum": np.minimum, "maximum": np.maximum}


def mean_set_distance(
    first: Sequence[Floats], second: Sequence[Floats], matching: Matching
) -> float:
    """The mean of d(A, B) over every A in `first` and B in `second`."""
    distances = cdist(np.concatenate(first), np.concatenate(second))
    rows, columns = (
        offsets_of([len(centers) for centers in sets])[:-1] for sets in (first, second)
    )
    if matching == "pairwise":
        blocks = [
            b for band in np.vsplit(distances, rows[1:]) for b in np.hsplit(band, columns[1:])
        ]
        return float(np.mean([block[linear_sum_assignment(block)].sum() for block in blocks]))
    nearest = np.minimum.reduceat(distances, columns, axis=1)
    return float(_OVER_NEAREST[matching].reduceat(nearest, rows, axis=0).mean())
