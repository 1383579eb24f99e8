"""Surrogates with no model: the series' own parts, in another order.

A shape is real when its parts come in one order more often than the parts themselves explain.
Parts move only a little way, so regimes and slow changes stay where they are.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel, unsigned

_EXAMINED = 200_000
_REACH, _LEAST_REACH = 4, 50  # the deviation of a block's move: in blocks; in steps

Shifts = Callable[[Ints], Ints]  # how far these steps of the data were moved


class Drawn(NamedTuple):
    values: Floats
    shifts: Shifts | None = None  # if it is made of the data's own parts


Shuffle = Callable[[float, np.random.Generator], Drawn]  # given the mean steps in a block


def block_shuffle(data: Recordings, of_moves: bool) -> Shuffle:
    """Of the values, which suits a series with levels; or of their moves, which suits one that wanders.

    A series that follows its causes with a lag has that undone first and redone after, so that joins
    are as gradual as its own changes. Gaps stay, no block leaves its series, and channels move alike.
    """
    known = np.flatnonzero(~np.isnan(data.values).any(axis=0))
    firsts, inertia = np.unique(np.searchsorted(known, data.offsets)), _inertia(data)

    def last(rows: Floats) -> Floats:
        before = np.roll(rows, 1, axis=1)
        before[:, firsts[:-1]] = rows[:, firsts[:-1]]
        return before

    parts = data.values[:, known] - data.values[:, known[:1]].sum(axis=1, keepdims=True)
    parts = parts - inertia[:, None] * last(parts)
    parts = np.ascontiguousarray(parts - last(parts) if of_moves else parts)

    def draw(block: float, rng: np.random.Generator) -> Drawn:
        count = int(2 * len(known) / block) + 2
        ends = np.cumsum(block * (0.5 + rng.random(count))) - block * rng.random()
        cuts = np.sort(np.append(ends[(ends > 0) & (ends < len(known))].astype(np.int64), firsts))
        moved = cuts[:-1] + max(_REACH * block, _LEAST_REACH) * rng.standard_normal(len(cuts) - 1)
        series = np.searchsorted(firsts, cuts[:-1], side="right")
        order = np.argsort(moved + series * 2 * np.abs(moved).max(initial=0))
        values = np.full(data.values.shape, np.nan)
        _join_blocks(parts, cuts, order, of_moves, inertia, known, values)
        sizes, onward = np.diff(cuts)[order], np.empty_like(order)
        onward[order] = sizes.cumsum() - sizes - cuts[order]

        def shifts(steps: Ints) -> Ints:
            at = np.searchsorted(known[:-1], steps)
            return np.asarray(known[at + onward[np.searchsorted(cuts, at, "right") - 1]] - steps)

        return Drawn(values, shifts)

    return draw


def _inertia(data: Recordings) -> Floats:
    """For each channel, the share of a move that carries over to the next step."""
    moves = np.nan_to_num(np.diff(data.values[:, :_EXAMINED]))
    moves /= np.abs(moves).max(axis=1, keepdims=True, initial=1e-300)
    moves -= moves.sum(axis=1, keepdims=True) / max(moves.shape[1], 1)
    # Noise on top of the series spoils only the lags before these.
    energy, near, far = (
        (moves[:, lag:] * moves[:, : -lag or None]).sum(axis=1) for lag in (0, 2, 3)
    )
    is_gradual = near > 3 * energy / np.sqrt(max(moves.shape[1], 1))
    return np.asarray(np.where(is_gradual, far / (near + 1e-300), 0).clip(0, 0.95))


@kernel
def _join_blocks(
    parts: Floats, cuts: Ints, order: Ints, summed: bool, inertia: Floats, places: Ints, out: Floats
) -> None:
    for channel in range(len(parts)):
        done, cause, level = 0, 0.0, 0.0
        for block in order:
            for step in range(cuts[block], cuts[block + 1]):
                cause = parts[channel, unsigned(step)] + (cause if summed else 0.0)
                level = cause + inertia[channel] * level
                out[channel, unsigned(places[unsigned(done)])] = level
                done += 1
