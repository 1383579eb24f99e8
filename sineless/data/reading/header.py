"""Which row names the columns, and what it calls them."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from sineless.data.reading import cells
from sineless.data.reading.pattern import Pattern, has_data
from sineless.data.reading.sequences import counts_by_one
from sineless.data.reading.table import EDGE
from sineless.data.reading.upload import Upload
from sineless.data.reading.vocabulary import (
    COUNTER_NAMES,
    ID_WORDS,
    LABEL_NAMES,
    TIME_WORDS,
    plain,
    suggests_time,
    words,
)
from sineless.kernels.arrays import Floats

GetRow = Callable[[int], list[str]]

_MOST_ROWS_ABOVE = 12
_UNIT = re.compile(
    rf"[(\[].*[)\]]|{cells.UNIT}|-|units?|seconds|in .*|\d{{4}} ?= ?100|.*\b(?:yyyy|hh:mm).*", re.I
)


def numbers_name_columns(row: list[str], following: list[str], pattern: Pattern) -> bool:
    """Whether a row of numbers is a header: years, positions or wavelengths."""
    first = pattern.data_columns[0]
    heads_row_numbers = not row[0] and following[:1] == ["0"]
    corner = words(row[0]) if first else set()
    heads_names = corner & (ID_WORDS | LABEL_NAMES) and not corner & words("".join(following[:1]))
    if heads_row_numbers or heads_names:
        return True
    own, theirs = _steps(row[first:]), _steps(following[first:])
    if _are_ones(own) and not _are_ones(theirs):
        is_zero_over_decimal = row[first] == "0" and "." in "".join(following[first:][:1])
        return len(own) >= 4 or is_zero_over_decimal
    is_even = len(own) >= 8 and np.ptp(own) < 0.1 * abs(own[0])
    return bool(is_even and (not len(theirs) or np.ptp(theirs) > 0.1 * abs(own[0])))


def _steps(row: list[str]) -> Floats:
    try:
        values = np.array([float(text) for text in row[:EDGE]])
    except ValueError:
        return np.empty(0)
    return np.diff(np.where(np.abs(values) < 1e300, values, np.nan))


def _are_ones(steps: Floats) -> bool:
    return len(steps) > 0 and bool((steps == 1).all())


def find_header(first: int, row: GetRow, pattern: Pattern) -> int | None:
    """The best of the rows above the data, or the nearest of equals."""
    merits: dict[int, tuple[int, ...]] = {}
    for index in range(first - 1, max(first - _MOST_ROWS_ABOVE, -1), -1):
        if not _uncommented(row(index)) and merits:
            break
        if _could_be_header(row(index), pattern, is_adjacent=index == first - 1):
            merits[index] = _merit(_uncommented(row(index)), pattern)
    return max(merits, key=merits.__getitem__, default=None)


def _filled(names: list[str]) -> list[str]:
    return [name for name in names[:EDGE] if name and not re.fullmatch(r"[-=_*]{2,}", name)]


def _could_be_header(row: list[str], pattern: Pattern, is_adjacent: bool) -> bool:
    names = _uncommented(row)
    filled = _filled(names)
    if not filled or re.match(r"```|sep=|[^:]+: \S", row[0] if len(row) == 1 else ""):
        return False
    has_right_width = pattern.width - 1 <= len(names) <= pattern.width_with_blanks
    is_prose = names != row and not has_right_width
    is_sparse = len(filled) * 2 < min(pattern.width, EDGE) and len(names) < pattern.width
    is_title = len(names) == 1 < pattern.width and not is_adjacent
    return not (is_prose or is_sparse or is_title)


def _merit(names: list[str], pattern: Pattern) -> tuple[int, ...]:
    """What speaks for a row, the weightiest first."""
    filled = _filled(names)
    is_field = filled[0].endswith(":") or (has_data(filled) and len(filled) == 2)
    are_units = 2 * sum(bool(_UNIT.fullmatch(name)) for name in filled) >= len(filled)
    names_the_time = len(names) >= pattern.width and any(
        plain(name) in TIME_WORDS and kind == "date"
        for name, kind in zip(names, pattern.kinds, strict=False)
    )
    has_blank_corner = not names[0]
    return (
        not is_field,
        names_the_time,
        min(len(set(filled)), pattern.width),
        not are_units,
        not has_data(filled),
        has_blank_corner,
        -abs(len(names) - pattern.width),
    )


def _uncommented(row: list[str]) -> list[str]:
    if row and row[0] in ("#", "%") and len(row) > 1:
        return row[1:]
    return [row[0].lstrip("#% "), *row[1:]] if row and cells.is_comment(row[0]) else row


def column_names(
    header: int, first: int, row: GetRow, pattern: Pattern, upload: Upload
) -> list[str]:
    """`header` and `first` are the header's row and the first row of data."""
    is_name_itself = len(row(header)) == pattern.width and row(header)[0] == "#"
    names = row(header) if is_name_itself else _uncommented(row(header))
    names = [" ".join(name.split()).strip("'")[:1000] for name in names]
    unnamed = pattern.width - len(names)
    if upload.reading.delimiter == "space":
        if unnamed not in (0, 1):
            upload.leave_out(f"Line {header + 1}, whose words do not match the columns.")
            upload.reading.header_row = 0
            return []
        # R writes no name over its row names, and a blank splits a date from its time of day.
        return [""] * unnamed + [name.rstrip(",") for name in names]
    if unnamed == 1 and _has_row_names(names, [row(first + i) for i in range(3)], pattern):
        return ["", *names]
    for other in (header - 1, header + 1):
        if 0 <= other < first:
            names = _told_apart(names, row(other), is_above=other < header)
    return names


def _has_row_names(names: list[str], rows: list[list[str]], pattern: Pattern) -> bool:
    """Whether it is the first column that a header one name short leaves unnamed."""
    if pattern.kinds[0] == "text":
        return True
    starts = [float(row[0]) for row in rows if row and row[0].isdecimal() and len(row[0]) < 20]
    if not names or not counts_by_one(np.array(starts)):
        return False
    names_the_counter = suggests_time(names[0]) or plain(names[0]) in COUNTER_NAMES
    # Else the extra cell may be the decimals of a number that was split at its comma.
    has_points = any("." in cell for row in rows for cell in row)
    return pattern.kinds[1] == "date" or (has_points and not names_the_counter)


def _told_apart(names: list[str], other: list[str], is_above: bool) -> list[str]:
    """Repeated names, each joined to its group in a second row of the header."""
    counts = Counter(filter(None, names))
    if len(other) < 2 or max(counts.values(), default=0) < 2:
        return names
    groups = [cell[:1000] for cell in other] + [""] * (len(names) - len(other))
    for index in range(1, len(groups)):  # a merged cell is written in its first column only
        groups[index] = groups[index] or groups[index - 1]
    joined = [
        name if counts[name] < 2 else f"{group} {name}" if is_above else f"{name} {group}"
        for name, group in zip(names, groups, strict=False)
    ]
    return [name.strip() for name in joined] if len(set(joined)) > len(set(names)) else names
