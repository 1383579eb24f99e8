"""Versions of a series without the few extremes behind which a shape can hide.

A surrogate keeps a series' innovations, and a lone huge one looks the same every time. So extremes
give surrogates strong motifs of their own.
"""

import numpy as np
from scipy.ndimage import median_filter

from sineless.data.recordings import Recordings


def despiked(data: Recordings) -> Recordings | None:
    """None if there is nothing to take out."""
    return _without_giants(data) or _without_jumps(data)


def _without_giants(data: Recordings) -> Recordings | None:
    """Rare runs that are a thousand times larger than the rest, shrunk to its size."""
    values, found = data.values.copy(), False
    for row in values:
        low, middle, high = np.nanquantile(row, [0.1, 0.5, 0.9])
        giants = np.flatnonzero((np.abs(row - middle) > 1000 * (high - low)) & (high > low))
        for run in filter(len, np.split(giants, np.flatnonzero(np.diff(giants) > 5) + 1)):
            piece, found = row[run[0] : run[-1] + 1], True
            piece[:] = middle + (piece - middle) * 2 * (high - low) / np.nanmax(abs(piece - middle))
    return Recordings(values, data.offsets) if found else None


def _without_jumps(data: Recordings) -> Recordings | None:
    """The series with each jump replaced by the slope around it, or None if jumps hardly matter."""
    moves = np.nan_to_num(np.diff(data.values, prepend=data.values[:, :1]))
    moves[:, data.offsets[:-1]] = 0
    odd = np.array([row - median_filter(row, 5) for row in moves])
    is_jump = np.abs(odd) > 8 * np.quantile(np.abs(odd), 0.9, axis=1, keepdims=True)
    jumps = np.where(is_jump, odd, 0)
    if np.square(jumps).sum() < 0.1 * np.square(moves).sum() or not (moves - jumps).any():
        return None
    return Recordings(data.values - np.cumsum(jumps, axis=1), data.offsets)
