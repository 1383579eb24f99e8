"""Keeping occurrences from overlapping."""

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.motifs.motif import Motif


def schedule(starts: Ints, ends: Ints, gains: Floats) -> Ints:
    """Weighted interval scheduling: those that do not overlap and gain most, in time's order.

    An interval is not empty, and may start where another ends.
    """
    order = np.argsort(ends, kind="stable")
    before = np.searchsorted(ends[order], starts[order], side="right")
    return order[_best_set(before, gains[order].astype(np.float64))]


@kernel
def _best_set(before: Ints, gains: Floats) -> Ints:
    """The intervals come by their ends, and the first `before[i]` end in time for interval i."""
    best = np.zeros(len(gains) + 1)
    for i in range(len(gains)):
        best[i + 1] = max(best[i], gains[i] + best[before[i]])
    is_taken, count = np.zeros(len(gains), dtype=np.bool_), len(gains)
    while count:
        is_taken[count - 1] = best[count] > best[count - 1]
        count = before[count - 1] if is_taken[count - 1] else count - 1
    return np.flatnonzero(is_taken)


def apart(motif: Motif, gains: Floats) -> Ints:
    """The same for occurrences, which may overlap by an eighth."""
    edges = motif.lengths // 16
    return schedule(motif.starts + edges, motif.ends - edges, gains)


def may_overlap(first: Motif, second: Motif) -> bool:
    """Shapes in different channels, or a cycle and what lies beneath it, are not rivals for a step."""
    return first.season != second.season or not np.isin(first.channels, second.channels).any()


def is_clear_of(windows: Motif, others: list[Motif]) -> Flags:
    """Which windows share no more than their edges with an occurrence of a rival motif."""
    edge, is_clear = windows.lengths // 10, np.ones(len(windows.starts), dtype=bool)
    for rival in (one for one in others if not may_overlap(windows, one)):
        begun = np.searchsorted(rival.starts, windows.ends - edge)
        is_clear &= begun <= np.searchsorted(np.sort(rival.ends), windows.starts + edge, "right")
    return is_clear
