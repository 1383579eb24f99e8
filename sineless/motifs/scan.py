"""The search at one length: which windows have more close matches than chance would give?"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaln

from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.kernels.parallel import spans
from sineless.motifs.seeds import Seeds, choose_seeds, close_pairs, is_sparse, tries_in
from sineless.motifs.surprise import CLOSEST, SAMPLE, Curves, SearchSpace, fit_null_model, sample_of
from sineless.motifs.view import View, make_view, unit
from sineless.significance.shuffles import Shifts

_RESOLUTION = 32
_MOST_MATCHES = 64
_PLACES = 8  # along a seed, at which its parts are traced; a part is at least an eighth of it
_ENOUGH_WINDOWS = 8 * _RESOLUTION  # for a covariance, where many channels make more too dear
WEAKEST = 1.0  # surprise below which a match never counts


class Probes(NamedTuple):
    """Seed windows, ready to be matched against their own series or against any other."""

    seeds: Seeds
    shapes: Singles  # weighted, so that a product with a row is a mean correlation over channels
    curves: Curves
    tries: float

    @property
    def least(self) -> float:
        """The surprise that chance gives the last match that is kept."""
        return float(max(np.log(self.tries / _MOST_MATCHES), WEAKEST))

    @property
    def choices(self) -> Floats:
        """For each seed, the log of the number of ways to choose as many channels as it has."""
        taken, every = self.seeds.channels.sum(axis=1), self.seeds.channels.shape[1]
        return np.asarray(-betaln(taken + 1, every - taken + 1) - np.log(every + 1))


class Scan(NamedTuple):
    """Seed windows and their matches, which do not overlap. Positions are in steps."""

    seeds: Ints
    matches: Ints  # (seeds, most matches), best first
    surprises: Floats  # like `matches`; 0 pads the rows

    @property
    def closeness(self) -> Floats:
        """For each seed, the surprise of its second best match, whatever chance gives."""
        return np.asarray(self.surprises[:, 1:].max(axis=1, initial=0))


def scan_space(values: Floats, length: int) -> SearchSpace:
    view = scan_view(values, length)
    return space_of(view, view.usable)


def space_of(view: View, usable: Flags) -> SearchSpace:
    """With a null model for each channel, which is fitted to the `usable` windows."""
    sample = sample_of(usable, max(SAMPLE // view.channels, _ENOUGH_WINDOWS))
    return SearchSpace(view, fit_null_model(view.by_channel(sample)))


def scan_view(values: Floats, length: int) -> View:
    return make_view(values, length, _RESOLUTION, jointly=False)


def separation(width: int) -> int:
    """The least distance between two occurrences' starts. They may overlap by a tenth."""
    return width - width // 10


