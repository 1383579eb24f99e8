"""Members as rows of text, with their series' names and times."""

import io
import re
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sineless.data.attributes import beside, typed_attributes
from sineless.data.dataset import Dataset
from sineless.data.members import CODED, NOISE, TEXT, Members, member_times
from sineless.data.shares import share_columns
from sineless.kernels.arrays import Ints

# A leading apostrophe keeps a spreadsheet from running a text as a formula.
_FORMULA = r"^( *[=+\-@\t\r])"


def _for_spreadsheets(column: pl.Series) -> pl.Series:
    return column.str.replace(_FORMULA, "'${1}") if column.dtype == pl.String else column


def _as_series(column: NDArray[Any]) -> pl.Series:
    if column.dtype == TEXT:
        return pl.Series(column.tolist(), dtype=pl.String)
    return pl.Series(column, nan_to_null=True)


class MemberRows:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._times, self._names = dataset, dataset.times, pl.Series(dataset.names)

    @cached_property
    def _names_for_spreadsheets(self) -> pl.Series:
        return _for_spreadsheets(self._names)

    @cached_property
    def _attributes(self) -> dict[str, pl.Series]:
        typed = typed_attributes(self._dataset).items()
        return {name: pl.Series(cells, dtype=kind) for name, (cells, kind) in typed}

    def table(self, members: Members) -> pl.DataFrame:
        """For JSON, where the attributes are one object."""
        table = pl.DataFrame(self._columns(members))
        if not self._attributes:
            return table
        own = {name: one.gather(members["series"]) for name, one in self._attributes.items()}
        return table.with_columns(pl.DataFrame(own).to_struct("attributes"))

    def csv(self, members: Members, with_header: bool = True) -> bytes:
        series, columns = members["series"], self._columns(members)
        for name in (name for name, column in members.items() if column.dtype == TEXT):
            columns[name] = _for_spreadsheets(columns[name])
        own = {
            re.sub(_FORMULA, r"'\1", name): _for_spreadsheets(column.gather(series))
            for name, column in self._attributes.items()
        }
        return self._as_csv(pl.DataFrame(columns | beside(own, columns)), series, with_header)

    def _columns(self, members: Members) -> dict[str, pl.Series]:
        series = members["series"]
        columns = {name: _as_series(column) for name, column in members.items()}
        columns["series"] = self._names.gather(series)
        for name in CODED.keys() & columns.keys():
            columns[name] = pl.Series(CODED[name]).gather(members[name])
        if "runner_up" in columns:
            columns["runner_up"] = columns["runner_up"].replace(NOISE, None)
        if self._times:
            for name, column in member_times(members, self._times).items():
                columns[name] = self._times.written(column)
        return columns

    def shares(self, counts: Ints, first: int) -> pl.DataFrame:
        """From the `counts` of members in the series from `first` on."""
        names = {"series": self._names.slice(first, len(counts))}
        return pl.DataFrame(names | share_columns(counts), nan_to_null=True)

    def shares_csv(self, counts: Ints, first: int) -> bytes:
        series = first + np.arange(len(counts))
        return self._as_csv(self.shares(counts, first), series, with_header=not first)

    def _as_csv(self, table: pl.DataFrame, series: Ints, with_header: bool) -> bytes:
        names, text = self._names_for_spreadsheets.gather(series), io.BytesIO()
        table = table.with_columns(series=names)
        table.write_csv(text, include_header=with_header, line_terminator="\r\n")
        return text.getvalue()


def as_csv(members: Members, dataset: Dataset) -> bytes:
    return MemberRows(dataset).csv(members)
