"""Motif discovery from start to finish: the length, the occurrences and their shapes."""

from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Ints
from sineless.kernels.progress import Progress
from sineless.motifs.cycles import Line, find_cycles, find_line
from sineless.motifs.length import choose_length
from sineless.motifs.occurrences import find_occurrences
from sineless.motifs.scan import FEWEST_OCCURRENCES
from sineless.motifs.search import NOTABLE, SHORTEST, LengthSearch, ladder, make_search, unseparated
from sineless.motifs.shapes import sort_into_shapes

# The share of variance and the cycles that a spectral line needs: to set a length; to be reported.
_DOMINANT, _NOTICEABLE = (0.1, 20), (0.03, 5)


class Motifs(NamedTuple):
    length: int | None  # None if it was left open and nothing recurs
    steps: Ints  # in the search's values
    starts: Ints  # in the data
    labels: Ints
    period: float | None
    line: Line | None = None
    is_on_calendar: bool = False

    def relabelled(self, labels: Ints) -> Motifs:
        """Without the occurrences that these give -1."""
        kept = labels >= 0
        return self._replace(steps=self.steps[kept], starts=self.starts[kept], labels=labels[kept])


def discover(
    data: Recordings,
    search: LengthSearch,
    length: int | None,
    k: int | None,
    recurs: bool,
    progress: Progress,
) -> Motifs:
    """`recurs` says whether the search showed anything. If not, only a given k or a cycle gives clusters."""
    nothing = np.empty(0, dtype=np.int64)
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
        return Motifs(length, nothing, nothing, nothing, None)
    progress(0.7)
    steps, labels = sort_into_shapes(search.values, length, found, k)
    return Motifs(length, steps, unseparated(data, steps), labels, period, line)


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
