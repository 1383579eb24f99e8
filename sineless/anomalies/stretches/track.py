"""Recordings in the form in which every view reads them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.recordings import Recordings, ranges
from sineless.kernels.arrays import Flags, Floats, Ints

_TRIMMED = 0.005  # at each end, so that no spike sets the unit
_FARTHEST = 1e7  # units, beyond which squares would leave float32
_COMMON = 10  # changes by the least step, from which that is the instrument's resolution


class Units(NamedTuple):
    """For each channel, in the user's units."""

    level: Floats
    spread: Floats
    resolution: Floats  # as a share of the spread; 0 if values are continuous

    @classmethod
    def of(cls, data: Recordings) -> Units:
        return cls(*np.array([_units(row[~np.isnan(row)]) for row in data.values]).T)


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


@dataclass(frozen=True, eq=False)
class Track:
    """Series end to end, in the `units` of the data that stands for what is normal."""

    data: Recordings
    clock: Floats | None  # the local time of each position, if the data has dates
    units: Units

    @classmethod
    def of(cls, dataset: Dataset, units: Units | None = None) -> Track:
        data, times, clock = dataset.recordings, dataset.times, None
        if times and times.is_dated:
            clock = times.local[ranges(times.firsts, data.lengths)].astype(np.float64)
        return cls(data, clock, units or Units.of(data))

    @property
    def size(self) -> int:
        return int(self.data.offsets[-1])

    @cached_property
    def values(self) -> Floats:
        """(channels, positions), with NaN for gaps."""
        level, spread, _ = self.units
        scaled = (self.data.values - level[:, None]) / spread[:, None]
        return np.asarray(scaled.clip(-_FARTHEST, _FARTHEST))

    def span_of(self, position: int) -> tuple[int, int]:
        """The first position of the series that it lies in, and the end."""
        series = np.searchsorted(self.data.offsets, position, "right")
        return int(self.data.offsets[series - 1]), int(self.data.offsets[series])

    def holds(self, gaps: Ints | None, starts: Ints, length: int) -> Flags:
        """The windows that lie in one series and miss no more values than is usual there.

        `gaps` are the positions of those that are missing.
        """
        offsets, ends = self.data.offsets, starts + length
        is_inside = (starts >= 0) & (ends <= self.size)
        if self.data.count > 1:
            is_inside &= np.searchsorted(offsets, starts, "right") == np.searchsorted(offsets, ends)
        if gaps is None or not len(gaps):
            return is_inside
        missing = np.searchsorted(gaps, ends) - np.searchsorted(gaps, starts)
        is_inside &= 2 * missing <= length
        usual = np.quantile(missing[is_inside], 0.8) if is_inside.any() else 0
        return np.asarray(is_inside & (missing <= usual))
