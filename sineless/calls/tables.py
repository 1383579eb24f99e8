"""Members as a frame of the user's kind. Polars only wraps arrays here, which works after a fork."""

from typing import Any, cast

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from sineless.data.attributes import beside, typed_attributes
from sineless.data.dataset import Dataset
from sineless.data.members import CODED, NOISE, TEXT, Members, member_times
from sineless.data.shares import count_members, share_columns
from sineless.kernels.arrays import Flags
from sineless.kernels.forks import import_late


def members_frame(members: Members, dataset: Dataset) -> Any:
    series, library = members["series"], dataset.frame_library
    columns = {name: _wrapped(column.copy(), library) for name, column in members.items()}
    for name, texts in ({"series": dataset.names} | CODED).items():
        if name in members:
            chosen = np.array(texts, dtype=object)[members[name]].tolist()
            columns[name] = nw.new_series(name, chosen, nw.String(), backend=cast(Any, library))
    if times := dataset.times:
        for name, column in member_times(members, times).items():
            columns[name] = _wrapped(column, library, times.utc)
    if "runner_up" in members:
        columns["runner_up"] = _column(members["runner_up"], members["runner_up"] == NOISE, library)
    for name, (cells, kind) in beside(typed_attributes(dataset), columns).items():
        if kind is str:
            chosen = np.array(cells, dtype=object)[series].tolist()
            columns[name] = nw.new_series(name, chosen, nw.String(), backend=cast(Any, library))
        else:
            is_null = np.array([cell is None for cell in cells])
            numbers = np.array([cell or 0 for cell in cells], kind)
            columns[name] = _column(numbers[series], is_null[series], library)
    return nw.from_dict(columns).to_native()


def shares_frame(members: Members, dataset: Dataset, clusters: int) -> Any:
    library, counts = dataset.frame_library, count_members(members, 0, len(dataset.names), clusters)
    names = nw.new_series("series", dataset.names, nw.String(), backend=cast(Any, library))
    columns = {name: _wrapped(column, library) for name, column in share_columns(counts).items()}
    return nw.from_dict({"series": names} | columns).to_native()


def _column(numbers: NDArray[Any], is_null: Flags, library: Any) -> nw.Series[Any]:
    """Whole numbers stay whole beside nulls."""
    if numbers.dtype.kind == "f":
        return _wrapped(np.where(is_null, np.nan, numbers), library)
    if library == "pandas":
        pandas = import_late("pandas:")
        native = pandas.Series(pandas.arrays.IntegerArray(numbers.copy(), is_null))
        return cast(nw.Series[Any], nw.from_native(native, series_only=True))
    if not is_null.any():
        return _wrapped(numbers.copy(), library)
    cells = np.where(is_null, np.array(None), numbers).tolist()
    return nw.new_series("", cells, nw.Int64(), backend=library)


def _wrapped(array: NDArray[Any], library: Any, utc: bool = False) -> nw.Series[Any]:
    if array.dtype == TEXT:
        return nw.new_series("", array.tolist(), nw.String(), backend=library)
    if library != "polars":
        column = nw.new_series("", array, backend=library)
        return column.dt.replace_time_zone("UTC") if utc else column
    import polars as pl

    native = pl.Series(array, nan_to_null=True)
    return nw.from_native(
        native.cast(pl.Datetime("us", "UTC")) if utc else native, series_only=True
    )
