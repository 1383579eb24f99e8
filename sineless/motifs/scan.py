"""The search at one length: which windows have more close matches than chance would give?"""

from typing import Any, NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import kernel, unsigned
from sineless.kernels.parallel import spans
from sineless.motifs.surprise import NullModel, SearchSpace, make_space, surprise, surprises
from sineless.motifs.view import View, make_view

FEWEST_OCCURRENCES = 3
_RESOLUTION = 32
_COMPARISONS = 600_000  # per length, until a series is so long that the fewest seeds take more
_FEWEST_SEEDS = 64
_MOST_MATCHES = 64
_TRIES_PER_WINDOW = 2  # independent chances of a match in one window's length of series
WEAKEST = 1.0  # surprise below which a match never counts


class Probes(NamedTuple):
    """Seed windows, ready to be matched against their own series or against any other."""

    positions: Ints
    shapes: Singles
    commonness: Singles
    volume: Floats
    tries: float
    is_paired: Flags  # it was chosen for having a close match in its own series

    @property
    def least(self) -> float:
        """The surprise that chance gives the last match that is kept."""
        return float(max(np.log(self.tries / _MOST_MATCHES), WEAKEST))


class Scan(NamedTuple):
    """Seed windows and their matches, which do not overlap. Positions are in steps."""

    seeds: Ints
    matches: Ints  # (seeds, most matches), best first
    surprises: Floats  # like `matches`; 0 pads the rows

    @property
    def closeness(self) -> Floats:
        """For each seed, the surprise of the last match that a motif needs, whatever chance gives."""
        return np.asarray(self.surprises[:, FEWEST_OCCURRENCES - 2 :].max(axis=1, initial=0))


def scan_space(values: Floats, length: int) -> SearchSpace:
    return make_space(values, length, _RESOLUTION)


def separation(width: int) -> int:
    """The least distance between two occurrences' starts. They may overlap by a tenth."""
    return width - width // 10


def tries_in(view: View, usable: Flags) -> float:
    return _TRIES_PER_WINDOW * max(int(np.count_nonzero(usable)) / view.width, 1.0)


def is_sampled(steps: int, length: int) -> bool:
    """Whether a scan of so long a series takes only some of its windows as seeds."""
    return 4 * steps / length > max(
        _COMPARISONS * max(length / _RESOLUTION, 1) / steps, _FEWEST_SEEDS
    )


def scan_view(values: Floats, length: int) -> View:
    return make_view(values, length, _RESOLUTION)


def make_probes(space: SearchSpace, free: Flags | None = None, seeds: Ints | None = None) -> Probes:
    """The windows that start at the `seeds`, or else a choice of all that are `free`."""
    view, null_model = space
    usable = view.usable if free is None else view.usable & free
    paired = np.empty(0, dtype=np.int64)
    if seeds is None:
        positions, paired = _choose_seeds(view, null_model, usable)
    else:
        positions = view.position_of(seeds)
    shapes, tries = view.rows(positions), tries_in(view, usable)
    commonness = null_model.commonness(shapes)
    return Probes(
        positions, shapes, commonness, null_model.volume, tries, np.isin(positions, paired)
    )


def scan(probes: Probes, view: View, free: Flags | None = None) -> Scan:
    """Match the probes against a whole series, or against its `free` positions."""
    seeds, shapes = probes.positions, probes.shapes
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
    apart = separation(view.width)
    matches, found = _pick_matches(
        best, offsets, seeds, block, apart, probes.least, probes.volume, probes.commonness
    )
    return Scan(seeds * view.factor, matches * view.factor, found)


def _choose_seeds(view: View, null_model: NullModel, usable: Flags) -> tuple[Ints, Ints]:
    """An even grid. Where that has to be sparse, half are of the best pairs, which come second."""
    positions, most = np.flatnonzero(usable), max(_COMPARISONS // view.size, _FEWEST_SEEDS)
    if len(positions) <= most * max(view.width // 4, 1):
        return positions[:: max(view.width // 8, -(-len(positions) // most), 1)].copy(), positions[
            :0
        ]
    closeness = _hashed_closeness(view, null_model) * usable
    blocks = closeness[: len(closeness) // view.width * view.width].reshape(-1, view.width)
    paired = blocks.argmax(axis=1) + np.arange(len(blocks)) * view.width
    found = surprises(
        closeness[paired], null_model.volume, null_model.commonness(view.rows(paired))
    )
    paired = paired[np.argsort(-found, kind="stable")[: most // 2]]
    return np.union1d(paired[usable[paired]], positions[:: 2 * len(positions) // most + 1]), paired


def _hashed_closeness(view: View, null_model: NullModel) -> Singles:
    """Each window's correlation with an earlier one that has the same signs along the main axes.

    This takes linear time, and a close pair has a chance of meeting at every offset along it.
    """
    axes = null_model.axes[:, ::-1][
        :, : min(int(np.log2(view.size)) + 1, 22, view.windows.width - 1)
    ]
    latest = np.full(1 << axes.shape[1], -1, dtype=np.int32)
    partners = np.empty(view.size, dtype=np.int64)
    closeness = np.empty(view.size, dtype=np.float32)
    for first, rows in view.chunks():
        here = slice(first, first + len(rows))
        _find_partners(rows @ axes, first, view.width, latest, partners)
        closeness[here] = np.einsum("ij,ij->i", rows, view.rows(np.maximum(partners[here], 0)))
    closeness[partners < 0] = 0
    return closeness


@kernel
def _find_partners(
    coordinates: Singles, first: int, width: int, latest: Ints, partners: Ints
) -> None:
    for row in range(len(coordinates)):
        key = 0
        for axis in range(coordinates.shape[1]):
            key = 2 * key + (coordinates[row, axis] > 0)
        position, earlier = first + row, latest[key]
        if earlier >= 0 and position - earlier < width:
            partners[position] = -1
        else:
            partners[position], latest[key] = earlier, position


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


@kernel
def _pick_matches(
    best: Singles,
    offsets: Any,
    seeds: Ints,
    block: int,
    apart: int,
    least: float,
    volume: Floats,
    commonness: Singles,
) -> tuple[Ints, Floats]:
    """For each seed, its matches from the best down, skipping those that overlap a better one."""
    blocks = len(best)
    most = min(blocks * block // apart + 1, _MOST_MATCHES)
    matches, found = np.zeros((len(seeds), most), dtype=np.int64), np.zeros((len(seeds), most))
    keys, taken = np.empty(blocks, dtype=np.int64), np.empty(blocks, dtype=np.int64)
    reach, enough = apart // block + 1, np.exp(2 * least)
    for seed in range(len(seeds)):
        floor = 1.0  # the squared correlation that gives the `least` surprise
        for point in range(len(volume)):
            if volume[point] > enough:
                floor = min(floor, commonness[seed, point] / (1 - enough / volume[point]))
        floor, count = np.sqrt(floor), 0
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
                found[seed, kept] = surprise(best[at, seed], volume, commonness, seed)
                kept += 1
    return matches, found
