"""A frame's columns to a dataset, by the rules for files and what its index adds to them."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from sineless.data.building import ONLY_GAPS
from sineless.data.dataset import Dataset
from sineless.data.reading import layouts
from sineless.data.reading.assembly import distinct
from sineless.data.reading.direction import FEWEST_STEPS
from sineless.data.reading.files import finish
from sineless.data.reading.frames import Column, Frame, is_dated
from sineless.data.reading.schemas import Choices, Reading
from sineless.data.reading.sequences import always_rises
from sineless.data.reading.table import Table
from sineless.data.reading.upload import Upload
from sineless.data.reading.vocabulary import suggests_id, suggests_time
from sineless.errors import InvalidError
from sineless.limits import Limits


def read(frame: Frame, asked: Choices, limits: Limits) -> Dataset:
    kept = [level for level in frame.levels if not _only_numbers_rows(level, frame)]
    columns = [*kept, *frame.columns]
    height = len(columns[0].values) if frame.columns else 0
    header = _header(kept, frame.columns)
    table = Table(list(map(_as_polars, columns)), header, np.arange(height) + 1)
    choices = Choices(**_known_roles(frame, kept, table) | asked.model_dump(exclude_defaults=True))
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


def _header(levels: list[Column], columns: list[Column]) -> list[str]:
    """Each level gets a name that a choice cannot mistake for a column's, or for a position."""
    names = [one.name for one in columns]
    taken = [*dict.fromkeys(filter(None, names))]
    own = ["index" if one.name.isdecimal() else one.name or "index" for one in levels]
    return distinct(taken + own)[len(taken) :] + names


def _only_numbers_rows(level: Column, frame: Frame) -> bool:
    is_number = not isinstance(level.values, list) and not is_dated(level)
    is_used = len(frame.levels) > 1 or _counts_time(level) or _names_series(level, frame)
    return is_number and not is_used


def _counts_time(level: Column) -> bool:
    """For numbers. Plain whole ones are more likely what a filter left of the rows' numbers."""
    values = np.asarray(level.values)
    is_measured = values.dtype.kind == "f" and always_rises(values)
    return is_measured or suggests_time(level.name)


def _names_series(level: Column, frame: Frame) -> bool:
    """Whether it holds the ids of a long table."""
    may_be_id = suggests_id(level.name) or bool(level.name and not frame.is_one_series)
    return may_be_id and _as_polars(level).n_unique() < len(level.values)


def _known_roles(frame: Frame, levels: list[Column], table: Table) -> dict[str, Any]:
    """The `levels` are the table's first columns. They hold times and names, but never values."""
    kinds, count = table.kinds, len(levels)
    times = [i for i in range(count) if kinds[i] in ("date", "clock")] or [
        i for i in range(count) if kinds[i] == "number" and _counts_time(levels[i])
    ]
    runs_down = len(frame.columns) < FEWEST_STEPS and not table.of_kind("date")
    if not times and count > 1 and kinds[count - 1] == "number" and runs_down:
        times = [count - 1]  # a step within each series
    times = times[-1:]
    ids = [
        i for i in range(count) if i not in times and (count > 1 or _names_series(levels[i], frame))
    ]
    known: dict[str, Any] = {
        "time_column": [table.header[index] for index in times],
        "id_column": [table.header[index] for index in ids],
    }
    is_bare = all(one.name.isdecimal() for one in frame.columns) and not table.of_kind("date")
    if not times and (frame.is_one_series or is_bare):
        known["time_column"] = ["none"]
    if frame.is_one_series:
        known |= {"value_column": [table.name(count)], "label_column": "none"}
        known["id_column"] = known["id_column"] or ["none"]
    return known
