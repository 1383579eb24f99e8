"""Placing new data in the clusters of an earlier job."""

import numpy as np

from sineless.assignment.task import AssignmentOptions, AssignmentResult, ClusterCount
from sineless.clustering.fitted import Fitted, clustered_windows
from sineless.clustering.fitting import metric_for
from sineless.clustering.options import Parameters
from sineless.clustering.partition import groups
from sineless.data.members import NOISE, Members
from sineless.data.objects import Objects, extract, list_members, whole_series
from sineless.data.recordings import Recordings
from sineless.data.seasons import without_season
from sineless.data.windows import Windows, make_windows
from sineless.distances.metric import Metric, nearest, to_centers
from sineless.distances.neighbors import nearest_neighbors
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.progress import Progress
from sineless.motifs.matching import find_matches
from sineless.task import Inputs, Outcome

_SLACK = 1.25  # a newcomer may lie this much farther out than any member did


def run(_plan: AssignmentOptions, inputs: Inputs, progress: Progress) -> Outcome[AssignmentResult]:
    source, dataset = Fitted.of(inputs), inputs.datasets["data"]
    members, notes = _assign(source, dataset.recordings, progress)
    noise, *sizes = np.bincount(members["cluster"] + 1, minlength=len(source.centers) + 1).tolist()
    result = AssignmentResult(
        clusters=[ClusterCount(id=index, size=size) for index, size in enumerate(sizes)],
        member_count=noise + sum(sizes),
        noise_count=noise,
        notes=[*dataset.warnings, *notes],
    )
    return Outcome(result, members)


def _assign(source: Fitted, data: Recordings, progress: Progress) -> tuple[Members, list[str]]:
    parameters, data = source.parameters, without_season(data, source.parameters.season)
    known, labels = clustered_windows(source)
    objects = _new_objects(data, parameters, known, labels)
    metric, centers = metric_for(parameters, known), known.from_user_units(source.centers)
    windows, notes = objects.windows.in_units_of(known), objects.notes
    if not windows.size:
        clusters = np.empty(0, dtype=np.int64)
    elif parameters.algorithm.by_center:
        clusters, distances = nearest(windows, centers, metric, progress)
        radii = _limits(to_centers(known, centers, labels, metric), labels)
        clusters[distances > radii[clusters]] = NOISE
    else:
        most = int(np.clip(3e11 / (metric.cost * max(windows.size, 1000)), 500, 20_000))
        sample = sample_indices(known.size, most, np.random.default_rng(parameters.seed))
        if len(sample) < known.size:
            notes = [
                *notes,
                f"The new data was compared with a sample of {most} of the clustered objects.",
            ]
        clusters = _by_nearest_member(
            windows, known.take(sample), labels[sample], len(centers), metric, progress
        )
    distances = to_centers(windows, centers, clusters, metric) * (
        known.unit if metric.traits.has_units else 1
    )
    members = list_members(data, objects, {"cluster": clusters, "distance": distances})
    return members, notes


def _new_objects(data: Recordings, parameters: Parameters, known: Windows, labels: Ints) -> Objects:
    normalization, options = parameters.normalization or "z", parameters.windows
    if options.mode == "whole":
        return whole_series(data, normalization, known.length)
    if options.mode == "motif":
        starts = find_matches(data, known, labels)
        return Objects(
            starts,
            known.length,
            make_windows(data.values, starts, known.length, normalization),
            None,
            [],
        )
    every = options.model_copy(update={"mode": "sliding", "count": None})
    return extract(data, every, normalization, np.random.default_rng(0))


def _limits(distances: Floats, labels: Ints) -> Floats:
    """Per cluster. One with few members has not shown its spread, so it gets at least the usual."""
    usual = 1.5 * np.median(distances[labels >= 0])
    return np.array(
        [max(_SLACK * distances[one].max(initial=0), usual) + 1e-9 for one in groups(labels)]
    )


def _by_nearest_member(
    windows: Windows, known: Windows, labels: Ints, k: int, metric: Metric, progress: Progress
) -> Ints:
    """For clusters that are not balls around their centers."""
    rows, limits = known.rows(), np.full(k + 1, 1e-9)
    if known.size > 1 and labels.max() >= 0:
        gaps = to_centers(known, rows, nearest_neighbors(known, metric, 1)[:, 0].copy(), metric)
        own = _limits(np.minimum(gaps, 3 * np.quantile(gaps, 0.9)), labels)
        limits[: len(own)] = own
    closest, distances = nearest(windows, rows, metric, progress)
    return np.where(distances <= limits[labels[closest]], labels[closest], NOISE)
