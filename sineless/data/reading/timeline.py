"""Putting rows in order of time, and opening a gap for each missing step."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sineless.data.reading.dates import DAY, HOUR
from sineless.data.reading.upload import Upload
from sineless.data.recordings import ranges
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.limits import MOST_VALUES_IN_SERIES

_MOST_SWELLING, _ALWAYS_FILLED = 50, 1_000_000


class Timeline(NamedTuple):
    """The steps of all series, end to end."""

    values: Floats  # (columns, steps)
    times: NDArray[Any]
    groups: Ints  # the series that each step belongs to

    def take(self, steps: Ints | slice) -> "Timeline":
        return Timeline(self.values[:, steps], self.times[steps], self.groups[steps])


def arrange(rows: Timeline, lines: Ints, upload: Upload) -> Timeline:
    """`rows` are in the file's order, and `lines` says where each is."""
    is_dated = rows.times.dtype.kind == "M"
    rows = rows._replace(times=rows.times.view(np.int64) if is_dated else rows.times)
    order = _find_order(rows, is_dated, lines, upload)
    if order is not None:
        rows, lines = rows.take(order), lines[order]
    if upload.asked.fill_gaps:
        rows = _open_gaps(rows, is_dated, lines, upload)
    if is_dated:
        return rows._replace(times=rows.times.view("datetime64[us]"))
    is_whole = (rows.times == np.round(rows.times)).all() and np.abs(rows.times).max() < 2**62
    return rows._replace(times=rows.times.astype(np.int64)) if is_whole else rows


def _find_order(rows: Timeline, is_dated: bool, lines: Ints, upload: Upload) -> Ints | None:
    """The rows to keep, in order; None if that is all of them as they are."""
    values, times, groups = rows
    changes = np.diff(groups)
    if ((changes > 0) | ((changes == 0) & (times[1:] > times[:-1]))).all():
        return None
    as_filed = _oldest_first(times, groups, upload)
    within = np.diff(groups[as_filed]) == 0
    steps = np.diff(times[as_filed]) * within
    steps_back = np.count_nonzero(steps < 0)
    order = as_filed[np.lexsort((times[as_filed], groups[as_filed]))] if steps_back else as_filed
    repeats = np.flatnonzero(within & (np.diff(times[order]) == 0)) + 1
    later, earlier = order[repeats], order[repeats - 1]
    are_copies = np.array_equal(values[:, later], values[:, earlier], equal_nan=True)
    is_clock_change = is_dated and not are_copies and steps.min() >= -HOUR
    if steps_back and not is_clock_change:
        upload.note("The rows were not in order of time, and were sorted.")
    if not len(repeats):
        return order
    first = f"line {lines[later[0]]} repeats the time of line {lines[earlier[0]]}"
    if are_copies:
        upload.leave_out(f"{len(repeats)} exact copies of other rows: {first}.")
        return np.delete(order, repeats)
    is_common = len(repeats) > max(len(order) / 10, 2)
    is_one_hour_twice = is_clock_change and steps_back == 1 and 2 * len(repeats) < len(order)
    if is_common and steps_back and not is_one_hour_twice:
        raise InvalidError(
            "id_column",
            f"{first}, as {len(repeats):,} rows do. The file can hold several series (name the column "
            "that tells them apart with id_column=) or one in the file's order (time_column=none). Choose.",
        )
    say = upload.warn if is_common else upload.note
    say(
        f"{len(repeats):,} rows share their time with another, and each was kept as a step: {first}."
    )
    return as_filed if is_clock_change else order


def _oldest_first(times: NDArray[Any], groups: Ints, upload: Upload) -> Ints:
    """Each series' rows in the file's order, or in the reverse of it."""
    order = np.argsort(groups, kind="stable")
    steps = np.diff(times[order]) * (np.diff(groups[order]) == 0)
    if (steps < 0).sum() <= 2 * (steps > 0).sum():
        return order
    upload.note("The rows were newest first, and were reversed.")
    return len(groups) - 1 - np.argsort(groups[::-1], kind="stable")


