"""Recognising a table with a year on one side and the twelve months on the other."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from sineless.data.reading.dates import TimeColumn
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.sequences import is_whole_within
from sineless.data.reading.spellings import MONTH_NUMBERS, SEASONS
from sineless.data.reading.table import WIDE, Table
from sineless.data.reading.upload import Upload
from sineless.data.reading.vocabulary import plain
from sineless.kernels.arrays import Floats

_MONTHS = list(range(1, 13))


class Calendar(NamedTuple):
    years: TimeColumn  # its second column, if any, holds the day of the month
    months: list[int]  # or quarters


def find_calendar(table: Table, numbers: Numbers, upload: Upload) -> Calendar | None:
    if upload.asked.layout not in (None, "year_by_month") or not 5 <= len(table.columns) <= 40:
        return None
    named = _named_months(table.header) or _named_quarters(table.header)
    if not named and len(table.columns) < 13:
        return None
    for index in table.of_kind("number"):
        years = numbers.glance(index)
        if index in named or not is_whole_within(years, 1001, 2399):
            continue
        has_days = _holds_days(table, index + 1, numbers) and index + 1 not in named
        start = index + 1 + has_days
        time = TimeColumn(list(range(index, start)), years)
        if named:
            return Calendar(time, named)
        after = table.header[start : start + 12]
        is_bare = not any(table.header) and len(table.columns) <= 14 and index == 0
        is_implied = is_bare and (has_days or _are_successive(years))
        if len(after) == 12 and (_abbreviate_months(after) or is_implied or upload.asked.layout):
            return Calendar(time, list(range(start, start + 12)))
    return None


def _named_months(header: list[str]) -> list[int]:
    """Their columns, if all twelve are there."""
    for known in (MONTH_NUMBERS, SEASONS):
        numbers = [known.get(plain(name)) for name in header]
        if all(month in numbers for month in _MONTHS):
            return [numbers.index(month) for month in _MONTHS]
    return []


def _named_quarters(header: list[str]) -> list[int]:
    """Their columns. With a Q5 beside them, they are a survey's questions."""
    numbers = [re.sub(r"^(?:quarter|qtr|q) ?", "q", plain(name)) for name in header]
    quarters = [f"q{number}" for number in range(1, 5)]
    are_there = set(quarters) <= set(numbers) and "q5" not in numbers
    return [numbers.index(quarter) for quarter in quarters] if are_there else []


def _abbreviate_months(names: list[str]) -> bool:
    are_numbers = [re.sub(r"^\D?0?", "", name) for name in names] == list(map(str, _MONTHS))
    return are_numbers or "".join(names).upper() == "JFMAMJJASOND"


def _are_successive(years: Floats) -> bool:
    return len(np.unique(years)) == len(years) and bool(np.ptp(years) < 2 * len(years))


def _holds_days(table: Table, index: int, numbers: Numbers) -> bool:
    if index >= len(table.columns) or table.height % 31 or table.kinds[index] != "number":
        return False
    return bool((numbers.glance(index) == np.arange(table.height) % 31 + 1).all())


def without_coverage_rows(table: Table, upload: Upload) -> Table:
    """Gridded temperature records follow each year's row with a shorter one of percent covered."""
    is_bare = len(table.columns) == 14 and not any(table.header) and table.height % 2 == 0
    if not is_bare or upload.asked.layout not in (None, "year_by_month"):
        return table
    years, is_second = table.texts(0), np.arange(table.height) % 2 == 1
    are_pairs = years.gather_every(2).equals(years.gather_every(2, offset=1))
    if not are_pairs or not np.array_equal(table.columns[13].is_null().to_numpy(), is_second):
        return table
    upload.leave_out("Each year's second line, which says how much of the area was covered.")
    return table.keep(~is_second)


def with_years_down(table: Table, upload: Upload) -> Table:
    """The table turned over, if it has a row for each month and a column for each year."""
    if upload.asked.layout != "year_by_month" and (
        upload.asked.layout or upload.asked.value_column
    ):
        return table
    if not 12 <= table.height <= 14 or not 2 < len(table.columns) <= WIDE:
        return table
    months, years = table.texts(0).to_list(), table.header[1:]
    if not _named_months(months) or not all(re.fullmatch(r"[12]\d{3}", year) for year in years):
        return table
    rows = [
        [table.cell(row, i + 1) or None for i in range(len(years))] for row in range(len(months))
    ]
    columns = [pl.Series(years), *(pl.Series(row, dtype=pl.String) for row in rows)]
    upload.note("The months ran down the rows, and were read year by year.")
    return Table(columns, ["year", *months], np.full(len(years), table.lines[0]))
