"""Hierarchical clustering, cut to k."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sineless.clustering.algorithms import Hierarchical
from sineless.clustering.dendrogram import condensed, merge_all
from sineless.clustering.partition import Partition, from_labels
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.progress import Progress, portion, silent


def fit(
    windows: Windows,
    options: Hierarchical,
    metric: Metric,
    _rng: np.random.Generator,
    progress: Progress,
) -> Partition:
    linkage = options.linkage or ("ward" if metric.suits_ward else "average")
    distances = condensed(windows.rows(), metric, portion(progress, 0, 0.7))
    tree = merge_all(distances, np.ones(windows.size), linkage)
    found = from_labels(windows, tree.cut(options.k or 1), metric).largest_first()
    top = tree._replace(
        heights=tree.heights * (windows.unit if metric.traits.has_units else 1)
    ).top(found.labels)
    return replace(found, settings={"linkage": linkage}, details={"dendrogram": top})


def independent_runs(
    windows: Windows,
    _options: Hierarchical,
    metric: Metric,
    ks: Sequence[int],
    _runs: int,
    _seed: Sequence[int],
) -> list[list[Partition]]:
    """The paper's three runs are three linkages."""
    distances, sizes = condensed(windows.rows(), metric, silent), np.ones(windows.size)
    # Ward's needs a sum of squares. Under other distances, single linkage takes its place.
    linkages = ("complete", "average", "ward" if metric.suits_ward else "single")
    trees = [merge_all(distances.copy(), sizes, linkage) for linkage in linkages]
    return [[from_labels(windows, tree.cut(k), metric) for tree in trees] for k in ks]
