"""A program that decodes Parquet. One wrong byte can make the library abort, so it runs apart.

It takes the file on standard input, and the most cells and bytes of text as arguments. It writes a
line of JSON with the table's size and then, if that is within the limits, an Arrow stream.
"""

import json
import sys

import polars as pl


def main(most_cells: int, most_bytes: int) -> None:
    scan = pl.scan_parquet(sys.stdin.buffer.read())
    schema, height = scan.collect_schema(), scan.select(pl.len()).collect().item()
    flat = [
        i for i, kind in enumerate(schema.values()) if not (kind.is_nested() or kind == pl.Binary)
    ]
    fits = height * len(schema) <= most_cells
    frame = scan.select(pl.nth(flat)).collect() if fits and flat else pl.DataFrame()
    for column in frame:
        _check(column, height)
    text_bytes = sum(map(_bytes_of_text, frame))
    print(json.dumps([height, list(schema), text_bytes]), flush=True)
    if fits and text_bytes <= most_bytes:
        frame.write_ipc_stream(sys.stdout.buffer)


def _check(column: pl.Series, height: int) -> None:
    if len(column) != height:
        sys.exit("a column lacks rows")
    if column.dtype in (pl.Date, pl.Datetime, pl.Time) and column.null_count() < height:
        # This fails for a time beyond the calendar, which must happen here and not later.
        column.gather([column.arg_min() or 0, column.arg_max() or 0]).cast(pl.String)


def _bytes_of_text(column: pl.Series) -> int:
    """A text that is stored once may stand in any number of rows."""
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return 0
    lengths = column.str.len_bytes() if column.dtype == pl.String else column.cat.len_bytes()
    return int(lengths.cast(pl.Int64).sum())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
