"""Text whose columns are set apart by blanks, to text with one blank between cells."""

import re
from collections import Counter

import numpy as np
import polars as pl

from sineless.data.reading.lines import Lines
from sineless.data.reading.table import spread
from sineless.data.reading.upload import Upload

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
# A number that fills its column touches the one before: 1.5-999.9, or 2011-999.9.
_TOUCHING = (r"(?m)(\.\d{1,3}|^ *\d{4})(-\d+\.)", "$1 $2")
_REWRITES = [
    _TOUCHING,
    _TOUCHING,  # matches overlap, so one pass finds every other
    # The blanks within a time separate nothing.
    (r"(?i)(\d:\d\d) ([ap]m)\b", "$1$2"),
    (rf"(?m)^ *(\d\d?) ({_MONTH}) (\d{{4}})\b", "$1-$2-$3"),
    (rf"(?m)^ *({_MONTH}) +(\d\d?) (\d{{4}})\b", "$1-$2-$3"),
]
_SEARCHED_BYTES = 20_000


def single_spaced(lines: Lines, upload: Upload) -> Lines:
    content = lines.content
    ends = content[:_SEARCHED_BYTES] + content[-_SEARCHED_BYTES:]
    rewrites = [rewrite for rewrite in _REWRITES if re.search(rewrite[0].encode(), ends)]
    if not rewrites and not any(run in content for run in (b"  ", b"\t", b"\n ", b" \n", b" \r")):
        return Lines(content.lstrip(b" "), upload)
    text = pl.Series([content]).cast(pl.String)
    for pattern, replacement in [*rewrites, (r"[ \t\r]+", " ")]:
        text = text.str.replace_all(pattern, replacement)
    squeezed: bytes = text.cast(pl.Binary)[0]
    squeezed = squeezed.replace(b"\n ", b"\n").replace(b" \n", b"\n").lstrip(b" ")
    single = Lines(squeezed, upload)
    return single if rewrites else _with_blank_cells(single, lines, upload)


def _with_blank_cells(squeezed: Lines, aligned: Lines, upload: Upload) -> Lines:
    """Where the columns line up, a short row's cells stay in the columns that they stand in."""
    widths = squeezed.widths(" ")
    usual = int(np.quantile(widths, 0.7, method="higher"))
    short, full = np.flatnonzero((widths > 1) & (widths < usual)), np.flatnonzero(widths == usual)
    if not len(short):
        return squeezed
    later = full[len(full) // 3 :]  # past any titles and the header
    sampled = later[spread(len(later), 20)].tolist()
    layouts = Counter(tuple(_cells_by_end(aligned.get(index))) for index in sampled)
    ends, count = layouts.most_common(1)[0]
    if count < 0.8 * len(sampled):
        return squeezed
    rows, places = squeezed.content.split(b"\n"), set(ends)
    for index in short.tolist():
        found = _cells_by_end(aligned.get(index))
        if found.keys() <= places and ends[0] in found:
            rows[index] = " ".join(found.get(end, "") for end in ends).rstrip().encode()
    return Lines(b"\n".join(rows), upload)


def _cells_by_end(line: str) -> dict[int, str]:
    return {cell.end(): cell[0] for cell in re.finditer(r"\S+", line)}
