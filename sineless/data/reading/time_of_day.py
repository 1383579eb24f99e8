"""The column that tells apart the rows of one date."""

from typing import NamedTuple

import numpy as np

from sineless.data.reading.dates import UNKNOWN, TimeColumn, dated, parse_clocks
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.sequences import filled_down, is_whole_within, without_gaps
from sineless.data.reading.table import Table
from sineless.data.reading.vocabulary import plain, words
from sineless.data.time.times import DAY, SECOND
from sineless.kernels.arrays import Floats

HOUR_NAMES = ("hour", "hr", "hh", "stunde", "heure", "hora")
_CLOCK_NAMES = ("time", "hhmm", "hhmmss", "hour", "hour ending", "hour_ending")
_PERIOD_WORDS = {"period", "interval", "slot"}
_PERIODS_IN_A_DAY = (24, 48, 96, 144, 288)


class TimeOfDay(NamedTuple):
    column: int
    seconds: Floats


def with_time_of_day(date: TimeColumn, found: TimeOfDay | None, table: Table) -> TimeColumn:
    ticks = date.values.view(np.int64)
    if found is None or (ticks[ticks != UNKNOWN] % DAY).any():
        return date
    index, seconds = found
    has_one_row_a_day = len(np.unique(ticks[ticks != UNKNOWN])) == len(ticks)
    if has_one_row_a_day and len(np.unique(seconds)) > 1:
        return date  # then that is the time of something, such as sunrise
    if table.columns[date.columns[0]].null_count():
        ticks = filled_down(ticks, table.columns[date.columns[0]].is_not_null().to_numpy())
    valid = (ticks != UNKNOWN) & (np.abs(seconds) < 1e9)
    later = ticks + np.round(np.where(valid, seconds, 0) * SECOND).astype(np.int64)
    return dated([*date.columns, index], np.where(valid, later, UNKNOWN), date.utc, date.offsets)


def find_time_of_day(table: Table, among: list[int], numbers: Numbers) -> TimeOfDay | None:
    for index in among:
        if table.kinds[index] == "clock":
            return TimeOfDay(index, parse_clocks(table.columns[index]))
    for index in (i for i in among if table.kinds[i] == "number"):
        name = table.header[index]
        if plain(name) in HOUR_NAMES + _CLOCK_NAMES:
            seconds = _from_hours(numbers.glance(index), plain(name) in _CLOCK_NAMES)
        elif words(name) & _PERIOD_WORDS:
            seconds = _from_periods(numbers.glance(index))
        else:
            continue
        if seconds is not None:
            return TimeOfDay(index, seconds)
    return None


def _from_hours(values: Floats, may_be_packed: bool) -> Floats | None:
    """Packed, half past nine is 930 or 93000."""
    most = np.fmax.reduce(values)
    if 0 < most < 1:  # a spreadsheet's share of a day
        return np.round(values * 86_400, 3)
    if most <= 25:  # as on the day when clocks go back
        return values * 3600
    if not may_be_packed or not is_whole_within(without_gaps(values), 0, 240_000):
        return None
    packed = values if most > 2400 else values * 100
    hours, minutes, seconds = packed // 10_000, packed // 100 % 100, packed % 100
    is_valid = not ((minutes > 59) | (seconds > 59)).any()
    return hours * 3600 + minutes * 60 + seconds if is_valid else None


def _from_periods(values: Floats) -> Floats | None:
    """Electricity markets number a day's half hours."""
    if not is_whole_within(values, 0, 300) or values.min() > 1:
        return None
    steps = values - values.min()
    for count in _PERIODS_IN_A_DAY:
        if count <= steps.max() + 1 <= count * 25 / 24:
            return np.asarray(steps * (86_400 / count))
    return None
