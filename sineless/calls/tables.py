"""Members as a frame of the user's kind. It is built from arrays, so it works after a fork."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from sineless.data.dataset import Dataset
from sineless.data.members import ROLES, Members
from sineless.kernels.arrays import Ints


def members_frame(members: Members, dataset: Dataset) -> Any:
    series, starts, times = members["series"], members["start"], dataset.times
    library: Any = dataset.frame_library

    def texts(choices: Sequence[str], indices: Ints) -> nw.Series[Any]:
        chosen = np.array(choices, dtype=object)[indices].tolist()
        return nw.new_series("", chosen, nw.String(), backend=library)

    def values(array: NDArray[Any]) -> nw.Series[Any]:
        if library == "polars":  # it tells NaN from a missing value
            import polars as pl

            is_zoned = times and times.utc and array.dtype.kind == "M"
            native = pl.Series(array, nan_to_null=True)
            native = native.cast(pl.Datetime("us", "UTC")) if is_zoned else native
            return nw.from_native(native, series_only=True)
        column = nw.new_series("", array, backend=library)
        return (
            column.dt.replace_time_zone("UTC")
            if times and times.utc and array.dtype.kind == "M"
            else column
        )

    columns = {name: values(np.array(column)) for name, column in members.items()}
    columns["series"] = texts(dataset.names, series)
    if "role" in members:
        columns["role"] = texts(ROLES, members["role"])
    if times:
        columns["start_time"] = values(times.of(series, starts))
        columns["end_time"] = values(times.of(series, starts + members["length"] - 1))
    return nw.from_dict(columns, backend=library).to_native()
