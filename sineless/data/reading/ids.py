"""The columns that name the series: one for each row, or one for many rows."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import polars as pl

from sineless.data.reading.roles import Roles
from sineless.data.reading.sequences import is_even, runs_one_way
from sineless.data.reading.table import Table
from sineless.data.reading.vocabulary import (
    CALENDAR,
    FACT_WORDS,
    ID_WORDS,
    plain,
    suggests_id,
    words,
)


def find_row_names(table: Table, roles: Roles) -> list[int]:
    """The columns that tell one row from another."""
    spare = _spare_columns(table, roles)
    for columns in [*combinations(spare, 1), *combinations(spare[:4], 2)]:
        if _frame(table, columns).n_unique() == table.height:
            return list(columns)
    return spare[:1] if spare and suggests_id(table.header[spare[0]]) else []


def find_series_names(table: Table, roles: Roles) -> list[int]:
    """The columns that sort the rows of a long table into series, or none if it is not one."""
    spare = [i for i in _spare_columns(table, roles) if table.kinds[i] in ("text", "number")]
    spare = [i for i in spare if plain(table.header[i]) not in CALENDAR]
    spare += [roles.label] if roles.label is not None and roles.time else []
    spare = [index for index in spare if 1 < table.columns[index].n_unique() <= table.height / 2]
    return (
        _separating_shared_times(table, roles, spare)
        or [index for index in spare if _sorts_rows(table, roles, index)][:1]
    )


def _separating_shared_times(table: Table, roles: Roles, spare: list[int]) -> list[int]:
    """The fewest columns that leave each series one row for each time."""
    whole = [index for index in roles.values[:3] if _holds_whole_numbers(table, index)]
    choices = [*combinations(spare, 1), *combinations(spare[:5], 2), *combinations(spare[:4], 3)]
    choices += [tuple(roles.attributes.values())] if roles.attributes else []
    choices += [*combinations(whole, 1), *product(spare[:3], whole), *combinations(whole, 2)]
    choices = [columns for columns in choices if not set(roles.values) <= set(columns)]
    if not roles.time or not choices:
        return []
    times = pl.Series(roles.time.values.view(np.uint64))
    rows_per_time = table.height / times.n_unique()
    for columns in choices if rows_per_time > 1.1 else ():
        # Hashes are counted several times faster than rows, and a rare clash does no harm here.
        keys = _frame(table, columns).hash_rows()
        # A column of values also sets rows apart, but into far more groups than share a time.
        most = min(table.height / 2, (3 if columns[-1] in whole else 1000) * rows_per_time)
        if (
            keys.n_unique() <= most
            and (keys ^ times.hash(seed=1)).n_unique() >= 0.98 * table.height
        ):
            return list(columns)
    return []


def _holds_whole_numbers(table: Table, index: int) -> bool:
    sample = table.samples.get(index, ["x"])
    return all(cell.lstrip("-").removesuffix(".0").isdecimal() for cell in sample)


def _sorts_rows(table: Table, roles: Roles, index: int) -> bool:
    """Whether a column names series that have few times in common, or none."""
    column, name = table.columns[index], table.header[index]
    run_ends = column.rle().struct.field("len").cum_sum().to_numpy().astype(np.int64)[:-1]
    is_in_blocks = len(run_ends) + 1 == column.n_unique()
    if roles.time is None:
        return suggests_id(name) or (is_in_blocks and not name and index < roles.values[0])
    times = roles.time.as_numbers
    if is_in_blocks:
        each_starts_over = (
            (times[run_ends] < times[run_ends - 1]).all()
            and runs_one_way(times)
            and times[0] < times[1]
        )
        return suggests_id(name) or bool(each_starts_over)
    takes_turns = len(run_ends) > table.height / 3 and not column.null_count()
    if not takes_turns or not suggests_id(name):
        return False
    # In an evenly timed table, a `name` is more likely of the weekday or of who was on duty.
    return bool(words(name) & ID_WORDS - {"name"}) or not is_even(times)


def with_names_filled_down(table: Table, roles: Roles) -> Table:
    """A name in a merged cell is written on the first of its rows only."""
    if not roles.time:
        return table
    sparse = [
        index
        for index in table.of_kind("text")
        if index < min(roles.values)
        and table.cell(0, index)
        and table.columns[index].null_count() > table.height / 2
    ]
    if not sparse or len(np.unique(roles.time.values)) > 0.9 * table.height:
        return table
    columns = [c.forward_fill() if i in sparse else c for i, c in enumerate(table.columns)]
    return replace(table, columns=columns)


def describing_columns(table: Table, roles: Roles) -> list[int]:
    """Numbers that never change within a series, such as a station's code or height."""
    series = _frame(table, roles.ids).n_unique() if roles.ids else 1
    if table.height < 4 * series:
        return []

    def is_constant(index: int) -> bool:
        if len(set(table.samples[index])) > series:
            return False
        if roles.ids:
            return _frame(table, [*roles.ids, index]).n_unique() == series
        return (
            bool(words(table.header[index]) & FACT_WORDS)
            and table.columns[index].drop_nulls().n_unique() == 1
        )

    return [index for index in roles.values if index in table.samples and is_constant(index)]


def _frame(table: Table, columns: tuple[int, ...] | list[int]) -> pl.DataFrame:
    return pl.DataFrame({str(index): table.columns[index] for index in columns})


def _spare_columns(table: Table, roles: Roles) -> list[int]:
    """Those with no role yet, the ones that sound like names first."""
    used = roles.used
    spare = [i for i in table.edges if i not in used and table.kinds[i] != "gap"]
    return sorted(
        spare, key=lambda i: (not suggests_id(table.header[i]), table.kinds[i] == "number")
    )
