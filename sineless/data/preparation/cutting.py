"""Cutting series at the calendar's boundaries, into periods that all have the same steps.

Every series then starts at a boundary, so windows taken a period apart stay on the calendar
whatever the clock or the length of the month does. A period that a series covers only in part has
gaps.
"""

from dataclasses import replace

import numpy as np

from sineless.data.gaps import bridge
from sineless.data.preparation.prepared import Periods, Prepared
from sineless.data.preparation.regridding import averaged, check_swelling, distinct, places
from sineless.data.recordings import Recordings, offsets_of, ranges
from sineless.data.time.durations import in_words
from sineless.data.time.periods import Period
from sineless.data.time.times import DAY, HOUR, Ticks, Times, as_dates
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Ints

_NEARLY_ALL = 0.9
_LEAST_ROWS = 0.8  # of a usual month's or year's


def cut_at(prepared: Prepared, period: Period, like: Prepared | None = None) -> Prepared:
    """New data gets the steps that the periods had in the data that it is to be `like`."""
    assert prepared.sampling
    step, layout = prepared.sampling.step, like.periods if like else None
    cells, steps = (layout.cells, layout.steps) if layout else (None, None)
    if not period.months:
        prepared = _by_clock(prepared, period, cells)
    else:
        # Stretching a month by whole days keeps the hours in their places.
        if step.ticks <= DAY / 2:
            prepared = _by_clock(prepared, Period(DAY, 0, period.origin % DAY), cells)
        prepared = _by_count(prepared, period, steps)
    if not prepared.data.has_gaps:
        return prepared
    if (is_empty := prepared.data.has_empty_channel).all():
        raise InvalidError(
            "data",
            f"covers no whole period of {in_words(period.ticks)} on the calendar. Send more.",
        )
    return prepared.without(is_empty, "too_short", "cover no whole period")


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
    if cells is None:
        first, last = index[data.offsets[:-1]][owners], index[data.offsets[1:] - 1][owners]
        cells = _open_cells(own_cells, (index > first) & (index < last), period)
    # When the clock goes back, a series returns to a period that it had left.
    span = np.ptp(index) + 1
    own_keys = owners * span + index - index.min()
    frames = places(own_keys, keys := distinct(own_keys))
    check_swelling(len(keys) * len(cells), prepared, "windows.step", "Give it as a number of steps")
    is_all_open = bool(max(own_cells.max(), cells[-1]) < len(cells))
    spots = (
        own_cells if is_all_open else np.maximum(np.searchsorted(cells, own_cells, "right") - 1, 0)
    )
    lengths = np.bincount(keys // span) * len(cells)
    starts = period.start(keys % span + index.min())
    times = Times(as_dates((starts[:, None] + cells * step).ravel()), offsets_of(lengths)[:-1])
    is_compared = is_all_open or cells[spots] == own_cells
    laid = averaged(prepared, frames * len(cells) + spots, lengths, times, is_compared)
    laid = replace(laid, periods=Periods(period.ticks, len(cells), cells))
    if outside := np.count_nonzero(np.logical_not(is_compared)):
        hint = " If the hours move with a local clock, name it with `time_zone`."
        laid = laid.noting(
            f"{outside:,} readings lie outside the hours or days that nearly all periods have, and "
            f"were not compared.{hint * _is_in_utc(prepared)}"
        )
    return (
        _with_lost_hours(laid, step, len(cells) * step < period.ticks)
        if period.ticks >= DAY
        else laid
    )


def _open_cells(cells: Ints, is_inside: Flags, period: Period) -> Ints:
    """The steps of a period that have readings. A series' first and last periods may lack some."""
    own = places(cells, seen := distinct(cells))
    counts = np.bincount(own)
    is_open = counts >= np.median(counts[counts >= counts.max() / 4]) / 2
    if period.ticks == DAY and is_inside.any():
        # Where hours differ by shop or by weekday, those that all have keep every day in.
        counts = np.bincount(own[is_inside], minlength=len(seen))
        common = np.flatnonzero(counts >= _NEARLY_ALL * counts.max())
        is_common = is_open & (seen >= seen[common[0]]) & (seen <= seen[common[-1]])
        is_open = is_common if 2 * is_common.sum() >= is_open.sum() else is_open
    return seen.compress(is_open)


def _is_in_utc(prepared: Prepared) -> bool:
    times = prepared.dataset.times
    return bool(times and times.utc and times.offsets is None)


def _with_lost_hours(prepared: Prepared, step: int, closes: bool) -> Prepared:
    """A day on which the clock goes forward, or a reading is lost, is still a day.

    If each period `closes`, no line is drawn from one to the next.
    """
    assert prepared.periods
    data, size = prepared.data, prepared.periods.steps
    if step > HOUR or not data.has_gaps:
        return prepared
    edges = np.arange(0, data.offsets[-1] + 1, size) if closes else data.offsets
    values = bridge(data.values, HOUR // step, edges)
    if not (count := np.isnan(data.values).sum() - np.isnan(values).sum()):
        return prepared
    return prepared.with_values(Recordings(values, data.offsets)).noting(
        f"{count:,} missing values, in gaps of at most an hour such as a clock change leaves, were "
        "bridged with straight lines."
    )


def _by_count(prepared: Prepared, period: Period, steps: int | None) -> Prepared:
    """Months and years differ in length, so each repeats or drops a day or a week to fit."""
    assert prepared.sampling
    data, cut, lead = prepared.data, prepared.periods, int(prepared.sampling.lead)
    unit = cut.steps if cut else 1  # the steps that stay together
    units = Recordings(data.values[:, ::unit], data.offsets // unit)
    local = _local_ticks(prepared)
    ticks = local[::unit]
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
    times = Times(as_dates(local[positions] - lead), laid.offsets[:-1])
    prepared = prepared.with_steps(
        laid, times, positions - np.repeat(data.offsets[:-1], laid.lengths)
    )
    prepared = replace(
        prepared, periods=Periods(period.ticks, usual * unit, cut.cells if cut else None)
    )
    if not (uneven := np.count_nonzero(is_whole & (counts != usual))):
        return prepared
    return prepared.noting(
        f"{uneven:,} periods are longer or shorter than the usual {usual * unit} steps, and drop or "
        "repeat some to fit."
    )
