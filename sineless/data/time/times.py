"""When each step of each series was."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from sineless.kernels.arrays import Ints

if TYPE_CHECKING:
    import polars as pl

Ticks = NDArray[Any]  # microseconds since 1970, or the data's own numbers
Offsets = NDArray[np.int16]  # the minutes that a clock is ahead of UTC

SECOND = 1_000_000
MINUTE, HOUR, DAY, WEEK = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND, 7 * 86_400 * SECOND
MONTH = 1461 * DAY // 48  # on average
MONDAY = 4 * DAY  # the first of 1970


@dataclass(frozen=True)
class Times:
    """Series i has the times values[firsts[i]:], one per step. Series may share them."""

    values: NDArray[Any]  # datetime64[us], int64 or float64
    firsts: Ints
    utc: bool = False  # whether the dates came with a zone
    offsets: Offsets | None = None  # one for each value, unless its own clock is the values'

    @property
    def is_dated(self) -> bool:
        return self.values.dtype.kind == "M"

    @property
    def ticks(self) -> Ticks:
        return self.values.view(np.int64) if self.is_dated else self.values

    @property
    def local(self) -> Ticks:
        """The ticks as the data's own clock showed them."""
        if self.offsets is None:
            return self.ticks
        return self.ticks + self.offsets.astype(np.int64) * MINUTE

    def of(self, series: Ints | int, steps: Ints) -> NDArray[Any]:
        return np.asarray(self.values[self.firsts[series] + steps])

    def local_of(self, series: Ints | int, steps: Ints) -> NDArray[Any]:
        """Like `of`, on the data's own clock."""
        if self.offsets is None:
            return self.of(series, steps)
        ahead = self.offsets[self.firsts[series] + steps].astype("timedelta64[m]")
        return np.asarray(self.of(series, steps) + ahead)

    def take(self, indices: Ints | slice, firsts: Ints) -> Times:
        """Those of the values, for series that start at `firsts` among them."""
        offsets = None if self.offsets is None else self.offsets[indices]
        return Times(self.values[indices], firsts, self.utc, offsets)

    def column(self, series: Ints | int, steps: Ints) -> pl.Series:
        return self.written(self.of(series, steps))

    def written(self, chosen: NDArray[Any]) -> pl.Series:
        """Times of this kind as ISO 8601 text, or numbers."""
        import polars as pl  # compute processes never show times, and start sooner without it

        if not self.is_dated:
            return pl.Series(chosen)
        fraction = "%.6f" if (chosen.view(np.int64) % SECOND).any() else ""
        return pl.Series(chosen).dt.to_string(f"%FT%T{fraction}{'Z' if self.utc else ''}")

    def as_json(self) -> list[Any]:
        """All values, as `at` writes them but without Polars, which a forked process cannot use."""
        if not self.is_dated:
            return list(self.values.tolist())
        unit: Literal["us", "s"] = "us" if (self.ticks % SECOND).any() else "s"
        return list(
            np.datetime_as_string(self.values, unit, "UTC" if self.utc else "naive").tolist()
        )

    def at(self, series: Ints | int, steps: Ints) -> list[Any]:
        return self.column(series, steps).to_list()


def as_dates(ticks: Ticks) -> NDArray[np.datetime64]:
    return np.asarray(ticks, dtype=np.int64).view("datetime64[us]")


def months_of(ticks: Ticks) -> Ints:
    """Since January 1970."""
    return as_dates(ticks).astype("datetime64[M]").view(np.int64)


def month_starts(months: Ints) -> Ints:
    return np.asarray(months).view("datetime64[M]").astype("datetime64[us]").view(np.int64)


def add_months(ticks: Ticks, count: Ints) -> Ints:
    """The same day of another month, or that month's last."""
    months = months_of(ticks)
    last_day = month_starts(months + count + 1) - DAY + ticks % DAY
    return np.asarray(
        np.minimum(month_starts(months + count) + ticks - month_starts(months), last_day)
    )


def weekdays(ticks: Ticks) -> Ints:
    """Monday is 0."""
    return np.asarray((ticks - MONDAY) // DAY % 7)


def unless_zero(offsets: NDArray[Any] | None) -> Offsets | None:
    return offsets.astype(np.int16) if offsets is not None and offsets.any() else None


def is_zone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except KeyError, ValueError, OSError:
        return False
    return True
