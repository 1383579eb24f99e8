"""A Parquet file to a table."""

import json
import subprocess
import sys
import tempfile
from contextlib import suppress

import numpy as np
import polars as pl
import psutil

from sineless.data.reading import parquet_decoder
from sineless.data.reading.compression import check_expanded
from sineless.data.reading.table import Table
from sineless.data.reading.upload import Upload, no_numbers, quoted
from sineless.errors import InvalidError

_IDLE_BYTES = 500_000_000  # ample for the decoder itself
_MOST_SECONDS = 300
_SECONDS_BETWEEN_LOOKS = 0.1


def read(content: bytes, upload: Upload) -> Table:
    size, _, stream = _decode(content, upload).partition(b"\n")
    height, names, text_bytes = json.loads(size)
    upload.check_cells(height, len(names))
    check_expanded(text_bytes, upload)
    columns = [_plain(column) for column in pl.read_ipc_stream(stream)]
    if not columns or not height:
        raise no_numbers()
    kept = [column.name for column in columns]
    for name in sorted(set(names) - set(kept)):
        upload.leave_out(f"Column {quoted(name)}, which holds lists or bytes.")
    header = ["" if name == "__index_level_0__" else name[:1000] for name in kept]
    return Table(columns, header, np.arange(height) + 1)


def _decode(content: bytes, upload: Upload) -> bytes:
    limits = upload.limits.max_values, upload.limits.max_body_bytes
    # -P keeps this folder's `numbers` from hiding Python's own.
    command = [sys.executable, "-P", parquet_decoder.__file__, *map(str, limits)]
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        with subprocess.Popen(
            command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as decoder:
            try:
                output = _output_within_limits(decoder, upload)
            finally:
                decoder.kill()
    if decoder.returncode:
        raise InvalidError("file", "is not sound Parquet: it is damaged or cut off. Save it again.")
    return output


def _output_within_limits(decoder: subprocess.Popen[bytes], upload: Upload) -> bytes:
    """A page may decompress to any size, so the decoder's memory is watched."""
    for _ in range(int(_MOST_SECONDS / _SECONDS_BETWEEN_LOOKS)):
        with suppress(subprocess.TimeoutExpired):
            return decoder.communicate(timeout=_SECONDS_BETWEEN_LOOKS)[0]
        with suppress(psutil.Error):  # it has just ended
            held = psutil.Process(decoder.pid).memory_info().rss - _IDLE_BYTES
            check_expanded(held // 4, upload)  # decoding holds a few copies
    raise InvalidError("file", f"took over {_MOST_SECONDS} s to decode. Send less, or send CSV.")


def _plain(column: pl.Series) -> pl.Series:
    """As numbers, dates or text."""
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds() / 1e6
    return (
        column
        if column.dtype.is_numeric() or column.dtype.is_temporal()
        else column.cast(pl.String)
    )
