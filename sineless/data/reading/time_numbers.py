"""Times that are written as plain numbers."""

import numpy as np

from sineless.data.reading.dates import UNKNOWN, TimeColumn, dated, from_parts
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.sequences import (
    always_rises,
    is_even,
    is_row_number,
    is_whole,
    is_whole_within,
    runs_one_way,
    without_gaps,
)
from sineless.data.reading.table import Table
from sineless.data.reading.time_of_day import find_time_of_day, with_time_of_day
from sineless.data.reading.vocabulary import (
    ATTRIBUTES,
    CALENDAR,
    TIME_NAMES,
    TIME_WORDS,
    plain,
    suggests_id,
    words,
)
from sineless.data.time.times import SECOND
from sineless.kernels.arrays import Floats, Ints

_SPREADSHEET_ZERO = -25_569  # days from 1970 back to a spreadsheet's day 0


def from_number_column(
    table: Table, among: list[int], numbers: Numbers, is_given: bool
) -> TimeColumn | None:
    numeric = [i for i in among if table.kinds[i] == "number"]
    if len(table.of_kind("number")) < 2 and not is_given:
        return None
    named = [i for i in numeric if words(table.header[i]) & TIME_WORDS]
    hinted = [i for i in numeric if plain(table.header[i]) in TIME_NAMES]
    for index in dict.fromkeys([*named, *hinted, *numeric[:1]]):
        values, name = numbers.glance(index), table.header[index]
        known = without_gaps(values)
        if len(known) < 2 or known.min() == known.max():
            continue
        may_be_date = (
            is_given or index in named or ((index in hinted or not name) and runs_one_way(known))
        )
        if may_be_date and (coded := _decode(index, values, known, name)):
            others = [other for other in among if other != index]
            return with_time_of_day(coded, find_time_of_day(table, others, numbers), table)
        if index in named:
            is_time = _fits_named_time(known, name)
        elif index in hinted:
            is_time = _fits_hinted_time(known, table)
        else:
            is_time = _is_axis(known, name, table)
        if is_time or is_given:
            return TimeColumn([index], numbers.column(index))
    for index in numeric[:3]:
        if _counts_steps_of_each_id(index, table, numbers):
            return TimeColumn([index], numbers.column(index))
    return None


def _fits_named_time(known: Floats, name: str) -> bool:
    """`response_time` may be a measurement, which jumps about."""
    if runs_one_way(known):
        return True
    grid = np.unique(known)
    moves_stepwise = np.mean(np.abs(np.diff(np.searchsorted(grid, known))) <= 1) >= 0.5
    is_only_time = words(name) - TIME_WORDS <= {"s", "ms", "idx", "index", "step", "period"}
    return is_even(grid) and bool(moves_stepwise or is_only_time)


def _fits_hinted_time(known: Floats, table: Table) -> bool:
    if always_rises(known):
        return True
    has_ids = "text" in table.kinds or any(map(suggests_id, table.header[:10]))
    # An hour or a day starts over when a larger part of the time moves on, not with a new series.
    may_start_over = has_ids or sum(plain(name) in CALENDAR for name in table.header[:20]) < 2
    if runs_one_way(known, 0.9 if may_start_over else 1) and is_even(known):
        return True
    grid = np.unique(known)
    return has_ids and is_even(grid) and len(grid) <= len(known) / 2


def _is_axis(known: Floats, name: str, table: Table) -> bool:
    """Whether a first column moves in even steps, and is no row number, id or place."""
    may_number_rows = any(table.header) or len(table.of_kind("number")) > 8
    if (may_number_rows and is_row_number(known)) or suggests_id(name) or plain(name) in ATTRIBUTES:
        return False
    return len(known) > 3 and is_even(known) and (always_rises(known) or always_rises(-known))


def _counts_steps_of_each_id(index: int, table: Table, numbers: Numbers) -> bool:
    """Whether a column counts up, and starts again just where the column before it changes."""
    if index == 0 or any(plain(name) in CALENDAR for name in table.header[index - 1 : index + 1]):
        return False
    if not all(cell.isdecimal() for cell in table.samples[index]):
        return False
    values = numbers.glance(index)
    lengths = table.columns[index - 1].rle().struct.field("len").to_numpy().astype(np.int64)
    restarts = np.flatnonzero(np.diff(values) != 1) + 1
    if len(lengths) < 2 or lengths.min() < 4 or not np.array_equal(restarts, lengths.cumsum()[:-1]):
        return False
    could_be_hours_of_days = not table.header[index] and lengths.max() <= 60
    return bool((values[restarts] == values[0]).all()) and not could_be_hours_of_days


def _decode(index: int, values: Floats, known: Floats, name: str) -> TimeColumn | None:
    """Dates that are written as numbers: 20240131, 2024.01, a spreadsheet's days, or Unix time."""
    least, most = known.min(), known.max()
    if _are_years_point_months(known):
        return dated([index], from_parts(values // 1, np.round(values % 1 * 100)))
    if (ticks := _unpack_digits(values, known)) is not None:
        return dated([index], ticks)
    names_a_date = words(name) & {"date", "datum", "datetime", "fecha"} or (
        "timestamp" in words(name) and not is_whole(known) and least > 30_000 and most < 50_000
    )
    if names_a_date and least > 10_000 and most < 80_000:
        return dated([index], _ticks(np.round((values + _SPREADSHEET_ZERO) * 86_400, 3), SECOND))
    for per_second in (1, 1e3, 1e6, 1e9):
        if least / per_second > 3e8 and most / per_second < 4e9 and (name or is_even(known)):
            return dated([index], _ticks(values, SECOND / per_second), utc=True)
    return None


def _are_years_point_months(known: Floats) -> bool:
    if not 1500 <= known.min() < known.max() - 0.5 < 2200:
        return False
    months = np.round(known % 1 * 100, 6)
    return is_whole_within(months, 1, 12) and len(np.unique(months)) > 3


def _unpack_digits(values: Floats, known: Floats) -> Ints | None:
    """From 202401 to 20240131235959."""
    digits = len(f"{known.max():.0f}")
    if digits not in (6, 8, 10, 12, 14) or not is_whole(known):
        return None
    if not 1500 <= known.min() / 10 ** (digits - 4) < 2200:
        return None
    padded = values * 10.0 ** (14 - digits) + (1e6 if digits == 6 else 0)
    month, day, hour, minute, second = (padded // 10.0**power % 100 for power in (8, 6, 4, 2, 0))
    wrong = (month < 1) | (month > 12) | (day < 1) | (day > 31) | (hour > 24) | (minute > 59)
    if wrong.mean() >= 0.01:
        return None
    seconds = (day - 1) * 86_400 + hour * 3600 + minute * 60 + second
    return from_parts(padded // 1e10, month, np.where(wrong, np.nan, seconds))


def _ticks(values: Floats, scale: float) -> Ints:
    ticks = np.round(np.nan_to_num(values) * scale).astype(np.int64)
    return np.where(np.isnan(values), UNKNOWN, ticks)
