"""A collection that is one group, to show beside the data's clusters."""

import numpy as np

from sineless.kernels.arrays import Floats


def gaussian(rows: Floats, rng: np.random.Generator) -> Floats:
    """One cloud with the mean, covariance and gaps of (objects, channels, length)."""
    flat = rows.reshape(len(rows), -1)
    gaps = np.isnan(flat)
    present = np.count_nonzero(~gaps, axis=0)
    mean = np.nansum(flat, axis=0) / np.maximum(present, 1)
    rest = np.nan_to_num(flat - mean) / np.sqrt(np.maximum(present - 1, 1))
    drawn = mean + rng.standard_normal((len(flat), len(flat))) @ rest
    return np.where(gaps, np.nan, drawn).reshape(rows.shape)
