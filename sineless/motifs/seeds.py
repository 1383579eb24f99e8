"""Choosing the windows that a scan matches against the whole series, and the channels of each.

An even grid has all channels. The other seeds are those with the closest twins, on the channels
that the twin shares. Only the twin is used to choose them, so any further match is fresh evidence.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import spans
from sineless.motifs.surprise import CLOSEST, NullModel, SearchSpace, surprises
from sineless.motifs.view import View

_COMPARISONS = 450_000  # of one channel, per length, until the fewest seeds take more
_FEWEST_SEEDS = 48
_SEEDS_PER_WINDOW = 4  # in one window's length of series, so that one lies well on any shape
_TRIES_PER_WINDOW = 2  # independent chances of a match there
_BUCKET = 128  # seeds that are compared with the windows that hash near them


class Seeds(NamedTuple):
    positions: Ints
    channels: Flags  # (seeds, channels)
    is_paired: Flags  # it was chosen for having a close match in its own series

    @classmethod
    def of(cls, positions: Ints, channels: Flags, is_paired: bool) -> Seeds:
        flags = np.broadcast_to(channels, (len(positions), channels.shape[-1]))
        return cls(positions, flags, np.full(len(positions), is_paired))

    @classmethod
    def joined(cls, *parts: Seeds) -> Seeds:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Any) -> Seeds:
        return Seeds(*(one[which] for one in self))


def tries_in(view: View, usable: Flags) -> float:
    return _TRIES_PER_WINDOW * max(int(np.count_nonzero(usable)) / view.width, 1.0)


def is_sparse(size: int, width: int, channels: int) -> bool:
    """Whether the seeds that a scan can afford are too few to lie on every shape."""
    return size > _affordable(size, channels) * max(width // _SEEDS_PER_WINDOW, 1)


def _affordable(size: int, channels: int) -> int:
    return max(_COMPARISONS // max(size * channels, 1), _FEWEST_SEEDS)


def _grid(view: View, usable: Flags, most: int) -> Ints:
    positions = np.flatnonzero(usable)
    return positions[:: max(view.width // (2 * _SEEDS_PER_WINDOW), -(-len(positions) // most), 1)]


def choose_seeds(view: View, usable: Flags, pairs: Seeds) -> Seeds:
    """The best of the `pairs` take up to half of what is affordable, and a grid takes the rest."""
    most = _affordable(view.size, view.channels)
    paired = pairs.take(np.flatnonzero(usable[pairs.positions])[: most // 2])
    grid = _grid(view, usable, most - len(paired.positions))
    return Seeds.joined(Seeds.of(grid, np.ones(view.channels, bool), False), paired)


def close_pairs(space: SearchSpace, usable: Flags, controls: list[View]) -> Seeds:
    """The windows with the most surprising twins, best first. `controls` are shape-free series."""
    view, null_model = space
    most, each = _affordable(view.size, view.channels), np.eye(view.channels, dtype=bool)
    hashed = Seeds.of(np.empty(0, np.int64), each[0], True)
    # With several channels, the grid below is a second chance, so it may be half as dense.
    if is_sparse(view.size, view.width * (1 if view.channels == 1 else 4), view.channels):
        found = [
            _hashed(view.channel(index), null_model.channel(index), usable)
            for index in range(view.channels)
        ]
        # Channels take turns, or one that is full of edges would take every place.
        turns = np.argsort(np.concatenate([np.arange(len(one)) for one in found]), kind="stable")
        owners = np.repeat(np.arange(view.channels), [len(one) for one in found])
        turns = turns[: view.size // view.width]  # some stay once common shapes are set aside
        hashed = Seeds.of(np.concatenate(found)[turns], each[owners[turns]], True)
    if view.channels == 1:
        return hashed
    nominated = hashed.positions[:most]
    tried = np.union1d(nominated, _grid(view, usable, 2 * most - len(nominated)))
    gains, channels = carrying(_twins_by_channel(space, tried, usable, controls))
    shared = Seeds.of(tried, channels, True).take(np.argsort(-gains, kind="stable"))
    return Seeds.joined(shared, hashed.take(slice(most, None)))


def carrying(found: Floats) -> tuple[Floats, Flags]:
    """From (rows, channels) of surprises: what each row's best channels gain, and which they are.

    By chance, the k-th best of n has about the log of n over k. It has to beat that by a nat.
    """
    ranked, count = -np.sort(-found, axis=1), found.shape[1]
    gains = (ranked - 1 - np.log(count / np.arange(1, count + 1))).cumsum(axis=1)
    weakest = np.take_along_axis(ranked, gains.argmax(axis=1)[:, None], axis=1)
    return gains.max(axis=1), found >= weakest


def _twins_by_channel(
    space: SearchSpace, seeds: Ints, usable: Flags, controls: list[View]
) -> Floats:
    """(seeds, channels): how surprising each channel of a seed's best twin is.

    Where a window has d dimensions, the surprise of a correlation r is -d / 2 * log(1 - r²). The
    best match that chance gives sets d, so a channel of edges or spikes hides no other.
    """
    view, rare = space.view, np.log(tries_in(space.view, usable) + 1)
    shapes = view.by_channel(seeds)
    across = np.ascontiguousarray(shapes.mT)

    def correlations(other: View) -> Iterator[tuple[int, Singles]]:
        """(channels, some positions, seeds)."""
        for first, end in spans(other.size, (1 << 18) // (view.channels * len(seeds) + 1) + 16):
            yield first, other.by_channel(np.arange(first, end)) @ across

    chance = np.full(shapes.shape[:2], np.sqrt(-np.expm1(-2 * rare / view.width)), np.float32)
    for control in controls:
        for _, products in correlations(control):
            np.maximum(chance, products.max(axis=1), out=chance)
    scale = np.float32(rare) / _log_unexplained(chance)
    # Between what one channel of many has to beat, and what each of all has to.
    floor = np.float32(1 + np.log(view.channels) / 2)
    best, found = np.full(len(seeds), -1.0), np.zeros(shapes.shape[:2])
    for first, products in correlations(view):
        each = _log_unexplained(products)
        each *= scale[:, None]
        here = first + np.arange(each.shape[1])[:, None]
        is_other = usable[here] & (abs(here - seeds) >= view.width)
        gains = np.where(is_other, np.maximum(each, floor).sum(axis=0), -1)
        better = np.flatnonzero(gains.max(axis=0) > best)
        at = gains.argmax(axis=0)[better]
        best[better], found[:, better] = gains[at, better], each[:, at, better]
    return found.T


def _log_unexplained(correlations: Singles) -> Singles:
    """In place."""
    out = np.square(correlations.clip(0, CLOSEST**0.5, out=correlations), out=correlations)
    return np.log(np.subtract(1, out, out=out), out=out)


def _hashed(view: View, null_model: NullModel, usable: Flags) -> Ints:
    """For one channel, the best seed in each window's length of series, best first.

    Windows are sorted by their signs along the main axes, and compared with those that land near.
    This takes linear time, and a close pair has a chance of meeting at every seed along it.
    """
    stride, positions = (
        max(view.width // _SEEDS_PER_WINDOW, 1),
        np.flatnonzero(usable & view.usable),
    )
    axes = np.ascontiguousarray(null_model.axes[:, 1:][:, -16:])  # so that a key has two bytes
    bits = np.exp2(np.arange(axes.shape[1]), dtype=np.float32)
    keys = np.concatenate([(rows @ axes > 0) @ bits for _, rows in view.chunks()])
    positions = positions[np.argsort(keys[positions].astype(np.uint16), kind="stable")]
    found = np.zeros((view.size // view.width + 1, view.width), np.float32)
    for first, end in spans(len(positions), _BUCKET * stride):
        near = positions[first:end]
        rows, is_seed = view.rows(near), near % stride == 0
        seeds, shapes = near[is_seed], rows[is_seed]
        closest = _closest(rows @ shapes.T, near, seeds, view.width)
        found.ravel()[seeds] = surprises(closest, null_model.volume, null_model.commonness(shapes))
    best = found.max(axis=1)
    blocks = np.argsort(-best, kind="stable")[: np.count_nonzero(best)]
    return np.asarray(blocks * view.width + found[blocks].argmax(axis=1))


@kernel
def _closest(products: Singles, positions: Ints, seeds: Ints, apart: int) -> Singles:
    """For each seed, its best product with a row that does not overlap it."""
    best = np.zeros(len(seeds), dtype=np.float32)
    for row in range(len(positions)):
        for seed in range(len(seeds)):
            product = products[row, seed]
            is_better = (abs(positions[row] - seeds[seed]) >= apart) & (product > best[seed])
            best[seed] = product if is_better else best[seed]
    return best
