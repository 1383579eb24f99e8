"""Occurrences that keep time with the calendar are cut at its boundaries, such as midnight."""

from typing import NamedTuple

import numpy as np

from sineless.clustering.task import Plan
from sineless.data.gaps import with_bridges
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import Recordings, ranges
from sineless.data.time.durations import duration_of
from sineless.data.time.times import DAY, MONDAY, WEEK
from sineless.kernels.arrays import Ints
from sineless.motifs.discovery import Discovery
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif
from sineless.motifs.pyramid import standardized
from sineless.motifs.scheduling import is_clear_of
from sineless.motifs.search import unseparated
from sineless.motifs.splitting import split
from sineless.motifs.stretching import Pool, Reader, separated_steps

_TOLERANCE = 0.1  # of a period
_RARE = 1 / 8  # of the commonest kind; a week has nothing rarer than a sixth
_MOST = 0.6
_ABOUT = 0.25  # of a day or a week: a shape may leave out the calm of the night, or of the weekend


class Calendar(NamedTuple):
    """The windows that start on a boundary and hold no long gap."""

    windows: Motif
    period: int  # steps from one boundary to the next

    def holds(self, starts: Ints) -> bool:
        return bool(np.isin(starts, self.windows.starts).all())


def with_calendar(
    plan: Plan, reader: Reader, discovery: Discovery, allowed: LengthRange, k: int | None
) -> tuple[Discovery, bool]:
    """With the motifs that keep time cut on the calendar, and whether any were."""
    prepared, motifs, repeats = plan.prepared, discovery.motifs, discovery.period
    if plan.parameters.windows.length and not prepared.periods:  # it was given in steps
        return discovery, False
    timely: dict[int, tuple[Calendar, list[int]]] = {}  # by period
    for index, one in enumerate(motifs):
        calendar = calendar_for(prepared, one.length, allowed)
        if one.season or not calendar:
            continue
        # Too few to show whether they keep time, they follow the kinds that do.
        follows = len(one.starts) <= FEWEST_OCCURRENCES and calendar.period in timely
        if (
            plan.is_on_calendar
            or follows
            or _keeps_time(prepared.data, one, calendar.period, repeats)
        ):
            timely.setdefault(calendar.period, (calendar, []))[1].append(index)
    if not timely:
        return discovery, False
    # Where both days and weeks keep time, the motif that explains most decides.
    calendar, indices = next(iter(timely.values()))
    others = [one for index, one in enumerate(motifs) if index not in indices]
    count = k and max(k - len(others), 1)
    kinds = _kinds_of_window(reader, calendar, [motifs[index] for index in indices], others, count)
    if not kinds:
        return discovery, False
    # A spectrum's strongest line may be only an overtone of the day.
    repeats = repeats and max(repeats, float(calendar.period))
    return discovery._replace(motifs=kinds + others, period=repeats), True


def calendar_for(
    prepared: Prepared, length: int, allowed: LengthRange, period: int | None = None
) -> Calendar | None:
    """The periods that the data was cut into, or else its days or weeks if a shape lasts about one.

    New data may be too short to show how many steps a `period` has, so that can be given.
    """
    if not prepared.periods:
        return _days_or_weeks(prepared, length, allowed, period)
    data, period = with_bridges(prepared.data, length), prepared.periods.steps
    starts = data.window_starts(length, period)  # every series starts at a boundary
    return Calendar(_as_motif(data, starts, np.full(len(starts), length)), period)


def _days_or_weeks(
    prepared: Prepared, length: int, allowed: LengthRange, period: int | None
) -> Calendar | None:
    times, lasts = prepared.dataset.times, duration_of(length, prepared.dataset) or 0
    span = next((one for one in (DAY, WEEK) if abs(lasts / one - 1) <= _ABOUT), None)
    if not (times and span):
        return None
    data = with_bridges(prepared.data, length)
    ticks = times.local[ranges(times.firsts, data.lengths)]
    changes = np.flatnonzero(np.diff((ticks - MONDAY) // span)) + 1
    edges = np.union1d(changes, data.offsets)
    starts, lengths = edges[:-1], np.diff(edges)
    period = period or round(float(np.median(lengths)))
    gaps = np.add.reduceat(np.isnan(data.values).any(axis=0), starts)
    # A change of the clock leaves a day whole, but a series' first or last may be only a part.
    is_inside = ~np.isin(starts, data.offsets) & ~np.isin(edges[1:], data.offsets)
    is_whole = np.abs(lengths - period) <= is_inside * _TOLERANCE * period
    kept = is_whole & (gaps == 0) & (lengths >= allowed.least) & (lengths <= allowed.most)
    return Calendar(_as_motif(data, starts[kept], lengths[kept]), period)


def _as_motif(data: Recordings, starts: Ints, lengths: Ints) -> Motif:
    return Motif(separated_steps(data, starts), lengths, np.arange(data.channels))


def _keeps_time(data: Recordings, motif: Motif, period: int, repeats: float | None) -> bool:
    """Whether most occurrences come whole periods apart, and not at any hour."""
    if repeats and abs(repeats / period - 1) <= _TOLERANCE / 10:
        return True
    series = data.locate(unseparated(data, motif.starts))[0]
    apart = np.diff(motif.starts)[np.diff(series) == 0] / period
    return bool(len(apart) > 1 and np.mean(np.abs(apart - np.round(apart)) <= _TOLERANCE) >= _MOST)


def _kinds_of_window(
    reader: Reader, calendar: Calendar, timely: list[Motif], others: list[Motif], k: int | None
) -> list[Motif]:
    """The kinds of the calendar's windows that replace the `timely` motifs, if there are any."""
    found = Pool.of(timely).as_one()
    windows = _nearest_windows(reader.data, calendar, found)._replace(channels=found.channels)
    windows = windows.take(is_clear_of(windows, others))
    if len(windows.starts) < FEWEST_OCCURRENCES:
        return []
    rows = standardized(reader.pyramid.read(windows, windows.length)).reshape(
        len(windows.starts), -1
    )
    windows, rows = windows.take(rows.any(axis=1)), rows[rows.any(axis=1)]
    # Here the time of day counts, so nothing is shifted to match.
    labels = split(reader.pyramid, windows, k, may_shift=False)
    sizes = np.bincount(labels[labels >= 0])
    count = np.count_nonzero(sizes >= (0 if k else _RARE * sizes.max(initial=0)))
    if not count:
        return []
    # Every day is of some kind, so the odd ones join the nearest.
    shapes = standardized(np.array([rows[labels == kind].sum(axis=0) for kind in range(count)]))
    labels = np.where((labels < 0) | (labels >= count), (rows @ shapes.T).argmax(axis=1), labels)
    return [windows.take(labels == kind) for kind in range(count)]


def _nearest_windows(data: Recordings, calendar: Calendar, found: Motif) -> Motif:
    """Windows side by side if the occurrences fill most of them, or else the nearest to each."""
    windows, period = calendar
    if not len(windows.starts):
        return windows
    every = side_by_side(data, calendar)
    if len(found.starts) >= len(every.starts) / 2:
        return every
    middles, own = (windows.starts + windows.ends) / 2, (found.starts + found.ends) / 2
    nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, own, "right")
    return windows.take(np.unique(nearest[np.abs(middles[nearest] - own) <= period / 2]))


def side_by_side(data: Recordings, calendar: Calendar) -> Motif:
    """Of windows that last several periods, those that do not overlap."""
    windows, period = calendar
    if not len(windows.starts) or (count := windows.length // period) < 2:
        return windows
    return windows.take(data.locate(unseparated(data, windows.starts))[1] % (count * period) == 0)
