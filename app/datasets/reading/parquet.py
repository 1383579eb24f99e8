"""A Parquet file to a table."""

import io

import numpy as np
import polars as pl

from app.datasets.reading.compression import check_expanded
from app.datasets.reading.table import Table
from app.datasets.reading.upload import Upload, no_numbers, quoted
from app.errors import InvalidError


def read(content: bytes, upload: Upload) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        schema, height = scan.collect_schema(), scan.select(pl.len()).collect().item()
        upload.check_cells(height, len(schema))
        flat = [
            i
            for i, kind in enumerate(schema.values())
            if not kind.is_nested() and kind != pl.Binary
        ]
        if not flat or not height:
            raise no_numbers()
        columns = scan.select(pl.nth(flat)).collect().get_columns()
        check_expanded(sum(map(_bytes_of_text, columns)), upload)
        columns = [_plain(column) for column in columns]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = quoted(str(error).partition("\n")[0])
        raise InvalidError("file", f"is not sound Parquet ({reason}). Save it again.") from None
    kept = [column.name for column in columns]
    for name in sorted(schema.keys() - set(kept)):
        upload.leave_out(f"Column {quoted(name)}, which holds lists or bytes.")
    header = ["" if name == "__index_level_0__" else name[:1000] for name in kept]
    return Table(columns, header, np.arange(height) + 1)


def _bytes_of_text(column: pl.Series) -> int:
    """A text that is stored once may stand in any number of rows."""
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return 0
    lengths = column.str.len_bytes() if column.dtype == pl.String else column.cat.len_bytes()
    return int(lengths.cast(pl.Int64).sum())


def _plain(column: pl.Series) -> pl.Series:
    """As numbers, dates or text."""
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds() / 1e6
    if column.dtype == pl.Datetime and getattr(column.dtype, "time_zone", None):
        return column.dt.convert_time_zone("UTC")
    return (
        column
        if column.dtype.is_numeric() or column.dtype.is_temporal()
        else column.cast(pl.String)
    )
