"""Members as rows of text, with their series' names and times."""

import io
from functools import cached_property

import numpy as np
import polars as pl

from sineless.data.dataset import Dataset
from sineless.data.members import CODED, Members
from sineless.data.shares import share_columns
from sineless.kernels.arrays import Ints


class MemberRows:
    def __init__(self, dataset: Dataset) -> None:
        self._times, self._names = dataset.times, pl.Series(dataset.names)

    @cached_property
    def _names_for_spreadsheets(self) -> pl.Series:
        # A leading apostrophe keeps a spreadsheet from running a name as a formula.
        return self._names.str.replace(r"^( *[=+\-@\t\r])", "'${1}")

    def table(self, members: Members) -> pl.DataFrame:
        series, starts = members["series"], members["start"]
        columns = {name: pl.Series(column, nan_to_null=True) for name, column in members.items()}
        columns["series"] = self._names.gather(series)
        for name in CODED.keys() & columns.keys():
            columns[name] = pl.Series(CODED[name]).gather(members[name])
        if self._times:
            columns["start_time"] = self._times.column(series, starts)
            columns["end_time"] = self._times.column(series, starts + members["length"] - 1)
        return pl.DataFrame(columns)

    def csv(self, members: Members, with_header: bool = True) -> bytes:
        return self._as_csv(self.table(members), members["series"], with_header)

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
