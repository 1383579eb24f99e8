"""What most rows of a table look like, and whether a row looks like them."""

import re
from itertools import zip_longest
from typing import NamedTuple

from sineless.data.reading import cells
from sineless.data.reading.table import EDGE, WIDE
from sineless.data.reading.upload import no_numbers

_RULE = re.compile(r"[-=_*]{3,}")


class Pattern(NamedTuple):
    kinds: list[cells.Kind]  # of the first columns
    width: int
    width_with_blanks: int
    is_ragged: bool

    @property
    def data_columns(self) -> list[int]:
        return [index for index, kind in enumerate(self.kinds) if kind in cells.DATA]


def trimmed(row: list[str]) -> list[str]:
    found = [cell.strip() for cell in row]
    while found and not found[-1]:
        found.pop()
    return found


def has_data(row: list[str]) -> bool:
    return any(cells.kind_of(cell) in cells.DATA for cell in row[:WIDE])


def usual_pattern(sample: list[list[str]]) -> Pattern:
    sample = [row for row in sample if has_data(row) and not cells.is_comment(row[0])]
    if not sample:
        raise no_numbers()
    rows = [trimmed(row) for row in sample]
    if len(rows) > 1 and _is_row_of_times(rows[0]) and not _is_row_of_times(rows[-1]):
        rows = rows[1:]
    widths = sorted(map(len, rows))
    width = widths[len(widths) * 2 // 3]
    # The later rows, since a short file's titles may rival its data.
    columns = zip_longest(*(r[: min(width, WIDE)] for r in rows[len(rows) // 3 :]), fillvalue="")
    kinds = [cells.kind_of_column(list(column)) for column in columns]
    is_ragged = widths.count(width) < 0.7 * len(widths)
    return Pattern(kinds, width, len(sample[len(sample) // 2]), is_ragged)


def _is_row_of_times(row: list[str]) -> bool:
    return len(row) > 3 and cells.kind_of_column(row[:EDGE]) in ("date", "clock")


def kinds_in(row: list[str], pattern: Pattern) -> list[cells.Kind]:
    """What the row holds where most rows hold data."""
    return [cells.kind_of(row[i]) if i < len(row) else "gap" for i in pattern.data_columns]


def fits_exactly(row: list[str], pattern: Pattern) -> bool:
    expected = [pattern.kinds[index] for index in pattern.data_columns]
    return len(row) == pattern.width and kinds_in(row, pattern) == expected


def fits(row: list[str], pattern: Pattern, leads: bool = False) -> bool:
    """`leads` is for a row that would be the first, and may be a title instead."""
    if not row or cells.is_comment(row[0]) or re.match(cells.TOTAL, row[0]):
        return False
    found = kinds_in(row, pattern)
    pairs = list(zip(found, (pattern.kinds[i] for i in pattern.data_columns), strict=True))
    agree = sum(has == expected for has, expected in pairs)
    differ = len(found) - found.count("gap") - agree
    time = next((has for has, expected in pairs if expected != "number"), None)
    if time not in (None, "number"):
        # A title may be a date and some words, but the last row may have lost its values.
        is_title = leads and agree == 1 and differ >= max(len(found) - 1, 2)
        return time in cells.DATA and not is_title
    if not agree:
        return not differ and _is_row_of_gap_marks(row, pattern, leads)
    is_short = len(row) * 3 <= pattern.width and not pattern.is_ragged
    is_stub = is_short and (len(row) == 1 or leads)
    starts_right = time is None and found[0] in ("number", "gap")
    return starts_right and agree >= differ and not is_stub


def _is_row_of_gap_marks(row: list[str], pattern: Pattern, leads: bool) -> bool:
    is_rule = _RULE.fullmatch(row[0]) or (not leads and _RULE.fullmatch(row[-1]))
    says_no_units = leads and not row[0] and row[-1] == "-"
    return len(row) == pattern.width and cells.is_gap(row[-1]) and not (is_rule or says_no_units)
