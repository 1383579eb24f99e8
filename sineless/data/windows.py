"""Normalised windows that are never all copied.

Every normalization is (value - shift) * scale, so a window costs a start and three numbers,
however long it is.
"""

from typing import NamedTuple

import numpy as np

from sineless.data.options import Normalization
from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.kernels.parallel import parallel_map, spans

# Variation this small beside the level is rounding error, not a shape.
_FLAT = 8 * np.finfo(np.float64).eps
_METHODS = ("z", "minmax", "amplitude", "offset", "none")
_Z, _MINMAX, _AMPLITUDE, _OFFSET, _NONE = range(5)


class Windows(NamedTuple):
    """The objects to cluster. A row is one normalised window, its channels end to end."""

    values: Floats  # (channels, positions)
    starts: Ints
    length: int
    shift: Floats  # (channels, windows)
    scale: Floats  # (channels, windows); 0 where a flat channel would be divided by 0
    energy: Floats  # each row's squared norm; NaN for a row with gaps
    # Rows that keep the data's units are held near 0 and 1: user's row = (row + level) * unit.
    level: Floats  # (channels,)
    unit: float

    @property
    def size(self) -> int:
        return len(self.starts)

    @property
    def width(self) -> int:
        return len(self.values) * self.length

    @property
    def flat(self) -> Flags:
        """The windows that have no variation for the normalization to scale."""
        return np.asarray(~self.scale.any(axis=0))

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.energy.sum()))

    def take(self, indices: Ints) -> Windows:
        return self._replace(
            starts=self.starts[indices],
            shift=self.shift.take(indices, axis=1),
            scale=self.scale.take(indices, axis=1),
            energy=self.energy[indices],
        )

    def rows(self, indices: Ints | None = None) -> Floats:
        return copy_rows(self, np.arange(self.size) if indices is None else indices)

    def to_user_units(self, rows: Floats) -> Floats:
        return (rows + np.repeat(self.level, self.length)) * self.unit

    def in_units_of(self, other: Windows) -> Windows:
        """The same windows, held so that their rows can be compared with the other's."""
        moved = other.level * other.unit / self.unit - self.level
        shift, scale = self.shift + moved[:, None], self.scale * (self.unit / other.unit)
        return self._replace(shift=shift, scale=scale, level=other.level, unit=other.unit)

    def from_user_units(self, rows: Floats) -> Floats:
        return rows / self.unit - np.repeat(self.level, self.length)


