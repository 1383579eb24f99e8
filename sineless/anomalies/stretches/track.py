"""Recordings in the form in which every view reads them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.preparation.seasons import find_namesakes
from sineless.data.recordings import Recordings, ranges
from sineless.data.time.times import MINUTE, Times
from sineless.kernels.arrays import Flags, Floats, Ints

_TRIMMED = 0.005  # at each end, so that no spike sets a unit or a fit
_FARTHEST = 1e7  # units, beyond which squares would leave float32
_LONG_ENOUGH = 200  # steps
_COMMON = 10  # changes by the least step, from which that is the instrument's resolution


class Units(NamedTuple):
    """Each is (channels, series)."""

    level: Floats
    spread: Floats
    resolution: Floats  # as a share of the spread; 0 if values are continuous

    @classmethod
    def of(cls, data: Recordings) -> Units:
        """Series have their own, so that a small one counts as much, unless they are too short."""
        is_pooled = data.common_length < _LONG_ENOUGH
        parts = [data.values] if is_pooled else [data.series(one) for one in range(data.count)]
        table = np.array([[_units(row[~np.isnan(row)]) for row in part] for part in parts]).T
        return cls(*np.broadcast_to(table, (3, data.channels, data.count)))


def _units(known: Floats) -> tuple[float, float, float]:
    if not len(known):
        return 0, 1, 0
    low, level, high = np.quantile(known, [_TRIMMED, 0.5, 1 - _TRIMMED])
    spread = np.abs((known.clip(low, high) if high > low else known) - level).mean()
    spread = max(spread, 1e-13 * abs(level)) or 1  # less is rounding
    moves = np.abs(np.diff(known))
    least = moves.min(where=moves > 1e-6 * spread, initial=np.inf)
    is_common = np.count_nonzero(np.abs(moves - least) < 1e-3 * least) >= _COMMON
    return level, spread, least / spread if is_common else 0


def despiked(values: Floats) -> Floats:
    """Along the last axis, with the most extreme values drawn in to the rest."""
    return values.clip(*np.nanquantile(values, [_TRIMMED, 1 - _TRIMMED], axis=-1, keepdims=True))


def _clock(dataset: Dataset) -> Floats | None:
    if not (dataset.times and dataset.times.is_dated):
        return None
    positions = ranges(dataset.times.firsts, dataset.recordings.lengths)
    return dataset.times.local[positions].astype(np.float64)


def _stored_offset(new: Times | None, stored: Times | None) -> int:
    """The ticks that put new times in UTC on the stored data's clock, so that days agree."""
    is_in_utc = new and new.utc and new.offsets is None
    if is_in_utc and stored and stored.offsets is not None:
        return int(stored.offsets[-1]) * MINUTE
    return 0


@dataclass(frozen=True, eq=False)
class Track:
    """Series end to end, in the `units` of the data that stands for what is normal."""

    data: Recordings
    clock: Floats | None  # the local time of each position, if the data has dates
    units: Units
    partners: Ints | None = None  # of new data: where each series' normal one starts

    @classmethod
    def of(cls, dataset: Dataset) -> Track:
        return cls(dataset.recordings, _clock(dataset), Units.of(dataset.recordings))

    @classmethod
    def beside(cls, dataset: Dataset, stored: Dataset, units: Units) -> Track:
        """Each new series continues the stored one of its name, or else the one nearest in level."""
        data, partners, clock = dataset.recordings, find_namesakes(dataset, stored), _clock(dataset)
        for index in np.flatnonzero(partners < 0).tolist() if stored.recordings.count > 1 else ():
            level = np.ma.median(np.ma.masked_invalid(data.series(index)), axis=1)[:, None]
            partners[index] = (np.abs(level - units.level) / units.spread).sum(axis=0).argmin()
        partners = partners.clip(0)
        if clock is not None:
            clock += _stored_offset(dataset.times, stored.times)
        starts = stored.recordings.offsets[partners]
        return cls(data, clock, Units(*(one[:, partners] for one in units)), starts)

    @property
    def size(self) -> int:
        return int(self.data.offsets[-1])

    @cached_property
    def values(self) -> Floats:
        """(channels, positions), with NaN for gaps."""
        level, spread = (np.repeat(one, self.data.lengths, axis=1) for one in self.units[:2])
        scaled = (self.data.values - level) / spread
        return np.asarray(scaled.clip(-_FARTHEST, _FARTHEST))

    def span_of(self, position: int) -> tuple[int, int]:
        """The first position of the series that it lies in, and the end."""
        series = np.searchsorted(self.data.offsets, position, "right")
        return int(self.data.offsets[series - 1]), int(self.data.offsets[series])

    def partner_of(self, position: int) -> int:
        assert self.partners is not None
        return int(self.partners[np.searchsorted(self.data.offsets, position, "right") - 1])

    def holds(self, gaps: Ints, starts: Ints, length: int) -> Flags:
        """The windows that lie in one series and miss no more values than is usual there.

        `gaps` are the positions of those that are missing.
        """
        offsets, ends = self.data.offsets, starts + length
        is_inside = (starts >= 0) & (ends <= self.size)
        if self.data.count > 1:
            is_inside &= np.searchsorted(offsets, starts, "right") == np.searchsorted(offsets, ends)
        if not len(gaps):
            return is_inside
        missing = np.searchsorted(gaps, ends) - np.searchsorted(gaps, starts)
        is_inside &= 2 * missing <= length
        usual = np.quantile(missing[is_inside], 0.8) if is_inside.any() else 0
        return np.asarray(is_inside & (missing <= usual))
