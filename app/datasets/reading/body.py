"""Finding a table among its titles, header and footers."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from app.datasets.reading import cells
from app.datasets.reading.table import EDGE, Table, spread
from app.datasets.reading.upload import Upload, listed, quoted
from app.errors import InvalidError

_MOST_TITLES = 2000
_DATA = ("number", "date", "clock")
_UNIT = re.compile(rf"[(\[].*[)\]]|{cells.UNIT}|-|units?|seconds|.*\b(?:yyyy|hh:mm).*", re.I)
_IS_COMMENT = re.compile(cells.COMMENT).match

GetRow = Callable[[int], list[str]]


class Body(NamedTuple):
    first: int
    end: int
    header: list[str]


class _Pattern(NamedTuple):
    """What most rows look like."""

    kinds: list[cells.Kind]
    width: int
    is_ragged: bool


def find_body(count: int, get_row: GetRow, upload: Upload) -> Body:
    """`get_row` gives the cells of one of the `count` rows."""

    @cache
    def row(index: int) -> list[str]:
        found = [cell.strip() for cell in get_row(index)]
        while found and not found[-1]:
            found.pop()
        return found

    given = upload.asked.header_row
    start = given or 0
    pattern = _usual_pattern([row(start + i) for i in spread(max(count - start, 0), 60).tolist()])
    heads = range(start, min(count, start + _MOST_TITLES))
    first = next((i for i in heads if _fits(row(i), pattern, leads=True)), None)
    if first is None:
        raise no_numbers()
    end = next(i + 1 for i in range(count - 1, first - 1, -1) if _fits(row(i), pattern))
    if given is not None:
        header = given - 1 if given else None
    elif first + 1 < end and _numbers_name_columns(row(first), row(first + 1), pattern):
        header, first = first, first + 1
    else:
        header = _find_header(first, row, pattern)
    if header is not None and pattern.width == 1:  # in one column, a blank line is a gap
        while first - 1 > header and all(map(cells.is_gap, row(first - 1))):
            first -= 1
    upload.reading.header_row = 0 if header is None else header + 1
    for part in (range(first), range(end, count)):
        unread = [i for i in part[:_MOST_TITLES] if i != header and row(i)]
        if unread:
            lines = (
                f"Lines {unread[0] + 1} to {unread[-1] + 1}"
                if unread[1:]
                else f"Line {unread[0] + 1}"
            )
            texts = (" ".join(filter(None, row(i)[:EDGE])) for i in unread[:4])
            upload.leave_out(f"{lines}, outside the table: {listed(texts, 3)}.")
    return Body(first, end, [] if header is None else _names(row(header), pattern, upload))


def no_numbers() -> InvalidError:
    return InvalidError("file", "holds no rows of numbers. Send a table with a column of values.")


def _usual_pattern(rows: list[list[str]]) -> _Pattern:
    rows = [r for r in rows if r and not _IS_COMMENT(r[0])]
    rows = [r for r in rows if any(cells.kind_of(cell) in _DATA for cell in r[:EDGE])]
    if not rows:
        raise no_numbers()
    widths = sorted(map(len, rows))
    width = widths[len(widths) * 2 // 3]
    # The later rows, since a short file's titles may rival its data.
    columns = zip_longest(*(r[: min(width, EDGE)] for r in rows[len(rows) // 3 :]), fillvalue="")
    kinds = [cells.kind_of_column(list(column)) for column in columns]
    return _Pattern(kinds, width, widths.count(width) < 0.7 * len(widths))


def _fits(row: list[str], pattern: _Pattern, leads: bool = False) -> bool:
    if not row or _IS_COMMENT(row[0]) or re.match(cells.TOTAL, row[0]):
        return False
    expected = [(i, kind) for i, kind in enumerate(pattern.kinds) if kind in _DATA]
    found = [cells.kind_of(row[i]) if i < len(row) else "gap" for i, _ in expected]
    agree = sum(has == kind for has, (_, kind) in zip(found, expected, strict=True))
    differ = len(found) - found.count("gap") - agree
    times = [has for has, (_, kind) in zip(found, expected, strict=True) if kind != "number"]
    if times and times[0] != "number":
        # A title may be a lone date, but the last row may have lost its values.
        is_title = leads and len(row) > 1 and not agree - 1 and differ >= max(len(found) - 1, 2)
        return times[0] in _DATA and not is_title
    if not agree:  # a row of gap marks
        return (
            not differ
            and len(row) == pattern.width
            and all(map(cells.is_gap, row[-1:]))
            and (leads or not re.fullmatch(r"[-=_*]{3,}", row[-1]))
            and not re.fullmatch(r"[-=_*]{3,}", row[0])
        )
    is_stub = not pattern.is_ragged and (len(row) == 1 or leads) and len(row) * 3 <= pattern.width
    return found[0] in ("number", "gap") and agree >= differ and not is_stub and not times


def _numbers_name_columns(row: list[str], following: list[str], pattern: _Pattern) -> bool:
    """Whether a row of numbers is a header: years, positions or wavelengths."""
    first = next(i for i, kind in enumerate(pattern.kinds) if kind in _DATA)
    if not row[0] and following[:1] == ["0"]:  # over a column of row numbers
        return True

    def steps(texts: list[str]) -> np.ndarray:
        try:
            return np.diff([float(text) for text in texts[first:][:EDGE]])
        except ValueError:
            return np.empty(0)

    own, theirs = steps(row), steps(following)
    named = first > 0 and bool(cells.words(row[0]) & (cells.ID_WORDS | cells.LABEL_NAMES))
    if named and not cells.words(row[0]) & cells.words(" ".join(following[:1])):
        return True
    counts = (
        len(own) >= 1
        and (own == 1).all()
        and not (len(theirs) and np.ptp(theirs) == 0 and theirs[0] == 1)
    )
    if counts and (len(own) >= 4 or (row[first] == "0" and "." in "".join(following[first:][:1]))):
        return True
    is_sorted = len(own) >= 8 and abs(np.sign(own).sum()) == len(own)
    return bool(
        is_sorted
        and np.ptp(own) < 0.1 * abs(own[0]) < np.ptp(theirs if len(theirs) else [0, np.inf])
    )


def _find_header(first: int, row: GetRow, pattern: _Pattern) -> int | None:
    """Of the rows above the data, the one that names the most columns, and not by their units."""
    scores: dict[int, tuple[float, ...]] = {}
    for index in range(first - 1, max(first - 12, -1), -1):
        names = _uncommented(row(index))
        if not names and scores:
            break
        filled = [name for name in names[:EDGE] if name and not re.fullmatch(r"[-=_*]{2,}", name)]
        wanted = min(pattern.width, EDGE)
        is_prose = names != row(index) and not pattern.width - 1 <= len(names) <= pattern.width
        if not filled or is_prose or (len(filled) * 2 < wanted and len(names) < pattern.width):
            continue
        if len(names) == 1 < pattern.width and first - index > 1:
            continue
        has_data = any(cells.kind_of(name) in _DATA for name in filled)
        units = sum(bool(_UNIT.fullmatch(name)) for name in filled) / len(filled)
        is_field = filled[0].endswith(":") or (has_data and len(filled) == 2)
        scores[index] = (
            -is_field,
            min(len(set(filled)), wanted),
            -(units >= 0.5),
            -has_data,
            -abs(len(names) - pattern.width),
            index,
        )
    return max(scores, key=scores.__getitem__, default=None)


def _uncommented(row: list[str]) -> list[str]:
    if row and row[0] in ("#", "%") and len(row) > 1:
        return row[1:]
    return [row[0].lstrip("#% "), *row[1:]] if row and _IS_COMMENT(row[0]) else row


def _names(row: list[str], pattern: _Pattern, upload: Upload) -> list[str]:
    names = _uncommented(row) if len(row) != pattern.width or row[0] != "#" else row
    names = [" ".join(name.split()).strip("'")[:1000] for name in names]
    if upload.reading.delimiter == "space" and not 0 <= pattern.width - len(names) <= 1:
        upload.leave_out(f"Line {upload.reading.header_row}, whose words do not match the columns.")
        upload.reading.header_row = 0
        return []
    # R writes no name over its row names, and a blank splits a date from its time of day.
    if len(names) == pattern.width - 1 and (
        pattern.kinds[0] == "text" or upload.reading.delimiter == "space"
    ):
        return ["", *names]
    return names


def tidy(table: Table, upload: Upload) -> Table:
    """Without blank rows, comments, subtotals and repeats of the header."""
    first = table.columns[0]
    if first.dtype != pl.String:
        return table
    is_plain = not first.null_count() and str(first.min()) >= "-" and str(first.max()) < ":"
    if is_plain:  # every row starts with a number or a date
        return table
    start = table.texts(0)
    extra = start.str.contains(cells.COMMENT) | start.str.contains(cells.TOTAL)
    if table.header[0]:
        repeats = (table.texts(i) == table.header[i] for i in table.edges[:3] if table.header[i])
        extra |= pl.select(pl.all_horizontal(*repeats)).to_series()
    if len(table.columns) == 1:
        blank = (start == "").to_numpy()
        blank = blank & _is_double_spaced(blank)
    else:
        texts = [pl.lit(table.texts(index)) for index in table.edges]
        has_digit = pl.any_horizontal(text.str.contains("[0-9]") for text in texts)
        has_mark = pl.any_horizontal(t.str.contains(cells.GAP) & (t != "") for t in texts)
        is_empty = pl.all_horizontal(text == "" for text in texts)
        wordy, empty = pl.select(a=~has_digit & ~has_mark, b=is_empty).get_columns()
        blank = empty.to_numpy()
        if len(table.edges) == len(table.columns) and table.kinds[0] != "text":
            extra |= wordy & ~empty
        elif len(table.edges) < len(table.columns):
            blank = blank & np.all(
                [c.is_null().to_numpy() for c in table.columns[EDGE::50]], axis=0
            )
    for rows, what in ((extra.to_numpy(), "with text instead of data"), (blank, "left blank")):
        if rows.any():
            upload.leave_out(f"Lines {what}: {listed(table.lines[rows][:11].tolist(), 10)}.")
    return table.keep(~(extra.to_numpy() | blank))


def _is_double_spaced(blank: np.ndarray) -> bool:
    runs = Counter(pairwise(blank[:1000].tolist()))
    return len(blank) > 6 and not runs[False, False] and not runs[True, True]


def check_width(table: Table, upload: Upload) -> None:
    """A row with more cells than the header has names was split in the wrong place."""
    named = max((i + 1 for i, name in enumerate(table.header) if name), default=len(table.header))
    if upload.reading.delimiter != "comma" or named == 1:
        return
    for index in range(named, min(named + 3, len(table.columns))):
        for row in table.texts(index).str.contains(r"^\d").arg_true().head(1):
            line = ",".join(table.texts(i)[row] for i in range(max(index - 3, 0), index + 1))
            raise InvalidError(
                "file",
                f"line {table.lines[row]} has more cells than the header's {named}, near "
                f"{quoted(line)}. Put quotes around numbers that hold a comma, or name the column.",
            )
