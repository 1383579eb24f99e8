"""Laying new series, or references, on the calendar of a clustering of whole series."""

from dataclasses import replace

import numpy as np

from sineless.data.preparation.alignment import fewest_shared, laid_out
from sineless.data.preparation.prepared import Aligned, Prepared
from sineless.data.preparation.regridding import check_swelling, on_one_calendar
from sineless.data.recordings import Recordings
from sineless.data.time.sampling import Sampling
from sineless.data.time.times import DAY, MONTH, WEEK, Ticks, Times, add_months
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Floats, Ints

_YEAR = 12 * MONTH
_CYCLES = {_YEAR: "time of year", WEEK: "time of the week", DAY: "time of day"}
_OVERRIDE = "To compare the shapes regardless, set `align` to 'stretch'"


def lined_up(new: Prepared, model: Aligned, sampling: Sampling | None, field: str) -> Prepared:
    """By date if the model has times, which are `sampling` apart, and otherwise step by step."""
    length, times = int(model.data.lengths[0]), new.dataset.times
    some = model.data.values[0, : 1000 * length].reshape(-1, length)
    needed = fewest_shared(np.count_nonzero(~np.isnan(some), axis=1))
    check_swelling(new.data.count * length, new, field, "Send fewer series at once, or longer ones")
    if model.times and times and times.is_dated == model.times.is_dated:
        assert sampling
        new = on_one_calendar(new.trimmed(), sampling)
        new, block, is_moved = _by_date(new, model.times, needed, field == "reference")
    elif model.times and (new.data.lengths != length).any():
        raise InvalidError(
            field,
            f"has no dates like the clustered series', and not their {length} steps either, so it "
            f"cannot be lined up. Give it its times. {_OVERRIDE}.",
        )
    else:
        columns = np.arange(length) if model.times or model.columns is None else model.columns
        block = _as_block(laid_out(new.data, 0 * new.ends, columns))
        is_moved = np.zeros(new.data.count, bool)
        cut = ", and cut where they end" if new.data.lengths.max() > columns[-1] + 1 else ""
        new = new.noting(f"`{field}` was taken to start where the clustered series do{cut}.")
    is_apart = _count_known(block) < needed
    if is_apart.all():
        raise InvalidError(field, _why_apart(new, model.times, needed))
    new = new.without(
        is_apart, "shares_too_little", f"share fewer than {needed} steps with the clusters"
    )
    data = Recordings.of_block(block[:, ~is_apart].transpose(1, 0, 2))
    shared = model.times and replace(model.times, firsts=np.zeros(data.count, np.int64))
    return replace(new, aligned=Aligned(data, shared, is_moved=is_moved[~is_apart]))


def on_slower_steps(model: Aligned, sampling: Sampling) -> tuple[Aligned, Ints]:
    """The model's calendar at a slower step, and which of those steps each of its own lies in."""
    assert model.times
    slots = sampling.slots(sampling.clock(model.times))
    _, firsts, bins = np.unique(slots, return_index=True, return_inverse=True)
    outline = Recordings.of_rows(np.zeros((1, len(firsts))))
    return Aligned(outline, model.times.take(firsts, np.zeros(1, np.int64))), bins


def _as_block(data: Recordings) -> Floats:
    return data.values.reshape(data.channels, data.count, -1)


def _count_known(block: Floats) -> Ints:
    return np.asarray(np.count_nonzero(~np.isnan(block[0]), axis=1))


def _by_date(
    new: Prepared, wanted: Times, needed: int, is_reference: bool
) -> tuple[Prepared, Floats, Flags]:
    """(channels, series, steps), and which series were moved from other dates by the season.

    New data is, until it covers a cycle. A reference may have no season, so it is only if it must be.
    """
    sampling, times, data = new.sampling, new.dataset.times, new.data
    assert sampling and times
    block = _at(new, sampling.clock(wanted), sampling.clock(times))
    shared, is_moved = _count_known(block), np.zeros(data.count, bool)
    first, last = (times.ticks[times.firsts + one] for one in (0, data.lengths - 1))
    overlap = np.minimum(last, wanted.ticks[-1]) - np.maximum(first, wanted.ticks[0])
    for cycle in _cycles(wanted, sampling):
        has_more = (overlap + sampling.step.ticks < np.minimum(last - first, cycle)) & ~is_moved
        is_open = (shared < needed) & ~is_moved | has_more & (not is_reference)
        if not is_open.any():
            break
        moved = _by_season(new, wanted, cycle, block)
        if (gains := is_open & (_count_known(moved) >= np.maximum(needed, shared + 1))).any():
            block[:, gains], is_moved = moved[:, gains], is_moved | gains
            new = new.noting(
                f"{np.count_nonzero(gains):,} series lie at other dates than the clustered ones, and "
                f"were lined up with them by the {_CYCLES[cycle]}."
            )
    return new, block, is_moved


def _cycles(wanted: Times, sampling: Sampling) -> list[int]:
    """Those that a calendar of this span and step can show, longest first."""
    if not wanted.is_dated:
        return []
    span, step = np.ptp(wanted.ticks), sampling.step.ticks
    fits = {
        _YEAR: span > 5 * WEEK and step < _YEAR,
        WEEK: span > DAY and (step < DAY or (step < WEEK and span <= 5 * WEEK)),
        DAY: span <= WEEK and step < DAY,
    }
    return [cycle for cycle, fit in fits.items() if fit]


def _at(new: Prepared, wanted: Ticks, own: Ticks) -> Floats:
    """The new series' values at the `wanted` times, which may differ for each series."""
    assert new.sampling and new.dataset.times
    data, calendar, slots = new.data, new.sampling.slots(own), new.sampling.slots(wanted)
    columns = np.minimum(np.searchsorted(calendar, slots), len(calendar) - 1)
    steps = columns - new.dataset.times.firsts[:, None]
    has = (calendar[columns] == slots) & (steps >= 0) & (steps < data.lengths[:, None])
    values = data.values[:, data.offsets[:-1, None] + steps * has]
    return np.where(has & ~np.isnan(values).any(axis=0), values, np.nan)


def _by_season(new: Prepared, wanted: Times, cycle: int, block: Floats) -> Floats:
    """Each step that is still empty takes its value from the nearest cycle that the series has."""
    times, sampling = new.dataset.times, new.sampling
    assert times and sampling
    local, step = times.local, sampling.step
    first, last = (local[times.firsts + one, None] for one in (0, new.data.lengths - 1))
    nearest = np.round((np.clip(wanted.local, first, last) - wanted.local) / cycle).astype(np.int64)
    for count in (nearest, nearest + 1, nearest - 1):
        if cycle == _YEAR and step.months:
            later = add_months(np.broadcast_to(wanted.local, count.shape), 12 * count)
        elif cycle == _YEAR:  # whole weeks keep the weekdays together
            later = wanted.local + np.round(count * (_YEAR / WEEK)).astype(np.int64) * WEEK
        else:
            later = wanted.local + count * cycle
        block = np.where(np.isnan(block), _at(new, later, local), block)
    return block


def _why_apart(new: Prepared, wanted: Times | None, needed: int) -> str:
    if not (wanted and new.dataset.times):
        return f"has fewer than {needed} steps to compare. Send longer series."

    def span(times: Times) -> str:
        return "{} to {}".format(
            *(str(one).removesuffix("T00:00:00.000000") for one in times.values[[0, -1]])
        )

    return (
        f"runs from {span(new.dataset.times)} and the clustered series from {span(wanted)}. They "
        f"share fewer than {needed} steps, by date or by season, so they cannot be lined up. "
        f"{_OVERRIDE}."
    )
