"""Moving series onto other steps: a calendar that they share, a coarser step, or one with gaps."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sineless.data.dataset import Dataset
from sineless.data.gaps import known_spans
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import Recordings, means_by_cell, offsets_of, ranges
from sineless.data.time.durations import in_words, period_in
from sineless.data.time.holes import find_holes
from sineless.data.time.sampling import Sampling
from sineless.data.time.times import DAY, MINUTE, Ticks, Times, as_dates
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Ints
from sineless.kernels.parallel import spans

_MOST_SWELLING, _ALWAYS_ALLOWED = 50, 10_000_000
_MOST_OPENED, _ALWAYS_OPENED = 2, 100_000
_PIECE = 1 << 16  # times that are compared at once, and stay in the cache


def shared_times(dataset: Dataset) -> Times | None:
    """The times of one series, if all have the same."""
    times, lengths = dataset.times, dataset.recordings.lengths
    if times is None or np.ptp(lengths):
        return None
    own = slice(times.firsts[0], times.firsts[0] + lengths[0])
    if np.ptp(times.firsts):
        ticks = times.ticks
        if np.ptp(ticks[times.firsts]) or np.ptp(ticks[times.firsts + lengths - 1]):
            return None
        rows = sliding_window_view(ticks, lengths[0])
        pieces = spans(len(lengths), _PIECE // lengths[0] + 1)
        if any((rows[times.firsts[slice(*piece)]] != ticks[own]).any() for piece in pieces):
            return None
    return times.take(own, np.zeros_like(times.firsts))


def most_steps(data: Recordings) -> int:
    """That the data may swell to, when missing steps get a place."""
    return max(_MOST_SWELLING * data.values.shape[1], _ALWAYS_ALLOWED // data.channels)


def check_swelling(steps: float, prepared: Prepared, field: str, fix: str) -> None:
    if steps > most_steps(data := prepared.given.recordings):
        raise InvalidError(
            field,
            f"would swell {data.values.shape[1]:,} steps to {steps:,.0f}; the limit is "
            f"{most_steps(data):,}. {fix}.",
        )


def with_holes_open(prepared: Prepared) -> Prepared:
    """A gap for each missing step. The reader has done that for most files, but nobody for JSON."""
    dataset, data = prepared.dataset, prepared.data
    if dataset.times is None or not dataset.times.is_dated:
        return prepared
    if dataset.reading and not dataset.reading["fill_gaps"]:
        return prepared
    one = shared_times(dataset)
    if one and not find_holes(one.ticks, np.zeros(len(one.values), np.int64), True).missing.any():
        return prepared
    times = dataset.times.take(ranges(dataset.times.firsts, data.lengths), data.offsets[:-1])
    owners = np.repeat(np.arange(data.count), data.lengths)
    holes = find_holes(times.ticks, owners, True)
    if not holes.missing.any():
        return prepared
    # A vast hole parts windows just as well with fewer gaps.
    room = max(_MOST_OPENED * prepared.given.recordings.values.shape[1], _ALWAYS_OPENED)
    if holes.missing.sum() > room:
        each = max(room // int(np.count_nonzero(holes.missing)), 1)
        holes = holes._replace(missing=np.minimum(holes.missing, each))
    before, is_new, ticks = holes.opened(times.ticks)
    values = data.values[:, before]
    values[:, is_new] = np.nan
    opened = Recordings(values, offsets_of(np.bincount(owners[before])))
    times = replace(times.take(before, opened.offsets[:-1]), values=as_dates(ticks))
    steps = before + is_new - data.offsets[owners[before]]
    return prepared.with_steps(opened, times, steps).noting(
        f"{np.count_nonzero(is_new):,} steps that the times skip are gaps."
    )


def on_one_calendar(
    prepared: Prepared, sampling: Sampling, whole_span: bool = False, for_zeros: bool = False
) -> Prepared:
    """All series share one list of times, and `times.firsts` says where in it each one starts.

    It has the steps at which any series has a row. `for_zeros`, it has all that are not
    closed, and rows within one step are added up. With `whole_span`, every series covers all of it.
    """
    data, times = prepared.data, prepared.dataset.times
    assert times
    rows = ranges(times.firsts, data.lengths)
    clock = sampling.clock(times)
    slots = sampling.slots(clock)[rows]
    calendar = distinct(slots)
    if for_zeros:
        check_swelling(np.ptp(calendar.astype(float)), prepared, "fill", "Set it to 'gap'")
        calendar = _with_open_steps(calendar, sampling, times.is_dated)
    columns = places(slots, calendar)
    firsts = np.minimum.reduceat(columns, data.offsets[:-1])
    lengths = np.maximum.reduceat(columns, data.offsets[:-1]) + 1 - firsts
    if whole_span:
        firsts, lengths = 0 * firsts, 0 * lengths + len(calendar)
    check_swelling(lengths.sum(), prepared, "data", "Select series that have the same times")
    shared = replace(_stamps(calendar, sampling, times, clock, rows, columns), firsts=firsts)
    prepared = replace(prepared, sampling=sampling)
    columns += np.repeat(offsets_of(lengths)[:-1] - firsts, data.lengths)
    if for_zeros and (columns[1:] <= columns[:-1]).any():
        counts = np.bincount(columns, ~np.isnan(data.values[0]))[columns]
        prepared = prepared.with_values(
            Recordings(data.values * np.maximum(counts, 1), data.offsets)
        )
    return averaged(prepared, columns, lengths, shared)


def distinct(slots: Ints) -> Ints:
    """In order. Slots are dense, so counting them is far faster than sorting."""
    least = slots.min()
    if float(slots.max()) - least > 4 * len(slots):
        return np.unique(slots)
    return np.flatnonzero(np.bincount(slots - least)) + int(least)


def places(slots: Ints, calendar: Ints) -> Ints:
    is_unbroken = calendar[-1] - calendar[0] < len(calendar)
    return np.asarray(slots - calendar[0] if is_unbroken else np.searchsorted(calendar, slots))


def _with_open_steps(calendar: Ints, sampling: Sampling, is_dated: bool) -> Ints:
    ticks = sampling.step.start(calendar)
    holes = find_holes(ticks, np.zeros(len(ticks), np.int64), is_dated)
    if holes.skips_closed:
        return np.unique(sampling.step.number(holes.opened(ticks)[2]))
    return np.arange(calendar[0], calendar[-1] + 1)


def _stamps(
    calendar: Ints, sampling: Sampling, times: Times, clock: Ticks, rows: Ints, columns: Ints
) -> Times:
    """The start of each step or, if all readings come later in theirs, the earliest reading's time."""
    ticks = sampling.step.start(calendar)
    if sampling.is_regular and not sampling.step.months and sampling.step.ticks >= DAY:
        some = clock[rows[:: len(rows) // 10_000 + 1]]
        ticks = (
            ticks + max((some - sampling.step.start(sampling.slots(some))).min() // DAY, 0) * DAY
        )
    if not times.is_dated:
        return Times(ticks, calendar)
    if times.offsets is None or sampling.step.ticks >= DAY:  # then the ticks are local
        return Times(as_dates(ticks), calendar, times.utc and times.offsets is None)
    seen = np.full(len(calendar), -1)
    seen[columns] = rows
    latest = seen[np.maximum.accumulate(np.where(seen >= 0, np.arange(len(seen)), 0))]
    return Times(as_dates(ticks), calendar, True, times.offsets[latest])


def averaged(
    prepared: Prepared, cells: Ints, lengths: Ints, times: Times, counted: Flags | bool = True
) -> Prepared:
    """Each position goes to its cell among series of these `lengths`, and a cell holds their mean."""
    data, offsets = prepared.data, offsets_of(lengths)
    if counted is not True or (cells[1:] <= cells[:-1]).any():
        values = means_by_cell(data.values, cells, offsets[-1], counted)
    elif len(cells) == offsets[-1]:  # every position stays where it is
        return prepared.with_times(times)
    else:
        values = np.full((data.channels, offsets[-1]), np.nan)
        values[:, cells] = data.values
    before = offsets_of(np.bincount(cells, minlength=offsets[-1]))[:-1]
    steps = before - np.repeat(data.offsets[:-1], lengths)
    return prepared.with_steps(Recordings(values, offsets), times, steps)


def on_local_clock(prepared: Prepared) -> Prepared:
    times = prepared.dataset.times
    if times is None or times.offsets is None:
        return prepared
    return prepared.with_times(Times(as_dates(times.local), times.firsts))


def resampled(prepared: Prepared, span: str) -> Prepared:
    period, own = period_in(span, prepared.dataset, "resample"), prepared.sampling
    assert own
    if period.ticks < 0.9 * own.step.ticks:
        raise InvalidError(
            "resample",
            f"is {span!r}, but a step lasts {own.in_words}. Use a longer duration.",
        )
    times = prepared.dataset.times
    assert times
    # Whole hours begin at the same instants on most clocks. Longer steps follow the local one.
    if times.offsets is not None and (times.offsets.astype(int) * MINUTE % period.ticks).any():
        prepared = on_local_clock(prepared)
    fine, sampling = prepared.trimmed(), Sampling(period, True, own.lead, is_regular=False)
    coarse = on_one_calendar(fine, sampling)
    coarse = replace(coarse, sampling=sampling._replace(is_regular=True))
    # A step at either end that the series covers less than half of would not be like the others.
    first, last = (one + own.lead for one in first_and_last(fine.dataset))
    late = first - period.start(period.number(first)) > period.ticks / 2
    early = last + own.step.ticks - period.start(period.number(last)) < period.ticks / 2
    if (coarse.data.lengths - early - late < 2).all():
        raise InvalidError(
            "resample", f"is {span!r}, which leaves a single step. Use a shorter one."
        )
    return coarse.cropped(late.astype(np.int64), coarse.data.lengths - early).noting(
        f"The values were averaged over steps of {in_words(period.ticks)}."
    )


def first_and_last(dataset: Dataset) -> tuple[Ticks, Ticks]:
    """When each series has its first value and its last."""
    assert dataset.times
    times, (firsts, ends) = dataset.times, known_spans(dataset.recordings)
    return times.ticks[times.firsts + firsts], times.ticks[times.firsts + ends - 1]
