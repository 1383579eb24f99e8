"""Delimited text to a table."""

import csv
import re
from collections.abc import Callable

import charset_normalizer
import numpy as np
import polars as pl

from app.analysis.arrays import Ints
from app.datasets.reading import cells
from app.datasets.reading.body import check_width, find_body, no_numbers, tidy
from app.datasets.reading.schemas import Delimiter
from app.datasets.reading.table import Table, spread
from app.datasets.reading.upload import Upload, quoted
from app.errors import InvalidError, MediaTypeError

# Left free to choose, the library takes cp1252 for Cyrillic.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
# In order of preference: a tab or a semicolon is never part of a number, but a comma may be.
_DELIMITERS: dict[str, Delimiter] = {
    "\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", " ": "space",
}  # fmt: skip
_CHARACTERS = {name: character for character, name in _DELIMITERS.items()} | {"none": "\x1f"}
_GROUPED = r"-?\d{1,3}(?:[,. \u00a0\u202f]\d{3})+(?:[.,]\d+)?"
_ONE_NUMBER = re.compile(rf"{_GROUPED}|-?\d+(?:,\d+(?:[eE][-+]?\d+)?)?|-?\d+\.\d+")
_SAMPLED_BYTES = 2000


def as_utf8(content: bytes, upload: Upload) -> bytes:
    """With a line feed, or a carriage return and a line feed, ending each line."""
    encodings = [upload.asked.encoding] if upload.asked.encoding else _ENCODINGS
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=encodings, threshold=1, preemptive_behaviour=False
    )
    # The library ranks by how much like prose the text looks, which says little about numbers.
    match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
    if match is None or "\0" in (text := str(match).rstrip("\0\x1a")):
        raise InvalidError(
            "encoding",
            f"the file is not text in {', '.join(encodings)}. Name its encoding, or send CSV, .xlsx, "
            ".npy, .ts or Parquet.",
        )
    upload.reading.encoding = match.encoding
    if text[:100].lstrip().startswith(("{", "<", "[[")) and text[-100:].rstrip()[-1] in "}>]":
        raise MediaTypeError(
            "The file is JSON or HTML, not a table. Send JSON as the body, with 'Content-Type: "
            "application/json'."
        )
    if "\r" in text and text.count("\r") != text.count("\r\n"):
        text = re.sub(r"\r+\n|\r", "\n", text)
    return text.encode()


class Lines:
    """A text's lines, without a copy of each."""

    def __init__(self, content: bytes, upload: Upload) -> None:
        upload.check_cells(content.count(b"\n"), 1)
        self.content = content
        self.starts = np.concatenate([[0], self.places("\n") + 1, [len(content) + 1]])
        self.count = len(self.starts) - 1

    def places(self, character: str) -> Ints:
        return np.flatnonzero(np.frombuffer(self.content, np.uint8) == ord(character))

    def get(self, index: int, most: int = 1 << 40) -> str:
        start, end = self.starts[index], self.starts[index + 1] - 1
        return self.content[start : min(end, start + most)].decode(errors="ignore").rstrip("\r")

    def between(self, first: int, end: int) -> bytes:
        return self.content[self.starts[first] : self.starts[end]]


def read(content: bytes, upload: Upload) -> Table:
    lines = Lines(_join_wrapped_names(content.rstrip()), upload)
    name = upload.reading.delimiter = upload.asked.delimiter or _find_delimiter(lines, upload)
    delimiter = _CHARACTERS[name]
    if name == "space":
        lines = Lines(_squeeze_blanks(lines.content), upload)
    if lines.count == 1 and upload.asked.layout != "rows" and upload.asked.header_row is None:
        # One row of values is the same series as one column.
        lines = Lines(lines.content.replace(delimiter.encode(), b"\n"), upload)
    upload.check_cells(
        1, max(map(_counter(lines, delimiter), spread(lines.count, 60).tolist())) + 1
    )
    try:
        body = find_body(lines.count, lambda i: _split(lines.get(i), delimiter), upload)
        columns = _read_columns(lines, body.first, body.end, delimiter, upload)
    except (csv.Error, pl.exceptions.ComputeError):
        raise _badly_quoted(lines) from None
    header = (body.header + [""] * len(columns))[: len(columns)]
    table = Table(columns, header, np.arange(body.first, body.first + len(columns[0])) + 1)
    table = tidy(table, upload)
    check_width(table, upload)
    return table


def _counter(lines: Lines, delimiter: str) -> Callable[[int], int]:
    return lambda i: lines.content.count(delimiter.encode(), lines.starts[i], lines.starts[i + 1])


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "), [])


def _join_wrapped_names(content: bytes) -> bytes:
    """A spreadsheet's header cell may hold a line break."""
    head = content[:_SAMPLED_BYTES]
    joined = re.sub(
        rb'(?<![^\n,;\t])"[^"]{0,200}"(?=[\r\n,;\t])',
        lambda cell: re.sub(rb"\r?\n", b" ", cell[0]),
        head,
    )
    return content if joined == head else joined + content[_SAMPLED_BYTES:]


