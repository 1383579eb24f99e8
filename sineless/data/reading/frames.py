"""pandas, Polars and Arrow frames as plain columns. Nothing here makes Polars compute."""

from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from sineless.data.building import ONLY_GAPS
from sineless.data.dataset import numbered
from sineless.errors import InvalidError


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
        columns = list(map(_column, names, frame.iter_columns()))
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
    if 0 in lengths:
        raise InvalidError(f"data[{lengths.index(0)}]", ONLY_GAPS)
    index = [Column("series", np.repeat(np.array(names, dtype=object), lengths).tolist())]
    times = [one.levels[0] for one in series if one.levels and is_dated(one.levels[0])]
    if len(times) == len(series):
        index.append(times[0]._replace(values=np.concatenate([one.values for one in times])))
    values = np.concatenate([one.columns[0].values for one in series])
    return Frame(series[0].library, [Column("value", values)], index, True)


def is_dated(column: Column) -> bool:
    return not isinstance(column.values, list) and column.values.dtype.kind == "M"
