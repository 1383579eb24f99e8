"""A frame's columns to a dataset, by the rules for files and what its index adds to them."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from sineless.data.building import ONLY_GAPS
from sineless.data.dataset import Dataset
from sineless.data.reading import layouts
from sineless.data.reading.assembly import distinct
from sineless.data.reading.files import finish
from sineless.data.reading.frames import Column, Frame
from sineless.data.reading.schemas import Choices, Reading
from sineless.data.reading.table import Table
from sineless.data.reading.upload import Upload
from sineless.data.reading.vocabulary import suggests_time
from sineless.errors import InvalidError
from sineless.limits import Limits


def read(frame: Frame, asked: Choices, limits: Limits) -> Dataset:
    kept = [level for level in frame.levels if not _only_numbers_rows(level, frame)]
    columns = [*kept, *frame.columns]
    height = len(columns[0].values) if frame.columns else 0
    header = [one.name for one in columns]
    table = Table(list(map(_as_polars, columns)), header, np.arange(height) + 1)
    choices = Choices(
        **_known_roles(frame, table, len(kept)) | asked.model_dump(exclude_defaults=True)
    )
    upload = Upload(choices, limits, Reading(**choices.model_dump(), format="frame"))
    upload.check_cells(height, len(columns))
    dataset, reading = finish(layouts.read(table, upload), upload), upload.reading
    if reading.layout == "columns" and not asked.value_column:
        for index in table.of_kind("gap"):
            raise InvalidError("file", f"{table.title(index)} {ONLY_GAPS}")
    if reading.layout in ("rows", "points") and frame.levels and not kept and not reading.id_column:
        names = np.asarray(frame.levels[0].values).astype(str).tolist()
        dataset = replace(dataset, names=distinct(names))
    return replace(dataset, frame_library=frame.library)


def _as_polars(column: Column) -> pl.Series:
    if isinstance(column.values, list):
        return pl.Series(column.values, dtype=pl.String)
    series = pl.Series(column.values, nan_to_null=True)
    return series.dt.replace_time_zone("UTC") if column.utc else series


def _only_numbers_rows(level: Column, frame: Frame) -> bool:
    """Whole numbers that are neither times nor, by repeating under a name, the ids of series."""
    values = level.values
    if len(frame.levels) > 1 or isinstance(values, list) or values.dtype.kind not in "iu":
        return False
    return not level.name or not (suggests_time(level.name) or len(np.unique(values)) < len(values))


def _known_roles(frame: Frame, table: Table, levels: int) -> dict[str, Any]:
    """An index holds times and names, but never values."""
    times = [i for i in range(levels) if _holds_times(table, i)][-1:]
    if not times and levels > 1 and table.kinds[levels - 1] == "number":
        times = [levels - 1]  # a step within each series
    # One level of distinct texts names the rows, if they turn out to be series.
    is_long = bool(times) or levels > 1 or frame.is_one_series
    ids = [i for i in range(levels) if i not in times and (is_long or _repeats(table, i))]
    ids = [i for i in ids if _repeats(table, i) or levels > 1]
    known: dict[str, Any] = {"time_column": _find(table, times), "id_column": _find(table, ids)}
    is_bare = all(name.isdecimal() for name in table.header) and not table.of_kind("date")
    if not times and (frame.is_one_series or is_bare):
        known["time_column"] = ["none"]
    if frame.is_one_series:
        known |= {"value_column": _find(table, [levels]), "label_column": "none"}
    return known


def _holds_times(table: Table, index: int) -> bool:
    is_number = table.kinds[index] == "number"
    is_measured = table.columns[index].dtype.is_float() or suggests_time(table.header[index])
    return table.kinds[index] in ("date", "clock") or (is_number and is_measured)


def _repeats(table: Table, index: int) -> bool:
    return table.columns[index].n_unique() < table.height


def _find(table: Table, indices: list[int]) -> list[str]:
    """What the choices call these columns."""
    return [table.name(index) for index in indices]
