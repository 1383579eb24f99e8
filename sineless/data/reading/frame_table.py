"""A frame's columns to a dataset. It is read like its file, with its index as the first columns."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from sineless.data.building import ONLY_GAPS
from sineless.data.dataset import Dataset, numbered
from sineless.data.reading import cells, layouts
from sineless.data.reading.assembly import distinct
from sineless.data.reading.direction import FEWEST_STEPS, find_direction
from sineless.data.reading.files import finish
from sineless.data.reading.frames import Column, Frame
from sineless.data.reading.schemas import Choices, Layout, Reading
from sineless.data.reading.sequences import is_row_number, runs_one_way
from sineless.data.reading.table import Table, sample_of
from sineless.data.reading.upload import Upload
from sineless.data.reading.vocabulary import LABEL_NAMES, plain, suggests_id, suggests_time
from sineless.errors import InvalidError
from sineless.limits import Limits


def read(frame: Frame, asked: Choices, limits: Limits) -> Dataset:
    keys = _names(frame) if asked.layout == "distances" else _keys(frame)
    columns = [*keys, *frame.columns]
    height = len(columns[0].values) if frame.columns else 0
    header = _key_names(keys, frame) + [one.name for one in frame.columns]
    table = Table(list(map(_as_polars, columns)), header, np.arange(height) + 1, len(keys))
    choices = Choices(**_known_roles(frame, table, asked) | asked.model_dump(exclude_defaults=True))
    upload = Upload(choices, limits, Reading(**choices.model_dump(), format="frame"))
    upload.check_cells(height, len(columns))
    dataset, reading = finish(layouts.read(table, upload), upload), upload.reading
    # What follows would leave the labels out of line with the frame.
    if reading.layout == "columns" and not asked.value_column:
        for index in (i for i in table.of_kind("gap") if header[i]):
            raise InvalidError("file", f"{table.title(index)} {ONLY_GAPS}")
    if reading.layout == "long" and dataset.recordings.lengths.max() == 1:
        raise InvalidError(
            "layout",
            "the index gives each row a name of its own. The frame can hold a series in each row "
            "(layout=rows) or in each column (id_column=none). Choose.",
        )
    if reading.layout in ("rows", "points") and frame.levels and not keys and not reading.id_column:
        names = np.asarray(frame.levels[0].values).astype(str).tolist()
        dataset = replace(dataset, names=distinct(names))
    return replace(dataset, frame_library=frame.library)


def _as_polars(column: Column) -> pl.Series:
    if isinstance(column.values, list):
        return pl.Series(column.values, dtype=pl.String)
    series = pl.Series(column.values, nan_to_null=True)
    if not column.zone:
        return series
    return series.dt.replace_time_zone("UTC").dt.convert_time_zone(column.zone)


def _names(frame: Frame) -> list[Column]:
    """The index's levels, unless they only number the rows from 0."""
    return [one for one in frame.levels if list(one.values) != list(range(len(one.values)))]


def _keys(frame: Frame) -> list[Column]:
    """The index's levels, without one that only numbers the rows or the steps of each series."""
    levels, is_timed = frame.levels, any(map(_holds_times, frame.levels))
    is_pivot = len(frame.columns) > 1 and all(one.name.isdecimal() for one in frame.columns)

    def is_counter(level: Column) -> bool:
        if isinstance(level.values, list) or _holds_times(level) or suggests_id(level.name):
            return False
        different = _as_polars(level).unique().sort().to_numpy()
        if level.name and (is_pivot or not is_row_number(different)):
            return False
        if is_timed:  # then one that repeats names the series
            return len(different) == len(level.values)
        return len(levels) == 1 or len(different) > len(frame.columns)

    counters = [place for place, level in enumerate(levels) if is_counter(level)]
    if not counters and not is_timed and len(levels) > 1 and frame.holds_only_values:
        counters = [len(levels) - 1]  # it names the steps
    return [level for place, level in enumerate(levels) if place not in counters[-1:]]


def _holds_times(level: Column) -> bool:
    """Or parts of them, such as the year."""
    if suggests_time(level.name):
        return True
    if isinstance(level.values, list):
        return cells.kind_of_column(sample_of(_as_polars(level))) in ("date", "clock")
    kind = level.values.dtype.kind
    return kind == "M" or (kind == "f" and runs_one_way(level.values))


def _key_names(keys: list[Column], frame: Frame) -> list[str]:
    """Names that a choice cannot mistake for a column's, or for a position."""

    def name(key: Column) -> str:
        is_named = bool(key.name) and not key.name.isdecimal()
        if _as_polars(key).dtype.is_float() and _holds_times(key) and not suggests_time(key.name):
            return f"{key.name} time" if is_named else "time"  # numbers are times by their name
        return key.name if is_named else "index"

    taken = [*dict.fromkeys(one.name for one in frame.columns if one.name)]
    return distinct(taken + list(map(name, keys)))[len(taken) :]


def _known_roles(frame: Frame, table: Table, asked: Choices) -> dict[str, Any]:
    """What the index shows beyond doubt. The reader works out the rest, such as a time in parts."""
    header, keys = table.header, range(table.keys)
    times = [i for i in keys if table.kinds[i] in ("date", "clock") or suggests_time(header[i])]
    is_untimed = not times and not table.of_kind("date")
    others = [index for index in keys if index not in times]
    known: dict[str, Any] = {"channels": frame.has_channels}
    if len(times) == 1 and table.kinds[times[0]] != "text":
        known["time_column"] = [header[times[0]]]
    is_bare = header[table.keys :] == numbered(len(frame.columns))
    if is_untimed and (frame.holds_only_values or is_bare):
        known["time_column"] = ["none"]
    if len(frame.levels) > 1 or (others and _is_long_by(frame.levels[0], table)):
        known["id_column"] = [header[index] for index in others]
    is_open = not (asked.layout or asked.channels or frame.has_channels)
    if is_untimed and is_open and len(frame.levels) > table.keys > 0:
        known["layout"] = _layout_without_counter(table)
    if frame.holds_only_values:
        known |= {"value_column": [table.name(table.keys)], "label_column": "none"}
        known["id_column"] = known.get("id_column") or ["none"]
    return known


def _is_long_by(level: Column, table: Table) -> bool:
    """For an index of one level, in a table with no dates to show it."""
    may_be_id = (
        bool(level.name) and plain(level.name) not in LABEL_NAMES and not table.of_kind("date")
    )
    return may_be_id and table.columns[0].n_unique() < table.height


def _layout_without_counter(table: Table) -> Layout:
    """The level that was left out may have counted steps, or series that run across."""
    values = [table.columns[i].cast(pl.Float64, strict=False) for i in table.of_kind("number")]
    runs_across = len(values) >= FEWEST_STEPS and find_direction(np.column_stack(values)) == "rows"
    return "rows" if runs_across else "long"
