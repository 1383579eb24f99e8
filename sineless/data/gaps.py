"""Bridging short gaps with straight lines."""

import numpy as np

from sineless.data.recordings import Recordings, ranges
from sineless.kernels.arrays import Floats, Ints


def bridged(data: Recordings, longest: int) -> Recordings:
    """Longer gaps stay, as do those at either end of a series."""
    if longest < 1 or not data.has_gaps:
        return data
    return Recordings(bridge(data.values, longest, data.offsets), data.offsets)


def bridge(values: Floats, longest: int, offsets: Ints) -> Floats:
    values = values.copy()
    for row in values:
        edges = np.flatnonzero(np.diff(np.isnan(row), prepend=False, append=False))
        firsts, ends = edges[::2], edges[1::2]
        is_inside = np.searchsorted(offsets, firsts) == np.searchsorted(offsets, ends, side="right")
        is_short = is_inside & (ends - firsts <= longest)
        firsts, sizes = firsts[is_short], (ends - firsts)[is_short]
        before = row[firsts - 1]
        slopes = (row[firsts + sizes] - before) / (sizes + 1)
        ahead = ranges(np.ones_like(sizes), sizes)
        row[ranges(firsts, sizes)] = np.repeat(before, sizes) + ahead * np.repeat(slopes, sizes)
    return values


def known_spans(data: Recordings) -> tuple[Ints, Ints]:
    """Each series' first step with a value, and the one after its last. Both are 0 if it has none."""
    if not data.has_gaps:
        return np.zeros(data.count, dtype=np.int64), data.lengths
    known = np.flatnonzero(~np.isnan(data.values).all(axis=0))
    edges = np.searchsorted(known, data.offsets)
    has_any, known = np.diff(edges) > 0, np.append(known, 0)
    firsts, ends = known[edges[:-1]], known[edges[1:] - 1] + 1
    return (firsts - data.offsets[:-1]) * has_any, (ends - data.offsets[:-1]) * has_any


def longest_bridge(length: int) -> int:
    """The most missing steps in a row that a shape of this length is recognised across."""
    return max(length // 8, 1)


def with_bridges(data: Recordings, length: int) -> Recordings:
    return bridged(data, longest_bridge(length))
