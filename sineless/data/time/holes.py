"""The steps that are missing between a series' rows. Hours that are closed are not missing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sineless.data.recordings import offsets_of, ranges
from sineless.data.time.rates import median_step, own_steps, rate_classes
from sineless.data.time.times import (
    DAY,
    HOUR,
    MINUTE,
    MONDAY,
    WEEK,
    Ticks,
    add_months,
    months_of,
    weekdays,
)
from sineless.kernels.arrays import Flags, Floats, Ints

_LONGEST_HOLIDAY = 4  # open days; a week without data is a hole

# From rows, and a number of steps after each, to the times of those steps.
_Later = Callable[[Ints, Ints], Ticks]


class Holes(NamedTuple):
    missing: Floats  # steps after each row but the last
    later: _Later
    skips_closed: bool = False  # nights, weekends or leap days
    is_uneven: bool = False  # there is no regular step, so none can be missing

    def opened(self, ticks: Ticks) -> tuple[Ints, Flags, Ticks]:
        """With a step for each missing one: the row at or before it, whether it is new, its time."""
        counts = np.append(self.missing.astype(np.int64) + 1, 1)
        rows, ahead = np.repeat(np.arange(len(ticks)), counts), ranges(0 * counts, counts)
        is_new, times = ahead > 0, ticks[rows]
        times[is_new] = self.later(rows[is_new], ahead[is_new])
        return rows, is_new, times


def find_holes(ticks: Ticks, groups: Ints, is_dated: bool) -> Holes:
    """`groups` ascend, and name each row's series. Series at another rate are judged apart."""
    within = np.diff(groups) == 0
    steps = np.diff(ticks) * within
    if not (steps > 0).any() or steps.min(where=within, initial=steps.max()) == steps.max():
        return _evenly(ticks, np.zeros(len(steps)))
    lengths = np.bincount(groups)
    classes = rate_classes(own_steps(ticks, offsets_of(lengths)), median_step(steps))
    if not classes.any():
        return _at_one_rate(ticks, steps, within, is_dated)
    classes, missing, parts = np.repeat(classes, lengths), np.zeros(len(steps)), []
    for rate in np.unique(classes):
        rows = np.flatnonzero(classes == rate)
        part = _at_one_rate(ticks[rows], steps[rows[:-1]], within[rows[:-1]], is_dated)
        missing[rows[:-1]] = part.missing
        parts.append((rate, rows, part))

    def later(before: Ints, ahead: Ints) -> Ticks:
        times = ticks[before]
        for rate, rows, part in parts:
            own = classes[before] == rate
            times[own] = part.later(np.searchsorted(rows, before[own]), ahead[own])
        return times

    return Holes(
        missing,
        later,
        any(part.skips_closed for *_, part in parts),
        any(part.is_uneven for *_, part in parts),
    )


def _evenly(ticks: Ticks, missing: Floats) -> Holes:
    def later(rows: Ints, ahead: Ints) -> Ticks:
        strides = (ticks[rows + 1] - ticks[rows]) / (missing[rows] + 1)
        return np.asarray(ticks[rows] + (ahead * strides).astype(ticks.dtype))

    return Holes(missing, later)


def _at_one_rate(ticks: Ticks, steps: Ticks, within: Flags, is_dated: bool) -> Holes:
    usual, none = median_step(steps), _evenly(ticks, np.zeros(len(steps)))
    is_monthly = is_dated and usual > 28 * DAY
    if is_monthly:
        steps = np.diff(months_of(ticks)) * (steps > 0)
        usual = median_step(steps) or 1
    if not usual or steps.max() < 1.5 * usual:
        return none
    missing = _count_missing(steps / max(usual, 1e-150), within)
    if missing is None:
        return none._replace(is_uneven=True)
    if is_monthly:
        return Holes(missing, lambda rows, ahead: add_months(ticks[rows], ahead * int(usual)))
    if not is_dated:
        missing[_rolls_over(ticks, usual, within)] = 0
    elif usual <= DAY and _has_opening_hours(ticks, steps, usual):
        return _in_opening_hours(ticks, int(usual), missing)
    elif usual <= DAY and (leaps := _skips_leap_days(ticks, steps, usual, missing > 0)).any():
        return _evenly(ticks, missing * ~leaps)._replace(skips_closed=True)
    return _evenly(ticks, missing)


