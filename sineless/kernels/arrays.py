"""Short names for the array types used throughout, and two things that are often done with them."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def sample_indices(count: int, most: int, rng: np.random.Generator) -> Ints:
    """All of range(count), or `most` of them at random, in ascending order."""
    if count <= most:
        return np.arange(count)
    return np.sort(rng.choice(count, most, replace=False, shuffle=False))


def unit_rows(rows: Floats) -> Floats:
    """Each scaled to length 1, unless it is all zeros."""
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300))
