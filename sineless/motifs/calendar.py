"""Occurrences that keep time with the calendar are cut at its boundaries, such as midnight."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Ints
from sineless.kernels.parallel import spans
from sineless.motifs import grouping
from sineless.motifs.cycles import Line
from sineless.motifs.shapes import MOST_GROUPED
from sineless.motifs.view import make_view, unit

_TOLERANCE = 0.1  # of a period
_MOST = 0.6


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


def on_the_calendar(data: Recordings, motifs: Motifs, period: int, k: int | None) -> Motifs:
    """Every series starts at a boundary."""
    length = motifs.length
    if not length or not len(motifs.starts):
        return motifs
    starts = _nearest_windows(data, motifs.starts, length, period)
    view = make_view(data.values, length, length)
    starts = starts[view.usable[starts]]
    if len(starts) < 2:
        return motifs
    # Here the time of day counts, so nothing is shifted to match.
    sample = np.unique(
        np.random.default_rng(0).permutation(len(starts))[: max(MOST_GROUPED, 4 * (k or 0))]
    )
    rows = view.rows(starts[sample]).astype(np.float64)
    distances = squareform(pdist(rows))
    known = grouping.group(distances, np.zeros(len(rows), np.int64), k)
    shapes = unit(np.array([rows[known == label].sum(axis=0) for label in range(known.max() + 1)]))
    labels = np.concatenate(
        [
            (view.rows(starts[slice(*span)]) @ shapes.T).argmax(axis=1)
            for span in spans(len(starts), 1024)
        ]
    )
    steps = starts + data.locate(starts)[0]  # a separator follows each series
    # A spectrum's strongest line may be only an overtone of the day.
    repeats = motifs.period and max(motifs.period, float(period))
    labels = np.unique(labels, return_inverse=True)[1]
    return Motifs(length, steps, starts, labels, repeats, motifs.line, is_on_calendar=True)


def keep_time(data: Recordings, motifs: Motifs, period: int) -> bool:
    """Whether most occurrences come whole periods apart, and not at any hour."""
    if motifs.period and abs(motifs.period / period - 1) <= _TOLERANCE / 10:
        return True
    starts = motifs.starts
    apart = np.diff(starts)[np.diff(data.locate(starts)[0]) == 0] / period
    return bool(len(apart) > 1 and np.mean(np.abs(apart - np.round(apart)) <= _TOLERANCE) >= _MOST)


def _nearest_windows(data: Recordings, found: Ints, length: int, period: int) -> Ints:
    """All of the calendar's windows if the occurrences fill most, or else the nearest to each."""
    every = data.window_starts(length, length // period * period)
    if len(found) >= len(every) / 2:
        return every
    return np.intersect1d(
        (found + period // 2) // period * period, data.window_starts(length, period)
    )
