"""Finding a table among its titles, header and footers."""

from functools import lru_cache
from typing import NamedTuple

from sineless.data.reading import cells
from sineless.data.reading.header import GetRow, column_names, find_header, numbers_name_columns
from sineless.data.reading.pattern import (
    Pattern,
    fits,
    fits_exactly,
    kinds_in,
    trimmed,
    usual_pattern,
)
from sineless.data.reading.table import EDGE, spread
from sineless.data.reading.upload import Upload, listed, no_numbers

_MOST_TITLES = 2000
_MOST_LINES_OF_FACTS = 6
_MOST_NOTES = 20


class Body(NamedTuple):
    first: int
    end: int
    header: list[str]


def find_body(count: int, get_row: GetRow, upload: Upload) -> Body:
    """`get_row` gives the cells of one of the `count` rows."""

    @lru_cache(maxsize=2 * _MOST_TITLES)
    def row(index: int) -> list[str]:
        return trimmed(get_row(index)) if index < count else []

    given = upload.asked.header_row
    start = given or 0
    pattern = usual_pattern(
        [get_row(start + i) for i in spread(max(count - start, 0), 60).tolist()]
    )
    first = _find_first(range(start, min(count, start + _MOST_TITLES)), row, pattern)
    first = _before_sparse_start(first, start, get_row, pattern)
    end = _find_end(first, count, row, pattern, upload)
    if given is not None:
        header = given - 1 if given else None
    elif first + 1 < end and _is_header(row(first), row(first + 1), pattern, upload):
        header, first = first, first + 1
    else:
        header = find_header(first, row, pattern)
        if header is not None and pattern.width == 1 and _is_title(header, row):
            header = None
    if header is not None and pattern.width == 1:  # in one column, a blank line is a gap
        while first - 1 > header and all(map(cells.is_gap, row(first - 1))):
            first -= 1
    upload.reading.header_row = 0 if header is None else header + 1
    for part in (range(first), range(end, count)):
        _report_outside([i for i in part[:_MOST_TITLES] if i != header and row(i)], row, upload)
    names = [] if header is None else column_names(header, first, row, pattern, upload)
    return Body(first, end, names)


def _is_header(row: list[str], following: list[str], pattern: Pattern, upload: Upload) -> bool:
    """Of a row that looks like data. Distances may well run 0, 1, 2, so only a corner tells."""
    if upload.asked.layout != "distances":
        return numbers_name_columns(row, following, pattern)
    return not row[0] or (following[:1] == row[1:2] and following[1:2] != row[:1])


def _find_first(among: range, row: GetRow, pattern: Pattern) -> int:
    for index in among:
        if fits(row(index), pattern, leads=True) and not _is_fact(index, row, pattern):
            return index
    raise no_numbers()


def _before_sparse_start(first: int, start: int, get_row: GetRow, pattern: Pattern) -> int:
    """A table's early rows may be nearly empty. Unlike titles, they stand below the header."""
    for index in range(first - 1, max(start - 1, first - _MOST_TITLES, 0) - 1, -1):
        row = get_row(index)
        kinds = kinds_in(row, pattern)
        is_sparse = kinds[:1] == ["number"] and "text" not in kinds
        if index < start or not is_sparse or len(row) != pattern.width_with_blanks:
            is_header = index < start or kinds.count("text") > len(kinds) / 2
            return index + 1 if is_header else first
    return first


def _find_end(first: int, count: int, row: GetRow, pattern: Pattern, upload: Upload) -> int:
    def is_data(index: int) -> bool:
        if upload.asked.layout == "wrapped" and cells.kind_of_column(row(index)) == "number":
            return True
        return fits(row(index), pattern)

    def has_values(index: int) -> bool:
        return "number" in kinds_in(row(index), pattern)[1:] and is_data(index)

    last = next(filter(is_data, range(count - 1, first, -1)), first)
    # Numbered notes and a date of export resemble rows, but follow a blank line and hold no values.
    for index in range(last, max(last - _MOST_NOTES, first), -1):
        if len(pattern.data_columns) < 2 or has_values(index):
            break
        if not row(index) and has_values(index - 1):
            return index
    return last + 1


def _is_fact(index: int, row: GetRow, pattern: Pattern) -> bool:
    """Whether a row only resembles the data, as a station's details do, and the header follows."""
    if fits_exactly(row(index), pattern):
        return False
    for later in range(index + 1, index + _MOST_LINES_OF_FACTS):
        if fits_exactly(row(later), pattern):
            return False
        if pattern.width > 1 and set(kinds_in(row(later), pattern)) == {"text"}:
            return True
    return False


def _is_title(index: int, row: GetRow) -> bool:
    """Above one column, a phrase and a blank line are a title, not a name and a gap."""
    return " " in row(index)[0] and not row(index + 1) and all(map(row, (index + 2, index + 3)))


def _report_outside(unread: list[int], row: GetRow, upload: Upload) -> None:
    if unread:
        first, last = unread[0] + 1, unread[-1] + 1
        lines = f"Lines {first} to {last}" if first < last else f"Line {first}"
        texts = (" ".join(filter(None, row(index)[:EDGE])) for index in unread[:4])
        upload.leave_out(f"{lines}, outside the table: {listed(texts, 3)}.")
