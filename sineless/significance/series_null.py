"""The shape-free series that a recurring shape has to beat: four families, each unlike the others."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.parallel import parallel_map
from sineless.significance.processing import find_filling, reading_interval, rolling_width
from sineless.significance.shuffles import Drawn, Shuffle, block_shuffle
from sineless.significance.surrogates import FAMILIES, Draw, fit_family

Surrogate = Callable[[int], Drawn]  # for a search at some length

_PARTS = 4  # of a shape
_SHORTEST_BLOCK = 3  # steps, so that a jump keeps its landing
_GRAINS_PER_BLOCK = 4  # so that most of what one reading leaves behind stays in one piece


class Family(NamedTuple):
    draw: Callable[[np.random.Generator], Surrogate]
    is_modelled: bool  # or else shuffled, so that it holds the parts of any shape


def fit_null(data: Recordings) -> list[Family]:
    filling, grain = find_filling(data), max(rolling_width(data), reading_interval(data))
    measured = filling.removed_from(data)
    # A channel may also have been filled in on its own, and a shape may be sought in it alone.
    own_fillings = [
        find_filling(Recordings(row, data.offsets))
        for row in data.values[:, None]
        if data.channels > 1
    ]
    if len(filling.steps):  # a reading that falls between two steps leaves both unfilled
        grain = max(grain, 2 / (1 - len(filling.steps) / data.values.shape[1]))
    shortest = _GRAINS_PER_BLOCK * grain if grain > 1 else _SHORTEST_BLOCK

    def shuffled(draw: Shuffle) -> Family:
        def family(stream: np.random.Generator) -> Surrogate:
            seed = int(stream.integers(2**62))  # so that it is the same whenever it is asked for
            return lambda length: draw(
                max(length / _PARTS, shortest), np.random.default_rng([seed, length])
            )

        return Family(family, is_modelled=False)

    def modelled(draw: Draw) -> Family:
        def family(stream: np.random.Generator) -> Surrogate:
            values = filling.apply(draw(stream).values)
            for row, own in zip(values[:, None], own_fillings, strict=False):
                own.apply(row)
            return lambda _length: Drawn(values)

        return Family(family, is_modelled=True)

    models = parallel_map(lambda name: modelled(fit_family(measured, name)), FAMILIES)
    shuffles = [shuffled(block_shuffle(data, of_moves)) for of_moves in (False, True)]
    return models + shuffles
