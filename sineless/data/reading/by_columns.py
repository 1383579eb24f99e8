"""Series that run down a table: one in each column, or one for each id."""

from dataclasses import replace

import numpy as np
import polars as pl

from sineless.data.dataset import Dataset, Scalar
from sineless.data.reading.assembly import (
    as_scalars,
    distinct,
    joined_texts,
    kind_of_columns,
    without_empty,
)
from sineless.data.reading.dates import from_parts
from sineless.data.reading.numbers import Numbers
from sineless.data.reading.roles import Roles, spare_texts
from sineless.data.reading.sentinels import clear_sentinels
from sineless.data.reading.table import WIDE, Table
from sineless.data.reading.time_column import check_known
from sineless.data.reading.timeline import Timeline, arrange
from sineless.data.reading.upload import Upload
from sineless.data.recordings import Recordings, offsets_of, ranges
from sineless.data.time.times import Times
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.limits import check_size


def read_columns(table: Table, roles: Roles, numbers: Numbers, upload: Upload) -> Dataset:
    values = numbers.block(roles.values)
    if len(values) > WIDE:
        clear_sentinels([values], ["the values"], upload)
    else:
        clear_sentinels(list(values), [table.title(index) for index in roles.values], upload)
    groups, firsts = _group_rows(table, roles)
    if roles.time:
        check_known(roles.time, table)
        filed = Timeline(values, roles.time.values, groups, roles.time.offsets)
        steps = arrange(filed, table.lines, upload)
    else:
        order = np.argsort(groups, kind="stable") if roles.ids else slice(None)
        steps = Timeline(values[:, order], groups, groups[order])
    names = distinct([table.header[index] for index in roles.values])
    dataset = _as_series(steps, names, table, roles, firsts, upload)
    if not roles.time and not roles.ids and dataset.recordings.count > 1:
        dataset = _without_padding(dataset, table, roles)
    return without_empty(dataset, upload)


def read_year_by_month(table: Table, roles: Roles, numbers: Numbers, upload: Upload) -> Dataset:
    assert roles.time
    values = numbers.block(roles.values).T.copy().reshape(1, -1)
    clear_sentinels([values], ["the values"], upload)
    groups, firsts = _group_rows(table, roles)
    periods = len(roles.values)  # months or quarters
    months = np.tile(np.arange(1.0, 13, 12 // periods), table.height)
    has_days = len(roles.time.columns) > 1
    seconds = (
        np.repeat(numbers.column(roles.time.columns[1]) - 1, periods) * 86_400 if has_days else 0
    )
    years = (roles.time.values[:, None] + _falls_in_next_year(roles.values, upload)).ravel()
    times = from_parts(years, months, seconds).view("datetime64[us]")
    # The row for the 31st has a cell for February too.
    real = np.flatnonzero(times.astype("datetime64[M]").view(np.int64) % 12 + 1 == months)
    cells = Timeline(values, times, np.repeat(groups, periods)).take(real)
    steps = arrange(cells, np.repeat(table.lines, periods)[real], upload)
    if len(known := np.flatnonzero(~np.isnan(steps.values[0]))) and not roles.ids:
        # The first and the last year are often incomplete.
        steps = steps.take(slice(known[0], known[-1] + 1))
    return without_empty(_as_series(steps, ["0"], table, roles, firsts, upload), upload)


def _falls_in_next_year(columns: list[int], upload: Upload) -> Flags:
    """`columns` are January's to December's. A season's row may run from July to June."""
    is_rotated = np.count_nonzero(np.diff(columns) < 0) == 1 and columns[-1] < columns[0]
    if is_rotated:
        upload.note("Each row was taken to start in its year, and to run on into the next.")
    return (np.array(columns) > columns[-1]) & is_rotated


def read_wrapped(table: Table, roles: Roles, numbers: Numbers, upload: Upload) -> Dataset:
    written = np.array([table.columns[index].is_not_null().to_numpy() for index in roles.values])
    values = numbers.block(roles.values).T.ravel()[: np.flatnonzero(written.T).max(initial=0) + 1]
    values = values.copy()
    check_size(1, len(values), len(values), upload.limits, "file")
    clear_sentinels([values], ["the values"], upload)
    return without_empty(Dataset(Recordings.of_rows(values[None]), ["0"]), upload)


def _group_rows(table: Table, roles: Roles) -> tuple[Ints, Ints]:
    """Each row's series, numbered in order of appearance, and each series' first row."""
    if not roles.ids:
        return np.zeros(table.height, dtype=np.int64), np.zeros(1, dtype=np.int64)
    names = joined_texts(table, roles.ids)
    firsts = names.arg_unique().to_numpy().astype(np.int64)
    groups = names.replace_strict(names.gather(firsts), np.arange(len(firsts)))
    return groups.to_numpy(), firsts


def _as_series(
    steps: Timeline, columns: list[str], table: Table, roles: Roles, firsts: Ints, upload: Upload
) -> Dataset:
    """A series for each id and column; or for each id, with the columns as its channels."""
    lengths = np.bincount(steps.groups)
    copies = 1 if upload.asked.channels else len(columns)
    longest = int(lengths.max()) * len(columns) // copies
    check_size(copies * len(lengths), steps.values.size, longest, upload.limits, "file")
    names = columns if copies == len(columns) else ["0"]
    if roles.ids:
        ids = joined_texts(table, roles.ids).gather(firsts).to_list()
        names = distinct(ids if copies == 1 else [f"{one} {name}" for name in names for one in ids])

    def per_series(index: int) -> list[Scalar] | None:
        """A column's value for each series, if it is the same throughout each."""
        pairs = pl.DataFrame({str(i): table.columns[i] for i in {*roles.ids, index}})
        return (
            as_scalars(table.columns[index].gather(firsts)) * copies
            if pairs.n_unique() == len(firsts)
            else None
        )

    labels = None if roles.label is None or roles.label in roles.ids else per_series(roles.label)
    roles.label = roles.label if labels else None
    roles.attributes |= spare_texts(table, roles) if roles.ids else {}
    places = {
        name: found for name, index in roles.attributes.items() if (found := per_series(index))
    }
    roles.attributes = {name: roles.attributes[name] for name in places}
    times = roles.time and Times(
        steps.times, np.tile(offsets_of(lengths)[:-1], copies), roles.time.utc, steps.offsets
    )
    values: Floats = np.ascontiguousarray(steps.values).reshape(len(columns) // copies, -1)
    kind = "series" if copies == 1 else "columns" if roles.ids else kind_of_columns(steps.values)
    return Dataset(
        Recordings(values, offsets_of(np.tile(lengths, copies))), names, kind, labels, places, times
    )


def _without_padding(dataset: Dataset, table: Table, roles: Roles) -> Dataset:
    """With no times, the empty cells below a short column are not part of it."""
    data, lengths = dataset.recordings, dataset.recordings.lengths
    for place, index in enumerate(roles.values):
        if table.columns[index][-1] is None:
            lengths[place] = (
                max(table.columns[index].is_not_null().arg_true().tail(1), default=0) + 1
            )
    values = data.values[:, ranges(data.offsets[:-1], lengths)]
    return replace(dataset, recordings=Recordings(values, offsets_of(lengths)))
