"""Columns of numbers, however they are written."""

import re
from typing import Literal

import numpy as np
import polars as pl

from app.analysis.arrays import Floats, Ints
from app.analysis.parameters import LARGEST_VALUE
from app.datasets.reading.cells import CURRENCY, GAP, GROUPING, UNIT
from app.datasets.reading.schemas import DecimalMark
from app.datasets.reading.table import WIDE, Table, sample_of, spread
from app.datasets.reading.upload import Upload, listed, quoted
from app.errors import InvalidError


def _proof(mark: str, other: str) -> re.Pattern[str]:
    """Matches a number that only `mark` can be the decimal mark of."""
    return re.compile(
        rf"{mark}(\d\d?|\d{{4,}})(?![\d.,])|(?<![\d.,])(0?|\d{{4,}}){mark}\d|{other}\d{{3}}[.,]\d"
        rf"|\d{GROUPING}\d{{3}}{mark}\d|{mark}\d+[eE][-+\d]"
    )


_PROOFS: dict[DecimalMark, re.Pattern[str]] = {
    "point": _proof(r"\.", ","),
    "comma": _proof(",", r"\."),
}
_EITHER = r"^\D*[1-9]\d?\d?{}\d{{3}}\D*$"
_MULTIPLIERS = {"k": "e3", "K": "e3", "M": "e6", "B": "e9"}


class Numbers:
    """Reads a table's columns, each once."""

    def __init__(self, table: Table, upload: Upload) -> None:
        self._table, self._upload = table, upload
        self._read: dict[int, Floats] = {}
        self._marks = {i: _proven_mark(table.samples.get(i, [])) for i in table.of_kind("number")}
        proven = set(self._marks.values()) - {None}
        self._usual = upload.asked.decimal or (proven.pop() if len(proven) == 1 else None)
        upload.reading.decimal = self._usual

    def glance(self, index: int) -> Floats:
        """A column as far as it can be read, for finding its role. Nothing is refused or noted."""
        if index not in self._read:
            silent = Upload(
                self._upload.asked,
                self._upload.settings,
                self._upload.reading.model_copy(deep=True),
            )
            return self._parse([index], silent, "lenient")
        return self._read[index]

    def column(self, index: int) -> Floats:
        if index not in self._read:
            self._read[index] = self._parse([index], self._upload, "strict")
        return self._read[index]

    def block(self, indices: list[int]) -> Floats:
        """(columns, rows)"""
        if len(indices) > WIDE:
            return self._parse(indices, self._upload, "strict").reshape(len(indices), -1)
        if len(indices) == 1:
            return self.column(indices[0])[None]
        return np.array([self.column(index) for index in indices])

    def _parse(
        self, indices: list[int], upload: Upload, manner: Literal["strict", "lenient"]
    ) -> Floats:
        table, first = self._table, indices[0]
        columns = [table.columns[index] for index in indices]
        if len({column.dtype for column in columns}) > 1:
            kind = pl.Float64 if all(c.dtype.is_numeric() for c in columns) else pl.String
            columns = [column.cast(kind) for column in columns]
        cells = pl.concat(columns, rechunk=False)
        mark = upload.asked.decimal or self._marks.get(first) or self._usual
        where = table.title(first) if len(indices) == 1 else "the values"
        reported = len(upload.reading.notes)
        values, unread = parse_numbers(cells, mark, where, upload, lenient=manner == "lenient")
        for position in unread[:1].tolist() if manner == "strict" else ():
            column, row = divmod(position, table.height)
            raise unreadable(
                cells[position], f"line {table.lines[row]}, {table.title(indices[column])}"
            )
        if len(indices) == 1 and not len(unread) and mark and reported == len(upload.reading.notes):
            self._read[first] = values
        return values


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
        _refuse_thousands_points(cells, where, upload)
    if cells.dtype == pl.String and mark == "comma":
        quick = cells.set(cells.str.contains(".", literal=True).fill_null(False), None)
        quick = quick.str.replace(",", ".", literal=True)
    read = quick.cast(pl.Float64, strict=False)
    values, unread = read.to_numpy(writable=True), np.empty(0, dtype=np.int64)
    if read.null_count() > cells.null_count():
        rest = (read.is_null() & cells.is_not_null()).arg_true().to_numpy().astype(np.int64)
        texts = cells.gather(rest).cast(pl.String).str.strip_chars()
        if mark is None:
            mark = "point" if lenient else _settle_commas(texts, cells, where, upload)
        values[rest], failed = _parse_slowly(texts, mark, where, upload)
        unread = rest[failed]
    if max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) > LARGEST_VALUE:
        if (endless := np.isinf(values)).any():
            upload.note(f"{endless.sum()} infinite values in {where} were read as gaps.")
            values[endless] = np.nan
        unread = np.union1d(unread, np.flatnonzero(np.abs(values) > LARGEST_VALUE))
    return values, unread


def _proven_mark(sample: list[str]) -> DecimalMark | None:
    text = "\n".join(sample)
    counts = {mark: len(proof.findall(text)) for mark, proof in _PROOFS.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _mixes_whole_and_grouped(sample: list[str], separator: str) -> bool:
    """987 beside 1,234. Decimals would have had all of their zeros, or else not always three digits."""
    grouped = sum(bool(re.match(_EITHER.format(separator), cell)) for cell in sample)
    return grouped >= 3 and any(re.fullmatch(r"\D*[1-9]\d?\d?\D*", cell) for cell in sample)


def _refuse_thousands_points(cells: pl.Series, where: str, upload: Upload) -> None:
    sample = sample_of(cells)
    if upload.reading.delimiter != "comma" and _mixes_whole_and_grouped(sample, r"\."):
        raise _ambiguous(next(cell for cell in sample if "." in cell), where)


def _settle_commas(texts: pl.Series, cells: pl.Series, where: str, upload: Upload) -> DecimalMark:
    """The decimal mark of a column whose sample proved nothing."""
    with_commas = texts.filter(texts.str.contains(",", literal=True))
    some = with_commas.gather(spread(len(with_commas), 5000)).to_list()
    if not some:
        return "point"
    mark = _proven_mark(some)
    mixed = _mixes_whole_and_grouped(sample_of(cells) + some[:3], ",")
    if mark is None and mixed != (upload.reading.delimiter == "semicolon"):
        mark = "point" if mixed else "comma"  # semicolons are used where commas are decimal
    if mark is None:
        raise _ambiguous(some[0], where)
    upload.reading.decimal = mark
    return mark


def _ambiguous(cell: str, where: str) -> InvalidError:
    marks = ("point", "comma") if "." in cell else ("comma", "point")
    return InvalidError(
        "decimal",
        f"in {where}, {quoted(cell)} can have three decimals (decimal={marks[0]}) or a thousands "
        f"separator (decimal={marks[1]}). Choose.",
    )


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
    for unit in texts.str.extract(rf"\d\s?({UNIT})$").drop_nulls().head(1):
        texts = texts.str.strip_suffix(unit).str.strip_chars()
        upload.note(f"The unit {quoted(unit)} was dropped from {where}.")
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
