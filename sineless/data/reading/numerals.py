"""Cells to numbers, however they are written."""

import numpy as np
import polars as pl

from sineless.data.reading.cells import CURRENCY, FOOTNOTE, GAP, GROUPING, UNIT
from sineless.data.reading.decimal_marks import refuse_thousands_points, settle_commas
from sineless.data.reading.schemas import DecimalMark
from sineless.data.reading.upload import Upload, listed, quoted
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats, Ints
from sineless.options import LARGEST_VALUE

_MULTIPLIERS = {"k": "e3", "K": "e3", "M": "e6", "B": "e9"}


def unreadable(cell: object, where: str) -> InvalidError:
    return InvalidError(
        "file",
        f"{where} holds {quoted(cell)}, which is not a number of at most {LARGEST_VALUE:g} in the "
        "column's own style. Correct it, call it a gap with missing=, or choose other columns with "
        "value_column=.",
    )


def parse_numbers(
    cells: pl.Series, mark: DecimalMark | None, where: str, upload: Upload, lenient: bool = False
) -> tuple[Floats, Ints]:
    """The values, with NaN for a gap, and the positions of the cells that could not be read."""
    quick = cells
    if cells.dtype == pl.String and not lenient and mark is None:
        refuse_thousands_points(cells, where, upload)
    if cells.dtype == pl.String and mark == "comma":
        quick = cells.set(cells.str.contains(".", literal=True).fill_null(False), None)
        quick = quick.str.replace(",", ".", literal=True)
    read = quick.cast(pl.Float64, strict=False)
    values, unread = read.to_numpy(writable=True), np.empty(0, dtype=np.int64)
    if read.null_count() > cells.null_count():
        rest = (read.is_null() & cells.is_not_null()).arg_true().to_numpy().astype(np.int64)
        texts = cells.gather(rest).cast(pl.String).str.strip_chars()
        if mark is None:
            mark = "point" if lenient else settle_commas(texts, cells, where, upload)
        values[rest], failed = _parse_slowly(texts, mark, where, upload)
        unread = rest[failed]
    if max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) > LARGEST_VALUE:
        if (endless := np.isinf(values)).any():
            upload.note(f"{endless.sum()} infinite values in {where} were read as gaps.")
            values[endless] = np.nan
        too_large = np.flatnonzero(np.abs(values) > LARGEST_VALUE)
        values[too_large], unread = np.nan, np.union1d(unread, too_large)
    return values, unread


def _parse_slowly(
    texts: pl.Series, mark: DecimalMark, where: str, upload: Upload
) -> tuple[Floats, Ints]:
    read = _without_grouping(texts, mark).cast(pl.Float64, strict=False)
    values = read.to_numpy(writable=True)
    rest = read.is_null() & ~texts.str.contains(GAP) & ~texts.is_in(upload.asked.missing)
    wordy = rest & ~texts.str.contains(r"\d")
    if wordy.any():
        found = listed(texts.filter(wordy).unique(maintain_order=True).head(6), 5)
        upload.note(f"{wordy.sum()} cells of text in {where} were read as gaps: {found}.")
    places = (rest & ~wordy).arg_true().to_numpy().astype(np.int64)
    if len(places):
        bare = _without_ornaments(texts.gather(places), where, upload)
        values[places] = _without_grouping(bare, mark).cast(pl.Float64, strict=False).to_numpy()
    return values, places[np.isnan(values[places])]


def _without_grouping(texts: pl.Series, mark: DecimalMark) -> pl.Series:
    thousands, decimal = (",", r"\.") if mark == "point" else (r"\.", ",")
    grouped = (
        rf"^-?[1-9]\d?\d?(?:{thousands}\d{{2,3}})*{thousands}\d{{3}}(?:{decimal}\d*)?(?:e\d)?$"
    )
    is_grouped = texts.str.contains(grouped)
    if is_grouped.any():
        texts = texts.str.replace_all(thousands[-1], "", literal=True).zip_with(is_grouped, texts)
    return texts.str.replace(",", ".", literal=True)


def _without_ornaments(texts: pl.Series, where: str, upload: Upload) -> pl.Series:
    """Currencies, units, accountants' signs and K for thousands."""
    texts = texts.str.replace(rf"^([-+\u2212(]?){CURRENCY}\s?", "$1")
    for letter, exponent in _MULTIPLIERS.items():
        texts = texts.str.replace(rf"(\d){letter}$", f"${{1}}{exponent}")
    # Only one unit is dropped: a column of both kW and MW is not one series.
    units = texts.str.extract(rf"\d\s?({UNIT})$").drop_nulls()
    for unit in units.head(1):
        texts = texts.str.strip_suffix(unit).str.strip_chars()
        upload.note(f"The unit {quoted(unit)} was dropped from {where}.")
    if units.is_empty() and (marked := texts.str.contains(rf"\d{FOOTNOTE}$").sum()):
        texts = texts.str.replace(rf"(\d){FOOTNOTE}$", "$1")
        upload.note(f"Footnote marks were dropped from {marked} numbers in {where}.")
    if bounds := texts.str.contains("^[<>]").sum():
        upload.note(f"{bounds} bounds such as <1 in {where} were read as the bound itself.")
    for pattern, replacement in (
        (r"^['<>] ?", ""),
        (r"^[\u2212\u2013]", "-"),
        (r"^\((.+)\)$|^(.+)-$", "-$1$2"),
        (r"^(-?[\d.]+)[dD]([-+]\d+)$", "${1}e$2"),
    ):
        texts = texts.str.replace(pattern, replacement)
    spaced = texts.str.contains(rf"^-?\d{{1,3}}(?:{GROUPING}\d{{3}})+(?:[.,]\d*)?$")
    return texts.str.replace_all(GROUPING, "").zip_with(spaced, texts).str.normalize("NFKC")
