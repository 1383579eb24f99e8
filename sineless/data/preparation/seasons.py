"""Removing a seasonal cycle: a series' own, or the one that a stored clustering learnt."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.preparation.prepared import Prepared
from sineless.data.preparation.regridding import check_swelling, first_and_last
from sineless.data.recordings import Recordings, means_by_cell, ranges
from sineless.data.time.durations import duration_of, in_words, lasts_alike, period_in
from sineless.data.time.periods import Period
from sineless.data.time.sampling import Sampling, sampling_of
from sineless.data.time.times import DAY, month_starts, months_of
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Floats, Ints


class _Cycle(NamedTuple):
    """A season on the calendar."""

    period: Period
    sampling: Sampling
    is_local: bool

    @property
    def size(self) -> int:
        return round(self.period.ticks / self.sampling.step.ticks)

    def phases(self, dataset: Dataset) -> Ints:
        assert dataset.times
        times, period, step = dataset.times, self.period, self.sampling.step
        ticks = (times.local if self.is_local else times.ticks) + int(self.sampling.lead)
        starts = period.start(period.number(ticks))
        if step.months:
            phases = (months_of(ticks) - months_of(starts)) // step.months
        else:
            phases = (
                ticks - starts - (_leap_days(ticks) if period.months == 12 else 0)
            ) // step.ticks
        rows = ranges(times.firsts, dataset.recordings.lengths)
        return np.asarray(np.minimum(phases, self.size - 1)[rows], dtype=np.int64)


def _leap_days(ticks: Ints) -> Ints:
    """The time that 29 February has added to its year so far."""
    months = months_of(ticks)
    march = months // 12 * 12 + 2
    return np.asarray(
        (month_starts(march) - month_starts(march - 1) - 28 * DAY) * (months >= march)
    )


def without_season(prepared: Prepared, season: int | str, field: str) -> Prepared:
    """Subtract from each step its own series' mean at that point of the cycle."""
    cycle = _on_calendar(prepared.dataset, season, field) if isinstance(season, str) else None
    is_short = _lacks_two_cycles(prepared.dataset, cycle or int(season))
    if is_short.any() and (prepared.sampling is None or is_short.mean() > 0.5):
        raise _too_short(prepared.dataset, cycle or int(season), is_short, field)
    prepared = prepared.without(is_short, "too_short", "are shorter than two seasons")
    data = prepared.data
    if cycle:
        phases, size = cycle.phases(prepared.dataset), cycle.size
    else:
        phases, size = ranges(0 * data.lengths, data.lengths) % int(season), int(season)
    check_swelling(data.count * size, prepared, field, "Use a shorter season, or `resample`")
    return _less(prepared, phases, means_by_phase(data, phases, size)).noting(
        f"Each series' mean cycle of {_in_words(cycle or size)} was removed first."
    )


def without_learnt_season(
    prepared: Prepared, season: int | str, source: Dataset, field: str
) -> Prepared:
    """A series that the `source` had gets that one's cycle, and a short stranger their mean."""
    new = prepared.dataset
    if not all(one.times and one.times.is_dated for one in (new, source)):
        if isinstance(season, str):
            raise InvalidError(
                field, f"has no dates, which the season of {season!r} needs. Add them."
            )
        return without_season(prepared, season, field)
    if isinstance(season, int) and not lasts_alike(season, source):
        return without_season(prepared, season, field)
    cycle = _on_calendar(source, season, field)
    beyond_learnt = (new.recordings.count - source.recordings.count) * cycle.size
    check_swelling(beyond_learnt, prepared, field, "Send fewer series")
    learnt = means_by_phase(source.recordings, cycle.phases(source), cycle.size)
    phases, namesakes = cycle.phases(new), find_namesakes(new, source)
    means, is_known = means_by_phase(new.recordings, phases, cycle.size), namesakes >= 0
    is_short = _lacks_two_cycles(new, cycle) & ~is_known
    if is_short.any():
        counts = np.count_nonzero(~np.isnan(learnt), axis=1)
        means[:, is_short] = (np.nansum(learnt, axis=1) / np.where(counts, counts, np.nan))[:, None]
    means[:, is_known] = learnt[:, namesakes[is_known]]
    left = _less(prepared, phases, means)
    if (is_unseen := left.data.has_empty_channel).all():
        raise InvalidError(field, "lies at a time of the season that the clustered data never has.")
    whose = (
        (is_known, "the one learnt for the series of that name"),
        (is_short, "the mean of those learnt"),
        (~is_known & ~is_short, "their own"),
    )
    each = ", ".join(f"for {which.sum():,} series {words}" for which, words in whose if which.any())
    return left.noting(f"The mean cycle of {_in_words(cycle)} was removed first: {each}.").without(
        is_unseen, "shares_too_little", "lie at a time of the season that was never learnt"
    )


def find_namesakes(new: Dataset, source: Dataset) -> Ints:
    """For each new series, the source's that it continues, or -1. A mere number names none."""
    if source.recordings.count == new.recordings.count == 1:
        return np.zeros(1, np.int64)
    are_numbered = all(name == str(index) for index, name in enumerate(new.names))
    index_of = {} if are_numbered else {name: index for index, name in enumerate(source.names)}
    return np.array([index_of.get(name, -1) for name in new.names])


def _on_calendar(dataset: Dataset, season: int | str, field: str) -> _Cycle:
    if isinstance(season, int):
        ticks = round(duration_of(season, dataset) or 1)
        return _Cycle(Period.lasting(ticks), sampling_of(dataset), False)
    cycle = _Cycle(period_in(season, dataset, field), sampling_of(dataset), True)
    if cycle.size < 2:
        step = cycle.sampling.in_words
        raise InvalidError(field, f"is {season!r}, but a step lasts {step}. Use a longer season.")
    return cycle


def _lacks_two_cycles(dataset: Dataset, cycle: _Cycle | int) -> Flags:
    if isinstance(cycle, int):
        return dataset.recordings.lengths < 2 * cycle
    first, last = first_and_last(dataset)
    # Two years of weeks, or of trading days, fall a few days short of two years.
    return np.asarray(last - first + cycle.sampling.step.ticks < 1.95 * cycle.period.ticks)


def _too_short(dataset: Dataset, cycle: _Cycle | int, is_short: Flags, field: str) -> InvalidError:
    shortest = dataset.recordings.lengths[is_short].min()
    return InvalidError(
        field,
        f"a season of {_in_words(cycle)} needs two cycles, but a series has {shortest} steps. "
        "Use a shorter season or longer series.",
    )


def _in_words(cycle: _Cycle | int) -> str:
    return f"{cycle} steps" if isinstance(cycle, int) else in_words(cycle.period.ticks)


def means_by_phase(data: Recordings, phases: Ints, size: int) -> Floats:
    """(channels, series, phases); NaN where a series has no value."""
    cells = np.repeat(np.arange(data.count) * size, data.lengths) + phases
    return means_by_cell(data.values, cells, data.count * size).reshape(-1, data.count, size)


def _less(prepared: Prepared, phases: Ints, means: Floats) -> Prepared:
    data = prepared.data
    usual = means[:, np.repeat(np.arange(data.count), data.lengths), phases]
    values = np.ascontiguousarray(data.values - usual)
    # What is left of an exactly seasonal series is rounding, which is no shape.
    values[np.abs(values) <= 1e-13 * np.abs(usual)] = 0
    left = prepared.with_values(Recordings(values, data.offsets))
    return replace(left, with_season=prepared.dataset)
