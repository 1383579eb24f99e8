"""Short names for the array types used throughout, and bounded samples of indices."""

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
