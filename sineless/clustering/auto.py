"""The default for a collection: shared-neighbour graphs under several distances, cut spectrally.

No distance suits every collection, but neighbours that several agree on are nearly always alike.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import eigh

from sineless.clustering import kmeans
from sineless.clustering.algorithms import Auto, KMeans
from sineless.clustering.dendrogram import merge_all
from sineless.clustering.partition import Compared, Partition, from_labels, training_sample
from sineless.clustering.points import fit as fit_points
from sineless.clustering.scores import silhouette, silhouettes
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.blend import Blend
from sineless.distances.euclidean import Euclidean
from sineless.distances.lockstep import is_lockstep, without_common_shape
from sineless.distances.metric import Metric, all_pairs, nearest
from sineless.distances.neighbors import from_matrix
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.progress import Progress, portion, silent, tracked_map

_SAMPLE = 2500
_NEIGHBORS = (6, 12, 25)
_MOST_CHOSEN = 20
_PLAIN = 0.6  # a silhouette at which groups are obvious, and no graph is needed
_TOO_FEW = 12  # for any graph
_FEW_FOR_A_GRAPH = 40  # groups of series by date are then smaller than a list of neighbours
_SHORTLIST, _VOTERS = 24, 5

_Candidate = tuple[float, Ints]


def fit(
    windows: Windows, options: Auto, metric: Metric, rng: np.random.Generator, progress: Progress
) -> Partition:
    if by_density := fit_points(windows, options, metric, rng, progress):
        return by_density
    sample, notes = training_sample(windows, max(_SAMPLE, 3 * (options.k or 0)), rng)
    views = metric.views(sample.rows()) if isinstance(metric, Blend) else [(sample, metric)]
    share = (0.7 if sample.size == windows.size else 0.3) / len(views)
    tables = [
        all_pairs(one.rows(), how, portion(progress, i * share, (i + 1) * share))
        for i, (one, how) in enumerate(views)
    ]
    objects = np.searchsorted(windows.starts, sample.starts)
    compared = Compared(objects, sample.rows(), tables, [how for _, how in views])

    # Copies count once, or they would fill each other's neighbour lists and could be parted.
    originals = (tables[0] <= 1e-7 * tables[0].max() + 1e-12).argmax(axis=1)
    distinct, copy_of = np.unique(originals, return_inverse=True)
    if len(distinct) < sample.size:
        tables = [table[np.ix_(distinct, distinct)] for table in tables]
    count = len(distinct)
    ks = (
        [min(options.k, count)]
        if options.k
        else range(2, max(min(_MOST_CHOSEN, count // 3), min(count, 3)) + 1)
    )
    ranked = _plain_groups(tables[0], copy_of, ks)
    is_plain, rest = bool(ranked) and (count >= _TOO_FEW or ranked[0][0] >= _PLAIN), None
    if is_lockstep(metric) and count > 3 and max(ks) > 1 and not is_plain:
        ranked, rest = _lockstep_groups(sample.rows(distinct), tables[0], metric, ks, rng)
    ranked = ranked or _spectral_groups(tables, ks, rng)
    labels = ranked[0][1][copy_of] if ranked else np.zeros(sample.size, dtype=np.int64)
    if sample.size < windows.size:
        stage = portion(progress, 0.3, 0.9)
        if isinstance(metric, Shared):  # a center has every step that a series may have
            centers = from_labels(sample, labels, metric).centers
            extended = nearest(windows, centers, metric, stage)[0]
        else:
            extended = _extend(windows, views[0], labels, metric, stage)
        extended[objects] = labels
        labels = extended

    if isinstance(metric, Blend):
        notes.append(
            "Neighbours were found under several distances, on at most 128 steps per series. Centers, "
            f"distances and scores are under DTW with a band of {metric.band} steps."
        )
    if rest:
        compared = rest.take(copy_of)._replace(objects=objects)
        notes.append("The series all follow one shape, and were grouped by what it leaves of them.")
    found = from_labels(windows, labels, metric)
    tried = [{"k": int(one.max()) + 1, "score": score} for score, one in ranked]
    details: dict[str, Any] = {} if options.k else {"k_candidates": tried}
    return replace(
        found, settings={"k": len(found.centers)}, notes=notes, details=details, compared=compared
    )


def _best_first(candidates: list[_Candidate]) -> list[_Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate[0])


def _lockstep_groups(
    rows: Floats, distances: Floats, metric: Metric, ks: Sequence[int], rng: np.random.Generator
) -> tuple[list[_Candidate], Compared | None]:
    """And what the shape that nearly all series follow leaves of them, if they are groups of that."""
    rest = without_common_shape(rows, metric)
    tables = [distances, *([all_pairs(rest[0].rows(), rest[1])] if rest else [])]
    left = Compared(np.arange(len(rows)), rest[0].rows(), tables[1:], [rest[1]]) if rest else None
    if len(rows) < _FEW_FOR_A_GRAPH:  # linkage would only peel off those that follow it least
        return _linked_groups(tables[-1], np.arange(len(rows)), ks), left
    few = list(ks)[1::4][:2] or ks  # enough to tell which of the two divides better
    scores = [_spectral_groups([table], few, rng)[0][0] for table in tables] if rest else [0]
    is_rest = scores[-1] > scores[0]
    return _spectral_groups([tables[is_rest]], ks, rng), left if is_rest else None


def _linked_groups(distances: Floats, copy_of: Ints, ks: Sequence[int]) -> list[_Candidate]:
    """Average linkage, by silhouette."""
    pairs = distances[np.triu_indices(len(distances), 1)]
    tree = merge_all(pairs, np.bincount(copy_of).astype(np.float64), "average")
    scored, among = _scored(distances, copy_of)
    return _best_first(
        [(silhouette(among, labels[scored]) or 0, labels) for labels in map(tree.cut, ks)]
    )


def _scored(distances: Floats, copy_of: Ints) -> tuple[Ints, Floats]:
    scored = copy_of[:: len(copy_of) // 500 + 1]
    return scored, distances[np.ix_(scored, scored)]


def _plain_groups(distances: Floats, copy_of: Ints, ks: Sequence[int]) -> list[_Candidate]:
    """Those of average linkage, if groups are obvious or objects too few for a graph."""
    count, candidates = len(distances), _linked_groups(distances, copy_of, ks)
    scored, among = _scored(distances, copy_of)
    if count < _TOO_FEW or max(ks, default=1) == 1 or 2 * min(ks) > count:
        return candidates

    def is_plain(labels: Ints) -> bool:
        # Splitting off an outlier or two also scores well, but is not what was asked for.
        if np.bincount(labels[copy_of]).min() < max(3, len(copy_of) / 200):
            return False
        own, each = labels[scored], silhouettes(among, labels[scored])
        return bool(
            each.mean() >= _PLAIN and min(each[own == c].mean() for c in set(own)) >= _PLAIN - 0.1
        )

    # Two groups that are close to each other but far from a third are still two.
    plain = [one for one in candidates if is_plain(one[1])]
    finest = max(plain, key=lambda one: one[1].max(), default=None)
    return [] if finest is None else [finest, *(one for one in candidates if one is not finest)]


def _spectral_groups(
    tables: list[Floats], ks: Sequence[int], rng: np.random.Generator
) -> list[_Candidate]:
    """For each k, k-means on the graph's leading eigenvectors, scored by modularity."""
    if not ks:
        return []
    count = len(tables[0])
    graph = sum(
        parallel_map(_shared_neighbor_graph, tables), np.full((count, count), 1e-6 / count**2)
    )
    graph /= graph.sum()
    scale = graph.sum(axis=1) ** -0.5
    normalized = (graph * scale[:, None] * scale).astype(np.float32)
    values, vectors = eigh(normalized, subset_by_index=[max(count - max(ks) - 1, 0), count - 1])
    # One eigenvector more than usual, with the weaker ones faded, makes the cut less brittle.
    embedding = (vectors * np.abs(values) ** 3)[:, ::-1].astype(np.float64)

    def cut(task: tuple[int, np.random.Generator]) -> _Candidate:
        points = embedding[:, : task[0] + 1]
        objects = windows_of_rows(
            (points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-300))[:, None], "none"
        )
        options = KMeans(name="kmeans", k=task[0], restarts=10 if len(ks) == 1 else 4)
        labels = kmeans.fit(objects, options, Euclidean(objects), task[1], silent).labels
        membership = np.eye(labels.max() + 1)[labels]
        flows = membership.T @ graph @ membership
        return float(np.trace(flows) - np.square(flows.sum(axis=1)).sum()), labels

    return _best_first(parallel_map(cut, zip(ks, rng.spawn(len(ks)), strict=True)))


