"""The .ts format of aeon and sktime: a series on each line, with colons between its channels."""

import re

import numpy as np
import polars as pl

from sineless.data.dataset import Dataset, numbered
from sineless.data.reading.assembly import as_scalars, without_empty
from sineless.data.reading.numerals import parse_numbers, unreadable
from sineless.data.reading.sentinels import clear_sentinels
from sineless.data.reading.upload import Upload, no_numbers
from sineless.data.recordings import Recordings, offsets_of, ranges
from sineless.errors import InvalidError
from sineless.limits import check_size

_DATA = re.compile(rb"^[ \t]*@data[ \t\r]*$", re.I | re.M)
_HEAD_BYTES = 1 << 18


def is_ts(content: bytes) -> bool:
    return b"@" in content[:_HEAD_BYTES] and _DATA.search(content, 0, _HEAD_BYTES) is not None


def read(content: bytes, upload: Upload) -> Dataset:
    head, data = _DATA.split(content, maxsplit=1)
    if re.search(rb"(?im)^\s*@attribute\s", head):
        raise InvalidError("file", "is ARFF or .tsf. Send the .ts, .tsv or CSV version of it.")
    check_size(
        data.count(b"\n") // 2, data.count(b",") + data.count(b":"), 1, upload.limits, "file"
    )
    lines = pl.Series([data]).cast(pl.String).str.split("\n")[0].str.strip_chars()
    kept = (lines != "") & ~lines.str.starts_with("#")
    numbers, lines = kept.arg_true().to_numpy() + head.count(b"\n") + 1, lines.filter(kept)
    if not len(lines):
        raise no_numbers()
    if re.search(rb"(?im)^\s*@timestamps\s+true", head):
        lines = lines.str.replace_all(r"\([^(),]*,([^()]*)\)", "$1")
        upload.leave_out("The time stamps.")
    parts, labels = lines.str.split(":"), None
    if re.search(rb"(?im)^\s*@(class|target)label\s+true", head):
        labels = as_scalars(parts.list.last().str.strip_chars())
        parts = parts.list.reverse().list.slice(1).list.reverse()
    counts = parts.list.len().to_numpy()
    for odd in np.flatnonzero((counts != counts[0]) | (counts == 0))[:1]:
        raise InvalidError(
            "file",
            f"line {numbers[odd]} has {counts[odd]} channels. Give all series the same number.",
        )
    channels = parts.explode().str.split(",")
    lengths = channels.list.len().to_numpy().astype(np.int64).reshape(len(lines), -1)
    for odd in np.flatnonzero(np.ptp(lengths, axis=1))[:1]:
        raise InvalidError(
            "file", f"line {numbers[odd]} has channels of different lengths. Pad them with ?."
        )
    cells, starts = channels.explode(), offsets_of(lengths.ravel())[:-1].reshape(lengths.shape)
    check_size(len(lines), len(cells), int(lengths.sum(axis=1).max()), upload.limits, "file")
    flat, unread = parse_numbers(cells, "point", "the values", upload)
    for position in unread[:1].tolist():
        line = numbers[np.searchsorted(starts[:, 0], position, side="right") - 1]
        raise unreadable(cells[position], f"line {line}")
    clear_sentinels([flat], ["the values"], upload)
    values = np.array([flat[ranges(firsts, lengths[:, 0])] for firsts in starts.T])
    upload.reading.layout = "rows"
    data_set = Dataset(
        Recordings(values, offsets_of(lengths[:, 0])), numbered(len(lines)), labels=labels
    )
    return without_empty(data_set, upload)
