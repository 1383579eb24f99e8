"""Delimited text to a table."""

import csv
import re

import charset_normalizer
import numpy as np
import polars as pl

from sineless.data.reading.body import find_body
from sineless.data.reading.delimiters import CHARACTERS, find_delimiter, sample_lines
from sineless.data.reading.lines import Lines, occurrences, split
from sineless.data.reading.spaced import single_spaced
from sineless.data.reading.table import Table, spread
from sineless.data.reading.tidying import tidy
from sineless.data.reading.upload import Upload, quoted
from sineless.errors import InvalidError, MediaTypeError
from sineless.limits import check_size

# Left free to choose, the library takes cp1252 for Cyrillic.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_HEADER_BYTES = 2000
_FEW_LINES = 2_000_000


def check_lines(content: bytes, upload: Upload) -> None:
    """Called before decoding, since a small compressed file can hold a vast number of lines."""
    count = occurrences(content, "\n")
    if count <= _FEW_LINES:
        return
    has_room_for_two_cells = len(content) >= 4 * count
    longest = 1 if has_room_for_two_cells else count - 1
    check_size(1, count, longest, upload.limits, "file")
    if len(content) - count - occurrences(content, "\r") < count / 50:
        raise InvalidError(
            "file",
            f"has {count:,} lines, nearly all empty; the limit for such a file is {_FEW_LINES:,}. "
            "Remove the empty ones.",
        )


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
    if _is_markup(text):
        raise MediaTypeError(
            "The file is JSON or HTML, not a table. Send JSON as the body, with 'Content-Type: "
            "application/json'."
        )
    if "\r" in text and text.count("\r") != text.count("\r\n"):
        text = re.sub(r"\r+\n|\r", "\n", text)
    return text.encode()


def _is_markup(text: str) -> bool:
    opens = re.match(r"\s*(?:[{<]|\[\s*[\[{])", text[:100]) is not None
    return opens and text[-100:].rstrip().endswith(("}", ">", "]"))


def read(content: bytes, upload: Upload) -> Table:
    # A spreadsheet may write empty rows down to its very last.
    content = _without_brackets(content.rstrip(b",;\t\r\n "))
    lines = Lines(_join_wrapped_names(content), upload)
    name = upload.reading.delimiter = upload.asked.delimiter or find_delimiter(lines, upload)
    delimiter = CHARACTERS[name]
    lines = _without_terminators(lines, delimiter, upload)
    if name == "space":
        lines = single_spaced(lines, upload)
    if (
        lines.count == 1
        and upload.asked.layout not in ("rows", "distances")
        and not upload.asked.header_row
    ):
        # One row of values is the same series as one column.
        lines = Lines(lines.content.replace(delimiter.encode(), b"\n"), upload)
    for index in spread(lines.count, 60).tolist():
        upload.check_cells(1, lines.between(index, index + 1).count(delimiter.encode()) + 1)
    try:
        body = find_body(lines.count, lambda i: split(lines.get(i), delimiter), upload)
        columns = _read_columns(lines, body.first, body.end, delimiter, upload)
    except csv.Error, pl.exceptions.ComputeError, pl.exceptions.SchemaError:
        raise _badly_quoted(lines) from None
    header = (body.header + [""] * len(columns))[: len(columns)]
    table = Table(columns, header, np.arange(body.first, body.first + len(columns[0])) + 1)
    table = tidy(table, upload)
    if name == "comma":
        _refuse_split_numbers(table)
    return table


def _without_brackets(content: bytes) -> bytes:
    """A list of numbers, as a program prints it."""
    is_list = content.endswith(b"]") and re.match(rb"\[\s*-?[\d.]", content)
    return content[1:-1].rstrip() if is_list and content.count(b"[") == 1 else content


def _join_wrapped_names(content: bytes) -> bytes:
    """A spreadsheet's header cell may hold a line break."""
    head = content[:_HEADER_BYTES]
    joined = re.sub(
        rb'(?<![^\n,;\t])"[^"]{0,200}"(?=[\r\n,;\t])',
        lambda cell: re.sub(rb"\r?\n", b" ", cell[0]),
        head,
    )
    return content if joined == head else joined + content[_HEADER_BYTES:]


def _without_terminators(lines: Lines, delimiter: str, upload: Upload) -> Lines:
    """Some programs end every line with a comma or a semicolon that separates nothing."""
    sample = sample_lines(lines)
    for mark in {",", ";"} - {delimiter}:
        if sum(line.endswith(mark) for line in sample) > 0.6 * len(sample):
            content = lines.content.replace(b"\r", b"").replace(f"{mark}\n".encode(), b"\n")
            return Lines(content.removesuffix(mark.encode()), upload)
    return lines


def _read_columns(
    lines: Lines, first: int, end: int, delimiter: str, upload: Upload
) -> list[pl.Series]:
    content = lines.between(first, end)
    upload.check_cells(occurrences(content, delimiter), 1)
    width = int(lines.widths(delimiter)[first:end].max())
    upload.check_cells(end - first, width)
    is_quoted = False
    if b'"' in content:
        if delimiter != " ":
            content = content.replace(f'{delimiter} "'.encode(), f'{delimiter}"'.encode())
        # A lone quote inside a cell, as in 5" of rain, is only a character.
        is_quoted = content.startswith(b'"') or any(
            f'{start}"'.encode() in content for start in ("\n", delimiter)
        )
    frame = pl.read_csv(
        content,
        has_header=False,
        separator=delimiter,
        schema=dict.fromkeys(map(str, range(width)), pl.String),
        missing_columns="insert",
        quote_char='"' if is_quoted else None,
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


def _refuse_split_numbers(table: Table) -> None:
    """A row with more cells than the header has names was split in the wrong place."""
    named = max((i + 1 for i, name in enumerate(table.header) if name), default=len(table.header))
    if named == 1:
        return
    for index in range(named, min(named + 3, len(table.columns))):
        # A note at the side of the table stands after an empty column.
        follows_a_cell = pl.Series(
            np.all([(table.texts(i) != "").to_numpy() for i in range(named, index + 1)], axis=0)
        )
        for row in (table.texts(index).str.contains(r"^\d") & follows_a_cell).arg_true().head(1):
            line = ",".join(table.cell(row, i) for i in range(max(index - 3, 0), index + 1))
            raise InvalidError(
                "file",
                f"line {table.lines[row]} has more cells than the header's {named}, near "
                f"{quoted(line)}. Put quotes around numbers that hold a comma, or name the column.",
            )
