"""A series at every resolution, so that a window of any length costs the same to read or to match."""

from typing import NamedTuple

import numpy as np

from sineless.data.gaps import longest_bridge
from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.motifs.motif import LengthRange, Motif

_SWEPT = 24  # the fewest samples at which a longer shape is matched; the most is twice that
_BLOCK = 256  # positions whose sums stay in the cache


class Pyramid(NamedTuple):
    """Each level has half the samples of the one before. Gaps are bridged, and listed."""

    samples: Floats  # (channels, all levels end to end)
    firsts: Ints  # of each level, and the end of the last
    gaps: Ints  # rows of first step, end, and size; the size is huge if nothing can bridge it

    @property
    def steps(self) -> int:
        return int(self.firsts[1])

    def holds(self, starts: Ints, lengths: Ints, length: int) -> Flags:
        """Which windows lie inside one series, with no gap too long for a shape of this length."""
        firsts, ends, _ = self.gaps[self.gaps[:, 2] > longest_bridge(length)].T
        is_clear = np.searchsorted(ends, starts, "right") == np.searchsorted(
            firsts, starts + lengths
        )
        return np.asarray(is_clear & (starts >= 0) & (starts + lengths <= self.steps))

    def read(
        self, starts: Ints | Floats, lengths: Ints | Floats, channels: Ints, width: int
    ) -> Floats:
        """(windows, channels, width). Beyond the ends, the first and last values repeat."""
        return _read(self, starts.astype(np.float64), lengths.astype(np.float64), channels, width)


class Matches(NamedTuple):
    starts: Ints
    lengths: Ints
    correlations: Singles  # the mean over the channels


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
    levels = [np.ldexp(values, -np.frexp(np.abs(values).max(axis=1, keepdims=True))[1])]
    while levels[-1].shape[1] >= 4:
        levels.append(_halve(levels[-1]))
    return Pyramid(np.hstack(levels), np.cumsum([0, *(one.shape[1] for one in levels)]), gaps)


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
    spacing, level = length / len(out), 0
    while 3 << level <= 2 * spacing and level < len(pyramid.firsts) - 2:
        level += 1
    first, last = pyramid.firsts[level], pyramid.firsts[level + 1] - pyramid.firsts[level] - 1
    step = spacing / (1 << level)
    origin = (start + spacing / 2) / (1 << level) - 0.5
    for i in range(len(out)):
        at = min(max(origin + i * step, 0.0), last)
        left = int(at)
        before = pyramid.samples[channel, unsigned(first + left)]
        after = pyramid.samples[channel, unsigned(first + min(left + 1, last))]
        out[i] = before + (at - left) * (after - before)


@kernel
def _read(pyramid: Pyramid, starts: Floats, lengths: Floats, channels: Ints, width: int) -> Floats:
    out = np.empty((len(starts), len(channels), width))
    for row in range(len(starts)):
        for index, channel in enumerate(channels):
            read_window(pyramid, starts[row], lengths[row], channel, out[row, index])
    return out


