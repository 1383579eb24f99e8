"""Surrogates with no model: the series' own parts, in another order.

A shape is real when its parts come in one order more often than the parts themselves explain.
Parts move only a little way, so regimes and slow changes stay where they are.
"""

from collections.abc import Callable

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel, unsigned

Shuffle = Callable[[float, np.random.Generator], Floats]  # given the mean steps in a block
_REACH, _LEAST_REACH = 4, 50  # the deviation of a block's move: in blocks; in steps


def block_shuffle(data: Recordings, of_moves: bool) -> Shuffle:
    """Of the values, which suits a series with levels; or of their moves, which suits one that wanders.

    Gaps stay where they are, no block leaves its series, and channels are shuffled alike.
    """
    known = np.flatnonzero(~np.isnan(data.values).any(axis=0))
    firsts = np.unique(np.searchsorted(known, data.offsets))
    parts = np.ascontiguousarray(data.values[:, known])
    if of_moves and len(known):
        parts = np.diff(parts, prepend=parts[:, :1])
        parts[:, firsts[:-1]] = 0

    def draw(block: float, rng: np.random.Generator) -> Floats:
        count = int(2 * len(known) / block) + 2
        ends = np.cumsum(block * (0.5 + rng.random(count))) - block * rng.random()
        cuts = np.sort(np.append(ends[(ends > 0) & (ends < len(known))].astype(np.int64), firsts))
        moved = cuts[:-1] + max(_REACH * block, _LEAST_REACH) * rng.standard_normal(len(cuts) - 1)
        series = np.searchsorted(firsts, cuts[:-1], side="right")
        order = np.argsort(moved + series * 2 * np.abs(moved).max(initial=0))
        values = np.full(data.values.shape, np.nan)
        _join_blocks(parts, cuts, order, of_moves, known, values)
        return values

    return draw


@kernel
def _join_blocks(
    parts: Floats, cuts: Ints, order: Ints, summed: bool, places: Ints, out: Floats
) -> None:
    for channel in range(len(parts)):
        done, level = 0, 0.0
        for block in order:
            for step in range(cuts[block], cuts[block + 1]):
                level = parts[channel, unsigned(step)] + (level if summed else 0.0)
                out[channel, unsigned(places[unsigned(done)])] = level
                done += 1
