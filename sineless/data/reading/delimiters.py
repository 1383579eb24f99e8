"""What separates the cells of a text, given that a comma or a blank may be part of a number."""

import csv
import re

import numpy as np

from sineless.data.reading import cells
from sineless.data.reading.lines import Lines, split
from sineless.data.reading.schemas import Delimiter
from sineless.data.reading.table import spread
from sineless.data.reading.upload import Upload, no_numbers, quoted
from sineless.errors import InvalidError

# In order of preference: a tab or a semicolon is never part of a number, but a comma may be.
_DELIMITERS: dict[str, Delimiter] = {
    "\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", " ": "space",
}  # fmt: skip
CHARACTERS = {name: character for character, name in _DELIMITERS.items()} | {"none": "\x1f"}
_GROUPED = r"-?\d{1,3}(?:[,. \u00a0\u202f]\d{3})+(?:[.,]\d+)?"
_ONE_NUMBER = rf"{_GROUPED}|-?\d+(?:,\d+(?:[eE][-+]?\d+)?)?|-?\d+\.\d+"
_SPACED_DECIMAL_COMMAS = r"([-\d.:/]+ +)*-?\d+,\d+( +-?\d+(,\d+)?)+|[\d./-]{8,} +-?\d+,\d+"
_TABS_AND_BLANKS = r"\t[^\t]*\d +-?\d+\.\d+(\s|$)"
_SAMPLED_BYTES = 2000


def sample_lines(lines: Lines) -> list[str]:
    """The beginnings of some lines that hold numbers."""
    sample = [
        lines.get(i, _SAMPLED_BYTES).lstrip(" \t").rstrip(" ")
        for i in spread(lines.count, 200).tolist()
    ]
    return [line for line in sample if re.search(r"\d", line) and not cells.is_comment(line)]


def find_delimiter(lines: Lines, upload: Upload) -> Delimiter:
    sample = sample_lines(lines)
    if not sample:
        raise no_numbers()
    # Titles and ragged rows mislead the sniffer, so it is shown one typical line of data.
    typical = sorted(sample, key=lambda line: sum(map(str.isdigit, line)))[len(sample) * 3 // 5]
    ends_after_first_cell = re.fullmatch(r"[^,;|\t]*[-/:][^,;|\t]*[,;|\t]+|\d+[,;|\t]+", typical)
    if ends_after_first_cell:  # a time whose values are missing
        return _sniff(typical)
    typical, *sample = (line.rstrip(",;|\t") for line in (typical, *sample))
    name = _sniff(typical)
    if name == "tab" and re.search(_TABS_AND_BLANKS, typical):
        return "space"
    return _within_numbers(name, sample, lines, upload) if name in ("comma", "space") else name


def _sniff(line: str) -> Delimiter:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    # The blank at the end is the delimiter of a file that has no other.
    shown = re.sub(r'"[^"]*"|[\'"]', "x", line) + " "
    return _DELIMITERS[sniffer.sniff(shown, "".join(_DELIMITERS)).delimiter]


def _within_numbers(name: Delimiter, sample: list[str], lines: Lines, upload: Upload) -> Delimiter:
    """The comma in 14,63 and the blank in 1 463 may be part of a single number."""
    wordless = [line for line in sample if not re.search(r"[a-df-zA-DF-Z]{2}", line)]
    rows = [re.sub(r'"[^"]*"', "x", row) for row in wordless or sample]
    if name == "space" and sum(" " in row for row in rows) <= len(rows) // 10:
        has_several = any(re.fullmatch(r"[-\d.]+( +[-\d.]+)+", row) for row in rows[1:])
        return "space" if has_several else "none"
    if name == "comma" and _share(rows, _SPACED_DECIMAL_COMMAS) >= 0.9:
        return "none" if _share(rows, _ONE_NUMBER) == 1 else "space"
    if _share(rows, _ONE_NUMBER) < 0.9:
        return name
    numbers = [row for row in rows if re.fullmatch(_ONE_NUMBER, row)]
    return "none" if _is_one_column(name, numbers, lines, upload) else name


def _is_one_column(name: Delimiter, rows: list[str], lines: Lines, upload: Upload) -> bool:
    """Each of the `rows` can be read as one number."""
    separator = CHARACTERS[name]
    head = [lines.get(i, _SAMPLED_BYTES).strip().rstrip(",;|") for i in range(min(lines.count, 50))]
    first = next((i for i, line in enumerate(head) if re.fullmatch(_ONE_NUMBER, line)), 0)
    names = len(split(head[first - 1], separator)) if first else 0
    has_leading_zeros = any(re.search(rf"{separator}0\d", row) for row in rows)
    is_uneven = len({row.count(separator) for row in rows}) > 1
    counts_up = _counts_up([line.split(separator)[0] for line in head[first:]])
    if names > 1 and not is_uneven and (counts_up or not has_leading_zeros):
        return False
    if has_leading_zeros or is_uneven or names == 1 or upload.asked.decimal == "comma":
        return True
    if counts_up:
        return False
    raise InvalidError(
        "delimiter",
        f"{quoted(rows[0])} can be one number (delimiter=none) or several columns "
        f"(delimiter={name}). Choose.",
    )


def _share(rows: list[str], pattern: str) -> float:
    return sum(bool(re.fullmatch(pattern, row)) for row in rows) / len(rows)


def _counts_up(texts: list[str]) -> bool:
    steps = np.diff([int(text) for text in texts if text.isdecimal()])
    return len(steps) > 1 and bool(steps[0] > 0 and (steps == steps[0]).all())
