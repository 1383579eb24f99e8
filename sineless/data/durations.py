"""A span of time, such as `1d`, as a number of steps in a dataset."""

import re
from datetime import timedelta
from typing import Annotated, Any

import numpy as np
from pydantic import Discriminator, Field, Tag, TypeAdapter, ValidationError

from sineless.data.dataset import Dataset
from sineless.errors import InvalidError
from sineless.options import MOST_STEPS

_SECONDS = {
    name: seconds
    for seconds, names in (
        (0.001, "ms millisecond milliseconds"),
        (1, "s sec second seconds"),
        (60, "m min minute minutes"),
        (3600, "h hr hour hours"),
        (86_400, "d day days"),
        (7 * 86_400, "w week weeks"),
        (365.25 / 12 * 86_400, "mo month months"),
        (365.25 * 86_400, "y year years"),
    )
    for name in names.split()
}
_PART = r"\s*(\d{1,12}(?:\.\d+)?)\s*([a-zA-Z]+)\s*"
_ISO = TypeAdapter(timedelta)
_LONGEST = 1e12  # seconds; any more would overflow in microseconds

StepsOrDuration = Annotated[
    Annotated[int, Field(le=MOST_STEPS), Tag("<steps>")]
    | Annotated[str, Field(max_length=100), Tag("<duration>")],
    Discriminator(lambda value: "<duration>" if isinstance(value, str) else "<steps>"),
]
DURATION_HELP = (
    "Steps or, if the data has dates, a duration such as `90min`, `1d`, `2 weeks` or `P1D`."
)


def in_steps(span: Any, dataset: Dataset, field: str) -> Any:
    """A duration becomes the steps that it usually holds, so a week of trading days is five."""
    if not isinstance(span, str):
        return span
    duration = round(_seconds(span, field) * 1e6)
    if dataset.times is None or dataset.times.values.dtype.kind != "M":
        raise InvalidError(
            field, f"is {span!r}, but the data has no dates. Give a number of steps."
        )
    longest = int(dataset.recordings.lengths.argmax())
    first = dataset.times.firsts[longest]
    ticks = dataset.times.values[first : first + dataset.recordings.lengths[longest]].view(np.int64)
    step = int(np.median(np.diff(ticks))) if len(ticks) > 1 else 0
    starts = np.arange(0, len(ticks), len(ticks) // 1000 + 1)
    ends = np.searchsorted(ticks, ticks[starts] + duration - step // 2)
    if duration < 0.9 * step or not (ends < len(ticks)).any():
        shown = (timedelta(microseconds=int(one)) for one in (step, ticks[-1] - ticks[0]))
        raise InvalidError(
            field,
            "is {!r}, but a step lasts {} and the data {}. Use a duration between them.".format(
                span, *shown
            ),
        )
    return max(int(np.median((ends - starts)[ends < len(ticks)])), 1)


def _seconds(text: str, field: str) -> float:
    parts = re.findall(_PART, text)
    # A capital M could be months or minutes.
    if re.fullmatch(f"(?:{_PART})+", text) and all(
        u.lower() in _SECONDS and u != "M" for _, u in parts
    ):
        return min(sum(float(count) * _SECONDS[unit.lower()] for count, unit in parts), _LONGEST)
    try:
        if text.startswith("P"):
            return min(_ISO.validate_strings(text).total_seconds(), _LONGEST)
    except ValidationError:
        pass
    raise InvalidError(
        field, f"is {text!r}. Give a number of steps, or a duration such as '90min', '1d' or 'P1D'."
    )
