"""A series as seen through windows of one length, coarsened so that a window has few samples.

Every length then costs the same per window, and a long window is compared by its outline.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sineless.data.gaps import bridge, longest_bridge
from sineless.data.windows import Windows, make_windows, read_row
from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import kernel, unsigned
from sineless.kernels.parallel import spans

_CHUNK_VALUES = 1 << 19


@dataclass(frozen=True)
class View:
    """A position counts coarse samples. A row has unit norm, so a dot product is a correlation."""

    values: Floats  # (channels, positions), with NaN for gaps
    factor: int  # steps in one coarse sample
    windows: Windows  # one per position; the unusable ones are all zeros

    @property
    def width(self) -> int:
        """Coarse samples in a window."""
        return self.windows.length

    @property
    def channels(self) -> int:
        return len(self.values)

    @property
    def size(self) -> int:
        return self.windows.size

    @cached_property
    def usable(self) -> Flags:
        return ~self.windows.flat

    def rows(self, positions: Ints) -> Singles:
        return _copy_singles(self.windows, positions)

    def by_channel(self, positions: Ints) -> Singles:
        """The same rows as (channels, positions, width)."""
        return self.rows(positions).reshape(-1, self.channels, self.width).swapaxes(0, 1)

    def channel(self, index: int) -> View:
        own, (values, _, _, shift, scale, *_) = slice(index, index + 1), self.windows
        windows = self.windows._replace(values=values[own], shift=shift[own], scale=scale[own])
        return View(self.values[own], self.factor, windows)

    def position_of(self, steps: Ints) -> Ints:
        return np.minimum(steps // self.factor, self.size - 1)

    def chunks(self) -> Iterator[tuple[int, Singles]]:
        """All rows, a bounded piece at a time, each with its first position."""
        if self.size * self.windows.width <= 4 * _CHUNK_VALUES:
            yield 0, self._all_rows
            return
        for first, end in spans(self.size, max(_CHUNK_VALUES // self.windows.width, 1)):
            yield first, self.rows(np.arange(first, end))

    @cached_property
    def _all_rows(self) -> Singles:
        return self.rows(np.arange(self.size))


def unit(rows: Floats | Singles) -> Singles:
    norms = np.sqrt(np.einsum("...i,...i", rows, rows))[..., None]
    return np.asarray(rows / np.where(norms > 0, norms, 1), dtype=np.float32)


def bridge_gaps(values: Floats, length: int) -> Floats:
    """Surrogates have the same gaps and get the same lines, so a line is no evidence.

    Infinity, which parts two series, becomes a gap that stays.
    """
    if np.isfinite(values.sum()):
        return values
    with np.errstate(invalid="ignore"):
        values = bridge(values, longest_bridge(length), np.array([0, values.shape[1]]))
    values[np.isinf(values)] = np.nan
    return values


def make_view(values: Floats, length: int, resolution: float, jointly: bool = True) -> View:
    """Windows of `length` steps, in about `resolution` samples. At least one must fit.

    Unless they are scaled `jointly`, it is each channel of a row that has unit norm.
    """
    factor, values = max(1, round(length / resolution)), bridge_gaps(values, length)
    coarse = values if factor == 1 else _coarsen(values, factor)
    width = min(length // factor, coarse.shape[1])
    starts = np.arange(coarse.shape[1] - width + 1)
    windows = make_windows(np.where(np.isnan(coarse), 0, coarse), starts, width, "z")
    _scale_to_unit_norm(windows, coarse, jointly)
    return View(coarse, factor, windows)


@kernel
def _coarsen(values: Floats, factor: int) -> Floats:
    """Block means, blurred a little so that a match hardly depends on where the blocks fall."""
    channels, count = len(values), values.shape[1] // factor
    means, out = np.empty(count), np.empty((channels, count))
    for channel in range(channels):
        for block in range(count):
            total = 0.0
            for step in range(block * factor, (block + 1) * factor):
                total += values[channel, unsigned(step)]
            means[block] = total / factor
        for block in range(count):
            here, change = means[block], 0.0
            for other in (means[max(block - 1, 0)], means[min(block + 1, count - 1)]):
                change += 0.0 if np.isnan(other) else other - here
            out[channel, block] = here + 0.15 * change
    return out


@kernel
def _scale_to_unit_norm(windows: Windows, values: Floats, jointly: bool) -> None:
    """Also blank the windows that hold a gap or are flat in the middle.

    The latter are the ends of a stuck run, which would all match each other.
    """
    channels, count = values.shape
    gaps, changes = np.zeros(count + 1, dtype=np.int32), np.zeros(count + 1, dtype=np.int32)
    width, margin = windows.length, windows.length // 5
    together, norm = channels if jointly else 1, 1 / np.sqrt(width)
    for i in range(count):
        gap = False
        for channel in range(channels):
            gap |= np.isnan(values[channel, i])
        gaps[i + 1] = gaps[i] + gap
    for first in range(0, channels, together):
        for i in range(count):
            change = False
            for channel in range(first, first + together):
                change |= values[channel, i] != values[channel, max(i - 1, 0)]
            changes[i + 1] = changes[i] + change
        for i in range(len(windows.starts)):
            usable = (
                gaps[i + width] == gaps[i] and changes[i + width - margin] > changes[i + margin + 1]
            )
            if jointly:
                norm = 1 / np.sqrt(windows.energy[i]) if windows.energy[i] > 0 else 0.0
            for channel in range(first, first + together):
                windows.scale[channel, i] *= norm if usable else 0.0


@kernel
def _copy_singles(windows: Windows, positions: Ints) -> Singles:
    out = np.empty((len(positions), len(windows.values) * windows.length), dtype=np.float32)
    for row in range(len(positions)):
        read_row(windows, positions[row], out, row)
    return out
