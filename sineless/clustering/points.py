"""The default for points in few dimensions: clusters of any form, and the noise between them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from sineless.clustering.algorithms import Auto
from sineless.clustering.background import find_noise
from sineless.clustering.modes import Density, Tree, estimate_density, merge_basins
from sineless.clustering.partition import (
    Division,
    Partition,
    by_size,
    from_labels,
    groups,
    training_sample,
)
from sineless.clustering.saddles import SaddleTest
from sineless.data.members import NOISE
from sineless.data.windows import Windows
from sineless.distances.lockstep import is_lockstep
from sineless.distances.metric import Metric
from sineless.distances.options import TREE_WIDTH
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress, portion, tracked_map

_FEWEST = 40  # distinct points, to speak of their density
_SAMPLE, _WIDE_SAMPLE = 15_000, 5000  # a tree is slower beyond three dimensions
_MOST_DIMENSIONS = 3.5  # that the points fill; in more, the graph finds round clusters better
_MOST_BY_GRAPH = 20  # clusters that it can choose
_FAINT = -3.0  # the evidence below which a valley is no guide to where a cluster ends
_FEW = 300  # points, among which a group may be smaller than a list of neighbours
_MUCH_NOISE = 0.05
_MOST_DIVISIONS = 8


def fit(
    windows: Windows,
    options: Auto,
    metric: Metric,
    rng: np.random.Generator,
    progress: Progress,
    by_graph: Callable[[], Partition],
) -> Partition:
    """It leaves to `by_graph` whatever the shared-neighbour graph does better."""
    norm = metric.traits.minkowski
    if not norm or windows.width > TREE_WIDTH or windows.has_gaps or is_lockstep(metric):
        return by_graph()
    most = _SAMPLE if windows.width <= 3 else _WIDE_SAMPLE
    sample, notes = training_sample(windows, most, rng.spawn(1)[0])
    points, places = np.unique(metric.embed(sample.rows()), axis=0, return_inverse=True)
    if len(points) < _FEWEST or options.k == 1:
        return by_graph()
    index = KDTree(points)
    density = estimate_density(index, np.bincount(places), norm)
    tree = merge_basins(points, density)
    # The thresholds allow for thin shapes. Small round groups cannot reach them, and need not.
    lenient = tree._replace(evidence=tree.evidence - _FAINT)
    is_lenient = (
        len(points) <= _FEW
        and lenient.groups > tree.groups
        and _share_round(points, lenient.cut(lenient.groups)) > 0.95
    )
    scores = _scores(lenient if is_lenient else tree)
    ks = [options.k] if options.k else sorted(scores, key=lambda k: -scores[k])[:_MOST_DIVISIONS]
    if not ks or ks[0] not in scores:
        return by_graph()
    is_noise, reach = find_noise(points, density, tree.cut(tree.groups))
    objects = np.searchsorted(windows.starts, sample.starts)
    # Among enough points in few dimensions, to find no valley is an answer too.
    is_telling = len(points) > _FEW and density.dimension <= _MOST_DIMENSIONS
    test = partial(SaddleTest, points, tree, objects, places, is_telling)
    if _suits_graph(points, density, tree, ks[0], is_noise):
        return replace(by_graph(), own_test=test if is_telling and tree.groups == 1 else None)
    if not options.k and tree.evidence[-1] < _FAINT:  # one cluster, amid noise
        ks, scores = [1, *ks], scores | {1: -float(tree.evidence[-1])}

    def place(span: tuple[int, int]) -> Ints:
        """Each object's nearest known point, which is the same for copies, or -1 if it is far."""
        distances, closest = index.query(metric.embed(windows.rows(np.arange(*span))), p=norm)
        return np.where(distances > reach[closest], NOISE, closest)

    stage = portion(progress, 0.3, 0.9)
    closest = np.concatenate(tracked_map(place, spans(windows.size, 1 << 14), stage))
    divisions = [
        Division(by_size(np.append(_without(tree.cut(k), is_noise), NOISE)[closest]), scores[k])
        for k in ks
    ]
    found = from_labels(windows, divisions[0].labels, metric)
    if noise := np.count_nonzero(found.labels < 0):
        notes.append(
            "Points that lie far more thinly than any cluster near them are noise, and are listed "
            f"with cluster -1: {noise} in all."
        )
    return replace(
        found,
        settings={"k": ks[0]},
        notes=notes,
        divisions=[] if options.k else divisions,
        rate=lambda labels: scores[int(labels.max()) + 1],
        own_test=test if (is_telling or tree.groups > 1) and not is_lenient else None,
    )


def _scores(tree: Tree) -> dict[int, float]:
    """For each k, by how much its last valley is real and the next one is not."""
    falling = tree.evidence[::-1]
    margins = np.minimum(falling, -np.append(falling[1:], falling[-1:] - 1))
    return dict(enumerate(margins.tolist(), 2))


def _suits_graph(points: Floats, density: Density, tree: Tree, k: int, is_noise: Flags) -> bool:
    """Round clusters do if they have many dimensions, or only faint valleys to be parted at."""
    is_wide = density.dimension > _MOST_DIMENSIONS and tree.groups <= _MOST_BY_GRAPH
    if is_noise.mean() > _MUCH_NOISE or not (is_wide or tree.evidence[1 - k] < _FAINT):
        return False
    return _share_round(points, tree.cut(tree.groups)) > 0.9


def _share_round(points: Floats, labels: Ints) -> float:
    """The share of the points that are nearest to their own cluster's center."""
    centers = np.array([points[members].mean(axis=0) for members in groups(labels)])
    return float(np.mean(KDTree(centers).query(points)[1] == labels))


def _without(labels: Ints, is_noise: Flags) -> Ints:
    """A cluster that is all noise keeps its points, so that k stays as it is."""
    return np.where(is_noise & (np.bincount(labels, ~is_noise) > 0)[labels], NOISE, labels)
