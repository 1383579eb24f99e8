"""Columns of dates and of times of day, as numbers."""

import re
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sineless.data.reading.schemas import DateOrder
from sineless.data.reading.spellings import CLOCK_ALONE, date_format, respell, rewrites_for
from sineless.data.reading.table import spread
from sineless.data.reading.upload import Upload, quoted
from sineless.data.time.times import DAY, SECOND, Offsets, unless_zero
from sineless.data.time.zones import offsets_of_column
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats, Ints

UNKNOWN = np.iinfo(np.int64).min  # NumPy's "not a time"
_MOST_SPELLINGS = 12
_ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# As in a column named "Date (MM/DD/YYYY)".
_STATED = {"dmy": r"dd\Wmm\Wyy", "mdy": r"mm\Wdd\Wyy", "ymd": r"yy\Wmm\Wdd"}


class Dates(NamedTuple):
    ticks: Ints  # microseconds since 1970, or UNKNOWN
    utc: bool
    offsets: Offsets | None = None


class TimeColumn(NamedTuple):
    columns: list[int]
    values: NDArray[Any]  # datetime64[us] with NaT, or float64 with NaN
    utc: bool = False
    offsets: Offsets | None = None

    @property
    def as_numbers(self) -> NDArray[Any]:
        return self.values.view(np.int64) if self.values.dtype.kind == "M" else self.values


def dated(
    columns: list[int], ticks: Ints, utc: bool = False, offsets: Offsets | None = None
) -> TimeColumn:
    return TimeColumn(columns, ticks.view("datetime64[us]"), utc, offsets)


def parse_dates(
    column: pl.Series,
    sample: list[str],
    upload: Upload,
    name: str = "",
    seconds: Floats | None = None,
) -> Dates:
    """The column's `name`, and each row's time of day in `seconds`, may show which part is the day."""
    if column.dtype != pl.String:
        return _as_dates(column)
    orders = _possible_orders(sample, upload)
    if len(orders) == 1:
        return _parse(column, orders[0])
    some = column.gather(spread(len(column), 300))
    orders = list(_most_read({order: _parse(some, order) for order in orders}))
    readings = _most_read({order: _parse(column, order) for order in orders})
    stated = [order for order in readings if re.search(_STATED[order], name, re.I)]
    order = stated[0] if stated else _most_regular(readings, seconds, sample[0])
    upload.reading.date_order = order
    return readings[order]


