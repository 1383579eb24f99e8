"""A series, or a point, in each row of a table."""

import re
from itertools import dropwhile

import numpy as np
import polars as pl

from sineless.data.dataset import Dataset, Scalar, numbered
from sineless.data.reading import cells
from sineless.data.reading.assembly import as_scalars, distinct, joined_texts, without_empty
from sineless.data.reading.dates import TimeColumn, dated, parse_dates
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.roles import Roles, spare_texts
from sineless.data.reading.sentinels import clear_sentinels
from sineless.data.reading.table import Table
from sineless.data.reading.timeline import Timeline, arrange
from sineless.data.reading.upload import Upload
from sineless.data.recordings import Recordings, offsets_of
from sineless.data.time.times import Times
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats, Ints
from sineless.limits import check_size

# R and the World Bank dress a year up: X1960, or 1960 [YR1960].
_YEAR = re.compile(r"(?:X|Y|YR)?((?:1[5-9]|20)\d\d)(?: \[YR\d{4}\])?")


def read_rows(table: Table, roles: Roles, numbers: Numbers, upload: Upload) -> Dataset:
    check_size(table.height, table.height * len(roles.values), 1, upload.limits, "file")
    are_points = upload.reading.layout == "points"
    _narrow_to_steps(table, roles, are_points, upload)
    rows = np.ascontiguousarray(numbers.block(roles.values).T)
    clear_sentinels([rows], ["the values"], upload)
    lengths, times = np.full(len(rows), rows.shape[1]), None
    if are_points:
        for row in np.flatnonzero(np.isnan(rows).any(axis=1))[:1]:
            raise InvalidError(
                "file",
                f"line {table.lines[row]} has a gap, which a point cannot. Fill it, or set layout=.",
            )
    elif time := _header_times([table.header[index] for index in roles.values], upload):
        lines = np.full(len(time.values), upload.reading.header_row or 1)
        filed = Timeline(rows, time.values, np.zeros_like(lines), time.offsets)
        rows, steps, _, offsets = arrange(filed, lines, upload)
        lengths = np.full(len(rows), len(steps))
        times = Times(steps, np.zeros_like(lengths), time.utc, offsets)
    else:
        lengths = _unpadded_lengths(rows, table.columns[roles.values[-1]], upload)
    is_full = (lengths == rows.shape[1]).all()
    values = rows.ravel() if is_full else rows[np.arange(rows.shape[1]) < lengths[:, None]]
    attributes = {name: _degrees(numbers.column(i)) for name, i in roles.attributes.items()}
    for name, index in spare_texts(table, roles).items():
        attributes[name], roles.attributes[name] = as_scalars(table.columns[index]), index
    dataset = Dataset(
        Recordings(values[None], offsets_of(lengths)),
        distinct(joined_texts(table, roles.ids).to_list()) if roles.ids else numbered(len(rows)),
        "points" if are_points else "series",
        None if roles.label is None else as_scalars(table.columns[roles.label]),
        attributes,
        times,
    )
    return without_empty(dataset, upload)


def _narrow_to_steps(table: Table, roles: Roles, are_points: bool, upload: Upload) -> None:
    """Leave out empty columns at the ends, and those such as `elevation` beside a run of dates."""
    if upload.asked.value_column:
        return
    filled = [i for i in roles.values if table.kinds[i] != "gap"] or roles.values
    inner = [i for i in roles.values if filled[0] <= i <= filled[-1] or table.header[i]]
    roles.values = filled if are_points else inner
    stepped = [i for i in roles.values if re.search(r"\d", table.header[i])]
    if cells.kind_of_column([table.header[i] for i in stepped[:50]]) == "date":
        stepped = list(dropwhile(lambda i: cells.kind_of(table.header[i]) != "date", stepped))
    if not are_points and len(stepped) >= max(3, len(roles.values) / 2):
        roles.values = stepped


def _header_times(names: list[str], upload: Upload) -> TimeColumn | None:
    if "none" in upload.asked.time_column:
        return None
    years = [found[1] for name in names if (found := _YEAR.fullmatch(name))]
    if len(set(years)) == len(names):
        return TimeColumn([], np.array(years, dtype=np.float64))
    if cells.kind_of_column(names[:50]) != "date":
        return None
    time = dated([], *parse_dates(pl.Series(names), names[:50], upload))
    return None if np.isnat(time.values).any() else time


def _unpadded_lengths(rows: Floats, last_column: pl.Series, upload: Upload) -> Ints:
    """Short series end in empty cells, or in NaN in a file that has hardly any elsewhere."""
    gaps = np.isnan(rows)
    trailing = np.where(gaps.all(axis=1), 0, np.argmin(gaps[:, ::-1], axis=1))
    is_padded = np.count_nonzero(trailing) > len(rows) / 4 and trailing.sum() > 0.9 * gaps.sum()
    ends_empty = last_column.is_null().to_numpy() & (
        np.count_nonzero(trailing) * 2 > np.count_nonzero(gaps.sum(axis=1) - trailing)
    )
    trailing = trailing * (ends_empty | is_padded)
    if trailing.any():
        upload.note(
            f"{np.count_nonzero(trailing)} series end before the last column, and are shorter."
        )
    return np.asarray(rows.shape[1] - trailing)


def _degrees(values: Floats) -> list[Scalar]:
    return pl.Series(values).fill_nan(None).to_list()
