"""Sorting occurrences into clusters, and finding the clusters that are one shape after all."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.algorithms import given_k, leaves_count_open, takes_k, with_k
from sineless.clustering.assembly import OwnShapes
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition, from_labels, groups
from sineless.data.windows import Windows
from sineless.distances.metric import Metric, all_pairs, make_metric, to_centers
from sineless.kernels.arrays import Floats, Ints
from sineless.motifs.motif import Motif, spread_out
from sineless.motifs.splitting import MOST_COMPARED, kinds, merge_alike, split
from sineless.motifs.stretching import Pool, Reader
from sineless.motifs.task import SHORTEST_MOTIF

_BY_SHAPE = ("z", "minmax")
_MOST_STRETCH = 2  # shapes whose lengths differ by more are two, however alike they are


class Sorted(NamedTuple):
    """All occurrences at one length and on the channels that carry any, and their clusters."""

    pool: Pool
    windows: Windows
    metric: Metric
    partition: Partition

    @property
    def clusters(self) -> list[Motif]:
        return [self.pool.take(members).as_one() for members in groups(self.partition.labels)]


def is_by_shape(parameters: Parameters) -> bool:
    """Whether the search's own sorting stands. Any other way of comparing starts over."""
    return (
        parameters.algorithm.name == "auto"
        and parameters.distance is None
        and parameters.normalization in _BY_SHAPE
    )


def sort(
    reader: Reader, motifs: list[Motif], parameters: Parameters, rng: np.random.Generator
) -> Sorted:
    algorithm, every = parameters.algorithm, np.arange(reader.data.channels)
    if isinstance(getattr(algorithm, "init", None), list):  # given centers have every channel
        motifs = [one._replace(channels=every) for one in motifs]
    pool, k = Pool.of(motifs), given_k(algorithm)
    if motifs:  # at their mean length, the windows take no more room than the occurrences
        windows = reader.windows(pool, round(pool.lengths.mean()), pool.channels)
    else:
        windows = reader.windows(pool, SHORTEST_MOTIF, every)
    metric, shapes = make_metric(parameters.distance, windows), len(motifs)
    if not motifs:
        found = from_labels(windows, pool.owners, metric)
    elif is_by_shape(parameters):
        short = f"There are {shapes} clusters, not {k}: too few distinct occurrences were found."
        found = from_labels(windows, pool.owners, metric).largest_first()
        found = replace(found, settings={"k": k or shapes}, notes=[short] * (shapes < (k or 0)))
    else:
        found = fitting.fit(windows, with_k(algorithm, k or shapes), metric, rng)
    found = replace(found, chosen=found.chosen + ["k"] * (takes_k(algorithm) and k is None))
    return Sorted(pool, windows, metric, found)


def leaders(reader: Reader, found: Sorted, parameters: Parameters, is_on_calendar: bool) -> Ints:
    """For each cluster, the largest one that it cannot be told from, which may be itself."""
    clusters, labels = found.clusters, found.partition.labels
    count = len(clusters)
    # Left to itself, the search parted only distinct ones.
    if count < 2 or (is_by_shape(parameters) and leaves_count_open(parameters.algorithm)):
        return np.arange(count)
    each = max(MOST_COMPARED // count, 4)
    sample = np.sort(np.concatenate([spread_out(members, each) for members in groups(labels)]))
    if parameters.normalization in _BY_SHAPE:
        # On the calendar the time of day counts, so nothing is shifted to match.
        own = split(reader.pyramid, found.pool.take(sample).as_one(), None, not is_on_calendar)
    else:  # level or size counts, and has no fixed scale
        own = kinds(all_pairs(found.windows.rows(sample), found.metric), has_scale=False)
    heads = merge_alike(own, labels[sample])
    lengths = np.array([one.length for one in clusters])
    is_far = np.abs(np.log(lengths / lengths[heads])) > np.log(_MOST_STRETCH)
    return np.where(is_far, np.arange(count), heads)


def own_shapes(reader: Reader, found: Sorted, parameters: Parameters) -> OwnShapes:
    """Each cluster's center at its own length, and its members' distances on its own channels."""
    pool, common, _, partition = found
    clusters, labels = found.clusters, partition.labels
    listed = pool.placed_in(clusters, labels)
    centers, distances = [], np.full(len(labels), np.nan)
    noise = np.flatnonzero(labels < 0)
    for index, (one, members) in enumerate(zip(clusters, groups(labels), strict=True)):
        own = listed.take(members)
        if (one.length, len(one.channels)) == (common.length, len(common.values)):
            windows, metric, row = common.take(members), found.metric, partition.centers[[index]]
        else:
            windows = reader.windows(own, one.length, one.channels)
            metric = make_metric(parameters.distance, windows)
            row = from_labels(windows, 0 * members, metric).centers
        unit = windows.unit if metric.traits.has_units else 1
        distances[members] = to_centers(windows, row, 0 * members, metric) * unit
        if len(noise):  # each gets its distance to the nearest center
            outside = reader.windows(listed.take(noise), one.length, one.channels)
            theirs = to_centers(outside.in_units_of(windows), row, 0 * noise, metric) * unit
            distances[noise] = np.fmin(distances[noise], theirs)
        center = np.empty((reader.data.channels, one.length))
        center[one.channels] = windows.to_user_units(row).reshape(-1, one.length)
        if len(others := np.setdiff1d(np.arange(len(center)), one.channels)):
            rest = reader.windows(own, one.length, others)
            center[others] = rest.to_user_units(rest.rows().mean(axis=0)).reshape(-1, one.length)
        centers.append(center)
    fields = [
        {"length": one.length, "channels": one.channels.tolist(), "season": one.season}
        for one in clusters
    ]

    def read(members: Ints, length: int) -> Floats:
        every = np.arange(reader.data.channels)
        return reader.stretched(listed.take(members), length, every).transpose(1, 0, 2)

    columns = {"distance": distances} | reader.levels_and_sizes(listed)
    return OwnShapes(centers, fields, columns, read)