def sweep(pyramid: Pyramid, shape: Floats, channels: Ints, lengths: Ints | Floats, floor: float = 0) -> Matches:
    """Where a (channels, samples) shape, stretched to one of these lengths, correlates best nearby.

    Places and lengths are as exact as the level that is swept: to a twenty-fourth of a length.
    """
    level = max(int(np.log2(np.median(lengths) / _SWEPT)), 0)
    samples = pyramid.samples[:, pyramid.firsts[level] : pyramid.firsts[level + 1]]
    widths = np.unique(np.rint(lengths / 2**level).astype(np.int64)).clip(2)
    outline = make_pyramid(shape)
    shapes = np.zeros((len(channels), len(widths), widths[-1]))
    for index, width in enumerate(widths):
        whole = outline.read(np.zeros(1), np.array([outline.steps]), np.arange(len(shape)), width)
        shapes[:, index, :width] = standardized(whole[0])
    best, chosen = _correlate(np.ascontiguousarray(samples[channels]), shapes, widths)
    peaks = _peaks(best, floor, max(widths[0] // 6, 1))
    return Matches(peaks << level, widths[chosen[peaks]] << level, best[peaks])


def standardized(rows: Floats) -> Floats:
    """Along the last axis, with mean 0 and norm 1. What is flat becomes 0."""
    rows = rows - rows[..., :1]
    rows -= rows.mean(axis=-1, keepdims=True)
    norms = np.sqrt(np.einsum("...i,...i", rows, rows))[..., None]
    return np.asarray(rows / np.where(norms > 0, norms, 1))


@kernel
def _correlate(samples: Floats, shapes: Floats, widths: Ints) -> tuple[Singles, Ints]:
    """For each position, the best correlation and the index of its width."""
    count = samples.shape[1]
    best, chosen = np.zeros(count, np.float32), np.zeros(count, np.int64)
    products, totals = np.empty((len(widths), _BLOCK)), np.empty((len(widths), _BLOCK))
    moves, sums, squares = np.empty(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK)
    for first in range(0, count, _BLOCK):
        totals[:] = 0
        for channel, row in enumerate(samples):
            products[:], sums[:], squares[:], open_from = 0, 0, 0, 0
            for step in range(widths[-1]):
                size = min(_BLOCK, count - first - step)
                # From each window's own first value, so that no offset or spike costs precision.
                for i in range(size):
                    moves[i] = row[unsigned(first + step + i)] - row[unsigned(first + i)]
                    sums[i] += moves[i]
                    squares[i] += moves[i] * moves[i]
                for index in range(open_from, len(widths)):
                    weight = shapes[channel, index, step]
                    for i in range(size):
                        products[index, i] += weight * moves[i]
                while open_from < len(widths) and widths[open_from] == step + 1:
                    for i in range(size):
                        energy = squares[i] - sums[i] * sums[i] / (step + 1)
                        totals[open_from, i] += products[open_from, i] / np.sqrt(energy + 1e-300)
                    open_from += 1
        for index in range(len(widths)):
            for i in range(min(_BLOCK, count - first)):
                if totals[index, i] > best[first + i] * len(samples):
                    best[first + i], chosen[first + i] = totals[index, i] / len(samples), index
    return best, chosen


@kernel
def _peaks(values: Singles, floor: float, reach: int) -> Ints:
    is_peak = values > floor
    for i in np.flatnonzero(is_peak):
        for near in range(1, reach + 1):
            if values[max(i - near, 0)] > values[i] or values[min(i + near, len(values) - 1)] > values[i]:
                is_peak[i] = False
                break
    return np.flatnonzero(is_peak)


def climb(
    pyramid: Pyramid, rough: Motif, shapes: Floats, which: Ints, allowed: LengthRange
) -> tuple[Motif, Floats, Floats]:
    """Move and stretch each window to fit the shape that it names, with its correlation and size."""
    starts, lengths = rough.starts.copy(), rough.lengths.copy()
    fits = _climb(pyramid, starts, lengths, rough.channels, shapes, which, *allowed)
    return rough._replace(starts=starts, lengths=lengths), *fits


@kernel
def _climb(
    pyramid: Pyramid, starts: Ints, lengths: Ints, channels: Ints, shapes: Floats, which: Ints, least: int, most: int
) -> tuple[Floats, Floats]:
    correlations, sizes, row = np.empty(len(starts)), np.empty(len(starts)), np.empty(shapes.shape[2])
    for i in range(len(starts)):
        start, length, shape = starts[i], lengths[i], shapes[which[i]]
        best = _fit(pyramid, start, length, channels, shape, row)
        step = max(length // (2 * _SWEPT), 1)
        for _ in range(3):
            for shift, growth in ((1, 0), (-1, 0), (-1, 2), (1, -2)):
                first, size = start + shift * step, length + growth * step
                if least <= size <= most and 0 <= first <= pyramid.firsts[1] - size:
                    fit = _fit(pyramid, first, size, channels, shape, row)
                    if fit[0] > best[0]:
                        best, start, length = fit, first, size
            if not (step := step // 2):
                break
        starts[i], lengths[i], (correlations[i], sizes[i]) = start, length, best
    return correlations, sizes


@inlined
def _fit(pyramid: Pyramid, start: int, length: int, channels: Ints, shape: Floats, row: Floats) -> tuple[float, float]:
    correlation = energy = 0.0
    for index in range(len(channels)):
        read_window(pyramid, float(start), float(length), channels[index], row)
        total = squares = product = 0.0
        for i in range(len(row)):
            move = row[i] - row[0]
            total, squares, product = total + move, squares + move * move, product + move * shape[index, i]
        own = squares - total * total / len(row)
        correlation, energy = correlation + product / np.sqrt(own + 1e-300), energy + own
    return correlation / len(channels), np.sqrt(energy)
