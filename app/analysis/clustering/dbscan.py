"""DBSCAN in linear memory: neighbourhoods are never stored, however wide the radius."""

import threading

import numpy as np
from scipy.spatial import KDTree

from app.analysis.arrays import Flags, Floats, Ints
from app.analysis.clustering.density import cleanness, connect_lists, finish
from app.analysis.clustering.partition import NOISE, Partition
from app.analysis.compiled import inlined, kernel
from app.analysis.distances.metric import Metric, Span, tiles, to_centers
from app.analysis.distances.neighbors import TREE_WIDTH, nearest_neighbors
from app.analysis.parallel import spans
from app.analysis.parameters import Dbscan
from app.analysis.progress import Progress, portion, tracked_map
from app.analysis.windows import Windows


def fit(
    windows: Windows, options: Dbscan, metric: Metric, _rng: np.random.Generator, progress: Progress
) -> Partition:
    unit = windows.unit if metric.has_units else 1
    min_points = options.min_points or int(np.clip(2 * np.log(windows.size), 3, 30))
    rows = windows.rows()
    count = min_points - 1 if options.radius is not None else max(min_points - 1, 10)
    lists = nearest_neighbors(
        windows, metric, min(max(count, 1), len(rows) - 1), portion(progress, 0, 0.5)
    )
    # How far each object has to reach to hold min_points, itself included.
    reach = np.full(len(rows), 0.0 if min_points == 1 else np.inf)
    if 1 < min_points <= len(rows):
        reach = to_centers(windows, rows, lists[:, min_points - 2].copy(), metric)
    if options.radius is None:
        gaps = np.column_stack(
            [to_centers(windows, rows, column.copy(), metric) for column in lists.T]
        )
        radius = _choose_radius(lists, gaps, reach)
    else:
        radius = options.radius / unit
    within = radius * (1 + 1e-9) + 1e-14
    core = reach <= within
    labels = _connect(rows, core, within, metric, portion(progress, 0.5, 1))
    density = np.where(reach > 0, radius / (radius + reach + 1e-300), 1)
    used = {
        "radius": radius * unit if options.radius is None else options.radius,
        "min_points": min_points,
    }
    return finish(windows, labels, core, density, metric, options, used)


def _choose_radius(lists: Ints, gaps: Floats, reach: Floats) -> float:
    """Each candidate is judged by the clusters that it makes along the neighbour lists."""

    def score(radius: float) -> float:
        core = reach <= radius
        to_cores = (gaps <= radius) & core[lists]
        labels = np.where(core, connect_lists(lists, to_cores & core[:, None]), NOISE)
        border = ~core & to_cores.any(axis=1)
        labels[border] = labels[lists[border, to_cores[border].argmax(axis=1)]]
        return cleanness(labels, lists)

    scale = reach if 0 < reach.max() < np.inf else gaps[:, 0]
    return max(np.quantile(scale, [1, 0.97, 0.93, 0.88, 0.8, 0.7, 0.6, 0.5]).tolist(), key=score)  # type: ignore[no-any-return]


def _connect(rows: Floats, core: Flags, radius: float, metric: Metric, progress: Progress) -> Ints:
    order, pairs = _blocks_in_reach(rows, radius, metric)
    rows, core = rows[order], core[order]
    parents, lock = np.arange(len(rows)), threading.Lock()
    anchors, gaps = np.full(len(rows), NOISE), np.full(len(rows), np.inf)

    def take(where: tuple[Span, Span]) -> None:
        down, across = slice(*where[0]), slice(*where[1])
        distances = metric.between(rows[down], rows[across])
        with lock:
            _link(distances, down.start, across.start, radius, core, parents, anchors, gaps)

    tracked_map(take, pairs, progress)
    while (parents != parents[parents]).any():
        parents = parents[parents]
    labels = np.empty_like(parents)
    labels[order] = np.where(core, parents, np.where(anchors >= 0, parents[anchors], NOISE))
    return labels


def _blocks_in_reach(
    rows: Floats, radius: float, metric: Metric
) -> tuple[Ints, list[tuple[Span, Span]]]:
    """In few dimensions, a tree's order makes blocks compact, and most pairs of them can be skipped."""
    if not (metric.minkowski and metric.has_units and rows.shape[1] <= TREE_WIDTH):
        return np.arange(len(rows)), list(tiles(len(rows), metric.tile))
    order, pieces = KDTree(rows).indices, spans(len(rows), 256)
    lows, highs = (
        extreme.reduceat(rows[order], [first for first, _ in pieces])
        for extreme in (np.minimum, np.maximum)
    )
    pairs = []
    for i, piece in enumerate(pieces):
        near = (np.maximum(lows[i:] - highs[i], lows[i] - highs[i:]) <= radius).all(axis=1)
        pairs += [(piece, pieces[i + j]) for j in np.flatnonzero(near)]
    return order, pairs


@inlined
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _link(
    distances: Floats,
    down: int,
    across: int,
    radius: float,
    core: Flags,
    parents: Ints,
    anchors: Ints,
    gaps: Floats,
) -> None:
    """Join cores that are in reach, and tie each other object to its nearest core."""
    for i in range(down, down + len(distances)):
        for j in range(across, across + distances.shape[1]):
            distance = distances[i - down, j - across]
            if distance > radius or parents[i] == parents[j]:
                continue
            if core[i] and core[j]:
                a, b = _root(parents, i), _root(parents, j)
                parents[max(a, b)] = min(a, b)
            elif core[i] or core[j]:
                border, anchor = (j, i) if core[i] else (i, j)
                if distance < gaps[border] or (
                    distance == gaps[border] and anchor < anchors[border]
                ):
                    anchors[border], gaps[border] = anchor, distance
