"""Periods of the calendar: what a duration such as `1d` or `3mo` stands for."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from sineless.data.time.rates import in_months
from sineless.data.time.times import (
    DAY,
    HOUR,
    MINUTE,
    MONDAY,
    MONTH,
    SECOND,
    WEEK,
    Ticks,
    month_starts,
    months_of,
)
from sineless.errors import InvalidError
from sineless.kernels.arrays import Ints

_TICKS = {
    name: ticks
    for ticks, names in (
        (SECOND // 1000, "ms millisecond milliseconds"),
        (SECOND, "s sec second seconds"),
        (MINUTE, "m min minute minutes"),
        (HOUR, "h hr hour hours"),
        (DAY, "d day days"),
        (WEEK, "w week weeks"),
        (MONTH, "mo month months"),
        (12 * MONTH, "y year years"),
    )
    for name in names.split()
}
_PART = r"\s*(\d{1,12}(?:\.\d+)?)\s*([a-zA-Z]+)"
_ISO = TypeAdapter(timedelta)
_LONGEST = 10**18  # any more would overflow
_EPOCH = datetime.fromisoformat("1970-01-01")


class Period(NamedTuple):
    """Consecutive spans of time. Period 0 starts at `origin`."""

    ticks: float  # its length; for months, the average
    months: int = 0
    origin: float = 0

    @classmethod
    def lasting(cls, ticks: int) -> Period:
        """Years start in January, weeks on Monday and days at midnight."""
        if ticks % MONTH == 0:
            return cls(ticks, ticks // MONTH)
        return cls(ticks, 0, MONDAY if ticks % WEEK == 0 else 0)

    @classmethod
    def of_step(cls, step: float, is_dated: bool) -> Period:
        """From the time between two rows, in which months are of unequal lengths."""
        return cls.lasting(in_months(step) * MONTH or round(step)) if is_dated else cls(step)

    def number(self, ticks: Ticks) -> Ints:
        if not self.months:
            return np.asarray((ticks - self.origin) // self.ticks, dtype=np.int64)
        month, into = self._origin_in_months()
        return np.asarray((months_of(ticks - into) - month) // self.months)

    def start(self, index: Ints) -> Ticks:
        if not self.months:
            return np.asarray(self.origin + index * self.ticks)
        month, into = self._origin_in_months()
        return np.asarray(month_starts(month + index * self.months) + into)

    def _origin_in_months(self) -> tuple[int, int]:
        month = months_of(np.array([self.origin]))
        return int(month[0]), int(self.origin - month_starts(month)[0])


def parse_period(text: str, field: str, origin: str | None = None) -> Period:
    period = Period.lasting(max(min(_ticks_in(text, field), _LONGEST), 1))
    if origin is None:
        return period
    if re.fullmatch(r"\d\d?:[\d:.]+", origin) and (clock := _parsed(f"1970-01-01T{origin:0>5}")):
        return period._replace(origin=period.origin + ticks_of(clock))
    if (moment := _parsed(origin)) is None or moment.tzinfo:
        raise InvalidError(
            "windows.origin",
            f"is {origin!r}. Give a time of day such as '06:00', or a date such as '2024-04-01', "
            "without an offset.",
        )
    return period._replace(origin=ticks_of(moment))


def _ticks_in(text: str, field: str) -> int:
    parts = re.findall(_PART, text)
    # A capital M could be months or minutes.
    if re.fullmatch(f"(?:{_PART})+", text.rstrip()) and all(
        unit.lower() in _TICKS and unit != "M" for _, unit in parts
    ):
        return sum(round(float(count) * _TICKS[unit.lower()]) for count, unit in parts)
    if months := re.fullmatch(r"P(?=\d)(?:(\d{1,9})Y)?(?:(\d{1,9})M)?", text):
        return (12 * int(months[1] or 0) + int(months[2] or 0)) * MONTH
    try:
        if text.startswith("P"):
            return _ISO.validate_strings(text) // timedelta(microseconds=1)
    except ValidationError:
        pass
    raise InvalidError(
        field, f"is {text!r}. Write a duration such as '90min', '1d', '1w', '3mo' or 'P1D'."
    )


def _parsed(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def ticks_of(moment: datetime) -> int:
    """As its own clock shows it."""
    return (moment.replace(tzinfo=None) - _EPOCH) // timedelta(microseconds=1)