def _count_missing(steps: Floats, within: Flags) -> Floats | None:
    """The steps missing after each row, or None if there is no regular step. `steps` are in usual steps."""
    forward = steps[within]
    if np.mean(np.abs(forward - 1) <= 0.3) < 0.6 or np.mean(forward <= 0) > 0.1:
        return None
    # A late sample is followed by a short step, and an early one follows one.
    short = np.pad(np.where((steps > 0) & (steps < 0.7), 1 - steps, 0), 1)
    missing = np.maximum(np.round(steps - short[:-2] - short[2:] - 0.1) - 1, 0)
    off_grid = np.abs(forward - np.round(forward)) > 0.3
    return None if off_grid.mean() > 0.1 else missing


def _rolls_over(times: Floats, usual: float, within: Flags) -> Flags:
    """Where a time that is packed into digits carries, as from 0959 to 1000 or 2021365 to 2022001."""
    carries = np.zeros_like(within)
    for base in (1, 10, 100, 1000, 10_000):
        high, low = np.divmod(times, base)
        crosses = within & (np.diff(high) != 0)
        # No such field passes 60 in 100, and each starts again at 0 or 1.
        if (
            usual < 0.4 * base
            and low.max() <= 0.6 * base
            and (low[1:][crosses] < 1.5 * usual).all()
        ):
            carries |= crosses
    return carries


def _has_opening_hours(ticks: Ticks, steps: Ticks, usual: float) -> bool:
    """Whether there are hours of the day, or days at the week's end, that the series never covers."""
    span = ticks.max() // DAY - ticks.min() // DAY
    hours = np.bincount(ticks // HOUR % 24, minlength=24)
    if span >= 1 and usual <= HOUR and (hours == 0).sum() > 1 and (steps >= 2 * HOUR).sum() >= 2:
        return True
    by_weekday = np.bincount(weekdays(ticks), minlength=7)
    closed = np.flatnonzero(by_weekday <= 0.1 * np.median(by_weekday))
    short = steps[steps < WEEK]  # a long hole holds no weekends to count
    weekends = np.count_nonzero(short > DAY)
    is_weekly = weekends > short.sum() / DAY / 20 and span >= (6 if len(closed) == 2 else 14)
    return bool(len(closed) and closed.min() >= 4 and is_weekly)


def _in_opening_hours(ticks: Ticks, usual: int, missing: Floats) -> Holes:
    """Time is counted only while the week is usually open. A few closed days are holidays."""
    cell = usual if usual >= MINUTE and DAY % usual == 0 else DAY if usual > 12 * HOUR else HOUR
    # Readings on a grid go to the middle of their cells, out of the reach of jitter.
    origin = MONDAY + (ticks[0] % cell - cell // 2 if cell in (usual, DAY) else 0)
    weeks, within = np.divmod(ticks - origin, WEEK)
    cells, rest = np.divmod(within, cell)
    counts = np.bincount(cells, minlength=WEEK // cell)
    is_open = counts > 0.1 * np.median(counts[counts > 0])
    open_cells, before = np.flatnonzero(is_open), offsets_of(is_open.astype(np.int64))
    open_time = (weeks * len(open_cells) + before[cells]) * cell + rest * is_open[cells]
    open_steps = np.maximum(np.round(np.diff(open_time) / usual) - 1, 0)
    open_days = np.count_nonzero(np.bincount(weekdays(ticks)))
    is_short = open_steps * usual <= _LONGEST_HOLIDAY * len(open_cells) * cell / open_days
    is_overnight = (open_steps < missing) | (np.diff(ticks) > DAY)
    is_closed = (missing > 0) & is_overnight & is_short

    def later(rows: Ints, ahead: Ints) -> Ticks:
        place, inside = np.divmod(open_time[rows] + ahead * usual, cell)
        week, place = np.divmod(place, len(open_cells))
        return np.asarray(origin + week * WEEK + open_cells[place] * cell + inside)

    return Holes(np.minimum(missing, open_steps) * ~is_closed, later, skips_closed=True)


def _skips_leap_days(ticks: Ticks, steps: Ticks, usual: float, skips: Flags) -> Flags:
    """A year of 365 days drops one day of each leap year."""
    days = ticks // DAY
    skipped = np.datetime_as_string((days[:-1][skips][:1000] + 1).view("datetime64[D]"))
    leap_days = [
        int(day[:-6]) % 4 == 0 and day[-5:] in ("02-29", "12-31") for day in skipped.tolist()
    ]
    return np.asarray(
        (steps <= DAY + usual) & (steps > DAY) & (all(leap_days) and np.ptp(days) > 366)
    )
