"""The graph of shared neighbours that `auto` cuts, and the score of a cut."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np
from scipy.linalg import eigh

from sineless.clustering import kmeans
from sineless.clustering.algorithms import KMeans
from sineless.clustering.partition import Division, Voters, best_first
from sineless.data.windows import windows_of_rows
from sineless.distances.euclidean import Euclidean
from sineless.distances.neighbors import from_matrix
from sineless.kernels.arrays import Floats, Ints, unit_rows
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.progress import silent

_NEIGHBORS, _AMONG = (4, 8, 16), 300  # lists grow with the root of the number of objects
_LEAST_GROWTH = 0.6
_ALONE = 1.5  # with no other view to even out its chance links, a view needs longer lists
_AGREEMENT = 1.5  # the power that lets links of several views outweigh those of a noisy one
_ACROSS = 0.02  # what is left of a link between groups that are known to be apart
_WORTH = 1 / 6  # twice as many clusters may thus keep a ninth less
_ALWAYS_TRIED = 10  # a value of k
_HOPELESS = 0.05  # a score this far below the best ends the search
_CLEARLY = 0.05  # better, in score
_VOTERS = 16


def joint_graph(tables: Sequence[Floats], weights: Sequence[float], apart: Ints | None) -> Floats:
    """Its links sum to 1. Objects whose groups are `apart` are all but unlinked."""
    growth = np.sqrt(len(tables[0]) / _AMONG)
    if len(tables) == 1:
        graph = shared_neighbor_graph(tables[0], _ALONE * max(growth, 1))
    else:
        each = partial(shared_neighbor_graph, growth=max(growth, _LEAST_GROWTH))
        graphs = zip(weights, parallel_map(each, tables), strict=True)
        graph = reduce(np.add, (weight * one for weight, one in graphs)) ** _AGREEMENT
    if apart is not None and apart.any():
        graph[apart != apart[:, None]] *= _ACROSS
    graph /= graph.sum()
    graph += 1e-6 / graph.size  # no object is without a link
    return np.asarray(graph)


def shared_neighbor_graph(distances: Floats, growth: float) -> Floats:
    """How many neighbours each pair shares, summed over short and long lists with equal weight."""
    count = len(distances)
    sizes = [max(2, min(round(size * growth), count // 4)) for size in _NEIGHBORS]
    lists = np.column_stack([np.arange(count), from_matrix(distances, sizes[-1])])
    graph = np.zeros((count, count))
    for size in sizes:
        listed = lists[:, : size + 1].ravel()
        holders = np.argsort(listed, kind="stable") // (size + 1)
        _add_shared(np.bincount(listed), holders, graph)
    return graph


@kernel
def _add_shared(counts: Ints, holders: Ints, graph: Floats) -> None:
    """Link each two objects that list the same one. `holders` has them by what they list."""
    links = first = 0
    for count in counts:
        links += count * (count - 1)
    for count in counts:
        for a in holders[first : first + count]:
            for b in holders[first : first + count]:
                graph[a, b] += (a != b) / links
        first += count


def score(graph: Floats, labels: Ints) -> float:
    """The share of links kept within clusters, beyond chance, times a root of their effective number.

    Modularity weighs the same two things, but cuts few groups too finely and many too coarsely.
    """
    membership = np.eye(labels.max() + 2)[labels + 1]
    flows = membership.T @ graph @ membership
    chance = np.square(flows.sum(axis=1)).sum()  # the inverse of that number
    return float((np.trace(flows) - chance) / max(1 - chance, 1e-9) * chance**-_WORTH)


def spectral_divisions(
    graph: Floats, ks: Sequence[int], rng: np.random.Generator
) -> list[Division]:
    """For each k, k-means on the graph's leading eigenvectors. The best comes first."""
    count, scale = len(graph), graph.sum(axis=1) ** -0.5
    normalized = (graph * scale[:, None] * scale).astype(np.float32)
    values, vectors = eigh(normalized, subset_by_index=[max(count - max(ks) - 1, 0), count - 1])
    embedding = (vectors * np.abs(values) ** 3)[:, ::-1].astype(np.float64)
    seed = int(rng.integers(1 << 62))

    def cut_along(k: int, vectors: int, restarts: int) -> Division:
        objects = windows_of_rows(unit_rows(embedding[:, :vectors])[:, None], "none")
        options = KMeans(name="kmeans", k=k, restarts=restarts)
        stream = np.random.default_rng([seed, k])  # the same whether k was given or tried
        labels = kmeans.fit(objects, options, Euclidean(objects), stream, silent).labels
        return Division(labels, score(graph, labels))

    def cut(k: int) -> Division:
        """One eigenvector more settles near ties, but may halve a large group and lose a small one."""
        wide, usual = cut_along(k, k + 1, 5), cut_along(k, k, 2)
        return usual if usual.score > wide.score + _CLEARLY else wide

    found: list[Division] = []
    for first, end in spans(len(ks), _ALWAYS_TRIED - 1):
        found += parallel_map(cut, ks[first:end])
        if max(one.score for one in found[-2:]) < max(one.score for one in found) - _HOPELESS:
            break
    return best_first(found)


def strongest_links(graph: Floats) -> Voters:
    others = np.argpartition(-graph, min(_VOTERS, len(graph) - 1), axis=1)[:, :_VOTERS]
    return Voters(others, np.take_along_axis(graph, others, axis=1))
