"""What chance makes of the members of clusters: another order, or other times."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Ints


class Events(NamedTuple):
    starts: Ints  # rising
    lengths: Ints
    labels: Ints

    def reordered(self, order: Ints) -> Events:
        """Other members at the same starts."""
        return Events(self.starts, self.lengths[order], self.labels[order])


class Null(NamedTuple):
    draw: Callable[[np.random.Generator], Events]
    # The most orderly that it can draw. If none of these would pass, a failure says nothing.
    ideals: list[Events]


def shuffled_order(events: Events) -> Null:
    """The members trade places, and the starts stay, so a rhythm that all share is no rule."""
    in_runs = np.argsort(events.labels, kind="stable")
    turns = np.arange(len(in_runs)) - np.searchsorted(
        events.labels[in_runs], events.labels[in_runs]
    )
    in_turn = in_runs[np.argsort(turns, kind="stable")]
    return Null(
        lambda rng: events.reordered(rng.permutation(len(in_runs))),
        [events.reordered(in_runs), events.reordered(in_turn)],
    )


def shuffled_between_waits(
    events: Events, firsts: Ints, ends: Ints, rng: np.random.Generator
) -> Events:
    """The members of each series trade places, and the waits from one's end to the next stay.

    With unequal lengths, that is the other way in which order can mean nothing.
    """
    order = np.lexsort((rng.random(len(firsts)), firsts))
    growth = events.lengths[order] - events.lengths
    starts = (events.starts + np.cumsum(growth) - growth).clip(firsts, ends - 1)
    in_time = np.argsort(starts, kind="stable")
    return events._replace(starts=starts[in_time]).reordered(order[in_time])


def random_times(events: Events, data: Recordings, grid: int, end: int) -> Null:
    """The members are placed at random without overlap, on every `grid`-th step before `end`.

    Each gapless stretch keeps its own members, so that neither a gap nor a busier series passes
    for a bunch.
    """
    starts, lengths, labels = events
    firsts, sizes = data.gapless_runs
    stretch = np.searchsorted(firsts, starts, side="right") - 1
    first = firsts[stretch] + (starts - firsts[stretch]) % grid
    room = np.minimum(firsts + sizes, end)[stretch] - first
    leader, count = np.searchsorted(stretch, stretch), np.bincount(stretch)[stretch]
    rank, last = np.arange(len(starts)) - leader, leader + count - 1
    # Occurrences may overlap a little, and chance gets as much room as they took.
    share = (np.diff(starts) / lengths[:-1]).min(initial=1)
    cells = -(-np.rint(share * lengths).astype(np.int64) // grid)

    def packed(order: Ints) -> tuple[Ints, Ints]:
        """The members' starts in this order without a wait, and the cells that are left over."""
        before = np.cumsum(cells[order]) - cells[order]
        before -= before[leader]
        spare = (room - lengths[order][last]) // grid - before[last]
        return first + before * grid, spare.clip(0)

    def delays(spare: Ints, rng: np.random.Generator) -> Ints:
        if grid == 1:  # events come at any moment, and steps only round them
            drawn = rng.integers(spare + 1)
            return np.asarray(drawn[np.lexsort((drawn, stretch))])
        leaders = np.flatnonzero(rank == 0)
        slots = [rng.choice(spare[i] + count[i], count[i], replace=False) for i in leaders]
        return np.asarray(np.concatenate([np.sort(one) for one in slots]) - rank)

    def draw(rng: np.random.Generator) -> Events:
        order = np.lexsort((rng.random(len(labels)), stretch))
        places, spare = packed(order)
        return events._replace(starts=places + delays(spare, rng) * grid).reordered(order)

    in_runs = np.lexsort((labels, stretch))
    return Null(draw, [events._replace(starts=packed(in_runs)[0]).reordered(in_runs)])
