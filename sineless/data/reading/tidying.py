"""Rows within a table that are not its data."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl

from sineless.data.reading import cells
from sineless.data.reading.table import EDGE, Table
from sineless.data.reading.upload import Upload, listed
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags

_YEAR_OR_QUARTER = r"(?i)^\d{4}(?:[- ]?Q[1-4])?$"
_MOST_HEADINGS = 200


def tidy(table: Table, upload: Upload) -> Table:
    """Without blank rows, comments, subtotals, repeats of the header and later tables."""
    if table.columns[0].dtype != pl.String:
        return table
    if not _is_tidy(table):
        table = _first_table(table, upload)
        blank = _blank_rows(table)
        wordy = _wordy_rows(table) & ~blank
        for rows, what in ((wordy, "with text instead of data"), (blank, "left blank")):
            _report(table, rows, what, upload)
        table = table.keep(~(wordy | blank))
    return _without_longer_periods(table, upload)


def _is_tidy(table: Table) -> bool:
    """A quick proof, which spares a long table the search of its cells."""
    first = table.columns[0]
    if _starts_with_digits(first):
        return True
    data = table.of_kind("date", "number")[:2]
    if table.kinds[0] != "text" or not any(_starts_with_digits(table.columns[i]) for i in data):
        return False
    names = first.rle().struct.field("value").unique()
    return not (names.str.contains(cells.COMMENT) | names.str.contains(cells.TOTAL)).any()


def _starts_with_digits(column: pl.Series) -> bool:
    """Or with a minus or a point, in every row."""
    return not column.null_count() and str(column.min()) >= "-" and str(column.max()) < ":"


def _report(table: Table, rows: Flags, what: str, upload: Upload) -> None:
    if rows.any():
        upload.leave_out(f"Lines {what}: {listed(table.lines[rows][:11].tolist(), 10)}.")


def _blank_rows(table: Table) -> Flags:
    blank = np.ones(table.height, dtype=bool)
    for index in [*table.edges, *range(EDGE, len(table.columns), 50)]:
        blank &= (table.texts(index) == "").to_numpy()
        if not blank.any():
            return blank
    are_gaps = len(table.columns) == 1 and not _is_double_spaced(blank)
    return np.zeros_like(blank) if are_gaps else blank


def _is_double_spaced(blank: Flags) -> bool:
    runs = Counter(pairwise(blank[:1000].tolist()))
    return len(blank) > 6 and not runs[False, False] and not runs[True, True]


def _wordy_rows(table: Table) -> Flags:
    start = table.texts(0)
    wordy = (start.str.contains(cells.COMMENT) | start.str.contains(cells.TOTAL)).to_numpy()
    if named := [index for index in table.edges[:3] if table.header[index]]:
        repeats = [(table.texts(i) == table.header[i]).to_numpy() for i in named]
        wordy = wordy | np.all(repeats, axis=0)
    if 1 < len(table.columns) == len(table.edges) and table.kinds[0] != "text":
        wordy = wordy | ~np.any([_may_be_data(table.texts(i)) for i in table.edges], axis=0)
    return wordy


def _may_be_data(texts: pl.Series) -> Flags:
    return (
        texts.str.contains("[0-9]") | (texts.str.contains(cells.GAP) & (texts != ""))
    ).to_numpy()


def _first_table(table: Table, upload: Upload) -> Table:
    """A file may go on to another table, such as the yearly means of the first."""
    heading = next((row for row in _headings(table) if _starts_table(table, row)), None)
    if heading is None:
        return table
    end = heading
    while end > 1 and not _has_numbers(table, end - 1):
        end -= 1
    line = table.lines[heading]
    if upload.asked.header_row is None and table.height - heading > end / 4:
        raise InvalidError(
            "header_row",
            f"the file holds one table from line {table.lines[0]} (header_row="
            f"{upload.reading.header_row}) and another from line {line} (header_row={line}). Choose.",
        )
    upload.leave_out(f"Another table, from line {line}. Read it with header_row={line}.")
    return table.keep(np.arange(table.height) < end)


def _headings(table: Table) -> list[int]:
    """The rows that have words for all their numbers, and that follow a break."""
    numeric = table.of_kind("number")[:EDGE]
    if len(table.columns) < 2 or not numeric:
        return []
    last = table.texts(numeric[-1])
    follows_break = (last.shift(1) == "") | table.texts(0).shift(1).str.contains(cells.COMMENT)
    rows = (follows_break & last.str.contains(r"^\p{L}")).arg_true().head(_MOST_HEADINGS)
    timed = table.of_kind("date", "clock")
    return [
        row
        for row in rows
        if not any(cells.kind_of(table.cell(row, i)) in cells.DATA for i in numeric + timed)
        and not cells.is_gap(last[row])
        and not cells.is_comment(table.cell(row, 0))
        and all(table.cell(row, i) for i in numeric[-2:] + timed if table.header[i])
        and row + 1 < table.height
    ]


def _has_numbers(table: Table, row: int) -> bool:
    numeric = table.of_kind("number")[:EDGE]
    found = sum(cells.kind_of(table.cell(row, index)) == "number" for index in numeric)
    return not cells.is_comment(table.cell(row, 0)) and found > len(numeric) / 2


def _starts_table(table: Table, heading: int) -> bool:
    """The same header may only start another page, or another part of one export."""
    named = [index for index in table.edges[:EDGE] if table.header[index]]
    if any(table.cell(heading, index) != table.header[index] for index in named):
        return True
    above = (table.cell(row, 0) for row in range(max(heading - 3, 0), heading))
    has_title = any(cells.kind_of(cell) == "text" and not cells.is_comment(cell) for cell in above)
    if not has_title or table.kinds[0] == "text":
        return False
    first, start = table.cell(0, 0), table.cell(heading + 1, 0)
    is_other_period = first.isdecimal() and len(first) >= len(start) + 2
    return start == first or is_other_period


def _without_longer_periods(table: Table, upload: Upload) -> Table:
    """Statistical offices put years and quarters in the same column as the months."""
    if not table.height or table.kinds[0] != "date":
        return table
    is_longer = [bool(re.match(_YEAR_OR_QUARTER, cell)) for cell in table.samples[0]]
    if not 0 < sum(is_longer) < len(is_longer) / 2:
        return table
    rows = table.texts(0).str.contains(_YEAR_OR_QUARTER).to_numpy()
    _report(table, rows, "for whole years or quarters", upload)
    return table.keep(~rows)
