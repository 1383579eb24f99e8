"""Connected parts of a graph, by disjoint sets. A set's root is its lowest node."""

import numpy as np

from sineless.kernels.arrays import Flags, Ints
from sineless.kernels.compiled import inlined, kernel


@inlined
def root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@inlined
def join(parents: Ints, first: int, second: int) -> None:
    a, b = root(parents, first), root(parents, second)
    parents[max(a, b)] = min(a, b)


@kernel
def numbered(parents: Ints) -> Ints:
    """Each node's set, counted from 0 in the order of their first nodes."""
    labels, count = np.empty_like(parents), 0
    for node in range(len(parents)):
        is_root = parents[node] == node
        labels[node] = count if is_root else labels[parents[node]]
        count += is_root
    return labels


@kernel
def connect_pairs(pairs: Ints, count: int) -> Ints:
    parents = np.arange(count)
    for i in range(len(pairs)):
        join(parents, pairs[i, 0], pairs[i, 1])
    return numbered(parents)


@kernel
def connect_lists(lists: Ints, kept: Flags) -> Ints:
    """Each node is linked to those on its list that are `kept`."""
    parents = np.arange(len(lists))
    for node in range(len(lists)):
        for slot in range(lists.shape[1]):
            if kept[node, slot]:
                join(parents, node, lists[node, slot])
    return numbered(parents)
