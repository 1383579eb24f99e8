"""Cutting series at the calendar's boundaries, into periods that all have the same steps.

Every series then starts at a boundary, so windows taken a period apart stay on the calendar
whatever the clock or the length of the month does. A period that a series covers only in part has
gaps.
"""

from dataclasses import replace

import numpy as np

from sineless.data.gaps import bridged
from sineless.data.preparation.prepared import Periods, Prepared
from sineless.data.preparation.regridding import averaged, check_swelling, distinct, places
from sineless.data.recordings import Recordings, offsets_of, ranges
from sineless.data.time.periods import Period
from sineless.data.time.times import DAY, HOUR, Ticks, Times, as_dates
from sineless.kernels.arrays import Ints

_LEAST_ROWS = 0.8  # of a usual month's or year's


def cut_at(prepared: Prepared, period: Period, like: Prepared | None = None) -> Prepared:
    """New data gets the steps that the periods had in the data that it is to be `like`."""
    assert prepared.sampling
    step, layout = prepared.sampling.step, like.periods if like else None
    cells, steps = (layout.cells, layout.steps) if layout else (None, None)
    if not period.months:
        return _by_clock(prepared, period, cells)
    if step.ticks > DAY / 2:
        return _by_count(prepared, period, steps)
    # Stretching a month by whole days keeps the hours in their places.
    days = _by_clock(prepared, Period(DAY, 0, period.origin % DAY), cells)
    return _by_count(days, period, steps)


def _local_ticks(prepared: Prepared) -> Ticks:
    times = prepared.dataset.times
    assert times and prepared.sampling
    rows = ranges(times.firsts, prepared.data.lengths)
    return np.asarray(times.local[rows] + int(prepared.sampling.lead))


def _firsts_of_periods(index: Ints, data: Recordings) -> Ints:
    """The positions at which a series enters a period."""
    is_first = np.diff(index, prepend=index[0]) != 0
    is_first[data.offsets[:-1]] = True
    return np.flatnonzero(is_first)


def _by_clock(prepared: Prepared, period: Period, cells: Ints | None) -> Prepared:
    """Each row goes where the clock puts it. An hour that comes twice is averaged."""
    assert prepared.sampling
    data, step, ticks = prepared.data, int(prepared.sampling.step.ticks), _local_ticks(prepared)
    owners, index = np.repeat(np.arange(data.count), data.lengths), period.number(ticks)
    own_cells = (ticks - period.start(index)) // step
    if cells is None:  # those of most periods, without nights and weekends that are closed
        counts = np.bincount(places(own_cells, seen := distinct(own_cells)))
        cells = seen[counts >= np.median(counts[counts >= counts.max() / 4]) / 2]
    # When the clock goes back, a series returns to a period that it had left.
    span = np.ptp(index) + 1
    own_keys = owners * span + index - index.min()
    frames = places(own_keys, keys := distinct(own_keys))
    check_swelling(len(keys) * len(cells), data, "windows.step", "Give it as a number of steps")
    is_all_open = bool(max(own_cells.max(), cells[-1]) < len(cells))
    spots = (
        own_cells if is_all_open else np.maximum(np.searchsorted(cells, own_cells, "right") - 1, 0)
    )
    lengths = np.bincount(keys // span) * len(cells)
    starts = period.start(keys % span + index.min())
    times = Times(as_dates((starts[:, None] + cells * step).ravel()), offsets_of(lengths)[:-1])
    laid = averaged(
        prepared,
        frames * len(cells) + spots,
        lengths,
        times,
        is_all_open or cells[spots] == own_cells,
    )
    laid = replace(laid, periods=Periods(len(cells), cells))
    return _with_lost_hours(laid, step) if period.ticks >= DAY else laid


def _with_lost_hours(prepared: Prepared, step: int) -> Prepared:
    """A day on which the clock goes forward, or a reading is lost, is still a day."""
    whole = bridged(prepared.data, HOUR // step)
    if whole is prepared.data or not (
        count := np.isnan(prepared.data.values).sum() - np.isnan(whole.values).sum()
    ):
        return prepared
    return prepared.with_values(whole).noting(
        f"{count:,} missing values, in gaps of at most an hour such as a clock change leaves, were "
        "bridged with straight lines."
    )


def _by_count(prepared: Prepared, period: Period, steps: int | None) -> Prepared:
    """Months and years differ in length, so each repeats or drops a day or a week to fit."""
    assert prepared.sampling
    data, cut, lead = prepared.data, prepared.periods, int(prepared.sampling.lead)
    unit = cut.steps if cut else 1  # the steps that stay together
    units = Recordings(data.values[:, ::unit], data.offsets // unit)
    ticks = _local_ticks(prepared)[::unit]
    firsts = _firsts_of_periods(index := period.number(ticks), units)
    counts, owners = np.diff(firsts, append=len(ticks)), units.locate(firsts)[0]
    reach = np.quantile(np.abs(np.diff(ticks, append=ticks[-1])), 0.9, method="lower")
    # Only a series' first and last periods can lack an end. In the others that is a holiday.
    starts_late = ticks[firsts] - period.start(index[firsts]) >= reach
    ends_early = period.start(index[firsts] + 1) - ticks[firsts + counts - 1] > reach
    is_whole = ~(starts_late & np.isin(firsts, units.offsets))
    is_whole &= ~(ends_early & np.isin(firsts + counts, units.offsets))
    usual = (
        steps // unit if steps else int(np.median(counts[is_whole] if is_whole.any() else counts))
    )
    is_whole &= counts >= _LEAST_ROWS * usual
    picks = firsts[:, None] + np.round(np.linspace(0, counts - 1, usual, axis=1)).astype(np.int64)
    positions = (picks[..., None] * unit + np.arange(unit)).ravel()
    values = data.values.take(positions, axis=1)
    values[:, np.repeat(~is_whole, usual * unit)] = np.nan
    laid = Recordings(values, offsets_of(np.bincount(owners) * usual * unit))
    times = Times(as_dates(_local_ticks(prepared)[positions] - lead), laid.offsets[:-1])
    prepared = prepared.with_steps(
        laid, times, positions - np.repeat(data.offsets[:-1], laid.lengths)
    )
    prepared = replace(prepared, periods=Periods(usual * unit, cut.cells if cut else None))
    if not (uneven := np.count_nonzero(is_whole & (counts != usual))):
        return prepared
    return prepared.noting(
        f"{uneven:,} periods are longer or shorter than the usual {usual * unit} steps, and drop or "
        "repeat some to fit."
    )
