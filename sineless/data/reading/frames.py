"""pandas, Polars and Arrow frames as plain columns. Nothing here makes Polars compute."""

from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from sineless.data.dataset import numbered


class Column(NamedTuple):
    name: str
    values: NDArray[Any] | list[str | None]  # numbers or datetime64[us], or else text
    utc: bool = False


class Frame(NamedTuple):
    library: str
    columns: list[Column]
    levels: list[Column]  # of pandas' index
    is_one_series: bool = False


def is_series(data: Any) -> bool:
    return bool(nw.dependencies.is_into_series(data))


def as_frame(data: Any) -> Frame | None:
    """None for anything but a frame, a series or a list of series."""
    if isinstance(data, list | tuple) and data and all(map(is_series, data)):
        return _stacked([_from_native(one) for one in data])
    if is_series(data) or nw.dependencies.is_into_dataframe(data):
        return _from_native(data)
    return None


def _from_native(data: Any) -> Frame:
    wrapped = nw.from_native(_numbered(data), eager_only=True, allow_series=True)
    library = str(wrapped.implementation)
    names = (
        [wrapped.name]
        if is_series(data)
        else list(data.columns if _is_pandas(data) else wrapped.columns)
    )
    each = [wrapped] if is_series(data) else wrapped.iter_columns()
    columns = [_column(name, series) for name, series in zip(names, each, strict=True)]
    index = []
    if _is_pandas(data):
        levels = nw.from_native(_numbered(data.index.to_frame(index=False, allow_duplicates=True)))
        index = list(map(_column, data.index.names, levels.iter_columns()))
    return Frame(library, columns, index, is_series(data))


def _is_pandas(data: Any) -> bool:
    kinds = nw.dependencies
    return bool(kinds.is_pandas_like_dataframe(data) or kinds.is_pandas_like_series(data))


def _numbered(data: Any) -> Any:
    """pandas allows a name twice, which narwhals does not."""
    is_frame = nw.dependencies.is_pandas_like_dataframe(data)
    return data.set_axis(range(data.shape[1]), axis=1) if is_frame else data


def _column(name: Any, series: nw.Series[Any]) -> Column:
    parts = name if isinstance(name, tuple) else () if name is None else (name,)
    title = " ".join(map(str, parts)).strip()[:1000]
    if str(getattr(native := series.to_native(), "dtype", "")).startswith("period"):
        series = nw.from_native(native.dt.to_timestamp(), series_only=True)
    kind = series.dtype
    if kind == nw.Duration:
        return Column(title, series.to_numpy() / np.timedelta64(1, "s"))
    if kind == nw.Datetime or kind == nw.Date:
        has_zone = getattr(kind, "time_zone", None) is not None
        return Column(title, series.to_numpy().astype("datetime64[us]"), has_zone)
    if kind.is_numeric() or kind == nw.Boolean:
        values = series.to_numpy()
        if values.dtype.kind in "iu":
            return Column(title, values)
        return Column(
            title, series.cast(nw.Float64).to_numpy() if values.dtype != np.float64 else values
        )
    cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return Column(title, [None if is_null else str(cell) for cell, is_null in cells])


def _stacked(series: list[Frame]) -> Frame:
    """A list of series as one long frame, whose index holds their names and any times."""
    names = [one.columns[0].name for one in series]
    names = names if len(set(names)) == len(names) and all(names) else numbered(len(names))
    lengths = [len(one.columns[0].values) for one in series]
    index = [Column("series", np.repeat(np.array(names, dtype=object), lengths).tolist())]
    times = [one.levels[0] for one in series if one.levels and is_dated(one.levels[0])]
    if len(times) == len(series):
        index.append(times[0]._replace(values=np.concatenate([one.values for one in times])))
    values = np.concatenate([one.columns[0].values for one in series])
    return Frame(series[0].library, [Column("value", values)], index, True)


def is_dated(column: Column) -> bool:
    return not isinstance(column.values, list) and column.values.dtype.kind == "M"
