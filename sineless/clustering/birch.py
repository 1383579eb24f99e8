"""BIRCH: one pass builds a tree of summaries, and Ward's method merges its leaves' entries."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sineless.clustering.algorithms import Birch
from sineless.clustering.dendrogram import merge_all
from sineless.clustering.partition import Partition, around_centers
from sineless.data.windows import Windows, squared_distance
from sineless.distances.metric import Metric, all_pairs
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import inlined, kernel
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress

_BRANCHES = 64  # leaves under the root, and entries in a leaf


class _Tree(NamedTuple):
    """A summary is a count, a mean and a scatter. Leaf i's entries start at i * _BRANCHES."""

    counts: Floats
    means: Floats
    scatters: Floats
    filled: Ints  # entries per leaf
    leaf_counts: Floats
    leaf_means: Floats


def fit(
    windows: Windows, options: Birch, metric: Metric, _rng: np.random.Generator, progress: Progress
) -> Partition:
    tree, threshold = _new_tree(windows.width), 0.0
    for first, end in spans(windows.size, (1 << 19) // windows.width + 1):
        rows = windows.rows(np.arange(first, end))
        tree, threshold = _grow(
            tree, threshold, np.ones(len(rows)), rows, np.zeros(len(rows)), metric
        )
        progress(0.8 * end / windows.size)
    counts, means, _ = _entries(tree)
    weights = np.sqrt(2 * np.outer(counts, counts) / np.add.outer(counts, counts))
    distances = (all_pairs(means, metric) * weights)[np.triu_indices(len(counts), 1)]
    labels = merge_all(distances, counts, "ward").cut(options.k or 1)
    shares = np.eye(labels.max() + 1)[labels].T * counts
    found = around_centers(windows, shares @ means / shares.sum(axis=1, keepdims=True), metric)
    notes = [f"The objects were summarised in {len(counts)} small groups before merging."]
    return replace(found, notes=notes if threshold else [])


def _new_tree(width: int) -> _Tree:
    room, leaves = _BRANCHES**2, _BRANCHES
    return _Tree(
        np.zeros(room),
        np.zeros((room, width)),
        np.zeros(room),
        np.zeros(leaves, dtype=np.int64),
        np.zeros(leaves),
        np.zeros((leaves, width)),
    )


def _entries(tree: _Tree) -> tuple[Floats, Floats, Floats]:
    used = (np.arange(_BRANCHES) < tree.filled[:, None]).ravel()
    return tree.counts[used], tree.means[used], tree.scatters[used]


def _grow(
    tree: _Tree, threshold: float, counts: Floats, means: Floats, scatters: Floats, metric: Metric
) -> tuple[_Tree, float]:
    """Insert summaries. When the tree is full, rebuild it from its own entries with a wider threshold."""
    while (done := _insert(tree, threshold, counts, means, scatters)) < len(counts):
        own = _entries(tree)
        sample = np.arange(0, len(own[0]), 8)
        gaps = metric.between(own[1][sample], own[1])
        gaps[np.arange(len(sample)), sample] = np.inf
        threshold = max(1.1 * threshold, float(np.median(gaps.min(axis=1))) ** 2 / 4)
        counts, means, scatters = (
            np.concatenate([a, b[done:]])
            for a, b in zip(own, (counts, means, scatters), strict=True)
        )
        tree = _new_tree(means.shape[1])
    return tree, threshold


@inlined
def _closest(
    rows: Floats, first: int, count: int, others: Floats, other: int, sign: int
) -> tuple[int, float]:
    """The nearest of some rows or, with sign -1, the farthest."""
    best, least = first, np.inf
    for row in range(first, first + count):
        distance = sign * squared_distance(rows, row, others, other)
        if distance < least:
            best, least = row, distance
    return best, least


@inlined
def _add(counts: Floats, means: Floats, into: int, count: float, rows: Floats, row: int) -> None:
    counts[into] += count
    share = count / counts[into]
    for column in range(means.shape[1]):
        means[into, column] += share * (rows[row, column] - means[into, column])


@inlined
def _append(tree: _Tree, leaf: int, count: float, rows: Floats, row: int, scatter: float) -> None:
    entry = leaf * _BRANCHES + tree.filled[leaf]
    tree.filled[leaf] += 1
    tree.counts[entry], tree.scatters[entry] = count, scatter
    for column in range(rows.shape[1]):
        tree.means[entry, column] = rows[row, column]
    _add(tree.leaf_counts, tree.leaf_means, leaf, count, rows, row)


@kernel
def _insert(tree: _Tree, threshold: float, counts: Floats, means: Floats, scatters: Floats) -> int:
    """Returns how many went in before the tree was full. `threshold` is a squared radius."""
    leaves = max(int(np.count_nonzero(tree.filled)), 1)
    for i in range(len(counts)):
        leaf = _closest(tree.leaf_means, 0, leaves, means, i, 1)[0]
        if tree.filled[leaf]:
            entry, distance = _closest(tree.means, leaf * _BRANCHES, tree.filled[leaf], means, i, 1)
            total = tree.counts[entry] + counts[i]
            scatter = (
                tree.scatters[entry]
                + scatters[i]
                + distance * tree.counts[entry] * counts[i] / total
            )
            if scatter <= threshold * total:
                tree.scatters[entry] = scatter
                _add(tree.counts, tree.means, entry, counts[i], means, i)
                _add(tree.leaf_counts, tree.leaf_means, leaf, counts[i], means, i)
                continue
        if tree.filled[leaf] == _BRANCHES - 1 and leaves == _BRANCHES:
            return i
        _append(tree, leaf, counts[i], means, i, scatters[i])
        if tree.filled[leaf] == _BRANCHES:
            _split(tree, leaf, leaves)
            leaves += 1
    return len(counts)


@kernel
def _split(tree: _Tree, leaf: int, new: int) -> None:
    """Share a full leaf's entries with a new one, around two that are far apart."""
    own = slice(leaf * _BRANCHES, (leaf + 1) * _BRANCHES)
    counts, means, scatters = (
        tree.counts[own].copy(),
        tree.means[own].copy(),
        tree.scatters[own].copy(),
    )
    a = _closest(means, 0, _BRANCHES, means, 0, -1)[0]
    b = _closest(means, 0, _BRANCHES, means, a, -1)[0]
    tree.filled[leaf], tree.leaf_counts[leaf] = 0, 0
    for i in range(_BRANCHES):
        stays = i != b and squared_distance(means, i, means, a) <= squared_distance(
            means, i, means, b
        )
        _append(tree, leaf if stays else new, counts[i], means, i, scatters[i])
