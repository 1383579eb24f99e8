"""Agglomerative merging by the nearest-neighbour chain, and cutting the tree."""

from typing import Any, NamedTuple

import numpy as np

from sineless.clustering.components import connect_pairs
from sineless.distances.metric import Metric, Span, tiles
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import inlined, kernel, unsigned
from sineless.kernels.progress import Progress, tracked_map

_LINKAGES = ("single", "complete", "average", "ward")
_SINGLE, _COMPLETE, _AVERAGE, _WARD = range(4)


class Merges(NamedTuple):
    """From the lowest up. Each joins the groups that hold two objects."""

    pairs: Ints
    heights: Floats

    def cut(self, k: int) -> Ints:
        """Exactly k groups, even where merges tie; fewer only if that would part equal objects."""
        count = len(self.heights) + 1
        equal = np.count_nonzero(self.heights <= 1e-9 * self.heights.max(initial=0) + 1e-13)
        return connect_pairs(self.pairs[: max(count - k, equal)], count)

    def top(self, labels: Ints, leaves: int = 30) -> dict[str, Any]:
        """The last merges, numbered as in SciPy, with the size and cluster of each subtree below."""
        subtrees = self.cut(leaves)
        count = int(subtrees.max()) + 1
        nodes, merges = np.arange(count), []
        for (a, b), height in zip(
            subtrees[self.pairs[len(self.pairs) - count + 1 :]],
            self.heights[len(self.pairs) - count + 1 :],
            strict=True,
        ):
            merges.append({"left": int(nodes[a]), "right": int(nodes[b]), "height": float(height)})
            nodes[(nodes == nodes[a]) | (nodes == nodes[b])] = count + len(merges) - 1
        clusters = labels[np.unique(subtrees, return_index=True)[1]]
        return {
            "sizes": np.bincount(subtrees).tolist(),
            "clusters": clusters.tolist(),
            "merges": merges,
        }


def condensed(rows: Floats, metric: Metric, progress: Progress) -> Floats:
    """The distances above the diagonal, row after row."""
    out = np.empty(len(rows) * (len(rows) - 1) // 2)

    def fill(tile: tuple[Span, Span]) -> None:
        block = metric.between(rows[slice(*tile[0])], rows[slice(*tile[1])])
        _place(block, tile[0][0], tile[1][0], len(rows), out)

    tracked_map(fill, list(tiles(len(rows), min(metric.tile, 384))), progress)
    return out


def merge_all(distances: Floats, sizes: Floats, linkage: str) -> Merges:
    """`distances` is condensed, and is overwritten. `sizes` are the objects' weights."""
    pairs, heights = _chain(distances, sizes.copy(), _LINKAGES.index(linkage))
    order = np.argsort(heights, kind="stable")
    return Merges(pairs[order], heights[order])


@inlined
def _at(i: int, j: int, count: int) -> Any:
    low, high = min(i, j), max(i, j)
    return unsigned((low * (2 * count - low - 3) >> 1) + high - 1)


@kernel
def _place(block: Floats, down: int, across: int, count: int, out: Floats) -> None:
    for i in range(len(block)):
        for j in range(max(down + i + 1 - across, 0), block.shape[1]):
            out[_at(down + i, across + j, count)] = block[i, j]


@kernel
def _chain(distances: Floats, sizes: Floats, linkage: int) -> tuple[Ints, Floats]:
    count = alive = len(sizes)
    active, chain, depth = np.arange(count), np.empty(count, dtype=np.int64), 0
    pairs, heights = np.empty((count - 1, 2), dtype=np.int64), np.empty(count - 1)
    while alive > 1:
        if depth == 0:
            chain[0], depth = active[0], 1
        # The one before wins a tie, which is what ends the chain.
        a, b = chain[depth - 1], chain[depth - 2] if depth > 1 else -1
        least = distances[_at(a, b, count)] if depth > 1 else np.inf
        for slot in range(alive):
            other = active[slot]
            if other != a and distances[_at(a, other, count)] < least:
                b, least = other, distances[_at(a, other, count)]
        if depth == 1 or b != chain[depth - 2]:
            chain[depth], depth = b, depth + 1
            continue
        a, b, depth = min(a, b), max(a, b), depth - 2  # the lower stays: its row is the longer
        pairs[count - alive, 0], pairs[count - alive, 1], heights[count - alive] = a, b, least
        kept = 0
        for slot in range(alive):
            other = active[slot]
            if other != b:
                active[kept], kept = other, kept + 1
                if other != a:
                    to_a, to_b = distances[_at(a, other, count)], distances[_at(b, other, count)]
                    distances[_at(a, other, count)] = _joined(
                        linkage, to_a, to_b, least, sizes[a], sizes[b], sizes[other]
                    )
        sizes[a], alive = sizes[a] + sizes[b], kept
    return pairs, heights


@inlined
def _joined(
    linkage: int, to_a: float, to_b: float, apart: float, a: float, b: float, other: float
) -> float:
    """Lance and Williams' distance from the merged group to another; a, b and other are sizes."""
    if linkage == _SINGLE:
        return min(to_a, to_b)
    if linkage == _COMPLETE:
        return max(to_a, to_b)
    if linkage == _AVERAGE:
        return (a * to_a + b * to_b) / (a + b)
    squared = ((a + other) * to_a**2 + (b + other) * to_b**2 - other * apart**2) / (a + b + other)
    return float(np.sqrt(max(squared, 0.0)))
