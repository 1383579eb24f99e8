"""Whether the comma or the point in a column's numbers is the decimal mark."""

import re

import polars as pl

from sineless.data.reading.cells import GROUPING
from sineless.data.reading.schemas import DecimalMark
from sineless.data.reading.table import sample_of, spread
from sineless.data.reading.upload import Upload, quoted
from sineless.errors import InvalidError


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


def proven_mark(sample: list[str]) -> DecimalMark | None:
    text = "\n".join(sample)
    counts = {mark: len(proof.findall(text)) for mark, proof in _PROOFS.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _mixes_whole_and_grouped(sample: list[str], separator: str) -> bool:
    """987 beside 1,234. Decimals would have had all of their zeros, or else not always three digits."""
    grouped = sum(bool(re.match(_EITHER.format(separator), cell)) for cell in sample)
    return grouped >= 3 and any(re.fullmatch(r"\D*[1-9]\d?\d?\D*", cell) for cell in sample)


def refuse_thousands_points(cells: pl.Series, where: str, upload: Upload) -> None:
    sample = sample_of(cells)
    if upload.reading.delimiter != "comma" and _mixes_whole_and_grouped(sample, r"\."):
        raise _ambiguous(next(cell for cell in sample if "." in cell), where)


def settle_commas(texts: pl.Series, cells: pl.Series, where: str, upload: Upload) -> DecimalMark:
    """The decimal mark of a column whose sample proved nothing."""
    with_commas = texts.filter(texts.str.contains(",", literal=True))
    some = with_commas.gather(spread(len(with_commas), 5000)).to_list()
    if not some:
        return "point"
    mark = proven_mark(some)
    mixed = _mixes_whole_and_grouped(sample_of(cells) + some[:3], ",")
    if mark is None and mixed != (upload.reading.delimiter == "semicolon"):
        mark = "point" if mixed else "comma"  # semicolons are used where commas are decimal
    if mark is None and upload.reading.date_order == "mdy":
        mark = "point"  # where the month comes first, commas separate thousands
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
