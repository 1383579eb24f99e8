"""The columns that name the series: one for each row, or one for many rows."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import polars as pl

from app.datasets.reading.roles import Roles
from app.datasets.reading.table import Table
from app.datasets.reading.vocabulary import CALENDAR, FACT_WORDS, plain, suggests_id, words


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
    times = pl.Series(roles.time.values.view(np.int64))
    rows_per_time = table.height / times.n_unique()
    for columns in choices if rows_per_time > 1.1 else ():
        frame = _frame(table, columns)
        # A column of values also sets rows apart, but into far more groups than share a time.
        most = min(table.height / 2, (3 if columns[-1] in whole else 1000) * rows_per_time)
        if (
            frame.n_unique() <= most
            and frame.with_columns(time=times).n_unique() >= 0.98 * table.height
        ):
            return list(columns)
    return []


def _holds_whole_numbers(table: Table, index: int) -> bool:
    sample = table.samples.get(index, ["x"])
    return all(cell.lstrip("-").removesuffix(".0").isdecimal() for cell in sample)


def _sorts_rows(table: Table, roles: Roles, index: int) -> bool:
    """Whether a column names series that have no times in common."""
    column = table.columns[index]
    runs = len(column.rle())
    is_in_blocks = runs == column.n_unique()
    if suggests_id(table.header[index]):
        takes_turns = runs > table.height / 3 and not column.null_count()
        return is_in_blocks or takes_turns or roles.time is None
    leads_unnamed = index < roles.values[0] and not table.header[index]
    return leads_unnamed and is_in_blocks and roles.time is None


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
    head = {index: table.columns[index].head(1000).drop_nulls() for index in table.edges}
    series = _frame(table, roles.ids).n_unique() if roles.ids else 1
    if table.height < 4 * series:
        return []
    return [
        index
        for index in roles.values
        if index in head
        and (roles.ids or words(table.header[index]) & FACT_WORDS)
        and head[index].n_unique() <= series
        and _frame(table, [*roles.ids, index]).drop_nulls(str(index)).n_unique() <= series
        and not (roles.ids and table.columns[index].null_count())
    ]


def _frame(table: Table, columns: tuple[int, ...] | list[int]) -> pl.DataFrame:
    return pl.DataFrame({str(index): table.columns[index] for index in columns})


def _spare_columns(table: Table, roles: Roles) -> list[int]:
    """Those with no role yet, the ones that sound like names first."""
    used = roles.used
    spare = [i for i in table.edges if i not in used and table.kinds[i] != "gap"]
    return sorted(
        spare, key=lambda i: (not suggests_id(table.header[i]), table.kinds[i] == "number")
    )
