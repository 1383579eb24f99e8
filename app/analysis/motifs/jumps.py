"""Taking isolated jumps out of an otherwise smooth series.

A surrogate keeps a series' jumps, and a lone jump looks the same every time. So jumps give
surrogates strong motifs of their own, behind which a smooth shape can hide.
"""

import numpy as np
from scipy.ndimage import median_filter

from app.analysis.recordings import Recordings


def without_jumps(data: Recordings) -> Recordings | None:
    """The series with each jump replaced by the slope around it, or None if jumps hardly matter."""
    moves = np.nan_to_num(np.diff(data.values, prepend=data.values[:, :1]))
    moves[:, data.offsets[:-1]] = 0
    odd = np.array([row - median_filter(row, 5) for row in moves])
    is_jump = np.abs(odd) > 8 * np.quantile(np.abs(odd), 0.9, axis=1, keepdims=True)
    jumps = np.where(is_jump, odd, 0)
    if np.square(jumps).sum() < 0.1 * np.square(moves).sum() or not (moves - jumps).any():
        return None
    return Recordings(data.values - np.cumsum(jumps, axis=1), data.offsets)
