"""Clusters of any form, as the modes of the points' density (after ToMATo, Chazal et al.).

Points climb to their modes, and the basins are joined from the densest saddle down. A join is held
back where the saddle lies deeper than chance would put it. Sparsity is the log of the root mean
square distance to a point's nearest neighbours, for several numbers of them at once: few show a thin
gap, and many show a shallow valley or a narrow bridge.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from sineless.clustering.components import connect_pairs
from sineless.kernels.arrays import Flags, Floats, Ints

_SCALES = np.array([4, 8, 16, 32, 64])  # numbers of neighbours
FINE, USUAL, WIDE = range(3)  # places among the scales
_STRETCH = 1.2  # a link is as sparse as its ends, or as a ball this many times its length
_ROOTS, _OCTAVES = np.sqrt(_SCALES), np.log2(_SCALES / 16)


class Density(NamedTuple):
    neighbors: Ints  # (points, up to the last scale), nearest first
    lengths: Floats  # the log of the distance to each, less what the copies there make up for
    sparsity: Floats  # (points, scales)
    growth: Floats  # (points, scales): one over the dimension (Levina and Bickel)
    is_heap: Flags  # many copies, far from other points: a mode, whatever its neighbours say

    @property
    def dimension(self) -> float:
        return 1 / max(float(np.median(self.growth[:, WIDE])), 1e-3)


class Tree(NamedTuple):
    """Links that span the basins, the one across the clearest valley last."""

    basins: Ints  # of each point
    pairs: Ints
    evidence: Floats  # above 0 where the valley is real
    depths: Floats  # the log of how many times denser the lower peak is than the saddle

    @property
    def groups(self) -> int:
        """The number of clusters that valleys part."""
        return 1 + int(np.count_nonzero(self.evidence > 0))

    def cut(self, k: int) -> Ints:
        return self.cut_basins(k)[self.basins]

    def cut_basins(self, k: int) -> Ints:
        size = len(self.pairs) + 1
        return connect_pairs(self.pairs[: size - k], size)


class _Border(NamedTuple):
    """All the links between two clusters."""

    saddle: Floats  # the least sparsity of any, at each scale
    near: int  # those within the first 16 neighbours
    links: int
    lowest: tuple[float, int, int]  # the saddle at the usual scale, and its two basins

    def joined(self, other: _Border) -> _Border:
        return _Border(
            np.minimum(self.saddle, other.saddle),
            self.near + other.near,
            self.links + other.links,
            min(self.lowest, other.lowest),
        )


def estimate_density(tree: KDTree, copies: Ints, norm: float) -> Density:
    """Of distinct points, each of which stands for so many `copies`."""
    most = min(_SCALES[-1], tree.n - 1)
    distances, neighbors = (one[:, 1:] for one in tree.query(tree.data, most + 1, p=norm))
    distances, scales = distances.clip(1e-150), np.minimum(_SCALES, most)
    lengths, steady = np.log(distances), np.maximum(scales, _SCALES[USUAL])
    growth = lengths[:, steady - 1] - lengths.cumsum(axis=1)[:, steady - 2] / (steady - 1)
    sparsity = np.log(np.square(distances).cumsum(axis=1)[:, scales - 1] / scales) / 2
    # Rounded values lie on a lattice, and only their copies tell where they are dense.
    shares, usual = copies / np.median(copies), np.median(sparsity, axis=0)
    crowding = np.log(np.median(shares[neighbors[:, : _SCALES[USUAL]]], axis=1)) / tree.m
    is_heap = (shares > _SCALES[FINE]) & (lengths[:, 0] > usual[USUAL] + np.log(2))
    sparsity[is_heap], crowding[is_heap] = usual, 0
    return Density(
        neighbors, lengths - crowding[:, None], sparsity - crowding[:, None], growth, is_heap
    )


def merge_basins(points: Floats, density: Density) -> Tree:
    modes, basins = np.unique(_climb(density), return_inverse=True)
    clusters = _Clusters(density, basins, points.shape[1])
    for first, second, border in _borders(points[modes], density, basins):
        clusters.borders[first][second] = clusters.borders[second][first] = border
    joins = clusters.join_all(by_evidence=False) + clusters.join_all(by_evidence=True)
    joins.sort(key=lambda join: join[0])
    table = np.array(joins).reshape(-1, 4)
    return Tree(basins, table[:, 2:].astype(np.int64), table[:, 0], table[:, 1])


def _climb(density: Density) -> Ints:
    """Each point's mode, by steps to the nearest denser point among its first few neighbours."""
    ranks = density.sparsity[:, USUAL].argsort(kind="stable").argsort()
    own, near = np.arange(len(ranks)), density.neighbors[:, : _SCALES[FINE]]
    is_denser = (ranks[near] < ranks[:, None]) & ~density.is_heap[:, None]
    above = np.where(is_denser.any(axis=1), near[own, is_denser.argmax(axis=1)], own)
    while (above[above] != above).any():
        above = above[above]
    return above


