"""From the JSON forms of data to a dataset, with the checks that a schema cannot express."""

from collections import Counter
from datetime import datetime, timedelta
from itertools import chain
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from sineless.data import generators
from sineless.data.dataset import Dataset, Kind, numbered
from sineless.data.forms import (
    CylinderBellFunnel,
    Distances,
    Generate,
    InlineData,
    Points,
    RandomWalk,
    Series,
    Values,
)
from sineless.data.recordings import Recordings, offsets_of
from sineless.data.time.times import Times, unless_zero
from sineless.errors import InvalidError
from sineless.limits import Limits, check_size
from sineless.options import refusal

ONLY_GAPS = "holds only gaps. Give it a value in each channel, or leave it out."
_INLINE: TypeAdapter[Values | Series | Points | Distances | Generate] = TypeAdapter(InlineData)


def from_json_form(given: Any, limits: Limits, field: str = "") -> Dataset:
    """`field` is where the form stands in a request, if it is not the whole of it."""
    try:
        form = _INLINE.validate_python(given)
    except ValidationError as error:
        within = (field,) if field else ()
        faults = [fault | {"loc": (*within, *fault["loc"])} for fault in error.errors()]
        raise refusal(faults, {field: given} if field else given) from None
    return build(form, limits, field and f"{field}.")


def build(
    form: Values | Series | Points | Distances | Generate, limits: Limits, prefix: str = ""
) -> Dataset:
    """`prefix` is where the form stands in the request, such as "data."."""
    if isinstance(form, Generate):
        return _generate(form.generate, limits, f"{prefix}generate")
    if isinstance(form, Values):
        data = _join([form.values], limits, f"{prefix}values", indexed=False)
        return Dataset(data, [form.name], times=_shared_times(form.times, data, prefix))
    if isinstance(form, Series):
        data = _join(form.series, limits, f"{prefix}series")
        return _describe(data, form, "series", _shared_times(form.times, data, prefix), prefix)
    kind: Kind = "points" if isinstance(form, Points) else "distances"
    data = _join(getattr(form, kind), limits, prefix + kind)
    for odd in np.flatnonzero(data.lengths != data.lengths[0])[:1]:
        noun, other = ("point", ", or send `series`") if kind == "points" else ("row", "")
        raise InvalidError(
            f"{prefix}{kind}[{odd}]",
            f"has {data.lengths[odd]} numbers but the first {noun} has {data.lengths[0]}. "
            f"Make them equal{other}.",
        )
    return _describe(data, form, kind, None, prefix)


def _generate(spec: CylinderBellFunnel | RandomWalk, limits: Limits, field: str) -> Dataset:
    rng = np.random.default_rng(spec.seed)
    if isinstance(spec, RandomWalk):
        check_size(spec.count, spec.count * spec.length, spec.length, limits, f"{field}.length")
        walks = generators.random_walks(spec.count, spec.length, rng)
        return Dataset(Recordings.of_rows(walks), numbered(spec.count))
    total = 3 * spec.per_class * generators.CBF_LENGTH
    count = 1 if spec.joined else 3 * spec.per_class
    check_size(count, total, total // count, limits, f"{field}.per_class")
    rows, labels = generators.cylinder_bell_funnel(spec.per_class, rng)
    data = Recordings.of_rows(rows.reshape(count, -1))
    return Dataset(data, numbered(count), labels=None if spec.joined else list(labels))


def _join(series: list[Any], limits: Limits, field: str, indexed: bool = True) -> Recordings:
    def fault(index: int, message: str) -> InvalidError:
        return InvalidError(f"{field}[{index}]" if indexed else field, message)

    nested = [one if isinstance(one[0], list) else [one] for one in series]
    channels, lengths = len(nested[0]), [len(one[0]) for one in nested]
    check_size(len(nested), channels * sum(lengths), channels * max(lengths), limits, field)
    for index, one in enumerate(nested):
        if len(one) != channels:
            raise fault(
                index, f"has {len(one)} channels but the first has {channels}. Make them equal."
            )
        if channels > 1 and len(set(map(len, one))) > 1:
            raise fault(index, "has channels of different lengths. Pad them with null.")
    # NumPy reads None as NaN.
    rows = [
        list(chain.from_iterable(one[channel] for one in nested)) for channel in range(channels)
    ]
    data = Recordings(np.array(rows, dtype=np.float64), offsets_of(lengths))
    for index in np.flatnonzero(data.has_empty_channel)[:1]:
        raise fault(int(index), ONLY_GAPS)
    return data


def _describe(
    data: Recordings,
    form: Series | Points | Distances,
    kind: Kind,
    times: Times | None,
    prefix: str,
) -> Dataset:
    columns: dict[str, Any] = {"names": form.names, "labels": form.labels}
    columns |= {f"attributes.{key}": column for key, column in form.attributes.items()}
    for field, column in columns.items():
        if column is not None and len(column) != data.count:
            noun = "rows" if kind == "distances" else kind
            raise InvalidError(
                prefix + field, f"has {len(column)} entries for {data.count} {noun}. Give one each."
            )
    if form.names and len(set(form.names)) < data.count:
        repeated = Counter(form.names).most_common(1)[0][0]
        raise InvalidError(f"{prefix}names", f"repeats {repeated!r}. Make every name distinct.")
    return Dataset(
        data, form.names or numbered(data.count), kind, form.labels, form.attributes, times
    )


def _shared_times(given: list[Any] | None, data: Recordings, prefix: str) -> Times | None:
    if given is None:
        return None
    field = f"{prefix}times"
    if len(given) != data.lengths.max():
        raise InvalidError(
            field, f"has {len(given)} entries for {data.lengths.max()} steps. Give one per step."
        )
    firsts = np.zeros(data.count, dtype=np.int64)
    if any(isinstance(time, str) for time in given):
        dates = [_parse_date(time, f"{field}[{index}]") for index, time in enumerate(given)]
        if len(zoned := {ahead is not None for _, ahead in dates}) > 1:
            raise InvalidError(field, "mixes times with and without a zone. Use one form.")
        values = np.array([date for date, _ in dates], dtype="datetime64[us]")
        offsets = unless_zero(np.array([ahead or 0 for _, ahead in dates]))
        times = Times(values, firsts, zoned.pop(), offsets)
    else:
        times = Times(np.array(given), firsts)  # integers stay exact, as nanoseconds need
    for index in np.flatnonzero(times.values[1:] <= times.values[:-1])[:1] + 1:
        raise InvalidError(
            f"{field}[{index}]", f"is {given[index]!r}, not after the one before. Sort by time."
        )
    return times


def _parse_date(text: Any, field: str) -> tuple[datetime, int | None]:
    """If it has an offset: in UTC, and that offset in minutes."""
    try:
        date = datetime.fromisoformat(text)
        if (ahead := date.utcoffset()) is None:
            return date, None
        return date.replace(tzinfo=None) - ahead, ahead // timedelta(minutes=1)
    except TypeError, ValueError, OverflowError:
        raise InvalidError(field, f"is {text!r}. Write it like 2024-01-31T12:00:00Z.") from None
