"""Year, month, day and so on, each in a column of its own."""

import numpy as np
import polars as pl

from sineless.data.reading.dates import TimeColumn, dated, from_parts
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.sequences import (
    filled_down,
    is_whole_within,
    runs_one_way,
    without_gaps,
)
from sineless.data.reading.spellings import MONTH_NUMBERS, SEASONS
from sineless.data.reading.table import Table
from sineless.data.reading.time_of_day import HOUR_NAMES, find_time_of_day, with_time_of_day
from sineless.data.reading.vocabulary import plain
from sineless.data.time.times import DAY
from sineless.kernels.arrays import Floats, Ints

_NAMES = {
    "year": ("year", "yr", "yyyy", "yy", "jahr", "année", "annee", "año"),
    "month": ("month", "mo", "mon", "mm", "mn", "monat", "mois", "mes"),
    "day": ("day", "dy", "dd", "da", "tag", "jour", "dia", "día", "doy"),
    "hour": HOUR_NAMES,
    "minute": ("minute", "min", "mi", "mm", "mn"),
    "second": ("second", "sec", "ss"),
}
_BOUNDS = {
    "year": (1500, 2200), "month": (1, 12), "day": (1, 31), "hour": (0, 24), "minute": (0, 59),
}  # fmt: skip
_SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
# What stands for a month in a column of text.
_MONTHS = (
    MONTH_NUMBERS
    | SEASONS
    | {f"m{month:02}": month for month in range(1, 13)}
    | {f"q{zero}{quarter}": 3 * quarter - 2 for quarter in range(1, 5) for zero in ("", "0")}
)


def from_part_columns(
    table: Table, among: list[int], numbers: Numbers, is_given: bool
) -> TimeColumn | None:
    parts = _named_parts(table, among, numbers)
    if "year" in parts and len(parts) == 1:
        divided = _from_divided_years(parts["year"], table, among, numbers)
        if divided:
            return divided
    if is_given and len(among) > max(len(parts), 1):
        parts = _given_parts(table, among, numbers)
    elif not is_given and "year" not in parts:
        parts = _unnamed_parts(table, among, numbers)
    if "year" not in parts or not parts.keys() & {"month", "day"}:
        return None
    read = {part: _part(table, index, numbers) for part, index in parts.items()}
    if np.isnan(read["year"]).all() or np.isnan(read.get("month", read["year"])).all():
        return None
    if "day" not in read or np.isnan(read["day"]).all():  # as when `day` holds Monday to Sunday
        parts = {part: parts[part] for part in ("year", "month") if part in parts}
    seconds = sum((read[p] - (p == "day")) * _SECONDS[p] for p in parts if p in _SECONDS)
    ticks = from_parts(_full_years(read["year"]), read.get("month", 1), seconds)
    found = dated(list(parts.values()), ticks)
    if list(parts)[-1] != "day":
        return found
    return with_time_of_day(found, find_time_of_day(table, among, numbers), table)


def _named_parts(table: Table, among: list[int], numbers: Numbers) -> dict[str, int]:
    def holds(part: str, index: int) -> bool:
        """`min` is as often a minimum, `mm` rain and `hr` a heart rate."""
        if part in ("year", "day") or table.kinds[index] != "number":
            return part in ("year", "month", "day")
        most = {"month": 13, "hour": 25}.get(part, 60)
        known = without_gaps(numbers.glance(index))
        if part in ("hour", "second"):
            return bool(((known >= 0) & (known <= most)).all())
        return is_whole_within(known, 0, most)

    parts: dict[str, int] = {}
    for part, names in _NAMES.items():
        above = {"minute": "hour", "second": "minute"}.get(part)
        if above and above not in parts:
            break
        named = (i for i in among if plain(table.header[i]) in names and i not in parts.values())
        for index in named:
            if holds(part, index):
                parts[part] = index
                break
    return parts


