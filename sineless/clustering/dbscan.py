"""DBSCAN in linear memory: neighbourhoods are never stored, however wide the radius."""

import threading

import numpy as np
from scipy.spatial import KDTree

from sineless.clustering.algorithms import Dbscan
from sineless.clustering.components import connect_lists, join, numbered, root
from sineless.clustering.copies import neighbors_among_copies
from sineless.clustering.density import around_cores, best_rated, finish, rate
from sineless.clustering.partition import Partition
from sineless.data.members import NOISE
from sineless.data.windows import Windows
from sineless.distances.metric import Metric, Span, tiles, to_centers
from sineless.distances.options import TREE_WIDTH
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress, portion, tracked_map


def fit(
    windows: Windows, options: Dbscan, metric: Metric, _rng: np.random.Generator, progress: Progress
) -> Partition:
    unit = windows.unit if metric.traits.has_units else 1
    min_points = options.min_points or int(np.clip(2 * np.log(windows.size), 3, 30))
    rows = windows.rows()
    count = min_points - 1 if options.radius is not None else max(min_points - 1, 10)
    lists, originals = neighbors_among_copies(
        windows, metric, min(max(count, 1), len(rows) - 1), portion(progress, 0, 0.5)
    )

    def gaps_to(others: Ints) -> Floats:
        """Rounding may put copies a little apart."""
        gaps = to_centers(windows, rows, others.copy(), metric)
        return np.where(originals[others] == originals, 0, gaps)

    # How far each object has to reach to hold min_points, itself included.
    reach = np.full(len(rows), 0.0 if min_points == 1 else np.inf)
    if 1 < min_points <= len(rows):
        reach = gaps_to(lists[:, min_points - 2])
    if options.radius is None:
        gaps = np.column_stack([gaps_to(column) for column in lists.T])
        radius = _choose_radius(lists, gaps, reach)
    else:
        radius = options.radius / unit
    within = radius * (1 + 1e-9) + 1e-14
    core = reach <= within
    labels = np.full(len(rows), NOISE)
    if core.any():
        in_reach = core[:, None] & core[lists] & (np.arange(lists.shape[1]) < min_points - 1)
        parts = connect_lists(lists, in_reach)[core]
        labels[core] = _connect(rows[core], parts, within, metric, portion(progress, 0.5, 1))[parts]
        _attach_borders(labels, windows, rows, lists, within, metric)
    density = np.where(reach > 0, radius / (radius + reach + 1e-300), 1)
    used = {
        "radius": radius * unit if options.radius is None else options.radius,
        "min_points": min_points,
    }
    return finish(windows, labels, core, density, originals, metric, options, used)


def _choose_radius(lists: Ints, gaps: Floats, reach: Floats) -> float:
    """Each candidate is judged by the clusters that it makes along the neighbour lists."""
    scale = reach if 0 < reach.max() < np.inf else gaps[:, 0]
    radii: list[float] = np.quantile(scale, [1, 0.97, 0.93, 0.88, 0.8, 0.7, 0.6, 0.5]).tolist()
    tried = (around_cores(lists, reach <= radius, gaps <= radius, -gaps) for radius in radii)
    return radii[best_rated([rate(labels, lists) for labels in tried])]


def _attach_borders(
    labels: Ints, windows: Windows, rows: Floats, lists: Ints, radius: float, metric: Metric
) -> None:
    """What is not a core has so few objects in reach that its list holds them all."""
    others = np.flatnonzero(labels == NOISE)
    is_core = labels[lists[others]] != NOISE
    if len(near := others[is_core.any(axis=1)]):
        cores = lists[near, is_core[is_core.any(axis=1)].argmax(axis=1)]
        in_reach = to_centers(windows.take(near), rows, cores, metric) <= radius
        labels[near[in_reach]] = labels[cores[in_reach]]


def _connect(rows: Floats, parts: Ints, radius: float, metric: Metric, progress: Progress) -> Ints:
    """Join the `parts`, which the lists have connected already, wherever two cores are in reach."""
    parents, lock = np.arange(parts.max() + 1), threading.Lock()
    order, pairs = _blocks_in_reach(rows, radius, metric)
    rows, parts = rows[order], parts[order]

    def take(where: tuple[Span, Span]) -> None:
        down, across = slice(*where[0]), slice(*where[1])
        with lock:
            if _is_one_set(parents, parts[down], parts[across]):
                return
        near = metric.between(rows[down], rows[across]) <= radius
        with lock:
            _link(parents, parts[down], parts[across], near)

    tracked_map(take, pairs, progress)
    return numbered(parents)


def _blocks_in_reach(
    rows: Floats, radius: float, metric: Metric
) -> tuple[Ints, list[tuple[Span, Span]]]:
    """A tree's order makes blocks compact, so that most pairs of them can be skipped."""
    is_wide = rows.shape[1] > TREE_WIDTH
    if not (metric.traits.has_units and metric.traits.minkowski) or (
        is_wide and metric.traits.minkowski > 2
    ):
        return np.arange(len(rows)), list(tiles(len(rows), metric.tile))
    if is_wide:  # along any axis, two rows are no farther apart than in all
        sample = rows[:: len(rows) // 100 + 1]
        rows = rows @ np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][:6].T
    order, pieces = KDTree(rows, 64).indices, spans(len(rows), 256)
    lows, highs = (
        extreme.reduceat(rows[order], [first for first, _ in pieces])
        for extreme in (np.minimum, np.maximum)
    )
    pairs = []
    for i, piece in enumerate(pieces):
        near = (np.maximum(lows[i:] - highs[i], lows[i] - highs[i:]) <= radius).all(axis=1)
        pairs += [(piece, pieces[i + j]) for j in np.flatnonzero(near)]
    return order, pairs


@kernel
def _is_one_set(parents: Ints, first: Ints, second: Ints) -> bool:
    one, strays = root(parents, first[0]), 0
    for nodes in (first, second):
        for node in nodes:
            strays += root(parents, node) != one
    return strays == 0


@kernel
def _link(parents: Ints, first: Ints, second: Ints, near: Flags) -> None:
    for i in range(len(first)):
        own, hits = first[i], 0
        for j in range(len(second)):  # this loop vectorises, and nearly always finds nothing
            hits += near[i, j] & (second[j] != own)
        for j in range(len(second) if hits else 0):
            if near[i, j]:
                join(parents, own, second[j])
