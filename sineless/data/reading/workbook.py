"""An .xlsx workbook to a table."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sineless.data.reading import cells
from sineless.data.reading.body import find_body
from sineless.data.reading.compression import check_expanded, refusing_damage
from sineless.data.reading.table import Table, position_of
from sineless.data.reading.tidying import tidy
from sineless.data.reading.upload import Upload, listed, no_numbers, quoted
from sineless.errors import InvalidError

# The library holds 32 bytes for every cell up to the farthest, filled or not.
_MOST_EMPTY_CELLS = 2_000_000
_MOST_CELLS = 50_000_000
_PIECE = 1 << 24
_LONG_TEXT = 200  # bytes
_SHARED_TEXT = rb"<(?:\w+:)?si[\s/>]"
_TEXT_CELL = r"""\st\s*=\s*["']s["'][^>]*>\s*<(?:\w+:)?v[^>]*>\s*\d+"""
_FILLED_CELL = r"""<(?:\w+:)?c\s(?:[^>]*\s)?r\s*=\s*["'][A-Za-z]+\d+["'](?:[^>]*[^/>])?>\s*<[^/]"""


def read(content: bytes, upload: Upload) -> Table:
    with refusing_damage():
        archive = zipfile.ZipFile(io.BytesIO(content))
        _check_extent(archive)
        _check_shared_texts(archive, upload)
    try:
        rows = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), upload)
    except (CalamineError, OverflowError, ValueError) as error:
        raise InvalidError(
            "file", f"is not a sound .xlsx workbook ({error}). Save it again."
        ) from None
    upload.check_cells(len(rows), len(rows[0]))
    body = find_body(len(rows), lambda index: list(map(_as_text, rows[index])), upload)
    rows = rows[body.first : body.end]
    columns = [_as_column([row[index] for row in rows]) for index in range(len(rows[0]))]
    header = (body.header + [""] * len(columns))[: len(columns)]
    return tidy(Table(columns, header, np.arange(body.first, body.end) + 1), upload)


def _pieces(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[pl.Series]:
    """A part's text, in pieces that overlap by more than a cell."""
    with archive.open(entry) as stream:
        overlap = b""
        while piece := stream.read(_PIECE):
            yield pl.Series([(overlap + piece).decode("latin-1")])
            overlap = piece[-1000:]


def _check_shared_texts(archive: zipfile.ZipFile, upload: Upload) -> None:
    """A text is stored once, but the library copies it for every cell that shows it."""
    for entry in (e for e in archive.filelist if "sharedstrings" in e.filename.lower()):
        starts = [found.start() for found in re.finditer(_SHARED_TEXT, archive.read(entry))]
        lengths = np.diff([*starts, entry.file_size])
        if lengths.max(initial=0) < _LONG_TEXT:
            continue
        size = 0
        for piece in (piece for part in archive.filelist for piece in _pieces(archive, part)):
            shown = piece.str.extract_all(_TEXT_CELL)[0].str.extract(r"(\d+)$")
            places = shown.cast(pl.Int64, strict=False).drop_nulls().to_numpy()
            check_expanded(size := size + int(lengths[places[places < len(lengths)]].sum()), upload)


def _check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet's declared size cannot be trusted, so its cells' addresses are looked at."""
    for entry in archive.filelist:
        height = width = filled = 0
        for piece in _pieces(archive, entry):
            found = piece.str.extract_all(_FILLED_CELL)[0]
            if len(found):
                rows = found.str.extract(r"""\sr\s*=\s*.[A-Za-z]+(\d+)""").cast(pl.Float64)
                letters = found.str.extract(r"""\sr\s*=\s*.([A-Za-z]{1,9})""").unique()
                height = max(height, int(min(rows.to_numpy().max(), 1e18)))
                width = max(width, *map(_column_number, letters))
                filled += len(found)
        if height * width > min(_MOST_EMPTY_CELLS + 20 * filled, _MOST_CELLS):
            raise InvalidError(
                "file",
                f"has a sheet of {height:,} rows by {width:,} columns with {filled:,} cells filled; "
                f"the limit is {_MOST_CELLS:,} cells, or {_MOST_EMPTY_CELLS:,} if nearly all are "
                "empty. Delete stray far-off cells, or save the table as CSV.",
            )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _choose_sheet(book: CalamineWorkbook, upload: Upload) -> list[list[Any]]:
    """The one sheet that holds a table of numbers, or that holds far more than any other."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if upload.asked.sheet is not None:
        every = [sheet.name for sheet in sheets]
        names = [every[position_of(upload.asked.sheet, every, "sheet", "sheet")]]
    sizes, best, most = {}, None, 0.0
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        top = sheet.to_python(nrows=100)
        numeric = sum(any(cells.kind_of(_as_text(c)) == "number" for c in row) for row in top)
        sizes[name] = numeric * max(sheet.height / 100, 1)
        if sizes[name] > most:
            best, most = sheet, sizes[name]
    if best is None:
        raise no_numbers()
    rivals = [name for name in names if sizes[name] > most / 4]
    if len(rivals) > 1:
        raise InvalidError(
            "sheet", f"the sheets {listed(rivals)} all hold tables. Choose with sheet=."
        )
    upload.reading.sheet = best.name
    for other in sheets:
        if other.name != best.name:
            upload.leave_out(f"Sheet {quoted(other.name)}.")
    rows = [row for row in best.iter_rows()]  # noqa: C416  (a loop lets other threads run)
    return rows


def _as_column(values: list[Any]) -> pl.Series:
    if set(map(type, values)) == {float}:
        return pl.Series(values, dtype=pl.Float64)
    return pl.Series([_as_text(value) or None for value in values], dtype=pl.String)


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + "0" * (text[-4:-3] == ".")  # so that 1.234 cannot pass for thousands
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(value)