def _open_gaps(rows: Timeline, is_dated: bool, lines: Ints, upload: Upload) -> Timeline:
    within = np.diff(rows.groups) == 0
    steps = np.diff(rows.times) * within
    if not len(steps) or steps.min() == steps.max() or not (steps > 0).any():
        return rows
    usual = np.quantile(steps[steps > 0], 0.5, method="lower")
    is_monthly = is_dated and usual > 28 * DAY
    if is_monthly:
        steps = np.diff(_months(rows.times).view(np.int64)) * (steps > 0)
        usual = max(np.quantile(steps[steps > 0], 0.5, method="lower"), 1) if steps.any() else 1
    if steps.max() < 1.5 * usual:
        return rows
    missing = _count_missing(steps / max(usual, 1e-150), within)
    if missing is None:
        upload.note("The times are unevenly spaced, so each row was taken as the next step.")
        return rows
    if not is_dated:
        missing[_rolls_over(rows.times, usual, within)] = 0
    elif usual <= DAY and not is_monthly:
        closed = _is_calendar(rows.times, steps, usual, missing > 0) & (missing > 0)
        if closed.any():
            upload.note("Nights, weekends or leap days that the calendar skips were not made gaps.")
            missing[closed] = 0
    if not missing.any():
        return rows
    _check_swelling(missing, len(rows.values), lines, upload)
    upload.note(
        f"{int(missing.sum()):,} missing time steps became gaps, the first after line "
        f"{lines[np.flatnonzero(missing)[0]]}."
    )
    return _with_gaps(rows, missing.astype(np.int64), months_apart=int(usual) if is_monthly else 0)


def _with_gaps(rows: Timeline, missing: Ints, months_apart: int) -> Timeline:
    values, times, groups = rows
    counts = np.append(missing + 1, 1)
    source, ahead = np.repeat(np.arange(len(times)), counts), ranges(np.zeros_like(counts), counts)
    filled = np.full((len(values), len(source)), np.nan)
    filled[:, ahead == 0] = values
    if months_apart:
        later = _add_months(times[source], ahead * months_apart)
    else:
        strides = np.append(np.diff(times), 0) / counts
        later = times[source] + (ahead * strides[source]).astype(times.dtype)
    return Timeline(filled, later, groups[source])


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


def _is_calendar(times: Ints, steps: Ints, usual: float, skips: Flags) -> Flags:
    """Which steps pass over hours or days that the series never covers."""
    days = times // DAY
    span = days.max() - days.min()
    hours = np.bincount(times // HOUR % 24, minlength=24)
    if span >= 1 and usual <= HOUR and (hours == 0).sum() > 1 and (steps >= 2 * HOUR).sum() >= 2:
        return steps > HOUR
    by_weekday = np.bincount((days + 3) % 7, minlength=7)
    closed = np.flatnonzero(by_weekday <= 0.1 * np.median(by_weekday))
    is_weekly = (steps > DAY).sum() >= span / 20 and span >= (6 if len(closed) == 2 else 14)
    if len(closed) and closed.min() >= 4 and is_weekly:
        return steps > DAY
    # A year of 365 days drops one day of each leap year.
    skipped = np.datetime_as_string((days[:-1][skips][:1000] + 1).view("datetime64[D]"))
    leap_days = [
        int(day[:-6]) % 4 == 0 and day[-5:] in ("02-29", "12-31") for day in skipped.tolist()
    ]
    return (steps <= DAY + usual) & (steps > DAY) & (all(leap_days) and span > 366)


def _check_swelling(missing: Floats, columns: int, lines: Ints, upload: Upload) -> None:
    total, longest = len(lines) + missing.sum(), int(missing.argmax())
    limit = min(
        max(_MOST_SWELLING * len(lines), _ALWAYS_FILLED // columns),
        upload.limits.max_values // columns,
        MOST_VALUES_IN_SERIES,
    )
    if total > limit:
        raise InvalidError(
            "fill_gaps",
            f"the missing time steps would swell {len(lines):,} rows to {total:,.0f}; the limit is "
            f"{limit:,}. The longest leap is from line {lines[longest]} to line {lines[longest + 1]}. "
            "Correct that time, or take the rows as they are with fill_gaps=false.",
        )


def _months(ticks: Ints) -> NDArray[np.datetime64]:
    return ticks.view("datetime64[us]").astype("datetime64[M]")


def _add_months(ticks: Ints, count: Ints) -> Ints:
    """The same day of a later month, or that month's last."""

    def start(ahead: Ints | int) -> Ints:
        later = (_months(ticks).view(np.int64) + ahead).view("datetime64[M]")
        return later.astype("datetime64[us]").view(np.int64)

    last_day = start(count + 1) - DAY + ticks % DAY
    return np.asarray(np.minimum(start(count) + ticks - start(0), last_day))
