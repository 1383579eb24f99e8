"""Matching a shape at every place and at several lengths: roughly, and then step for step."""

import numpy as np

from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.kernels.parallel import parallel_map, spans
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.pyramid import RAW, Pyramid, make_pyramid, read_window, standardized

_SWEPT = 24  # the fewest samples at which a longer shape is matched; the most is twice that
_BLOCK = 256  # positions whose sums stay in the cache
_LEAST_GAIN = 1e-4  # in correlation, for a climb to go on in steps of the same size
_MOVES = ((1, 0), (-1, 0), (-1, 2), (1, -2), (0, 1), (0, -1), (1, -1), (-1, 1))  # start, length


def sweep(
    pyramid: Pyramid, shape: Floats, channels: Ints, lengths: Floats, floor: float
) -> tuple[Motif, Singles]:
    """Where a (channels, samples) shape, stretched to one of these lengths, correlates best nearby.

    The correlations are means over the channels. Places are exact to a twenty-fourth of a length.
    """
    usual = float(np.median(lengths))
    level = min(int(np.log2(usual / _SWEPT)) * (usual > RAW), len(pyramid.firsts) - 2)
    samples = pyramid.samples[channels, pyramid.firsts[level] : pyramid.firsts[level + 1]]
    widths = np.unique(np.rint(lengths / 2**level).astype(np.int64).clip(2))
    outline = make_pyramid(shape)
    whole = Motif(np.array([0]), np.array([outline.steps]), np.arange(len(shape)))
    shapes = np.zeros((len(channels), len(widths), widths[-1]))
    for index, width in enumerate(widths):
        shapes[:, index, :width] = standardized(outline.read(whole, width)[0])
    best, chosen = _correlate(np.ascontiguousarray(samples), shapes, widths)
    at = peaks(best, floor, max(widths[0] // 6, 1))
    own = (widths[chosen[at]] << level).clip(
        *np.rint([lengths.min(), lengths.max()]).astype(np.int64)
    )
    return Motif(np.minimum(at << level, pyramid.steps - own), own, channels), best[at]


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
def peaks(values: Singles, floor: float, reach: int) -> Ints:
    """Where they exceed the floor and all others within reach. Of equal ones, the first counts."""
    is_peak = values > floor
    for i in range(len(values)):
        for near in range(max(i - reach, 0), min(i + reach + 1, len(values)) * is_peak[i]):
            if values[near] > values[i] or (values[near] == values[i] and near < i):
                is_peak[i] = False
                break
    return np.flatnonzero(is_peak)


def climb(
    pyramid: Pyramid, rough: Motif, shapes: Floats, which: Ints, allowed: LengthRange, exact: bool
) -> tuple[Motif, Floats, Floats]:
    """Move and stretch each window to fit the shape that it names. With its correlation and size.

    Unless it has to be `exact`, each kind of move is tried once at each of two sizes.
    """
    starts, lengths, fits = rough.starts.copy(), rough.lengths.copy(), np.empty((len(which), 2))

    def part(span: tuple[int, int]) -> None:
        own = slice(*span)
        _climb(
            pyramid,
            starts[own],
            lengths[own],
            rough.channels,
            shapes,
            which[own],
            *allowed,
            exact,
            fits[own],
        )

    parallel_map(part, spans(len(which), 1024))
    return rough._replace(starts=starts, lengths=lengths), fits[:, 0], fits[:, 1]


@kernel
def _climb(
    pyramid: Pyramid,
    starts: Ints,
    lengths: Ints,
    channels: Ints,
    shapes: Floats,
    which: Ints,
    least: int,
    most: int,
    exact: bool,
    fits: Floats,
) -> None:
    row = np.empty(shapes.shape[2])
    for i in range(len(starts)):
        start, length, shape = starts[i], lengths[i], shapes[which[i]]
        best, step = (
            _fit(pyramid, start, length, channels, shape, row),
            max(length // (2 * _SWEPT), 1),
        )
        finest = 1 if exact else max(step // 2, 1)
        while step >= finest:
            before = best[0]
            for move in range(len(_MOVES) if exact else len(_MOVES) // 2):
                first, size = start + _MOVES[move][0] * step, length + _MOVES[move][1] * step
                if least <= size <= most and 0 <= first <= pyramid.firsts[1] - size:
                    fit = _fit(pyramid, first, size, channels, shape, row)
                    if fit[0] > best[0]:
                        best, start, length = fit, first, size
            if not exact or best[0] <= before + _LEAST_GAIN:
                step //= 2
        starts[i], lengths[i], fits[i, 0], fits[i, 1] = start, length, best[0], best[1]


@inlined
def _fit(
    pyramid: Pyramid, start: int, length: int, channels: Ints, shape: Floats, row: Floats
) -> tuple[float, float]:
    correlation = energy = 0.0
    for index in range(len(channels)):
        read_window(pyramid, float(start), float(length), channels[index], row)
        total = squares = product = 0.0
        for i in range(len(row)):
            move = row[i] - row[0]
            total, squares, product = (
                total + move,
                squares + move * move,
                product + move * shape[index, i],
            )
        own = squares - total * total / len(row)
        correlation, energy = correlation + product / np.sqrt(own + 1e-300), energy + own
    return correlation / len(channels), np.sqrt(energy)