def _given_parts(table: Table, among: list[int], numbers: Numbers) -> dict[str, int]:
    """From the year down, unless the first is a whole date such as 20240131."""
    if (_part(table, among[0], numbers) > 9999).any():
        return {}
    lacks_month = _are_days_of_the_year(_part(table, among[1], numbers))
    names = [part for part in _NAMES if not (lacks_month and part == "month")]
    return dict(zip(names, among, strict=False))


def _unnamed_parts(table: Table, among: list[int], numbers: Numbers) -> dict[str, int]:
    parts: dict[str, int] = {}
    ticks = np.zeros(table.height)
    bounds = dict(_BOUNDS)
    is_unnamed = len(among) > 2 and not table.header[among[1]]
    if is_unnamed and _are_days_of_the_year(_part(table, among[1], numbers)):
        bounds = {part: bounds[part] for part in bounds if part != "month"} | {"day": (1, 366)}
    for index, (part, (least, most)) in zip(among[:-1], bounds.items(), strict=False):
        each_row_has_its_time = bool(parts) and (np.diff(ticks) != 0).all()
        if table.header[index] or each_row_has_its_time:
            break
        values = _part(table, index, numbers)
        if not is_whole_within(values, least, most) or not runs_one_way(ticks * 1000 + values):
            break
        ticks, parts[part] = ticks * 1000 + values, index
    return parts


def _are_days_of_the_year(values: Floats) -> bool:
    if len(values) < 2 or not is_whole_within(values, 1, 366) or values.max() <= 53:
        return False
    return bool(np.isin(np.diff(values), (0, 1)).mean() > 0.9)


def _part(table: Table, index: int, numbers: Numbers) -> Floats:
    if table.kinds[index] == "text":
        names = table.texts(index).str.to_lowercase().str.strip_chars(".")
        values = names.replace_strict(_MONTHS, default=None, return_dtype=pl.Float64).to_numpy()
    else:
        values = numbers.glance(index)
    column = table.columns[index]
    is_written_where_it_changes = column.null_count() > len(column) / 2
    if is_written_where_it_changes:
        return filled_down(values, column.is_not_null().to_numpy())
    return values


def _full_years(years: Floats) -> Floats:
    return np.where(years < 100, years + np.where(years < 50, 2000, 1900), years)


def _from_divided_years(
    year: int, table: Table, among: list[int], numbers: Numbers
) -> TimeColumn | None:
    """A year beside quarters, weeks, or months under another name."""
    years = _full_years(_part(table, year, numbers))
    if not is_whole_within(years, 1, 9999):
        return None
    for index in among:
        name, kind = plain(table.header[index]), table.kinds[index]
        if kind == "text" and all(cell.lower() in _MONTHS for cell in table.samples[index]):
            return dated([year, index], from_parts(years, _part(table, index, numbers)))
        if kind != "number" or name not in ("quarter", "qtr", "period", "week", "wk"):
            continue
        values = numbers.glance(index)
        if name in ("quarter", "qtr", "period") and is_whole_within(values, 1, 4):
            return dated([year, index], from_parts(years, 3 * values - 2))
        if name == "period" and is_whole_within(values, 1, 12):
            return dated([year, index], from_parts(years, values))
        if name in ("week", "wk") and is_whole_within(values, 1, 53):
            return dated([year, index], mondays(years.astype(np.int64), values.astype(np.int64)))
    return None


def mondays(years: Ints, weeks: Ints) -> Ints:
    """Calendars disagree on which years have 53 weeks, so the file's own say."""
    since = years - years.min()
    lengths = np.full(since.max() + 1, 52)
    lengths[since[weeks == 53]] = 53
    january_4 = from_parts(np.array([years.min()], dtype=np.float64), 1)[0] // DAY + 3
    first_monday = january_4 - (january_4 + 3) % 7
    return np.asarray((first_monday + 7 * ((lengths.cumsum() - lengths)[since] + weeks - 1)) * DAY)