def _borders(modes: Floats, density: Density, basins: Ints) -> list[tuple[int, int, _Border]]:
    count = len(modes)
    own, slots = np.nonzero(basins[density.neighbors] != basins[:, None])
    other = density.neighbors[own, slots]
    keys = np.minimum(basins[own], basins[other]) * count + np.maximum(basins[own], basins[other])
    order = keys.argsort()
    own, slots, other = own[order], slots[order], other[order]
    keys, starts, links = np.unique(keys[order], return_index=True, return_counts=True)
    heights = np.maximum(density.sparsity[own], density.sparsity[other])
    np.maximum(heights, density.lengths[own, slots, None] + np.log(_STRETCH), out=heights)
    pairs = np.column_stack(np.divmod(keys, count))
    near = np.add.reduceat(slots < _SCALES[WIDE], starts, dtype=np.int64)
    found = [
        (a, b, _Border(saddle, few, many, (saddle[USUAL], a, b)))
        for (a, b), saddle, few, many in zip(
            pairs.tolist(),
            np.minimum.reduceat(heights, starts),
            near.tolist(),
            links.tolist(),
            strict=True,
        )
    ]
    return found + _bridges(modes, connect_pairs(pairs, count), density.sparsity.max())


def _bridges(modes: Floats, parts: Ints, sparsest: float) -> list[tuple[int, int, _Border]]:
    """The shortest ways between parts that no list of neighbours connects."""
    if not parts.any():
        return []
    some = np.union1d(
        np.unique(parts, return_index=True)[1], np.arange(0, len(modes), len(modes) // 500 + 1)
    )
    distances = cdist(modes[some], modes[some])
    ways = minimum_spanning_tree(
        1 + distances / distances.max() * (parts[some, None] != parts[some])
    )
    bridges = []
    for i, j in zip(*ways.nonzero(), strict=True):
        if parts[a := int(some[i])] != parts[b := int(some[j])]:
            height = float(np.logaddexp(sparsest, np.log(distances[i, j])))
            bridges.append((a, b, _Border(np.full(len(_SCALES), height), 0, 0, (height, a, b))))
    return bridges


class _Clusters:
    """Basins as they are joined. A cluster goes by the number of one of its basins."""

    def __init__(self, density: Density, basins: Ints, width: int) -> None:
        count, fine = basins.max() + 1, density.sparsity[:, FINE]
        self.borders: list[dict[int, _Border]] = [{} for _ in range(count)]
        self._peaks = np.full((count, len(_SCALES)), np.inf)
        np.minimum.at(self._peaks, basins, density.sparsity)
        columns = [np.ones(len(fine)), fine, fine**2, *density.growth.T]
        self._sums = np.column_stack([np.bincount(basins, column) for column in columns])
        self._width, self._points = width, len(basins)
        self._used = slice(USUAL, np.count_nonzero(len(basins) > 2 * _SCALES))

    def join_all(self, by_evidence: bool) -> list[tuple[float, float, int, int]]:
        """The evidence, the depth and the basins of each join.

        By their saddles, clusters are joined unless a valley parts them. By evidence, all are.
        """

        def entry(a: int, b: int) -> tuple[float, int, int]:
            return self._evidence(a, b) if by_evidence else self.borders[a][b].lowest[0], a, b

        waiting = [entry(a, b) for a, own in enumerate(self.borders) for b in own if a < b]
        heapq.heapify(waiting)
        joins, least = [], 1e-9
        while waiting:
            key, a, b = heapq.heappop(waiting)
            if b not in self.borders[a]:
                continue
            evidence = self._evidence(a, b)
            if by_evidence:
                if evidence > key:
                    heapq.heappush(waiting, (evidence, a, b))
                    continue
                least = evidence = max(least, evidence)  # so that they are undone in reverse
            elif evidence > 0:
                continue
            depth = float(self._depths(a, b)[0][USUAL])
            joins.append((evidence, depth, *self.borders[a][b].lowest[1:]))
            kept, changed = self._join(a, b)
            for other in changed:
                heapq.heappush(waiting, entry(kept, other))
        return joins

    def _join(self, a: int, b: int) -> tuple[int, list[int]]:
        """The cluster that is left, and those with which its border has changed."""
        a, b = (a, b) if len(self.borders[a]) >= len(self.borders[b]) else (b, a)
        self._peaks[a] = np.minimum(self._peaks[a], self._peaks[b])
        self._sums[a] += self._sums[b]
        own, moved, self.borders[b] = self.borders[a], self.borders[b], {}
        del own[b], moved[a]
        for other, border in moved.items():
            del self.borders[other][b]
            own[other] = border.joined(own[other]) if other in own else border
            self.borders[other][a] = own[other]
        return a, list(moved)

    def _evidence(self, a: int, b: int) -> float:
        """How far a valley or a gap exceeds what chance gives.

        The thresholds were fitted to the joins within and between generated clusters.
        """
        return max(self._valley(a, b), self._gap(a, b))

    def _depths(self, a: int, b: int) -> tuple[Floats, Floats]:
        """At each scale, the log of the lower peak's density over the saddle's, and the dimension."""
        sums = self._sums[a] + self._sums[b]
        dimensions = np.minimum(np.maximum(sums[0] / (sums[3:] + 1e-9), 1), self._width)
        lower = np.maximum(self._peaks[a], self._peaks[b])
        return (self.borders[a][b].saddle - lower) * dimensions, dimensions

    def _valley(self, a: int, b: int) -> float:
        """The saddle against the lower peak, in standard errors of the log of the density."""
        border, sizes = self.borders[a][b], (self._sums[a, 0], self._sums[b, 0])
        depths, dimensions = self._depths(a, b)
        # Along a line there is no way around a thin spot, so chance digs twice as deep as in a plane.
        depths = depths * _ROOTS * np.minimum(dimensions, 2) + 2.9 * _OCTAVES
        # Many points give chance many tries. A border that few links cross, of many that come close
        # to it, is a long gap.
        chance = 9.6 + 1.5 * math.log(min(sum(sizes), 4 * min(sizes)))
        chance += 2.4 * math.log1p(border.near) - 2.1 * math.log1p(border.links)
        return float(depths[self._used].max() - chance)

    def _gap(self, a: int, b: int) -> float:
        """The saddle against the spacing within both clusters, which may be more even than chance's."""
        sizes, totals, squares = self._sums[[a, b], :3].T
        means = totals / sizes
        # A few points say little of their spread, so four more are taken to have a usual one.
        variance = ((squares - totals * means).sum() + 4 * 0.3**2) / (sizes.sum() + 4) + 0.05**2
        excess = (self.borders[a][b].saddle[FINE] - means.max()) / math.sqrt(variance)
        return float(2 * excess - 1.3 - 1.7 * math.log(self._points))
