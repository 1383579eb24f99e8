"""Text whose columns are set apart by blanks, to text with one blank between cells."""

import re

import numpy as np
import polars as pl

from app.datasets.reading.lines import Lines
from app.datasets.reading.table import spread
from app.datasets.reading.upload import Upload

# A number that fills its column touches the one before: 1.5-999.9, or 2011-999.9.
_TOUCHING = r"(?m)(\.\d{1,3}|^ *\d{4})(-\d+\.)"
_SEARCHED_BYTES = 20_000


def single_spaced(lines: Lines, upload: Upload) -> Lines:
    content = lines.content
    ends = content[:_SEARCHED_BYTES] + content[-_SEARCHED_BYTES:]
    touches = re.search(_TOUCHING.encode(), ends) is not None
    if not touches and not any(run in content for run in (b"  ", b"\t", b"\n ", b" \n", b" \r")):
        return Lines(content.lstrip(b" "), upload)
    text = pl.Series([content]).cast(pl.String)
    for _ in range(2 if touches else 0):  # matches overlap, so one pass finds every other
        text = text.str.replace_all(_TOUCHING, "$1 $2")
    squeezed: bytes = text.str.replace_all(r"[ \t\r]+", " ").cast(pl.Binary)[0]
    squeezed = squeezed.replace(b"\n ", b"\n").replace(b" \n", b"\n").lstrip(b" ")
    return _with_blank_cells(Lines(squeezed, upload), lines, upload)


def _with_blank_cells(squeezed: Lines, aligned: Lines, upload: Upload) -> Lines:
    """Where the columns line up, a short row's cells stay in the columns that they stand in."""
    widths = squeezed.widths(" ")
    usual = int(np.quantile(widths, 0.7, method="higher"))
    short, full = np.flatnonzero((widths > 1) & (widths < usual)), np.flatnonzero(widths == usual)
    if not len(short):
        return squeezed
    later = full[len(full) // 3 :]  # past any titles and the header
    layouts = [_cells_by_end(aligned.get(i)) for i in later[spread(len(later), 20)].tolist()]
    ends = max((list(one) for one in layouts), key=[list(one) for one in layouts].count)
    if sum(list(one) == ends for one in layouts) < 0.8 * len(layouts):
        return squeezed
    rows, places = squeezed.content.split(b"\n"), set(ends)
    for index in short.tolist():
        found = _cells_by_end(aligned.get(index))
        if found.keys() <= places and ends[0] in found:
            rows[index] = " ".join(found.get(end, "") for end in ends).rstrip().encode()
    return Lines(b"\n".join(rows), upload)


def _cells_by_end(line: str) -> dict[int, str]:
    return {cell.end(): cell[0] for cell in re.finditer(r"\S+", line)}
