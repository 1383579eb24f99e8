"""Nearest neighbours in memory that grows with their number, never with all pairs."""

import threading
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from sineless.data.windows import Windows, squared_distance
from sineless.distances.metric import Metric, Span, tiles
from sineless.distances.options import TREE_WIDTH
from sineless.distances.sketch import Sketch, useful_sketch
from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.progress import Progress, silent, tracked_map

_SPARE = 8  # candidates beyond those wanted, so that float32 rarely has to be doubted
_RUN = 64  # bounds that are looked at together


def nearest_neighbors(
    windows: Windows, metric: Metric, count: int, progress: Progress = silent
) -> Ints:
    """(objects, count), nearest first. An object is left out of its own list by index."""
    if metric.traits.minkowski and windows.width <= TREE_WIDTH:
        return _by_tree(metric.embed(windows.rows()), metric.traits.minkowski, count)
    if metric.traits.minkowski == 2:
        points = metric.embed(windows.rows())
        if sketch := useful_sketch(points, count):
            return _by_sketch(points, sketch, count, progress)
        return _by_products(points, count, progress)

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


def _by_sketch(points: Floats, sketch: Sketch, count: int, progress: Progress) -> Ints:
    """Only the pairs that a lower bound cannot rule out are measured."""
    out = np.empty((len(points), count), dtype=np.int64)

    def search(span: Span) -> None:
        bounds = sketch.left[slice(*span)] @ sketch.right.T
        _measure_open(points, sketch.order, bounds, span[0], out)

    tracked_map(search, spans(len(points), 96), progress)
    return out


@kernel
def _measure_open(points: Floats, order: Ints, bounds: Singles, first: int, out: Ints) -> None:
    """The least bounds give a first list, and its last distance says which others are still open."""
    count, size, runs = out.shape[1], len(order), -(-len(order) // _RUN)
    best, least, places = np.empty((1, count)), np.empty((1, count)), np.empty((1, count), np.int64)
    for row in range(len(bounds)):
        own, line = first + row, bounds[row]
        i, line[own] = order[own], np.nan
        found, best[:], least[:] = out[i : i + 1], np.inf, np.inf
        # Those beside it in the tree's order come first, so that few of the rest get on the list.
        for turn in range(own // _RUN, own // _RUN + runs):
            start = (turn if turn < runs else turn - runs) * _RUN
            for at in range(start, _open_end(line, start, least[0, -1])):
                if line[at] < least[0, -1]:
                    _offer(least, places, 0, at, line[at])
        for at in places[0]:
            line[at] = np.nan
            _offer(best, found, 0, order[at], squared_distance(points, i, points, order[at]))
        for start in range(0, size, _RUN):
            for at in range(start, _open_end(line, start, best[0, -1])):
                if line[at] <= best[0, -1]:
                    distance = squared_distance(points, i, points, order[at])
                    _offer(best, found, 0, order[at], distance)


@inlined
def _open_end(bounds: Singles, start: int, limit: float) -> int:
    """The end of the run from `start`, or `start` if none of its bounds is within the limit."""
    if start + _RUN > len(bounds):
        return len(bounds)
    hits, single = np.int32(0), np.float32(limit)
    for step in range(_RUN):  # this loop vectorises, and nearly always finds nothing
        hits = np.int32(hits + (bounds[unsigned(start) + unsigned(step)] <= single))
    return start + _RUN if hits else start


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
