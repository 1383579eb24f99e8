"""A float32 search for each window's nearest center, which also says when it cannot be sure."""

from typing import Any, NamedTuple

import numpy as np

from sineless.data.recordings import offsets_of
from sineless.data.windows import Windows
from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.kernels.lanes import (
    LANES,
    lesser,
    load,
    load_one,
    splat,
    store,
    transpose,
    where_less,
)
from sineless.kernels.parallel import parallel_map, spans

BATCH = 256
_EPSILON = np.float32(np.finfo(np.float32).eps)
_SMALLEST = np.float32(1e-30)  # anything less may have underflowed on its way


class Sketch(NamedTuple):
    """Windows in float32: a row is about (values[start : start + length] * scale + bias).

    Windows that overlap share values, held relative to a point that they all contain. So the level
    of the series costs no precision, and the sketch is at most twice the series' length.
    """

    values: Singles  # (channels, positions)
    starts: Ints
    terms: Singles  # (windows, 2 + 2 * channels): energy, bulk, then scale and bias by channel


def make_sketch(windows: Windows) -> Sketch:
    channels, length, starts = len(windows.values), windows.length, windows.starts
    pieces = spans(windows.size, 1 << 16)
    room = offsets_of(
        [
            min(2 * (starts[end - 1] + length - starts[first]), (end - first) * length)
            for first, end in pieces
        ]
    )
    sketch = Sketch(
        np.empty((channels, room[-1]), dtype=np.float32),
        np.empty(windows.size, dtype=np.int64),
        np.zeros((windows.size, 2 + 2 * channels), dtype=np.float32),
    )
    parallel_map(lambda i: _fill_sketch(windows, sketch, room[i], *pieces[i]), range(len(pieces)))
    return sketch


@kernel
def _fill_sketch(windows: Windows, sketch: Sketch, offset: int, first: int, end: int) -> None:
    length, channels = windows.length, len(windows.values)
    values, starts, terms = sketch
    for channel in range(channels):
        pivot = copied = -1
        base, filled = 0.0, offset
        for i in range(unsigned(first), unsigned(end)):
            start = windows.starts[i]
            if start > pivot:
                pivot, copied = start + length - 1, start
                base = windows.values[channel, pivot]
            while copied < start + length:
                values[channel, unsigned(filled)] = windows.values[channel, unsigned(copied)] - base
                copied, filled = copied + 1, filled + 1
            starts[i] = filled - length
            scale = windows.scale[channel, i]
            bias = (base - windows.shift[channel, i]) * scale
            terms[i, 0] = windows.energy[i]
            # Bulk bounds the terms that rounding acts on. Past float32's range nothing is sure.
            terms[i, 1] += length * bias * bias if scale < 1e30 else np.inf
            terms[i, 2 + 2 * channel], terms[i, 3 + 2 * channel] = scale, bias


class Screen(NamedTuple):
    """The centers laid out for the search, and its working space for one batch of windows."""

    centers: Singles  # (groups, channels, length, LANES): eight centers side by side, times -2
    totals: Singles  # (groups, channels, LANES): their sums along the length
    energies: Singles  # (groups, LANES); infinite for padding
    largest: np.float32
    batch: Ints  # in: the windows to search for
    nearest: Singles  # out: a center's index
    margin: Singles  # out: at most the second distance less the first; not above 0 when unsure
    work: Singles  # (4, BATCH)


