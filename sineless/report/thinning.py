"""Bounding what is drawn, however much data there is."""

import numpy as np

from sineless.kernels.arrays import Floats, Ints


def spread(count: int, most: int) -> Ints:
    """At most `most` of range(count), evenly from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def bin_firsts(count: int, most: int) -> Ints:
    bins = min(count, most)
    return np.arange(bins) * count // bins


def envelope(values: Floats, firsts: Ints) -> tuple[Floats, Floats]:
    """Each bin's least and greatest value, so that no spike is lost. NaN if it is all gaps."""
    return np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)


def thin_line(values: Floats, most: int, width: int) -> Floats:
    """At most `most` (x, y) points that look like all of them, stretched over `width` steps."""
    if len(values) > most:
        firsts = bin_firsts(len(values), most // 2)
        low, high = envelope(values, firsts)
        falls = values[firsts] > values[np.append(firsts[1:], len(values)) - 1]
        values = np.where(falls, [high, low], [low, high]).T.ravel()
    values = np.resize(values, max(len(values), 2))  # a lone value shows as a level
    return np.column_stack([np.linspace(0, max(width - 1, 1), len(values)), values])
