"""What chance makes of the members of clusters: another order, or other times."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Ints


class Events(NamedTuple):
    starts: Ints  # rising
    labels: Ints


class Null(NamedTuple):
    draw: Callable[[np.random.Generator], Events]
    # The most orderly that it can draw. If none of these would pass, a failure says nothing.
    ideals: list[Events]


def shuffled_order(events: Events) -> Null:
    """The members keep their places and trade labels, so a rhythm that all share is no rule."""
    starts, labels = events
    in_runs = np.sort(labels)
    turns = np.arange(len(labels)) - np.searchsorted(in_runs, in_runs)
    in_turn = in_runs[np.argsort(turns, kind="stable")]
    return Null(
        lambda rng: Events(starts, rng.permutation(labels)),
        [Events(starts, in_runs), Events(starts, in_turn)],
    )


def random_times(events: Events, data: Recordings, length: int, grid: int, end: int) -> Null:
    """The members are placed at random without overlap, on every `grid`-th step before `end`.

    Each gapless stretch keeps its own members, so that neither a gap nor a busier series passes
    for a bunch.
    """
    starts, labels = events
    firsts, sizes = data.gapless_runs
    stretch = np.searchsorted(firsts, starts, side="right") - 1
    first = firsts[stretch] + (starts - firsts[stretch]) % grid
    last = np.minimum(firsts + sizes, end)[stretch] - length
    rank = np.arange(len(starts)) - np.searchsorted(stretch, stretch)
    count = np.bincount(stretch)[stretch]
    # Occurrences may overlap a little, and chance gets as much room as they took.
    apart = -(-np.diff(starts).min(initial=length) // grid)
    spare = (last - first) // grid - (count - 1) * apart
    packed = first + rank * apart * grid
    leaders = np.flatnonzero(rank == 0)

    def delays(rng: np.random.Generator) -> Ints:
        if grid == 1:  # events come at any moment, and steps only round them
            drawn = rng.integers(spare + 1)
            return np.asarray(drawn[np.lexsort((drawn, stretch))])
        slots = [rng.choice(spare[i] + count[i], count[i], replace=False) for i in leaders]
        return np.asarray(np.concatenate([np.sort(one) for one in slots]) - rank)

    def draw(rng: np.random.Generator) -> Events:
        order = np.lexsort((rng.random(len(labels)), stretch))
        return Events(packed + delays(rng) * grid, labels[order])

    return Null(draw, [Events(packed, labels[np.lexsort((labels, stretch))])])
