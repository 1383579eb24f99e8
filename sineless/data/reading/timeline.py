"""Putting rows in order of time, and opening a gap for each missing step."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sineless.data.reading.upload import Upload
from sineless.data.time.holes import find_holes
from sineless.data.time.times import HOUR, Offsets
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats, Ints
from sineless.limits import MOST_VALUES_IN_SERIES

_MOST_SWELLING, _ALWAYS_FILLED = 50, 1_000_000


class Timeline(NamedTuple):
    """The steps of all series, end to end."""

    values: Floats  # (columns, steps)
    times: NDArray[Any]
    groups: Ints  # the series that each step belongs to
    offsets: Offsets | None = None

    def take(self, steps: Ints | slice) -> Timeline:
        offsets = None if self.offsets is None else self.offsets[steps]
        return Timeline(self.values[:, steps], self.times[steps], self.groups[steps], offsets)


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
    values, times, groups, _ = rows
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
    holes = find_holes(rows.times, rows.groups, is_dated)
    if holes.is_uneven:
        upload.note("The times are unevenly spaced, so each row was taken as the next step.")
    if holes.skips_closed:
        upload.note("Nights, weekends or leap days that the calendar skips were not made gaps.")
    if not holes.missing.any():
        return rows
    _check_swelling(holes.missing, len(rows.values), lines, upload)
    upload.note(
        f"{int(holes.missing.sum()):,} missing time steps became gaps, the first after line "
        f"{lines[np.flatnonzero(holes.missing)[0]]}."
    )
    before, is_new, times = holes.opened(rows.times)
    filled = rows.take(before)._replace(times=times)
    filled.values[:, is_new] = np.nan
    return filled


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
