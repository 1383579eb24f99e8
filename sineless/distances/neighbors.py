"""Nearest neighbours in memory that grows with their number, never with all pairs."""

import threading
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from sineless.data.windows import Windows, squared_distance
from sineless.distances.metric import Metric, Span, tiles
from sineless.distances.options import TREE_WIDTH
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import inlined, kernel
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.progress import Progress, silent, tracked_map

_SPARE = 8  # candidates beyond those wanted, so that float32 rarely has to be doubted


def nearest_neighbors(
    windows: Windows, metric: Metric, count: int, progress: Progress = silent
) -> Ints:
    """(objects, count), nearest first. An object is left out of its own list by index."""
    if metric.traits.minkowski and windows.width <= TREE_WIDTH:
        return _by_tree(metric.embed(windows.rows()), metric.traits.minkowski, count)
    if metric.traits.minkowski == 2:
        return _by_products(metric.embed(windows.rows()), count, progress)

    def block(down: Span, across: Span) -> Floats:
        return metric.between(windows.rows(np.arange(*down)), windows.rows(np.arange(*across)))

    return _by_tiles(block, windows.size, metric.tile, count, progress)[0]


def from_matrix(distances: Floats, count: int) -> Ints:
    return _by_tiles(lambda *_: distances, len(distances), len(distances), count, silent)[0]


def _by_tree(points: Floats, norm: float, count: int) -> Ints:
    tree, out = KDTree(points, balanced_tree=False), np.empty((len(points), count), dtype=np.int64)

    def search(span: Span) -> None:
        own = tree.indices[slice(*span)]  # in the tree's order, what a search needs is in cache
        distances, found = tree.query(points[own], np.arange(1, count + 2), p=norm)
        _sort_without_self(own, distances, found, out)

    parallel_map(search, spans(len(points), 2048))
    return out


@kernel
def _sort_without_self(own: Ints, distances: Floats, found: Ints, out: Ints) -> None:
    best = np.full((len(own), out.shape[1]), np.inf)
    for row, index in enumerate(own):
        for slot in range(found.shape[1]):
            if found[row, slot] != index:
                _offer(best[row:], out[index:], 0, found[row, slot], distances[row, slot])


def _by_products(points: Floats, count: int, progress: Progress) -> Ints:
    """Candidates come from float32 products, and are then ranked in float64."""
    size, width = points.shape
    # With two columns more, a product is the squared distance itself.
    left = np.empty((size, width + 2), dtype=np.float32)
    centered = left[:, :width]
    np.subtract(
        points, np.median(points[:: size // 100 + 1], axis=0), out=centered, casting="same_kind"
    )
    left[:, -2] = energies = np.einsum("ij,ij->i", centered, centered)
    left[:, -1] = 1
    right = -2 * left
    right[:, -2], right[:, -1] = 1, energies
    wanted = min(count + _SPARE, size - 1)
    candidates, rough = _by_tiles(
        lambda down, across: left[slice(*down)] @ right[slice(*across)].T,
        size,
        768,
        wanted,
        progress,
    )
    # Rounding adds up like a walk. What is missing from a list cannot be nearer than this.
    limits = (
        rough[:, -1]
        - 8 * np.sqrt(width) * np.finfo(np.float32).eps * (energies + rough[:, -1])
        - 1e-30
    )
    out = np.empty((size, count), dtype=np.int64)
    parallel_map(lambda span: _rank(points, candidates, limits, out, *span), spans(size, 512))
    return out


@kernel
def _rank(
    points: Floats, candidates: Ints, limits: Floats, out: Ints, first: int, end: int
) -> None:
    best = np.empty((1, out.shape[1]))
    for i in range(first, end):
        found = out[i : i + 1]
        best[:] = np.inf
        for j in candidates[i]:
            _offer(best, found, 0, j, squared_distance(points, i, points, j))
        if best[0, -1] > max(limits[i], 0):
            best[:] = np.inf
            for j in range(len(points)):
                if j != i:
                    _offer(best, found, 0, j, squared_distance(points, i, points, j))


def _by_tiles(
    block: Any, size: int, tile: int, count: int, progress: Progress
) -> tuple[Ints, Floats]:
    """Each block serves both its rows and its columns, so only half of all pairs are computed."""
    best, found = np.full((size, count), np.inf), np.zeros((size, count), dtype=np.int64)
    lock = threading.Lock()

    def take(where: tuple[Span, Span]) -> None:
        distances = block(*where)
        with lock:  # the order of arrival does not matter, since ties are broken by index
            _absorb(distances, where[0][0], where[1][0], best, found)

    tracked_map(take, list(tiles(size, tile)), progress)
    return found, best


@kernel
def _absorb(distances: Any, down: int, across: int, best: Floats, found: Ints) -> None:
    rows, columns = distances.shape
    worst = best[across : across + columns, -1].astype(distances.dtype)
    for i in range(rows):
        row, own = distances[i], distances.dtype.type(best[down + i, -1])
        for start in range(i + 1 if down == across else 0, columns, 32):
            piece, limits, hits = row[start : start + 32], worst[start : start + 32], 0
            for j in range(len(piece)):  # this loop vectorises, and nearly always finds nothing
                hits += (piece[j] <= own) | (piece[j] <= limits[j])
            for j in range(start, start + len(piece) if hits else 0):
                if row[j] <= own:
                    _offer(best, found, down + i, across + j, row[j])
                    own = distances.dtype.type(best[down + i, -1])
                if row[j] <= worst[j]:
                    _offer(best, found, across + j, down + i, row[j])
                    worst[j] = best[across + j, -1]


@inlined
def _offer(best: Floats, found: Ints, row: int, index: int, distance: float) -> None:
    """Insert into a sorted list, if it belongs there."""
    last = at = best.shape[1]
    while at > 0 and (
        distance < best[row, at - 1]
        or (distance == best[row, at - 1] and index < found[row, at - 1])
    ):
        if at < last:
            best[row, at], found[row, at] = best[row, at - 1], found[row, at - 1]
        at -= 1
    if at < last:
        best[row, at], found[row, at] = distance, index