def _possible_orders(sample: list[str], upload: Upload) -> list[DateOrder]:
    if upload.asked.date_order:
        return [upload.asked.date_order]
    cells = [respell(cell) for cell in sample[:: len(sample) // 10 + 1]]
    formats = {tuple(date_format(c, order) for c in cells): order for order in reversed(_ORDERS)}
    return [order for order in _ORDERS if order in formats.values()]


def _most_read(readings: dict[DateOrder, Dates]) -> dict[DateOrder, Dates]:
    unread = {order: np.count_nonzero(one.ticks == UNKNOWN) for order, one in readings.items()}
    return {order: readings[order] for order in readings if unread[order] == min(unread.values())}


def _most_regular(
    readings: dict[DateOrder, Dates], seconds: Floats | None, example: str
) -> DateOrder:
    """Read the wrong way round, monthly dates bunch up in January, and daily ones leap a month."""
    first, *others = readings
    if all(np.array_equal(readings[first].ticks, readings[o].ticks) for o in others):
        return first

    def unevenness(order: DateOrder) -> float:
        ticks = readings[order].ticks
        moments = ticks / SECOND + (0 if seconds is None else np.nan_to_num(seconds))
        steps = np.diff(np.unique(moments[ticks != UNKNOWN]))
        return float(steps.max() / np.median(steps)) if len(steps) else 1

    scores = {order: unevenness(order) for order in readings}
    even = [order for order in readings if scores[order] < 5 * min(scores.values())]
    if len(even) == 1 or ("dmy" in even and re.match(r"\d+\.", example)):  # dots mean day first
        return even[0]
    ways = " or ".join(f"{_ORDERS[order]} (date_order={order})" for order in even)
    raise InvalidError(
        "date_order", f"the dates, such as {quoted(example)}, can be {ways}. Choose."
    )


def _parse(column: pl.Series, order: DateOrder) -> Dates:
    """The first unread cell suggests a format, until all are read. A column may mix several."""
    ticks, utc = np.full(len(column), UNKNOWN), False
    rows, cells, offsets = np.arange(len(column)), column, np.zeros(len(column), np.int16)
    for _ in range(_MOST_SPELLINGS):
        found = _first_format(cells, order)
        if found is None:
            break
        cells, form = found
        read = _strptime(cells, form)
        utc |= read.utc
        if read.offsets is not None:
            offsets[rows] = read.offsets
        if len(rows) == len(ticks):
            ticks = read.ticks
        else:
            ticks[rows] = read.ticks
        unread = np.flatnonzero(read.ticks == UNKNOWN)
        unread = unread[1:] if len(unread) == len(rows) else unread  # as with 30 February
        rows, cells = rows[unread], cells.gather(unread)
    _read_ends_of_days(ticks, offsets, column, order)
    return Dates(ticks, utc, unless_zero(offsets))


def _read_ends_of_days(ticks: Ints, offsets: Offsets, column: pl.Series, order: DateOrder) -> None:
    """Meters write midnight as 24:00 of the day before."""
    unread = np.flatnonzero(ticks == UNKNOWN)
    cells = column.gather(unread)
    is_late = cells.str.contains(r"[ T]24:00").fill_null(False)
    if is_late.any():
        late, rows = cells.filter(is_late), unread[is_late.to_numpy()]
        starts, _, ahead = _parse(late.str.replace_all(r"([ T])24:00", "${1}00:00"), order)
        ticks[rows] = np.where(starts == UNKNOWN, UNKNOWN, starts + DAY)
        offsets[rows] = 0 if ahead is None else ahead


def _first_format(cells: pl.Series, order: DateOrder) -> tuple[pl.Series, str] | None:
    """The cells, rewritten as the first date among them needs, and that date's format."""
    for cell in cells.drop_nulls().head(50):
        if len(cell) < 100 and (form := date_format(respell(cell.strip()), order)):
            if cell != cell.strip():
                cell, cells = cell.strip(), cells.str.strip_chars()
            for pattern, replacement in rewrites_for(cell):
                cells = cells.str.replace(pattern, re.sub(r"\\(\d)", r"${\1}", replacement))
            return cells, form
    return None


def _strptime(cells: pl.Series, form: str) -> Dates:
    if "%V" in form:
        cells, form = cells + " 1", f"{form} %u"
    elif "%d" not in form:
        cells, form = cells + " 01", f"{form} %d"
    read = cells.str.to_datetime(form, strict=False, time_unit="us", cache=False)
    if "%y" in form:  # 1950 and 2050 look alike, and records are of the past
        future = read.dt.year() > datetime.now(UTC).year + 10
        read = read.dt.offset_by("-100y").zip_with(future.fill_null(False), read)
    ticks, utc, _ = _as_dates(read)
    if ticks.min(initial=0) < (year_100 := np.datetime64("0100", "us").view(np.int64)):
        ticks[ticks < year_100] = UNKNOWN  # %Y takes a two-digit year too
    offsets = _written_offsets(cells) * (ticks != UNKNOWN) if "%#z" in form else None
    return Dates(ticks, utc or form.endswith("Z"), offsets)


def _written_offsets(cells: pl.Series) -> Offsets:
    """Polars turns the times into UTC, and forgets what their own clock showed."""
    ends = cells.str.tail(len("+01:00"))
    minutes = {
        end: int(f"{found[1]}1") * (60 * int(found[2]) + int(found[3] or 0))
        for end in ends.unique().drop_nulls()
        if (found := re.search(r"([-+])(\d\d):?(\d\d)?$", end))
    }
    return ends.replace_strict(minutes, default=0, return_dtype=pl.Int16).to_numpy()


def _as_dates(column: pl.Series) -> Dates:
    zone = getattr(column.dtype, "time_zone", None)
    ticks = column.dt.epoch("us").fill_null(UNKNOWN).to_numpy(writable=True)
    return Dates(ticks, bool(zone), None if zone in (None, "UTC") else offsets_of_column(column))


def parse_clocks(column: pl.Series) -> Floats:
    """Seconds, or NaN. 1:30 is hours and minutes, and 1:30.5 is minutes and seconds."""
    texts = column.cast(pl.String)
    distinct = texts.drop_nulls().unique()
    spelled = distinct.str.strip_chars().str.replace(r"^(\d+)\.(\d\d)\.(\d\d)$", "$1:$2:$3")
    *fields, half = spelled.str.extract_groups(f"^{CLOCK_ALONE}$").struct.unnest().get_columns()
    first, second, third, fraction = (
        field.str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy() for field in fields
    )
    afternoon = (half.str.to_lowercase() == "pm").fill_null(False).to_numpy()
    first = np.where(half.is_null().to_numpy(), first, first % 12 + 12 * afternoon)
    has_hours = ~np.isnan(third) | np.isnan(fraction)
    seconds = (first * 60 + second) * np.where(has_hours, 60, 1)
    seconds += np.nan_to_num(third) + np.nan_to_num(fraction)
    read = texts.replace_strict(distinct, seconds, default=None, return_dtype=pl.Float64)
    return read.to_numpy(writable=True)


def from_parts(year: Floats, month: Floats | float, seconds: Floats | float = 0) -> Ints:
    """`seconds` count from the start of the month."""
    valid = (year >= 0) & (year <= 9999) & (month >= 1) & (month <= 12) & (np.abs(seconds) < 1e9)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
    offsets = np.where(valid, np.round(seconds * SECOND), 0).astype(np.int64)
    return np.where(valid, months.astype("datetime64[us]").view(np.int64) + offsets, UNKNOWN)