def _shared_neighbor_graph(distances: Floats) -> Floats:
    """How many neighbours each pair shares, summed over short and long lists with equal weight."""
    count = len(distances)
    sizes = [max(2, min(size, count // 4)) for size in _NEIGHBORS]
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


def _extend(
    windows: Windows, view: tuple[Windows, Metric], labels: Ints, metric: Metric, progress: Progress
) -> Ints:
    """Each object takes the vote of its nearest in the sample, sought among its Euclidean nearest."""
    known, how = view
    rows, straight = known.rows(), Euclidean(known)

    def vote(span: tuple[int, int]) -> Ints:
        own = windows.rows(np.arange(*span))
        if isinstance(metric, Blend):
            own = metric.views(own)[0][0].in_units_of(known).rows()
        distances = (straight if how.traits.aligns else how).between(own, rows)
        listed = np.argpartition(distances, _SHORTLIST, axis=1)[:, :_SHORTLIST]
        near = np.take_along_axis(distances, listed, axis=1)
        if how.traits.aligns:
            near = np.array(
                [how.between(own[i : i + 1], rows[some])[0] for i, some in enumerate(listed)]
            )
        voters = labels[np.take_along_axis(listed, near.argsort(axis=1)[:, :_VOTERS], axis=1)]
        agreeing = (voters[:, :, None] == voters[:, None]).sum(axis=2)
        return np.asarray(voters[np.arange(len(own)), agreeing.argmax(axis=1)])

    return np.concatenate(tracked_map(vote, spans(windows.size, 256), progress))
