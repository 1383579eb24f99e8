"""Several series of any lengths in one array, and where windows fit in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Recordings:
    """Series laid end to end. A position is an index along that one axis."""

    values: Floats  # (channels, positions); NaN is a gap
    offsets: Ints  # series i is values[:, offsets[i]:offsets[i + 1]]

    @classmethod
    def of(cls, series: Sequence[Floats]) -> Recordings:
        """Join series that are each (steps,) or (channels, steps)."""
        parts = [np.atleast_2d(np.asarray(one, dtype=np.float64)) for one in series]
        return cls(np.concatenate(parts, axis=1), offsets_of([part.shape[1] for part in parts]))

    @classmethod
    def of_block(cls, block: Floats) -> Recordings:
        """From (series, channels, steps)."""
        count, channels, length = block.shape
        values = np.ascontiguousarray(block.transpose(1, 0, 2)).reshape(channels, -1)
        return cls(values, np.arange(count + 1) * length)

    @classmethod
    def of_rows(cls, rows: Floats) -> Recordings:
        """One single-channel series per row."""
        count, length = rows.shape
        values = np.ascontiguousarray(rows, dtype=np.float64).reshape(1, -1)
        return cls(values, np.arange(count + 1) * length)

    @property
    def count(self) -> int:
        return len(self.offsets) - 1

    @property
    def channels(self) -> int:
        return len(self.values)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def common_length(self) -> int:
        """The length at which whole series are compared."""
        return int(np.ceil(np.median(self.lengths)))

    @cached_property
    def has_gaps(self) -> bool:
        is_outline = self.values.strides[1] == 0  # one value stands for all
        return bool(np.isnan(self.values[:, : 1 if is_outline else None].max(initial=0)))

    @property
    def has_empty_channel(self) -> Flags:
        """For each series, whether one of its channels holds only gaps."""
        all_gaps = np.logical_and.reduceat(np.isnan(self.values), self.offsets[:-1], axis=1)
        return np.asarray(all_gaps.any(axis=0))

    def series(self, index: int) -> Floats:
        return self.values[:, self.offsets[index] : self.offsets[index + 1]]

    def locate(self, positions: Ints) -> tuple[Ints, Ints]:
        """The series that each position lies in, and its index within that series."""
        if self.count == 1:
            return np.zeros(len(positions), dtype=np.int64), positions
        series = np.searchsorted(self.offsets, positions, side="right") - 1
        return series, positions - self.offsets[series]

    def is_outside(self, series: Ints, starts: Ints, lengths: Ints) -> Flags:
        """For each position, whether none of these stretches holds it."""
        size, firsts = int(self.offsets[-1]), self.offsets[series] + starts
        begun, ended = (
            np.bincount(one, minlength=size)[:size] for one in (firsts, firsts + lengths)
        )
        return np.asarray(np.cumsum(begun - ended) == 0)

    @cached_property
    def gapless_runs(self) -> tuple[Ints, Ints]:
        """The first position and the length of each longest piece of one series without a gap."""
        gaps = np.flatnonzero(np.isnan(self.values).any(axis=0))
        firsts = np.sort(np.concatenate([self.offsets[:-1], gaps + 1]))
        lengths = np.sort(np.concatenate([self.offsets[1:], gaps])) - firsts
        return firsts[lengths > 0], lengths[lengths > 0]

    def window_count(self, length: int, step: int = 1) -> int:
        return int(self._window_runs(length, step)[1].sum())

    def window_starts(self, length: int, step: int = 1) -> Ints:
        """Every `step`-th start in each series, without the windows that hold a gap."""
        firsts, counts = self._window_runs(length, step)
        return ranges(firsts, counts, step)

    def random_window_count(self, length: int) -> int:
        """How many windows to draw by default: as many as fit side by side."""
        return int((self.gapless_runs[1] // length).sum())

    def windows_lost_to_gaps(self, length: int, step: int = 1) -> int:
        possible = np.maximum((self.lengths - length) // step + 1, 0)
        return int(possible.sum()) - self.window_count(length, step)

    def _window_runs(self, length: int, step: int) -> tuple[Ints, Ints]:
        firsts, lengths = self.gapless_runs
        # Steps count from the series' start, so a gap does not shift the windows after it.
        delay = -self.locate(firsts)[1] % step
        return firsts + delay, np.maximum((lengths - delay - length) // step + 1, 0)


def offsets_of(lengths: Sequence[int] | Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def ranges(firsts: Ints, counts: Ints, step: int = 1) -> Ints:
    """range(first, first + count * step, step) for each pair, joined."""
    if len(firsts) == 1:
        return np.arange(firsts[0], firsts[0] + counts[0] * step, step)
    before = offsets_of(counts)
    return np.repeat(firsts - before[:-1] * step, counts) + np.arange(
        0, int(before[-1]) * step, step
    )


def means_by_cell(values: Floats, cells: Ints, count: int, counted: Flags | bool = True) -> Floats:
    """(channels, count): the mean of the positions in each cell, or NaN if none has a value."""
    means = np.empty((len(values), count))
    for row, out in zip(values, means, strict=True):
        known = ~np.isnan(row) & counted
        totals, counts = (np.bincount(cells[known], one, count) for one in (row[known], None))
        np.divide(totals, np.where(counts > 0, counts, np.nan), out=out)
    return means


def stuck_steps(data: Recordings, shortest: int) -> int:
    """The steps in runs of at least `shortest` equal values."""
    repeats = (data.values[:, 1:] == data.values[:, :-1]).all(axis=0)
    edges = np.flatnonzero(np.diff(repeats, prepend=False, append=False))
    runs = edges[1::2] - edges[::2] + 1
    return int(runs[runs >= shortest].sum())
