"""Bounded samples, for steps whose cost must not grow with the data."""

import numpy as np

from app.analysis.arrays import Ints


def sample_indices(count: int, most: int, rng: np.random.Generator) -> Ints:
    """All of range(count), or `most` of them at random, in ascending order."""
    if count <= most:
        return np.arange(count)
    return np.sort(rng.choice(count, most, replace=False, shuffle=False))
