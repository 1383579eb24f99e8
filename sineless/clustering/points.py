"""The default for points in few dimensions: clusters of any form, and the noise between them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from sineless.clustering.algorithms import Auto
from sineless.clustering.background import find_noise
from sineless.clustering.modes import Density, Tree, estimate_density, merge_basins
from sineless.clustering.partition import Division, Partition, from_labels, groups, training_sample
from sineless.clustering.saddles import judge_saddles
from sineless.data.members import NOISE
from sineless.data.windows import Windows
from sineless.distances.lockstep import is_lockstep
from sineless.distances.metric import Metric
from sineless.distances.options import TREE_WIDTH
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress, portion, tracked_map
from sineless.significance.monte_carlo import Assessment

_FEWEST = 40  # distinct points, to speak of their density
_SAMPLE, _WIDE_SAMPLE = 15_000, 5000  # a tree is slower beyond three dimensions
_MOST_DIMENSIONS = 3.5  # that the points fill; in more, the graph finds round clusters better
_MOST_BY_GRAPH = 20  # clusters that it can choose
_FAINT = -3.0  # the evidence below which a valley is no guide to where a cluster ends
_FEW = 300  # points, among which a group may be smaller than a list of neighbours
_MUCH_NOISE = 0.05
_MOST_DIVISIONS = 8


def fit(
    windows: Windows, options: Auto, metric: Metric, rng: np.random.Generator, progress: Progress
) -> Partition | None:
    """None where the shared-neighbour graph is the better tool."""
    norm = metric.traits.minkowski
    if not norm or windows.width > TREE_WIDTH or windows.has_gaps or is_lockstep(metric):
        return None
    most = _SAMPLE if windows.width <= 3 else _WIDE_SAMPLE
    sample, notes = training_sample(windows, most, rng.spawn(1)[0])
    points, copies = np.unique(metric.embed(sample.rows()), axis=0, return_counts=True)
    if len(points) < _FEWEST or options.k == 1:
        return None
    index = KDTree(points)
    density = estimate_density(index, copies, norm)
    tree = merge_basins(points, density)
    ranked = _ranked(tree, options.k)
    if not ranked:
        return None
    is_noise, reach = find_noise(points, density, tree.cut(tree.count))
    if _suits_graph(points, density, tree, ranked[0][0], is_noise):
        return None

    def place(span: tuple[int, int]) -> Ints:
        """Each object's nearest known point, which is the same for copies, or -1 if it is far."""
        distances, closest = index.query(metric.embed(windows.rows(np.arange(*span))), p=norm)
        return np.where(distances > reach[closest], NOISE, closest)

    stage = portion(progress, 0.3, 0.9)
    closest = np.concatenate(tracked_map(place, spans(windows.size, 1 << 14), stage))
    shares = np.bincount(closest[closest >= 0], minlength=len(points))
    cuts = [_by_size(tree.cut(k), shares * ~is_noise) for k, _ in ranked]
    divisions = [
        Division(np.append(_without(cut, is_noise), NOISE)[closest], score)
        for cut, (_, score) in zip(cuts, ranked, strict=True)
    ]

    def judge(rng: np.random.Generator, progress: Progress) -> tuple[Assessment, int]:
        return judge_saddles(points, tree, cuts[0], rng, progress), sample.size

    found = from_labels(windows, divisions[0].labels, metric)
    if noise := np.count_nonzero(found.labels < 0):
        notes.append(
            f"{noise} points lie far more thinly than any cluster near them. They are noise, and "
            "are listed with cluster -1."
        )
    tried = [{"k": k, "score": score} for k, score in ranked]
    details: dict[str, Any] = {} if options.k else {"k_candidates": tried}
    return replace(
        found,
        settings={"k": ranked[0][0]},
        notes=notes,
        details=details,
        divisions=divisions,
        judge=judge if tree.count > 1 else None,
    )


def _ranked(tree: Tree, given: int | None) -> list[tuple[int, float]]:
    """Each k with its score: by how much its last valley is real and the next one is not."""
    falling = tree.evidence[::-1]
    scores = np.minimum(falling, -np.append(falling[1:], falling[-1:] - 1))
    ks = sorted(range(2, len(scores) + 2), key=lambda k: (k != given, -scores[k - 2]))
    if given and given not in ks:
        return []
    return [(k, float(scores[k - 2])) for k in ks[:_MOST_DIVISIONS]]


def _suits_graph(points: Floats, density: Density, tree: Tree, k: int, is_noise: Flags) -> bool:
    """Round clusters do if they have many dimensions, faint valleys, or too few points to show one."""
    if is_noise.mean() > _MUCH_NOISE:
        return False
    is_wide = density.dimension > _MOST_DIMENSIONS and tree.count <= _MOST_BY_GRAPH
    if is_wide or tree.evidence[1 - k] < _FAINT:
        return _share_round(points, tree.cut(tree.count)) > 0.9
    is_open = len(points) <= _FEW and tree.evidence[: 1 - k].max(initial=-np.inf) > 2 * _FAINT
    return bool(is_open) and _share_round(points, tree.cut(k)) > 0.95


def _share_round(points: Floats, labels: Ints) -> float:
    """The share of the points that are nearest to their own cluster's center."""
    centers = np.array([points[members].mean(axis=0) for members in groups(labels)])
    return float(np.mean(KDTree(centers).query(points)[1] == labels))


def _by_size(labels: Ints, shares: Ints) -> Ints:
    return np.asarray(np.argsort(-np.bincount(labels, shares), kind="stable").argsort()[labels])


def _without(labels: Ints, is_noise: Flags) -> Ints:
    """A cluster that is all noise keeps its points, so that k stays as it is."""
    return np.where(is_noise & (np.bincount(labels, ~is_noise) > 0)[labels], NOISE, labels)
