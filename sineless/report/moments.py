"""The steps of a center in words: by the calendar or the clock if its members share one."""

from collections.abc import Callable
from datetime import datetime
from statistics import mode
from typing import NamedTuple

import numpy as np

from sineless.clustering.preparing import calendar_of
from sineless.clustering.traits import MOST, Cycle, Extreme
from sineless.data.members import Members
from sineless.data.preparation.prepared import Prepared
from sineless.data.time.durations import duration_of, steps_in_words
from sineless.data.time.times import DAY, HOUR, MONTH, WEEK, Times, as_dates
from sineless.data.time.weekdays import WEEKDAYS
from sineless.report.thinning import spread

# strftime would name them in the process's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
# Up to how long a span each form serves, and its preposition.
_DATES = (
    (HOUR, "at", "{time:%H:%M:%S}"),
    (DAY, "at", "{time:%H:%M}"),
    (WEEK, "on", "{weekday} at {time:%H:%M}"),
    (6 * MONTH, "on", "{time.day} {month}"),
    (366 * DAY, "in", "{month}"),
    (96 * MONTH, "in", "{month} {time.year}"),
    (np.inf, "in", "{time.year}"),
)
_CLOCKS = (
    (HOUR, "at", "minute {time.minute}"),
    (DAY, "at", "{time:%H:%M}"),
    (WEEK, "on", "{weekday}"),
    (31 * DAY, "on", "day {time.day}"),
    (366 * DAY, "in", "{month}"),
)


class Moments(NamedTuple):
    name: Callable[[int], str]
    preposition: str = "at"
    suffix: str = ""
    noun: str = ""  # that goes before a name, such as "step"
    is_cyclic: bool = False  # the end is where the next window begins

    def span(self, first: int, last: int, is_within: bool = False) -> str:
        words = ("between", "and") if is_within else ("at" if self.noun else "from", "to")
        start, end = self.name(first), self.name(last)
        if start == end:
            return self._phrase(self.preposition, self.noun, start)
        return self._phrase(words[0], self.noun and f"{self.noun}s", start, words[1], end)

    def _phrase(self, *words: str) -> str:
        return " ".join(filter(None, words)) + self.suffix

    def of(self, extreme: Extreme) -> str:
        """Such as "in July", "around July" or "between May and August"."""
        own = _CYCLES[extreme.cycle] if extreme.cycle else self
        if extreme.is_sharp and own.name(extreme.first) != own.name(extreme.last):
            return own._phrase("around", own.noun, own.name(extreme.middle))
        return own.span(extreme.first, extreme.last, is_within=True)


_CYCLES: dict[Cycle, Moments] = {
    "year": Moments(_MONTHS.__getitem__, "in", " each year"),
    "week": Moments(WEEKDAYS.__getitem__, "on", " each week"),
    "day": Moments("{:02}:00".format, "around", " each day"),
}
_STEPS = Moments("{:,}".format, noun="step")


def moments_of_series(prepared: Prepared, length: int) -> Moments:
    if times := calendar_of(prepared, length):
        return _on_calendar(times)
    return _since_start(prepared) if prepared.aligned else _STEPS


def moments_of_windows(prepared: Prepared, members: Members, length: int) -> Moments:
    times, lasts = prepared.dataset.times, duration_of(length, prepared.dataset)
    if not (times and lasts and HOUR <= lasts <= _CLOCKS[-1][0]):
        return _since_start(prepared)
    _, preposition, form = next(one for one in _CLOCKS if lasts <= one[0])
    rows = spread(len(members["start"]), 30)
    series, starts, lengths = (members[name][rows] for name in ("series", "start", "length"))

    def names(step: int) -> list[str]:
        steps = starts + step * (lengths - 1) // max(length - 1, 1)
        return [_written(time, form) for time in times.local_of(series, steps).tolist()]

    # A month's name is shared by windows that start weeks apart, so the middle must agree too.
    for texts in map(names, (0, length // 2, length - 1)):
        if texts.count(mode(texts)) < MOST * len(texts):
            return _since_start(prepared)
    return Moments(lambda step: mode(names(step)), preposition, is_cyclic=lasts <= WEEK)


def _on_calendar(times: Times) -> Moments:
    if not times.is_dated:
        are_years = (
            times.values.dtype.kind == "i" and 1500 <= times.values[0] < times.values[-1] < 2200
        )
        label = "{}" if are_years else "time {:.10g}"
        return Moments(lambda step: label.format(times.values[step]), "in" if are_years else "at")
    ticks = times.local
    _, preposition, form = next(one for one in _DATES if np.ptp(ticks) < one[0])
    if len(ticks) > 1 and np.diff(ticks).min() > 11 * MONTH:
        _, preposition, form = _DATES[-1]
    elif not (ticks % DAY).any():
        form = form.removesuffix(" at {time:%H:%M}")
    return Moments(lambda step: _written(as_dates(ticks[step]).item(), form), preposition)


def _since_start(prepared: Prepared) -> Moments:
    if not steps_in_words(1, prepared.dataset):
        return _STEPS
    return Moments(
        lambda step: steps_in_words(step, prepared.dataset) or "0", "at", " after the start"
    )


def _written(time: datetime, form: str) -> str:
    return form.format(time=time, month=_MONTHS[time.month - 1], weekday=WEEKDAYS[time.weekday()])
