"""Finding the column, or the columns, that say when each row was."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from app.analysis.arrays import Floats, Ints
from app.datasets.reading import cells
from app.datasets.reading.dates import DAY, SECOND, UNKNOWN, from_parts, parse_clocks, parse_dates
from app.datasets.reading.numbers import Numbers
from app.datasets.reading.spellings import MONTH_NUMBERS
from app.datasets.reading.table import Table
from app.datasets.reading.upload import Upload, quoted
from app.errors import InvalidError

_PARTS = {
    "year": "year yr yyyy yy jahr année annee año",
    "month": "month mo mon mm mn monat mois mes",
    "day": "day dy dd da tag jour dia día doy",
    "hour": "hour hr hh stunde heure hora",
    "minute": "minute min mi mm mn",
    "second": "second sec ss",
}
_SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_EXCEL_ZERO = -25_569  # days from 1970 back to a spreadsheet's day 0


class TimeColumn(NamedTuple):
    columns: list[int]
    values: NDArray[Any]  # datetime64[us] with NaT, or float64 with NaN
    utc: bool = False


def find_time(table: Table, numbers: Numbers, upload: Upload) -> TimeColumn | None:
    given = table.find(upload.asked.time_column, "time_column")
    taken = {
        index
        for option in ("value_column", "id_column")
        for index in table.find(getattr(upload.asked, option), option) or ()
    }
    among = [i for i in table.edges if i not in taken] if given is None else given
    found = (
        _from_dates(table, among, numbers, upload)
        or _from_parts(table, among, numbers, given is not None)
        or _from_numbers(table, among, numbers, given is not None)
        or _from_clock(table, among)
    )
    if given and not found:
        raise InvalidError(
            "time_column", f"{table.title(given[0])} holds no dates or numbers. Choose another."
        )
    return found


def check_known(time: TimeColumn, table: Table) -> None:
    for row in np.flatnonzero(np.isnan(time.values))[:1].tolist():
        text = " ".join(table.texts(index)[row] for index in time.columns)
        raise InvalidError(
            "file",
            f"line {table.lines[row]} has {quoted(text) if text.strip() else 'nothing'} in "
            f"{table.title(time.columns[0])}, which is not a time. Correct it, or keep the rows in "
            "the file's order with time_column=none.",
        )


def _dated(columns: list[int], ticks: Ints, utc: bool = False) -> TimeColumn:
    return TimeColumn(columns, ticks.view("datetime64[us]"), utc)


def _from_dates(
    table: Table, among: list[int], numbers: Numbers, upload: Upload
) -> TimeColumn | None:
    dated = [i for i in among if table.kinds[i] == "date"]
    # Not a date of export, which is the same on every row; and a full time before its own date.
    dated.sort(key=lambda i: (len(set(table.samples[i])) == 1, ":" not in table.samples[i][0]))
    for index in dated[:1]:
        ticks, utc = parse_dates(table.columns[index], table.samples[index], upload)
        if _lacks_year(table.samples[index][0]) and not runs_one_way(ticks):
            return None
        return _with_time_of_day(_dated([index], ticks, utc), table, among, numbers)
    return None


def _lacks_year(cell: str) -> bool:
    """Jan 20 may be a month of 2020, but then such cells are in order."""
    return cell[:3].isalpha() and sum(map(str.isdigit, cell)) <= 2


def _with_time_of_day(
    date: TimeColumn, table: Table, among: list[int], numbers: Numbers
) -> TimeColumn:
    ticks = date.values.view(np.int64)
    clocks = [i for i in among if table.kinds[i] == "clock"]
    hours = [i for i in among if table.kinds[i] == "number" and _names_hour(table.header[i])]
    if not (clocks or hours) or (ticks[ticks != UNKNOWN] % DAY).any():
        return date
    index = (clocks or hours)[0]
    seconds = (
        parse_clocks(table.columns[index]) if clocks else _hours_in_seconds(numbers.glance(index))
    )
    known = ticks[ticks != UNKNOWN]
    if len(np.unique(known)) == len(ticks) and len(np.unique(seconds)) > 1:
        return date  # a row a day, so that is the time of something, such as sunrise
    if table.columns[date.columns[0]].null_count():  # the date is written only where it changes
        written = table.columns[date.columns[0]].is_not_null().to_numpy()
        ticks = ticks[np.maximum.accumulate(np.where(written, np.arange(len(ticks)), 0))]
    valid = (ticks != UNKNOWN) & (np.abs(seconds) < 1e9)
    ticks = np.where(
        valid, ticks + np.round(np.where(valid, seconds, 0) * SECOND).astype(np.int64), UNKNOWN
    )
    return _dated([*date.columns, index], ticks, date.utc)


def _names_hour(name: str) -> bool:
    return cells.plain(name) in (
        *_PARTS["hour"].split(),
        "time",
        "hhmm",
        "hour ending",
        "hour_ending",
    )


def _hours_in_seconds(hours: Floats) -> Floats:
    is_hhmm = np.fmax.reduce(hours) > 25
    return hours // 100 * 3600 + hours % 100 * 60 if is_hhmm else hours * 3600


def _from_parts(
    table: Table, among: list[int], numbers: Numbers, is_given: bool
) -> TimeColumn | None:
    """Year, month, day and so on, each in a column of its own."""
    parts: dict[str, int] = {}
    for part, names in _PARTS.items():
        named = [i for i in among if cells.plain(table.header[i]) in names.split()]
        named = [i for i in named if i not in parts.values()]
        if (
            named
            and (part != "minute" or "hour" in parts)
            and (part != "second" or "minute" in parts)
        ):
            parts[part] = named[0]
    if is_given and len(among) > max(len(parts), 1):
        parts = dict(zip(_PARTS, among, strict=False))
    elif not any(table.header) and not is_given:
        parts = _unnamed_parts(table, among, numbers)
    is_ordinal = "day" in parts and "month" not in parts
    if "year" not in parts or not ("month" in parts or is_ordinal):
        return None
    read = {part: _part(table, index, numbers) for part, index in parts.items()}
    if np.isnan(read["year"]).all() or np.isnan(read.get("month", read["year"])).all():
        return None
    if "day" not in read or np.isnan(read["day"]).all():  # as when `day` holds Monday to Sunday
        parts = {part: parts[part] for part in ("year", "month") if part in parts}
    seconds = sum((read[p] - (p == "day")) * _SECONDS[p] for p in parts if p in _SECONDS)
    year = np.where(
        read["year"] < 100, read["year"] + np.where(read["year"] < 50, 2000, 1900), read["year"]
    )
    found = _dated(list(parts.values()), from_parts(year, read.get("month", 1), seconds))
    return _with_time_of_day(found, table, among, numbers) if list(parts)[-1] == "day" else found


def _part(table: Table, index: int, numbers: Numbers) -> Floats:
    if table.kinds[index] != "text":
        return numbers.glance(index)
    names = table.texts(index).str.to_lowercase().str.strip_chars(".")
    return names.replace_strict(MONTH_NUMBERS, default=None, return_dtype=pl.Float64).to_numpy()


def _unnamed_parts(table: Table, among: list[int], numbers: Numbers) -> dict[str, int]:
    parts = {}
    bounds = {
        "year": (1500, 2200),
        "month": (1, 12),
        "day": (1, 31),
        "hour": (0, 24),
        "minute": (0, 59),
    }
    ticks = np.zeros(table.height)
    for index, (part, (least, most)) in zip(among[:-1], bounds.items(), strict=False):
        values = numbers.glance(index)
        if not (is_whole(values) and least <= values.min() and values.max() <= most):
            break
        if index > among[0] and (np.diff(ticks) != 0).all():
            break  # each row has a time of its own already
        ticks = ticks * 100 + values
        if not runs_one_way(ticks):
            break
        parts[part] = index
    return parts


def _from_numbers(
    table: Table, among: list[int], numbers: Numbers, is_given: bool
) -> TimeColumn | None:
    numeric = [i for i in among if table.kinds[i] == "number"]
    if len(table.of_kind("number")) < 2 and not is_given:
        return None
    named = [i for i in numeric if cells.words(table.header[i]) & cells.TIME_WORDS]
    hinted = [i for i in numeric if cells.plain(table.header[i]) in cells.TIME_NAMES]
    has_ids = any(kind == "text" for kind in table.kinds) or any(
        cells.words(n) & cells.ID_WORDS for n in table.header[:10]
    )
    for index in dict.fromkeys([*named, *hinted, *numeric[:1]]):
        values, name = numbers.glance(index), table.header[index]
        known = values[~np.isnan(values)]
        if len(known) < 2 or known.min() == known.max():
            continue
        may_be_date = is_given or index in named or index in hinted or not name
        coded = (
            _decode(values, known, name)
            if may_be_date and (runs_one_way(known) or index in named or is_given)
            else None
        )
        if coded:
            return _with_time_of_day(
                coded._replace(columns=[index]), table, [i for i in among if i != index], numbers
            )
        if index in named:
            fits = runs_one_way(known) or _is_even(np.unique(known))
        elif index in hinted:
            restarts = (
                has_ids and _is_even(np.unique(known)) and len(np.unique(known)) <= len(known) / 2
            )
            steps = np.diff(known)
            fits = bool((steps > 0).all()) or (runs_one_way(known) and _is_even(known)) or restarts
        else:
            is_counter = is_row_number(known) and (name or any(table.header) or len(numeric) > 8)
            is_named = (
                bool(cells.words(name) & cells.ID_WORDS) or cells.plain(name) in cells.ATTRIBUTES
            )
            fits = (
                len(known) > 3
                and _is_even(known)
                and not is_counter
                and not is_named
                and abs(np.sign(np.diff(known)).sum()) == len(known) - 1
            )
        if fits or is_given:
            return TimeColumn([index], numbers.column(index))
    return None


def _decode(values: Floats, known: Floats, name: str) -> TimeColumn | None:
    """Dates that are written as numbers: 20240131, seconds since 1970, or a spreadsheet's days."""
    least, most = known.min(), known.max()
    digits = len(f"{most:.0f}")
    if (
        is_whole(known)
        and digits in (6, 8, 10, 12, 14)
        and 1500 <= least / 10 ** (digits - 4) < 2200
    ):
        padded = values * 10.0 ** (14 - digits) + (1e6 if digits == 6 else 0)
        month, day, hour, minute, second = (
            padded // 10.0**power % 100 for power in (8, 6, 4, 2, 0)
        )
        wrong = (month < 1) | (month > 12) | (day < 1) | (day > 31) | (hour > 24) | (minute > 59)
        if wrong.mean() < 0.01:
            seconds = np.where(
                wrong, np.nan, (day - 1) * 86_400 + hour * 3600 + minute * 60 + second
            )
            return _dated([], from_parts(padded // 1e10, month, seconds))
    scales = [
        (1e6 / per_second, 0, True)
        for per_second in (1, 1e3, 1e6, 1e9)
        if least / per_second > 3e8 and most / per_second < 4e9 and (name or _is_even(known))
    ]
    if (
        cells.words(name) & {"date", "datum", "datetime", "fecha"}
        and least > 10_000
        and most < 80_000
    ):
        values = np.round((values + _EXCEL_ZERO) * 86_400, 3)
        scales = [(SECOND, 0, False)]
    for scale, _, utc in scales[:1]:
        ticks = np.round(np.nan_to_num(values) * scale).astype(np.int64)
        return _dated([], np.where(np.isnan(values), UNKNOWN, ticks), utc)
    return None


def _from_clock(table: Table, among: list[int]) -> TimeColumn | None:
    """Times of day with no date, as seconds. They go on counting past midnight."""
    for index in (i for i in among if table.kinds[i] == "clock"):
        seconds = parse_clocks(table.columns[index])
        steps = np.nan_to_num(np.diff(seconds, prepend=seconds[0]))
        if not runs_one_way(seconds[~np.isnan(seconds)], 0.75):
            continue
        turn = (
            3600 if np.fmax.reduce(seconds) <= 3600 and "." in table.samples[index][0] else 86_400
        )
        return TimeColumn(
            [index],
            seconds - turn * np.cumsum(np.round(steps / turn) * (not table.of_kind("text"))),
        )
    return None


def is_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def is_row_number(values: Floats) -> bool:
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def runs_one_way(values: NDArray[Any], share: float = 0.9) -> bool:
    rises, falls = (values[1:] > values[:-1]).sum(), (values[1:] < values[:-1]).sum()
    return bool(max(rises, falls) >= share * (rises + falls))


def _is_even(values: Floats) -> bool:
    steps = np.diff(values)
    usual = np.median(steps) if len(steps) else 0
    return bool(usual and np.mean(np.abs(steps / usual - 1) < 0.4) >= 0.8)
