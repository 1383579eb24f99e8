"""The clock that the data is read on, and the range of times that is kept."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from sineless.data.polars_process import with_polars
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import ranges
from sineless.data.time.durations import require_dates
from sineless.data.time.periods import ticks_of
from sineless.data.time.times import DAY, Times, add_months
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Ints

Bound = str | float | None


def in_zone(prepared: Prepared, zone: str) -> Prepared:
    times = require_dates(prepared.dataset, "time_zone", zone)
    if not times.utc:
        raise InvalidError(
            "time_zone",
            f"is {zone!r}, but the times have no offset, so they are read on their own clock. "
            "Leave it out or, if they are in UTC, write them with a Z at the end.",
        )
    offsets = with_polars("sineless.data.time.zones:offsets_in", zone, times.ticks)
    return prepared.with_times(replace(times, offsets=offsets))


def in_range(prepared: Prepared, since: Bound, until: Bound) -> Prepared:
    data, times = prepared.data, prepared.dataset.times
    field = "until" if since is None else "since"
    if times is None:
        raise InvalidError(field, "needs data with times. Leave it out.")
    rows, edges = ranges(times.firsts, data.lengths), data.offsets[:-1]

    def count(is_before: Flags) -> Ints:
        return np.add.reduceat(is_before[rows], edges, dtype=np.int64)

    firsts = 0 * edges if since is None else count(_before(times, since, "since"))
    ends = data.lengths if until is None else count(_before(times, until, "until"))
    inside = prepared.cropped(firsts, ends) if (firsts < ends).any() else None
    if inside is None or inside.data.has_empty_channel.all():
        ticks = times.ticks[rows]
        first, last = times.take(rows[[ticks.argmin(), ticks.argmax()]], edges).as_json()
        raise InvalidError(
            field, f"leaves no values: the data runs from {first} to {last}. Move it."
        )
    bounds = (
        f"{word} {one}" for word, one in (("from", since), ("up to", until)) if one is not None
    )
    inside = inside.noting(f"Only the times {' '.join(bounds)} were analysed.")
    return inside.without(inside.data.has_empty_channel, "no_values", "have no values there")


def _before(times: Times, bound: str | float, field: str) -> Flags:
    """Which times lie before the range begins or, for `until`, before it has ended."""
    is_end, text = field == "until", str(bound)
    if not times.is_dated:
        if not re.fullmatch(r"[-+]?\d+\.?\d*(e[-+]?\d+)?", text):
            raise InvalidError(field, f"is {bound!r}, but the times are numbers. Give a number.")
        limit = float(bound) if isinstance(bound, str) else bound
        return times.ticks <= limit if is_end else times.ticks < limit
    months = 12 if re.fullmatch(r"\d{4}", text) else 1 if re.fullmatch(r"\d{4}-\d\d", text) else 0
    try:
        moment = datetime.fromisoformat((text + "-01-01")[:10] if months else text)
    except ValueError:
        raise InvalidError(
            field, f"is {bound!r}. Write it like 2024, 2024-03, 2024-03-01 or 2024-03-01T06:00."
        ) from None
    tick, ahead = ticks_of(moment), moment.utcoffset()
    if is_end and months:
        tick = add_months(np.array([tick]), np.array([months]))[0]
    elif is_end:
        tick += DAY if len(text) <= len("2024-03-01") else 1
    if ahead is None or not times.utc:
        return times.local < tick
    return times.ticks < tick - ahead // timedelta(microseconds=1)
