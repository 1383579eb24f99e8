"""Sorting occurrences into clusters, and finding the clusters that are one shape after all."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from sineless.clustering import fitting
from sineless.clustering.algorithms import given_k, takes_k, with_k
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition, from_labels
from sineless.data.windows import Windows, make_windows
from sineless.distances.metric import Metric, all_pairs, make_metric
from sineless.kernels.arrays import Floats, Ints
from sineless.motifs import grouping
from sineless.motifs.calendar import Motifs
from sineless.motifs.search import SHORTEST
from sineless.motifs.shapes import MOST_GROUPED, even_sample
from sineless.motifs.view import make_view

_BY_SHAPE = ("z", "minmax")


class Sorted(NamedTuple):
    motifs: Motifs
    windows: Windows
    metric: Metric
    partition: Partition


def is_by_shape(parameters: Parameters) -> bool:
    """Whether the search's own sorting stands. Any other way of comparing starts over."""
    return (
        parameters.algorithm.name == "auto"
        and parameters.distance is None
        and parameters.normalization in _BY_SHAPE
    )


def is_k_open(parameters: Parameters) -> bool:
    return takes_k(parameters.algorithm) and given_k(parameters.algorithm) is None


def sort(
    values: Floats, motifs: Motifs, parameters: Parameters, rng: np.random.Generator
) -> Sorted:
    length, k = motifs.length or SHORTEST, given_k(parameters.algorithm)
    windows = make_windows(values, motifs.starts, length, parameters.normalization or "z")
    metric, shapes = make_metric(parameters.distance, windows), len(np.unique(motifs.labels))
    if not windows.size:
        found = from_labels(windows, motifs.labels, metric)
    elif is_by_shape(parameters):
        short = f"There are {shapes} clusters, not {k}: too few distinct occurrences were found."
        found = from_labels(windows, motifs.labels, metric).largest_first()
        found = replace(found, settings={"k": k or shapes}, notes=[short] * (shapes < (k or 0)))
    else:
        found = fitting.fit(windows, with_k(parameters.algorithm, k or shapes), metric, rng)
    found = replace(found, chosen=found.chosen + ["k"] * is_k_open(parameters))
    return Sorted(motifs, windows, metric, found)


def leaders(found: Sorted, parameters: Parameters) -> Ints:
    """For each cluster, the largest one that it cannot be told from, which may be itself."""
    motifs, windows, metric, partition = found
    count, members = len(partition.centers), np.flatnonzero(partition.labels >= 0)
    if count < 2 or (
        is_by_shape(parameters) and is_k_open(parameters)
    ):  # it parted only distinct ones
        return np.arange(count)
    sample = members[even_sample(partition.labels[members], max(MOST_GROUPED, 4 * count))]
    labels = partition.labels[sample]
    if parameters.normalization not in _BY_SHAPE:  # level or size counts, and has no fixed scale
        return grouping.merge_alike(all_pairs(windows.rows(sample), metric), labels, np.inf)
    view = make_view(windows.values, windows.length, grouping.RESOLUTION)
    positions = view.position_of(motifs.starts[sample])
    if motifs.is_on_calendar:  # the time of day counts, so nothing is shifted to match
        return grouping.merge_alike(squareform(pdist(view.rows(positions))), labels)
    return grouping.merge_alike(grouping.aligned_distances(view, positions), labels)
