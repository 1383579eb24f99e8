"""Jarvis-Patrick and SNN density clustering, as R's dbscan package defines them."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sineless.clustering.algorithms import JarvisPatrick, Snn
from sineless.clustering.components import connect_lists
from sineless.clustering.copies import neighbors_among_copies
from sineless.clustering.density import Rating, around_cores, best_rated, finish, rate
from sineless.clustering.partition import Partition
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel, unsigned
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress, portion


class _Trial(NamedTuple):
    labels: Ints
    core: Flags
    density: Floats
    used: dict[str, int]


def fit(
    windows: Windows,
    options: JarvisPatrick | Snn,
    metric: Metric,
    _rng: np.random.Generator,
    progress: Progress,
) -> Partition:
    """What is left open is chosen from a small grid, by how cleanly the clusters divide."""
    least = max(options.min_shared or 1, (getattr(options, "min_points", None) or 1) - 1)
    usual = float(np.clip(0.4 * np.sqrt(windows.size), 7, 40))
    wanted = (
        [options.neighbors]
        if options.neighbors
        else [max(round(usual * f), least) for f in (0.6, 1, 1.6)]
    )
    sizes = sorted({min(size, windows.size - 1) for size in wanted})
    lists, originals = neighbors_among_copies(windows, metric, sizes[-1], portion(progress, 0, 0.8))

    def trials(size: int, min_shared: int | None) -> Iterator[_Trial]:
        own = np.ascontiguousarray(lists[:, :size])
        shared = similarities(own)
        floors = [min_shared] if min_shared else np.unique(np.ceil(size * np.linspace(0.2, 0.8, 7)))
        for floor in floors:
            yield from _trials(own, shared, int(floor), options)

    def rated(size: int) -> list[tuple[Rating, dict[str, int]]]:
        tried = trials(size, options.min_shared)
        return [(rate(one.labels[originals], lists[:, : sizes[0]]), one.used) for one in tried]

    # The labels of every trial would take too much memory, so the best is run again.
    grid = list(itertools.chain.from_iterable(parallel_map(rated, sizes)))
    used = grid[best_rated([rating for rating, _ in grid])][1]
    best = next(one for one in trials(used["neighbors"], used["min_shared"]) if one.used == used)
    found = finish(
        windows, best.labels, best.core, best.density, originals, metric, options, best.used
    )
    if (options.neighbors or least) >= windows.size:
        found.notes.append(
            f"Only {windows.size} objects have a shape, so neighbour lists are shorter than asked."
        )
    return found


def _trials(
    lists: Ints, shared: Ints, min_shared: int, options: JarvisPatrick | Snn
) -> Iterator[_Trial]:
    kept = shared >= max(min_shared, 1)
    points = kept.sum(axis=1) + 1
    used = {"neighbors": max(lists.shape[1], 1), "min_shared": max(min_shared, 1)}
    density = (points - 1) / max(lists.shape[1], 1)
    if options.name == "jarvis_patrick":
        yield _Trial(connect_lists(lists, kept), points > 1, density, used)
        return
    floors = (
        [options.min_points]
        if options.min_points
        else np.unique(np.quantile(points, [0.1, 0.25, 0.4, 0.55], method="lower").clip(2))
    )
    for floor in floors:
        core = points >= floor
        labels = around_cores(lists, core, kept, shared)
        yield _Trial(labels, core, density, used | {"min_points": int(floor)})


@kernel
def similarities(lists: Ints) -> Ints:
    """For each listed neighbour: the neighbours that both share plus one, or 0 unless it is mutual."""
    shared, marks = np.zeros(lists.shape, dtype=np.int64), np.full(len(lists), -1)
    for i in range(len(lists)):
        for j in lists[i]:
            marks[j] = i
        for slot in range(lists.shape[1]):
            count, mutual, other = 1, False, lists[i, slot]
            for place in range(lists.shape[1]):
                count += marks[unsigned(lists[other, place])] == i
                mutual |= lists[other, place] == i
            shared[i, slot] = count * mutual
    return shared