def _squeeze_blanks(content: bytes) -> bytes:
    if not any(blanks in content for blanks in (b"  ", b"\t", b"\n ", b" \n", b" \r")):
        return content.lstrip(b" ")
    text = pl.Series([content]).cast(pl.String).str.replace_all(r"[ \t\r]+", " ")
    squeezed: bytes = text.cast(pl.Binary)[0]
    return squeezed.replace(b"\n ", b"\n").replace(b" \n", b"\n").lstrip(b" ")


def _find_delimiter(lines: Lines, upload: Upload) -> Delimiter:
    sample = [lines.get(i, _SAMPLED_BYTES).strip(" \t") for i in spread(lines.count, 200).tolist()]
    sample = [
        line for line in sample if re.search(r"\d", line) and not re.match(cells.COMMENT, line)
    ]
    if not sample:
        raise no_numbers()
    # Titles and ragged rows mislead the sniffer, so it is shown one typical line of data. The
    # blank at its end is the delimiter of a file that has no other.
    typical = sorted(sample, key=lambda line: sum(map(str.isdigit, line)))[len(sample) * 3 // 5]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    shown = re.sub(r'"[^"]*"|[\'"]', "x", typical).rstrip(",;|") + " "
    name = _DELIMITERS[sniffer.sniff(shown, "".join(_DELIMITERS)).delimiter]
    if name == "tab" and re.search(r"\t[^\t]*\d +-?\d+\.\d+(\s|$)", typical):
        return "space"
    return _within_numbers(name, sample, lines, upload) if name in ("comma", "space") else name


def _within_numbers(name: Delimiter, sample: list[str], lines: Lines, upload: Upload) -> Delimiter:
    """The comma in 14,63 and the blank in 1 463 may be part of a single number."""
    separator = _CHARACTERS[name]
    rows = [line for line in sample if not re.search(r"[a-df-zA-DF-Z]{2}", line)] or sample
    rows = [re.sub(r'"[^"]*"', "x", row) for row in rows]
    if name == "space" and sum(" " in row for row in rows) <= len(rows) // 10:
        return (
            "space"
            if any(re.fullmatch(r"[-\d.]+( +[-\d.]+)+", row) for row in rows[1:])
            else "none"
        )
    if name == "comma" and _mostly(
        rows, r"([-\d.:/]+ +)*-?\d+,\d+( +-?\d+(,\d+)?)+|[\d./-]{8,} +-?\d+,\d+"
    ):
        return "none" if _mostly(rows, _ONE_NUMBER.pattern, 1) else "space"
    if not _mostly(rows, _ONE_NUMBER.pattern):
        return name
    rows = [row for row in rows if _ONE_NUMBER.fullmatch(row)]
    head = [lines.get(index, _SAMPLED_BYTES).strip() for index in range(min(lines.count, 50))]
    first = next((i for i, line in enumerate(head) if _ONE_NUMBER.fullmatch(line)), 0)
    header = _split(head[first - 1], separator) if first else []
    padded = any(re.search(rf"{separator}0\d", row) for row in rows)
    uneven = len({row.count(separator) for row in rows}) > 1
    counts_up = _counts_up([line.split(separator)[0] for line in head[first:]])
    if len(header) > 1 and not uneven and (counts_up or not padded):
        return name
    if padded or uneven or len(header) == 1 or upload.asked.decimal == "comma":
        return "none"
    if counts_up:
        return name
    raise InvalidError(
        "delimiter",
        f"{quoted(rows[0])} can be one number (delimiter=none) or several columns "
        f"(delimiter={name}). Choose.",
    )


def _mostly(rows: list[str], pattern: str, share: float = 0.9) -> bool:
    return sum(bool(re.fullmatch(pattern, row)) for row in rows) >= share * len(rows)


def _counts_up(texts: list[str]) -> bool:
    steps = np.diff([int(text) for text in texts if text.isdecimal()])
    return len(steps) > 1 and bool(steps[0] > 0 and (steps == steps[0]).all())


def _read_columns(
    lines: Lines, first: int, end: int, delimiter: str, upload: Upload
) -> list[pl.Series]:
    content = lines.between(first, end)
    upload.check_cells(content.count(delimiter.encode()), 1)
    ends = np.searchsorted(lines.places(delimiter), lines.starts[first : end + 1])
    width = int(np.diff(ends).max()) + 1
    upload.check_cells(end - first, width)
    if b'"' in content and delimiter != " ":
        content = content.replace(f'{delimiter} "'.encode(), f'{delimiter}"'.encode())
    frame = pl.read_csv(
        content,
        has_header=False,
        separator=delimiter,
        schema=dict.fromkeys(map(str, range(width)), pl.String),
        missing_columns="insert",
        # A lone quote inside a cell, as in 5" of rain, is only a character.
        quote_char='"'
        if re.search(b"(?:^|[\n" + delimiter.encode() + b'])"', content if b'"' in content else b"")
        else None,
    )
    columns = frame.get_columns()
    while len(columns) > 1 and columns[-1].null_count() == frame.height:
        columns.pop()
    return columns


def _badly_quoted(lines: Lines) -> InvalidError:
    quotes = np.diff(np.searchsorted(lines.places('"'), lines.starts))
    where = "".join(f"line {index + 1} " for index in np.flatnonzero(quotes % 2)[:1])
    return InvalidError(
        "file", f"{where}has a stray quote or an overlong cell. Put quotes around whole cells only."
    )
