"""How far a zone's clock is ahead of UTC. Callers outside the reader go through `with_polars`."""

import polars as pl

from sineless.data.time.times import Offsets, Ticks, as_dates, unless_zero


def offsets_of_column(column: pl.Series) -> Offsets | None:
    """Of a column of times with a zone."""
    ahead = column.dt.base_utc_offset() + column.dt.dst_offset()
    return unless_zero(ahead.dt.total_minutes().fill_null(0).to_numpy())


def offsets_in(zone: str, ticks: Ticks) -> Offsets | None:
    utc = pl.Series(as_dates(ticks)).dt.replace_time_zone("UTC")
    return offsets_of_column(utc.dt.convert_time_zone(zone))
