"""Members as rows of text, with their series' names and times."""

import io
from functools import cached_property

import polars as pl

from sineless.data.dataset import Dataset
from sineless.data.members import ROLES, Members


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
        if "role" in columns:
            columns["role"] = pl.Series(ROLES).gather(members["role"])
        if self._times:
            columns["start_time"] = self._times.column(series, starts)
            columns["end_time"] = self._times.column(series, starts + members["length"] - 1)
        return pl.DataFrame(columns)

    def csv(self, members: Members, with_header: bool = True) -> bytes:
        names, text = self._names_for_spreadsheets.gather(members["series"]), io.BytesIO()
        table = self.table(members).with_columns(series=names)
        table.write_csv(text, include_header=with_header, line_terminator="\r\n")
        return text.getvalue()


def as_csv(members: Members, dataset: Dataset) -> bytes:
    return MemberRows(dataset).csv(members)