def is_sampled(steps: int, length: int, channels: int = 1) -> bool:
    """Whether a scan of so long a series takes only some of its windows as seeds."""
    width = min(length, _RESOLUTION)
    return is_sparse(steps * width // length, width, channels)


def make_probes(
    space: SearchSpace, free: Flags | None = None, seeds: Seeds | None = None
) -> Probes:
    """Of the `seeds`, or else of a choice of the windows that are `free`."""
    view, null_model = space
    usable = view.usable if free is None else view.usable & free
    if seeds is None:
        seeds = choose_seeds(view, usable, close_pairs(space, usable, []))
    shapes = view.by_channel(seeds.positions)
    counted = seeds.channels.T & shapes.any(axis=2)
    # At the grid's first point, commonness goes with the variance of a correlation by chance. So
    # each channel adds as much chance as any other, and one that wanders does not drown the rest.
    weights = (counted / np.sqrt(null_model.commonness(shapes)[..., 0] + 1e-9)).astype(np.float32)
    weights /= np.maximum(weights.sum(axis=0), 1e-30)
    return Probes(
        seeds,
        (shapes * weights[..., None]).swapaxes(0, 1).reshape(-1, view.windows.width),
        null_model.curves(shapes, weights, _independent(view, counted)),
        tries_in(view, usable),
    )


def _independent(view: View, counted: Flags) -> Floats:
    """By how much the mean correlation over these channels varies less than that of one."""
    rows = unit(view.by_channel(sample_of(view.usable, _ENOUGH_WINDOWS)).reshape(view.channels, -1))
    alike = (counted * (np.square(rows @ rows.T) @ counted)).sum(axis=0)
    count = counted.sum(axis=0)
    return np.asarray(np.maximum(count**2 / np.maximum(alike, np.maximum(count, 1)), 1), float)


def scan(
    probes: Probes,
    view: View,
    free: Flags | None = None,
    shifts: Shifts | None = None,
    twins: Ints | None = None,
) -> Scan:
    """Match the probes against a whole series, or against its `free` positions.

    A seed is no match of itself. In a shuffle, `shifts` say where its own parts have gone. Nor are the
    parts of `twins` matches, which are one step for each seed.
    """
    seeds, shapes = probes.seeds.positions, probes.shapes
    usable = view.usable if free is None else view.usable & free
    block = max(view.width // 2, min(view.width, 8))
    best = np.zeros((view.size // block + 1, len(seeds)), dtype=np.float32)
    offsets = np.zeros(best.shape, dtype=np.int32)
    across = np.ascontiguousarray(shapes.T)
    for offset, rows in view.chunks():
        for first, end in spans(len(rows), (1 << 16) // (len(seeds) + 1) + 32):  # stays in cache
            _keep_block_maxima(
                rows[first:end] @ across, usable, offset + first, block, best, offsets
            )
    if shifts:
        along = (2 * np.arange(_PLACES) + 1) * view.width * view.factor // (2 * _PLACES)
        for starts in (seeds * view.factor, *([] if twins is None else [twins])):
            moved = np.rint((starts[:, None] + shifts(starts[:, None] + along)) / view.factor)
            _forget(moved.astype(np.int64), view.width // (2 * _PLACES), block, best, offsets)
    matches, found = _pick_matches(
        best,
        offsets,
        seeds,
        block,
        separation(view.width),
        probes.least,
        probes.curves,
    )
    return Scan(seeds * view.factor, matches * view.factor, found)


@kernel
def _forget(positions: Ints, reach: int, block: int, best: Singles, offsets: Any) -> None:
    """Strike out each seed's block maxima that lie within reach of its row of positions."""
    for seed in range(len(positions)):
        for position in positions[seed]:
            for at in ((position - reach) // block, (position + reach) // block):
                if 0 <= at < len(best) and abs(at * block + offsets[at, seed] - position) <= reach:
                    best[at, seed] = 0


@kernel
def _keep_block_maxima(
    products: Singles, usable: Flags, first: int, block: int, best: Singles, offsets: Any
) -> None:
    for row in range(len(products)):
        if usable[first + row]:
            at, offset = unsigned((first + row) // block), np.int32((first + row) % block)
            for seed in range(products.shape[1]):
                product, leader = products[row, seed], best[at, seed]
                offsets[at, seed] = offset if product > leader else offsets[at, seed]
                best[at, seed] = product if product > leader else leader


@inlined
def _along(x: float, xs: Floats, ys: Floats) -> float:
    """As np.interp, which would allocate."""
    below = 0
    for point in range(1, len(xs) - 1):
        below += xs[point] < x
    share = (x - xs[below]) / max(xs[below + 1] - xs[below], 1e-30)
    return float(ys[below] + min(max(share, 0.0), 1.0) * (ys[below + 1] - ys[below]))


@kernel
def _pick_matches(
    best: Singles,
    offsets: Any,
    seeds: Ints,
    block: int,
    apart: int,
    least: float,
    curves: Curves,
) -> tuple[Ints, Floats]:
    """For each seed, its matches from the best down, skipping those that overlap a better one."""
    blocks = len(best)
    most = min(blocks * block // apart + 1, _MOST_MATCHES)
    matches, found = np.zeros((len(seeds), most), dtype=np.int64), np.zeros((len(seeds), most))
    keys, taken = np.empty(blocks, dtype=np.int64), np.empty(blocks, dtype=np.int64)
    reach = apart // block + 1
    for seed in range(len(seeds)):
        levels, values = curves.levels[seed], curves.surprises[seed]
        floor, count = np.sqrt(_along(least, values, levels)) if values[-1] > least else 2.0, 0
        for at in range(blocks):
            taken[at] = -apart
            keys[count] = np.int64((2 - best[at, seed]) * (1 << 24)) << 32 | at  # best first
            count += best[at, seed] > floor
        taken[seeds[seed] // block] = seeds[seed]
        keys[:count].sort()
        kept = 0
        for key in keys[:count]:
            at = key & 0xFFFFFFFF
            position, free = at * block + offsets[at, seed], kept < most
            for near in range(max(at - reach, 0), min(at + reach + 1, blocks)):
                free &= abs(taken[near] - position) >= apart
            if free:
                taken[at] = matches[seed, kept] = position
                found[seed, kept] = _along(min(best[at, seed] ** 2, CLOSEST), levels, values)
                kept += 1
    return matches, found
