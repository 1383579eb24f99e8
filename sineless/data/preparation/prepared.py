"""Prepared data, which remembers the steps of the given data that each of its own stands for."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.gaps import known_spans
from sineless.data.members import REASONS, Members, Reason, take, with_noise
from sineless.data.options import WindowOptions
from sineless.data.recordings import Recordings, offsets_of, ranges
from sineless.data.time.durations import in_words, steps_in_words
from sineless.data.time.sampling import Sampling
from sineless.data.time.times import Times
from sineless.kernels.arrays import Flags, Ints

_MOST_NAMED = 10
_SIDES: tuple[Literal["left"], Literal["right"]] = ("left", "right")
_NEGLIGIBLE = 0.02


class Aligned(NamedTuple):
    """Whole series side by side. A step that a series lacks is a gap."""

    data: Recordings
    times: Times | None = None  # which all series share
    columns: Ints | None = None  # the steps that were kept, of the calendar or from the start
    is_moved: Flags | None = None  # the new series that were lined up by season

    @property
    def has_real_gaps(self) -> bool:
        """A few gaps inside each series can be bridged: they are too few to make a cluster."""
        if not self.data.has_gaps:
            return False
        gaps = np.isnan(self.data.values[0]).reshape(self.data.count, -1)
        return bool(gaps[:, [0, -1]].any() or gaps.mean(axis=1).max() > _NEGLIGIBLE)


class Periods(NamedTuple):
    """How series were cut on the calendar."""

    ticks: float  # how long each lasts
    steps: int  # in each
    cells: Ints | None  # the steps of a day or a week at which there are readings


@dataclass(frozen=True)
class Prepared:
    given: Dataset
    dataset: Dataset
    # Where it came from. For each series: which given one it is, and where in that one it ends.
    series: Ints
    ends: Ints
    steps: Ints | None = None  # for each position, its first given step; None if they are 1 to 1
    reasons: Ints | None = None  # for each given series, why it was left out
    notes: tuple[str, ...] = ()
    sampling: Sampling | None = None  # of data with times
    aligned: Aligned | None = None
    with_season: Dataset | None = None  # before it was removed
    periods: Periods | None = None

    @classmethod
    def of(cls, given: Dataset) -> Prepared:
        return cls(given, given, np.arange(given.recordings.count), given.recordings.lengths)

    @property
    def data(self) -> Recordings:
        return self.dataset.recordings

    def in_words(self, steps: float | None) -> str | None:
        """How long so many steps last. Whole periods are told as such: a month, not 31 days."""
        if self.periods and steps and steps % self.periods.steps == 0:
            return in_words(steps / self.periods.steps * self.periods.ticks)
        return steps_in_words(steps, self.dataset)

    def noting(self, note: str) -> Prepared:
        return replace(self, notes=(*self.notes, note))

    def with_values(self, data: Recordings) -> Prepared:
        """Other values at the same steps."""
        return replace(self, dataset=replace(self.dataset, recordings=data))

    def with_times(self, times: Times) -> Prepared:
        """The same values and steps, at other times."""
        return replace(self, dataset=replace(self.dataset, times=times))

    def with_steps(self, data: Recordings, times: Times, steps: Ints) -> Prepared:
        """The same series in other steps. `steps` has the first present step of each."""
        given = self._given_steps(np.repeat(np.arange(data.count), data.lengths), steps)
        return replace(
            self, dataset=replace(self.dataset, recordings=data, times=times), steps=given
        )

    def cropped(self, firsts: Ints, ends: Ints) -> Prepared:
        """Each series from its first step to its end. One with nothing left is left out."""
        if (is_empty := ends <= firsts).any():
            kept = self.without(is_empty, "no_values", "have no values there")
            return kept.cropped(firsts[~is_empty], ends[~is_empty])
        data, times, lengths = self.data, self.dataset.times, ends - firsts
        if np.array_equal(lengths, data.lengths):
            return self
        positions = ranges(data.offsets[:-1] + firsts, lengths)
        dataset = replace(
            self.dataset,
            recordings=Recordings(data.values.take(positions, axis=1), offsets_of(lengths)),
            times=times and replace(times, firsts=times.firsts + firsts),
        )
        return replace(
            self,
            dataset=dataset,
            ends=self._given_steps(np.arange(data.count), ends),
            steps=None if self.steps is None else self.steps[positions],
        )

    def trimmed(self) -> Prepared:
        """Without the gaps before a series starts and after it ends."""
        return self.cropped(*known_spans(self.data))

    def without(self, unfit: Flags, reason: Reason, why: str) -> Prepared:
        """`why` completes "These series ...". All of them may not be unfit."""
        if not unfit.any():
            return self
        kept, data = np.flatnonzero(~unfit), self.data
        reasons = np.zeros(self.given.recordings.count, np.int64)
        reasons += 0 if self.reasons is None else self.reasons
        reasons[self.series[unfit]] = REASONS.index(reason)
        names = [repr(self.dataset.names[i][:60]) for i in np.flatnonzero(unfit)[:_MOST_NAMED]]
        more = ", and others" if unfit.sum() > _MOST_NAMED else ""
        return replace(
            self,
            dataset=self.dataset.take(kept),
            series=self.series[kept],
            ends=self.ends[kept],
            steps=None if self.steps is None else self.steps[np.repeat(~unfit, data.lengths)],
            reasons=reasons,
        ).noting(
            f"{np.count_nonzero(unfit):,} series {why}, so they are in no cluster: "
            f"{', '.join(names)}{more}."
        )

    def _given_steps(self, series: Ints, steps: Ints) -> Ints:
        """A step may be the one after its series' last."""
        lengths = self.data.lengths[series]
        if self.steps is None:
            return np.asarray(self.ends[series] - lengths + steps)
        positions = self.data.offsets[series] + np.minimum(steps, lengths - 1)
        return np.where(steps < lengths, self.steps[positions], self.ends[series])

    def given_members(self, members: Members, are_whole: bool) -> Members:
        """Members of the prepared data, in the series and steps of the given data."""
        if self.dataset.recordings is self.given.recordings:
            return members
        series, starts, lengths = members["series"], members["start"], self.given.recordings.lengths
        ends = self._given_steps(series, starts + members["length"])
        starts = np.minimum(self._given_steps(series, starts), lengths[self.series[series]] - 1)
        placed = {"series": self.series[series], "start": starts}
        if not are_whole and (before := self._own_steps(series, starts) - members["start"]).any():
            placed["steps_before"] = before
        members = members | placed | {"length": np.maximum(ends - starts, 1)}
        if not are_whole or self.reasons is None:
            return members
        members = with_noise(members, self.series, len(lengths))
        firsts, ends = known_spans(self.given.recordings)
        for name, column in (("start", firsts), ("length", ends - firsts)):
            members[name] = np.where(self.reasons > 0, column, members[name])
        return members | {"series": np.arange(len(lengths)), "reason": self.reasons}

    def own_members(
        self, members: Members, windows: WindowOptions, has_own_lengths: bool
    ) -> Members:
        """The reverse of `given_members`."""
        data = self.data
        if data is self.given.recordings:
            return members
        if windows.mode == "whole":
            own = {"series": np.arange(data.count), "start": 0 * self.ends, "length": data.lengths}
            return take(members, self.series) | own
        series = np.searchsorted(self.series, members["series"])
        starts = self._own_steps(series, members["start"]) - members.get("steps_before", 0)
        lengths = np.full(len(series), windows.length or 0)
        if has_own_lengths and self.steps is None:
            lengths = members["length"]
        elif has_own_lengths:
            ends = self._reaching(series, members["start"] + members["length"])[0]
            lengths = ends - data.offsets[series] - starts
        return members | {"series": series, "start": starts, "length": lengths}

    def _own_steps(self, series: Ints, given: Ints) -> Ints:
        """Several may lead to one given step. Then it is a period's first, or else the last of them."""
        if self.steps is None:
            return np.asarray(self.data.lengths[series] - self.ends[series] + given)
        data, (first, end) = self.data, self._reaching(series, given)
        size = self.periods.steps if self.periods else 1
        boundary = (end - 1) // size * size
        is_boundary = (boundary >= first) & ~np.isnan(data.values[0, boundary])
        positions = np.where(is_boundary, boundary, end - 1)
        return np.asarray(positions - data.offsets[series])

    def _reaching(self, series: Ints, given: Ints) -> list[Ints]:
        """The first position that leads to each given step or beyond, and the first that is beyond."""
        assert self.steps is not None
        data, room = self.data, int(self.ends.max()) + 1
        keys = np.repeat(np.arange(data.count) * room, data.lengths) + self.steps
        return [np.searchsorted(keys, series * room + given, side) for side in _SIDES]
