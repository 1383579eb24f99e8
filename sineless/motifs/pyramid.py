"""A series at every resolution, so that a window of any length costs the same to read."""

from typing import NamedTuple

import numpy as np

from sineless.data.gaps import longest_bridge
from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.motifs.motif import Motif

RAW = 64  # steps, up to which a window is read as it is, with nothing blurred into it from outside


class Pyramid(NamedTuple):
    """Each level has half the samples of the one before. Gaps are bridged, and listed."""

    samples: Floats  # (channels, all levels end to end)
    firsts: Ints  # of each level, and the end of the last
    powers: Ints  # of two, by which each channel was divided
    gaps: Ints  # rows of first step, end, and size; the size is huge if nothing can bridge it

    @property
    def steps(self) -> int:
        return int(self.firsts[1])

    def holds(self, windows: Motif) -> Flags:
        """Which lie inside one series, with no gap that is too long for a shape of their length."""
        is_inside = (windows.starts >= 0) & (windows.ends <= self.steps)
        if not (len(self.gaps) and len(is_inside)):
            return is_inside
        firsts, ends, _ = self.gaps[self.gaps[:, 2] > longest_bridge(windows.length)].T
        passed = np.searchsorted(ends, windows.starts, "right")
        return np.asarray(is_inside & (passed == np.searchsorted(firsts, windows.ends)))

    def read(self, windows: Motif, width: int) -> Floats:
        """(windows, channels, width). They may lie between steps. Beyond the ends, values repeat."""
        starts, lengths = np.array(windows[:2], np.float64)
        return _read(self, starts, lengths, windows.channels, width)


def make_pyramid(values: Floats) -> Pyramid:
    """From (channels, steps), with NaN for gaps and infinity between series."""
    known, steps = np.isfinite(values).all(axis=0), values.shape[1]
    firsts, ends = np.flatnonzero(np.diff(~known, prepend=False, append=False)).reshape(-1, 2).T
    partings = np.append(0, np.cumsum(np.isinf(values[0])))
    is_inside = (firsts > 0) & (ends < steps) & (partings[firsts] == partings[ends])
    gaps = np.column_stack([firsts, ends, np.where(is_inside, ends - firsts, 2**62)])
    if len(gaps):
        places = np.flatnonzero(known)
        values = np.array([np.interp(np.arange(steps), places, row[places]) for row in values])
    # A power of two scales exactly, and keeps squares clear of overflow and underflow.
    powers = np.frexp(np.abs(values).max(axis=1))[1].astype(np.int64)
    levels = [np.ldexp(values, -powers[:, None])]
    while levels[-1].shape[1] >= 4:
        levels.append(_halve(levels[-1]))
    return Pyramid(
        np.hstack(levels), np.cumsum([0, *(one.shape[1] for one in levels)]), powers, gaps
    )


@kernel
def _halve(values: Floats) -> Floats:
    """Means of pairs, blurred a little so that a match hardly depends on where the pairs fall."""
    last = values.shape[1] - 1
    out = np.empty((len(values), (last + 1) // 2))
    for channel, row in enumerate(values):
        for i in range(out.shape[1]):
            inner, outer = (
                row[2 * i] + row[2 * i + 1],
                row[max(2 * i - 1, 0)] + row[min(2 * i + 2, last)],
            )
            out[channel, i] = inner / 2 + (outer - inner) / 8
    return out


@inlined
def read_window(pyramid: Pyramid, start: float, length: float, channel: int, out: Floats) -> None:
    """Each sample blends two levels, so that noise is as smooth at one length as at any other."""
    spacing = length / len(out)
    # Up to a spacing of 1.25 nothing is blurred, and by about 2 the blur has caught up.
    depth = min(
        max(min(np.log2(spacing), 1.5 * np.log2(spacing / 1.25)), 0.0), len(pyramid.firsts) - 2.0
    )
    share = depth - int(depth)
    for i in range(len(out)):
        out[i] = 0
    for level in range(int(depth), int(depth) + 1 + (share > 0)):
        weight = share if level > depth else 1 - share
        first, last = pyramid.firsts[level], pyramid.firsts[level + 1] - pyramid.firsts[level] - 1
        origin, step = (start + spacing / 2) / (1 << level) - 0.5, spacing / (1 << level)
        for i in range(len(out)):
            at = min(max(origin + i * step, 0.0), last)
            left = int(at)
            before = pyramid.samples[channel, unsigned(first + left)]
            after = pyramid.samples[channel, unsigned(first + min(left + 1, last))]
            out[i] += weight * (before + (at - left) * (after - before))


@kernel
def _read(pyramid: Pyramid, starts: Floats, lengths: Floats, channels: Ints, width: int) -> Floats:
    out = np.empty((len(starts), len(channels), width))
    for row in range(len(starts)):
        for index, channel in enumerate(channels):
            read_window(pyramid, starts[row], lengths[row], channel, out[row, index])
    return out


def standardized[Rows: (Floats, Singles)](rows: Rows) -> Rows:
    """Along the last axis, with mean 0 and norm 1. What is flat becomes 0."""
    rows = rows - rows[..., :1]
    rows -= rows.mean(axis=-1, keepdims=True)
    norms = np.sqrt(np.einsum("...i,...i", rows, rows))[..., None]
    return np.asarray(rows / np.where(norms > 0, norms, 1))
