"""Motif discovery from start to finish: the length, the occurrences and their shapes."""

from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Ints
from sineless.kernels.progress import Progress
from sineless.motifs.cycles import Line, find_cycles, find_line
from sineless.motifs.length import choose_length
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.occurrences import find_occurrences
from sineless.motifs.search import NOTABLE, SHORTEST, LengthSearch, ladder, make_search, unseparated
from sineless.motifs.shapes import sort_into_shapes
from sineless.motifs.spacing import FEWEST_OCCURRENCES

# The share of variance and the cycles that a spectral line needs: to set a length; to be reported.
_DOMINANT, _NOTICEABLE = (0.1, 20), (0.03, 5)


class Discovery(NamedTuple):
    motifs: list[Motif]  # the one that explains most comes first
    period: float | None = None  # if a shape comes round regularly
    line: Line | None = None
    other_lengths: tuple[int, ...] = ()


def discover(
    data: Recordings,
    search: LengthSearch,
    allowed: LengthRange,
    k: int | None,
    recurs: bool,
    progress: Progress,
) -> Discovery:
    """`recurs` says whether the search showed anything. If not, only a given k or a cycle gives clusters."""
    length = (
        round((allowed.least * allowed.most) ** 0.5) if allowed.most < 4 * allowed.least else None
    )
    line = find_line(data, *(_DOMINANT if recurs else _NOTICEABLE)) if search.lengths else None
    period = line.period if line else None
    if period and not recurs:
        length = length or round(period)
        found, k = find_cycles(search.values, period, length), k or 1
    elif search.lengths and (recurs or k):
        if length is None:
            length, period = choose_length(search, period)
        progress(0.2)
        tiles = period is not None and abs(period - length) <= max(0.05 * length, 1)
        found = find_occurrences(search, length, FEWEST_OCCURRENCES * (k or 1), tiles)
        # At the length of one plain cycle, no window is a surprise.
        if period and tiles and len(found.starts) * length < data.values.shape[1] / 4:
            found = find_cycles(search.values, period, length)
    else:
        return Discovery([])
    progress(0.7)
    steps, labels = sort_into_shapes(search.values, length, found, k)
    every = Motif(steps, np.full(len(steps), length), np.arange(data.channels))
    return Discovery([every.take(labels == one) for one in np.unique(labels)], period, line)


def natural_length(data: Recordings, rng: np.random.Generator) -> int:
    """For the modes that need a window whether or not anything recurs."""
    search = make_search(data, ladder(data), rng)
    period = line.period if (line := find_line(data, *_DOMINANT)) else None
    if (search.scores > NOTABLE).any():
        return choose_length(search, period).length
    return (
        round(period)
        if period
        else int(np.clip(data.gapless_runs[1].max(initial=0) // 20, SHORTEST // 2, 32))
    )


def motif_starts(data: Recordings, length: int, k: int, rng: np.random.Generator) -> Ints:
    """Enough occurrences for k clusters, however weak, for the paper's experiment."""
    found = find_occurrences(
        make_search(data, [length], rng), length, FEWEST_OCCURRENCES * k, tiles=False
    )
    return np.intersect1d(unseparated(data, found.starts), data.window_starts(length))