@kernel
def make_screen(centers: Floats, channels: int) -> Screen:
    k, length = len(centers), centers.shape[1] // channels
    groups = (k + LANES - 1) // LANES
    laid_out = np.zeros((groups, channels, length, LANES), dtype=np.float32)
    totals = np.zeros((groups, channels, LANES), dtype=np.float32)
    energies = np.full((groups, LANES), np.inf, dtype=np.float32)
    largest = 0.0
    for c in range(k):
        energy = 0.0
        for channel in range(channels):
            total = 0.0
            for step in range(length):
                value = centers[c, channel * length + step]
                laid_out[c // LANES, channel, step, c % LANES] = -2 * value
                total, energy = total + value, energy + value * value
            totals[c // LANES, channel, c % LANES] = -2 * total
        energies[c // LANES, c % LANES] = energy
        largest = max(largest, energy)
    return Screen(
        laid_out,
        totals,
        energies,
        np.float32(largest),
        np.zeros(BATCH, dtype=np.int64),
        np.empty(BATCH, dtype=np.float32),
        np.empty(BATCH, dtype=np.float32),
        np.empty((4, BATCH), dtype=np.float32),
    )


@inlined
def search(sketch: Sketch, screen: Screen, count: int) -> None:
    """Fill `nearest` and `margin` for the first `count` windows of the batch."""
    for slot in range(0, count, LANES):
        best = second = splat(np.inf)
        nearest = splat(0)
        for group in range(len(screen.centers)):
            scores = transpose(_scores(sketch, screen, slot, group))
            for lane in range(LANES):
                score = scores[lane]
                second = lesser(second, where_less(score, best, best, score))
                nearest = where_less(score, best, splat(group * LANES + lane), nearest)
                best = lesser(score, best)
        store(screen.nearest, slot, nearest)
        store(screen.work, slot, best)
        store(screen.work, BATCH + slot, second)

    work = screen.work
    for slot in range(count):
        index = unsigned(screen.batch[slot])
        work[2, slot], work[3, slot] = sketch.terms[index, 0], sketch.terms[index, 1]
    rounding = np.float32(2 * screen.centers.shape[2] + 16) * _EPSILON
    for slot in range(count):
        energy = work[2, slot]
        error = rounding * (energy + work[3, slot] + screen.largest) + _SMALLEST
        near = np.sqrt(np.abs(energy + work[0, slot]) + error)
        screen.margin[slot] = np.sqrt(energy + work[1, slot] - error) - near


@inlined
def _scores(sketch: Sketch, screen: Screen, slot: int, group: int) -> Any:
    """For eight windows, the squared distances to eight centers less the window's own energy."""
    _, channels, length, _ = screen.centers.shape
    values, batch = sketch.values, screen.batch
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = load(screen.energies, group * LANES)
    for channel in range(channels):
        row = group * channels + channel
        at0, at1 = _start(sketch, batch, slot, channel), _start(sketch, batch, slot + 1, channel)
        at2, at3 = (
            _start(sketch, batch, slot + 2, channel),
            _start(sketch, batch, slot + 3, channel),
        )
        at4, at5 = (
            _start(sketch, batch, slot + 4, channel),
            _start(sketch, batch, slot + 5, channel),
        )
        at6, at7 = (
            _start(sketch, batch, slot + 6, channel),
            _start(sketch, batch, slot + 7, channel),
        )
        p0 = p1 = p2 = p3 = p4 = p5 = p6 = p7 = splat(0)
        for step in range(length):
            centers = load(screen.centers, (row * length + step) * LANES)
            p0 += centers * load_one(values, at0 + step)
            p1 += centers * load_one(values, at1 + step)
            p2 += centers * load_one(values, at2 + step)
            p3 += centers * load_one(values, at3 + step)
            p4 += centers * load_one(values, at4 + step)
            p5 += centers * load_one(values, at5 + step)
            p6 += centers * load_one(values, at6 + step)
            p7 += centers * load_one(values, at7 + step)
        totals = load(screen.totals, row * LANES)
        s0 = _add_normalized(s0, p0, totals, sketch, batch, slot, channel)
        s1 = _add_normalized(s1, p1, totals, sketch, batch, slot + 1, channel)
        s2 = _add_normalized(s2, p2, totals, sketch, batch, slot + 2, channel)
        s3 = _add_normalized(s3, p3, totals, sketch, batch, slot + 3, channel)
        s4 = _add_normalized(s4, p4, totals, sketch, batch, slot + 4, channel)
        s5 = _add_normalized(s5, p5, totals, sketch, batch, slot + 5, channel)
        s6 = _add_normalized(s6, p6, totals, sketch, batch, slot + 6, channel)
        s7 = _add_normalized(s7, p7, totals, sketch, batch, slot + 7, channel)
    return s0, s1, s2, s3, s4, s5, s6, s7


@inlined
def _start(sketch: Sketch, batch: Ints, slot: int, channel: int) -> int:
    return int(channel * sketch.values.shape[1] + sketch.starts[unsigned(batch[unsigned(slot)])])


@inlined
def _add_normalized(
    score: Any, product: Any, totals: Any, sketch: Sketch, batch: Ints, slot: int, channel: int
) -> Any:
    at = batch[unsigned(slot)] * sketch.terms.shape[1] + 2 + 2 * channel
    return score + product * load_one(sketch.terms, at) + totals * load_one(sketch.terms, at + 1)