def make_windows(
    values: Floats, starts: Ints, length: int, normalization: Normalization
) -> Windows:
    """Windows at ascending `starts`, none of which holds a gap."""
    # A power of two scales exactly, and keeps squares clear of overflow and underflow.
    peak = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    unit = float(2.0 ** np.frexp(peak)[1]) if peak > 0 else 1.0
    keeps_units = normalization in ("offset", "none")
    needs_scaling = keeps_units or not 1e-6 < unit < 1e6  # otherwise the copy is spared
    values = values / unit if needs_scaling else np.ascontiguousarray(values, dtype=np.float64)
    level = np.zeros(len(values))
    if normalization == "none" and len(starts):
        level = np.median(values[:, starts[:: len(starts) // 1000 + 1]], axis=1)
    shape = (len(values), len(starts))
    windows = Windows(
        values,
        starts,
        length,
        np.empty(shape),
        np.empty(shape),
        np.zeros(len(starts)),
        level,
        unit if keeps_units else 1.0,
    )
    method = _METHODS.index(normalization)
    parallel_map(lambda span: _normalize(windows, method, *span), spans(len(starts), 1 << 17))
    return windows


def windows_of_rows(series: Floats, normalization: Normalization) -> Windows:
    """From (objects, channels, length)."""
    return whole_windows(Recordings.of_block(series), normalization)


def whole_windows(data: Recordings, normalization: Normalization) -> Windows:
    """Of equally long series. Each is normalised on the steps that it has, and keeps its gaps."""
    starts, length = data.offsets[:-1], int(data.offsets[1])
    if not data.has_gaps:
        return make_windows(data.values, starts, length, normalization)
    block = data.values.reshape(data.channels, -1, length)
    gaps = np.isnan(block)
    known, filled = length - np.count_nonzero(gaps, axis=2), np.where(gaps, 0, block)
    # A row's own mean in its gaps changes only its variance, and that by a known factor.
    means = filled.sum(axis=2) / np.maximum(known, 1)
    means = means.clip(np.fmin.reduce(block, axis=2), np.fmax.reduce(block, axis=2))
    np.copyto(filled, np.nan_to_num(means)[..., None], where=gaps)
    windows = make_windows(filled.reshape(data.channels, -1), starts, length, normalization)
    if normalization in ("z", "amplitude"):
        windows.scale[:] *= np.sqrt(known / length)
    windows.values[gaps.reshape(data.channels, -1)] = np.nan
    windows.energy[(known < length).any(axis=0)] = np.nan
    return windows


@kernel
def _normalize(windows: Windows, method: int, first: int, end: int) -> None:
    """Fill shift, scale and energy in constant time per window, without running sums.

    Windows are taken in groups that share one point, the pivot, and summed outward from it. So no
    sum ever holds a value from outside its window, and neither offsets nor spikes cost precision.
    """
    length, starts = windows.length, windows.starts
    left = np.empty((length, 4))  # sum, sum of squares, least and greatest, back from the pivot
    for channel in range(len(windows.values)):
        values = windows.values[channel]
        pivot = reach = -1
        base = total = squares = least = most = 0.0
        for i in range(first, end):
            start = starts[i]
            if start > pivot:
                pivot = reach = start + length - 1
                base = values[pivot]
                total = squares = least = most = 0.0
                for back in range(length):
                    value = values[pivot - back] - base
                    total, squares = total + value, squares + value * value
                    least, most = min(least, value), max(most, value)
                    left[back, 0], left[back, 1] = total, squares
                    left[back, 2], left[back, 3] = least, most
                total = squares = least = most = 0.0
            while reach < start + length - 1:
                reach += 1
                value = values[reach] - base
                total, squares = total + value, squares + value * value
                least, most = min(least, value), max(most, value)
            back = pivot - start
            mean = (left[back, 0] + total) / length
            variance = max((left[back, 1] + squares) / length - mean * mean, 0.0)
            low, high = min(left[back, 2], least), max(left[back, 3], most)

            shift, scale = base + mean, 1.0
            if method == _NONE:
                shift = windows.level[channel]
            elif method != _OFFSET and (high - low <= _FLAT * abs(base) or variance == 0):
                scale = 0.0
            elif method == _MINMAX:
                shift, scale = base + low, 1 / (high - low)
            elif method != _OFFSET:
                shift, scale = (shift if method == _Z else 0.0), 1 / np.sqrt(variance)
            windows.shift[channel, i], windows.scale[channel, i] = shift, scale
            middle = (base + mean - shift) * scale
            windows.energy[i] += length * (variance * scale * scale + middle * middle)


@inlined
def read_row(windows: Windows, index: int, out: Floats | Singles, row: int) -> None:
    """Write window `index` to out[row]."""
    length, start = unsigned(windows.length), unsigned(windows.starts[index])
    for channel in range(len(windows.values)):
        shift, scale = windows.shift[channel, index], windows.scale[channel, index]
        column = unsigned(channel) * length
        for step in range(length):
            out[row, column + step] = (windows.values[channel, start + step] - shift) * scale


@kernel
def copy_rows(windows: Windows, indices: Ints) -> Floats:
    out = np.empty((len(indices), len(windows.values) * windows.length))
    for row in range(len(indices)):
        read_row(windows, indices[row], out, row)
    return out


@inlined
def squared_distance(a: Floats, row_a: int, b: Floats, row_b: int) -> float:
    total = 0.0
    for column in range(a.shape[1]):
        difference = a[row_a, column] - b[row_b, column]
        total += difference * difference
    return total


@kernel
def _measure(
    windows: Windows, centers: Floats, labels: Ints, out: Floats, first: int, end: int
) -> None:
    row = np.empty((1, centers.shape[1]))
    for index in range(first, end):
        read_row(windows, index, row, 0)
        out[index] = squared_distance(row, 0, centers, labels[index])


def squared_distances(windows: Windows, centers: Floats, labels: Ints) -> Floats:
    """From each window to the center that its label names."""
    out = np.empty(windows.size)
    parallel_map(
        lambda span: _measure(windows, centers, labels, out, *span), spans(windows.size, 1 << 16)
    )
    return out
