"""pandas, Polars and Arrow frames as plain columns. Nothing here makes Polars compute."""

import re
from collections.abc import Sequence
from datetime import UTC
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from sineless.data.building import ONLY_GAPS
from sineless.data.dataset import numbered
from sineless.data.time.times import is_zone
from sineless.errors import InvalidError


class Column(NamedTuple):
    name: str
    values: NDArray[Any] | list[str | None]  # numbers or datetime64[us], or else text
    zone: str | None = None  # of dates, which are in UTC if they have one


class Frame(NamedTuple):
    library: str
    columns: list[Column]
    levels: list[Column]  # of pandas' index
    holds_only_values: bool = False  # it was a series, so its one column is nothing else
    has_channels: bool = False


def is_series(data: Any) -> bool:
    return bool(nw.dependencies.is_into_series(data))


def as_frame(data: Any, field: str) -> Frame | None:
    """None for anything but a frame, a series, or a list of either."""
    is_list = isinstance(data, list | tuple) and len(data) > 0
    parts = data if is_list else [data]
    if not (all(map(is_series, parts)) or all(map(nw.dependencies.is_into_dataframe, parts))):
        return None
    try:
        frames = list(map(_from_native, parts))
        return _stacked(frames, field) if is_list else frames[0]
    except InvalidError:
        raise
    except (ValueError, TypeError, nw.exceptions.NarwhalsError) as error:
        raise InvalidError(
            field, f"cannot be read as a table of numbers and times: {error}"
        ) from None


def _from_native(data: Any) -> Frame:
    if is_series(data):
        wrapped = nw.from_native(data, series_only=True)
        columns, library = [_column(wrapped.name, wrapped)], wrapped.implementation
    else:
        # pandas allows a name twice, which narwhals does not.
        is_pandas = nw.dependencies.is_pandas_like_dataframe(data)
        frame = nw.from_native(
            data.set_axis(range(data.shape[1]), axis=1) if is_pandas else data, eager_only=True
        )
        names, library = (data if is_pandas else frame).columns, frame.implementation
        columns = list(map(_column, names, frame.iter_columns(), strict=True))
    levels = []
    if library.is_pandas_like():
        for number, name in enumerate(data.index.names):
            level = data.index.get_level_values(number).to_series(index=range(len(data)))
            levels.append(_column(name, nw.from_native(level, series_only=True)))
    return Frame(str(library), columns, levels, is_series(data))


def _column(name: Any, series: nw.Series[Any]) -> Column:
    parts = name if isinstance(name, tuple) else () if name is None else (name,)
    title = " ".join(map(str, parts)).strip()[:1000]
    if series.dtype == nw.Unknown and hasattr(
        getattr(series.to_native(), "dt", None), "to_timestamp"
    ):
        series = nw.from_native(series.to_native().dt.to_timestamp(), series_only=True)  # periods
    kind = series.dtype
    if kind == nw.Duration:
        return Column(title, series.to_numpy() / np.timedelta64(1, "s"))
    if kind == nw.Datetime or kind == nw.Date:
        zone = getattr(kind, "time_zone", None)
        # A zone that has no name, such as +05:30, is read from the times' text below.
        if not zone or (zone := _zone_name(zone)):
            return Column(title, series.to_numpy().astype("datetime64[us]"), zone)
    if kind.is_numeric() or kind == nw.Boolean:
        values = (series.cast(nw.Float64) if kind in (nw.Int128, nw.UInt128) else series).to_numpy()
        if values.dtype.kind in "iu":
            return Column(title, values)
        return Column(
            title, series.cast(nw.Float64).to_numpy() if values.dtype != np.float64 else values
        )
    cells, nulls = series.to_list(), series.is_null().to_list()
    if any(isinstance(cell, list | np.ndarray) or is_series(cell) for cell in cells[:100]):
        raise ValueError(f"{title or 'it'} holds lists. Pass those alone, as with `.to_list()`.")
    return Column(
        title, [None if is_null else str(cell) for cell, is_null in zip(cells, nulls, strict=True)]
    )


def _zone_name(zone: str) -> str | None:
    if hours := re.fullmatch(r"(?:UTC)?([-+]\d\d):00", zone):
        zone = f"Etc/GMT{-int(hours[1]):+}"  # these names have their signs reversed
    return zone if is_zone(zone) else None


def _stacked(frames: list[Frame], field: str) -> Frame:
    """One long frame, whose first level tells them apart. A frame's columns are its channels."""
    first, are_series = frames[0], frames[0].holds_only_values
    names = [one.columns[0].name for one in frames] if are_series else []
    names = names if all(names) and len(set(names)) == len(frames) else numbered(len(frames))
    tables = []
    for place, frame in enumerate(frames):
        by_name = {one.name: one for one in frame.columns}
        columns = frame.columns if are_series else [by_name.get(one.name) for one in first.columns]
        if (
            len(by_name) != len(first.columns)
            or None in columns
            or len(frame.levels) != len(first.levels)
        ):
            raise InvalidError(
                f"{field}[{place}]", "has other columns than the first. Make them equal."
            )
        if not columns or not len(frame.columns[0].values):
            raise InvalidError(f"{field}[{place}]", ONLY_GAPS)
        tables.append([*frame.levels, *filter(None, columns)])
    lengths = [len(table[0].values) for table in tables]
    ids = Column("series", np.repeat(np.array(names, dtype=object), lengths).tolist())
    joined, count = list(map(_joined, zip(*tables, strict=True))), len(first.levels)
    levels = joined[:count] or [Column("", np.arange(sum(lengths)))]
    return Frame(first.library, joined[count:], [ids, *levels], are_series, not are_series)


def _joined(parts: Sequence[Column]) -> Column:
    if len({one.zone for one in parts}) > 1:
        parts = list(map(_zoned_as_text, parts))
    kinds = {(isinstance(one.values, list), is_dated(one)) for one in parts}
    if len(kinds) > 1:
        raise ValueError("its items mix dates, zones, numbers or text. Give them all one kind.")
    if isinstance(parts[0].values, list):
        return parts[0]._replace(values=[cell for one in parts for cell in one.values])
    return parts[0]._replace(values=np.concatenate([one.values for one in parts]))


def _zoned_as_text(column: Column) -> Column:
    """One column of dates has one zone, but text can give each its own offset."""
    if not column.zone:
        return column
    zone, times = ZoneInfo(column.zone), np.asarray(column.values).tolist()
    texts = [time and str(time.replace(tzinfo=UTC).astimezone(zone)) for time in times]
    return Column(column.name, texts)


def is_dated(column: Column) -> bool:
    return not isinstance(column.values, list) and column.values.dtype.kind == "M"
