"""Durations as numbers of steps in a dataset, and steps as durations in words."""

from typing import Annotated, Any

import numpy as np
from pydantic import Discriminator, Field, Tag

from sineless.data.dataset import Dataset
from sineless.data.time.periods import Period, parse_period
from sineless.data.time.rates import in_months, median_step
from sineless.data.time.times import DAY, HOUR, MINUTE, MONTH, SECOND, Ticks, Times
from sineless.errors import InvalidError
from sineless.kernels.arrays import Ints
from sineless.options import MOST_STEPS

Duration = Annotated[str, Field(max_length=100)]
DURATION_HELP = (
    "Steps or, if the data has dates, a duration such as `90min`, `1d`, `2 weeks` or `P1D`."
)
# Each unit, and the least that is told in it.
_UNITS = (
    ("year", 12 * MONTH, 23.5 * MONTH),
    ("month", MONTH, 100 * DAY),
    ("day", DAY, 47.5 * HOUR),
    ("hour", HOUR, 119 * MINUTE),
    ("minute", MINUTE, 119 * SECOND),
)


_BY_TYPE = Discriminator(lambda value: "<duration>" if isinstance(value, str) else "<steps>")
_Tagged = Annotated[Duration, Tag("<duration>")]
StepsOrDuration = Annotated[
    Annotated[int, Field(le=MOST_STEPS), Tag("<steps>")] | _Tagged, _BY_TYPE
]
Horizon = Annotated[Annotated[int, Field(ge=1, le=MOST_STEPS), Tag("<steps>")] | _Tagged, _BY_TYPE]
Season = Annotated[Annotated[int, Field(ge=2, le=MOST_STEPS), Tag("<steps>")] | _Tagged, _BY_TYPE]


def require_dates(dataset: Dataset, field: str, value: str, fix: str = "Leave it out") -> Times:
    if dataset.times is None or not dataset.times.is_dated:
        raise InvalidError(field, f"is {value!r}, but the data has no dates. {fix}.")
    return dataset.times


def period_in(span: str, dataset: Dataset, field: str, origin: str | None = None) -> Period:
    period = parse_period(span, field, origin)
    require_dates(dataset, field, span, "Give a number of steps")
    return period


def in_steps(span: Any, dataset: Dataset, field: str) -> Any:
    """A duration becomes the steps that it usually holds, so a week of trading days is five."""
    if not isinstance(span, str):
        return span
    duration, ticks = int(period_in(span, dataset, field).ticks), _longest_ticks(dataset)
    step, starts = int(median_step(np.diff(ticks))), _some(len(ticks))
    ends = np.searchsorted(ticks, ticks[starts] + duration - step // 2)
    lasts = int(ticks[-1] - ticks[0]) + step
    if step and abs(duration - lasts) <= step / 2:
        return len(ticks)
    if duration < 0.9 * step or not (ends < len(ticks)).any():
        shown = step_in_words(step), in_words(lasts)
        raise InvalidError(
            field,
            "is {!r}, but a step lasts {} and the data {}. Use a duration between them.".format(
                span, *shown
            ),
        )
    return max(int(np.median((ends - starts)[ends < len(ticks)])), 1)


def duration_of(steps: float, dataset: Dataset) -> float | None:
    """The ticks that so many steps usually last, so five trading days last a week."""
    if dataset.times is None or not dataset.times.is_dated:
        return None
    if len(ticks := _longest_ticks(dataset)) < 2:
        return None
    whole = int(np.clip(round(steps), 1, len(ticks) - 1))
    starts = _some(len(ticks) - whole)
    usual = median_step(ticks[starts + whole] - ticks[starts])
    if in_months(median_step(ticks[starts + 1] - ticks[starts])):
        usual = round(usual / MONTH) * MONTH
    return usual * steps / whole


def lasts_alike(steps: int, dataset: Dataset) -> bool:
    """Whether so many steps always last as long, which trading days with holidays do not."""
    ticks = _longest_ticks(dataset)
    step, spans = median_step(np.diff(ticks)), ticks[steps:] - ticks[:-steps]
    return bool(len(spans) and np.ptp(spans) < step / 2)


def steps_in_words(steps: float | None, dataset: Dataset) -> str | None:
    """None without dates."""
    ticks = duration_of(steps, dataset) if steps else None
    return in_words(ticks) if ticks else None


def in_words(ticks: float) -> str:
    if ticks % MONTH == 0 and 0 < ticks < 12 * MONTH:
        return f"{ticks // MONTH:.0f} month" + ("s" if ticks > MONTH else "")
    units = ((name, size) for name, size, least in _UNITS if ticks >= least or _is_one(ticks, size))
    name, size = next(units, ("second", SECOND))
    amount = f"{float(f'{ticks / size:.3g}'):g}"
    return f"{amount} {name}" + "s" * (amount != "1")


def step_in_words(ticks: float) -> str:
    """A window lasts 24 hours, but a step 1 day."""
    return "1 day" if ticks == DAY else in_words(ticks)


def _is_one(ticks: float, unit: int) -> bool:
    """People say "1 hour" and "1 month", but "24 hours"."""
    return unit != DAY and abs(ticks / unit - 1) < 0.005


def _longest_ticks(dataset: Dataset) -> Ticks:
    assert dataset.times
    lengths = dataset.recordings.lengths
    first = dataset.times.firsts[lengths.argmax()]
    return dataset.times.ticks[first : first + lengths.max()]


def _some(count: int) -> Ints:
    return np.arange(0, count, count // 1000 + 1)
