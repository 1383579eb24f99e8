"""Placing new data in the clusters of an earlier job."""

from typing import Any

import numpy as np

from sineless.assignment.limits import cluster_limits, limits_in_other_years, limits_on_own_steps
from sineless.assignment.motifs import assign_motifs, differ_in_form, levels_and_sizes
from sineless.assignment.task import AssignmentResult, ClusterCount, Plan
from sineless.clustering.algorithms import takes_k
from sineless.clustering.fitted import Fitted
from sineless.clustering.fitting import metric_for
from sineless.clustering.noise import measure_noise
from sineless.clustering.objects import clustered_windows
from sineless.clustering.partition import from_labels
from sineless.data.gaps import with_bridges
from sineless.data.members import NOISE, Members
from sineless.data.objects import Objects, extract, list_members, whole_series
from sineless.data.preparation.prepared import Prepared
from sineless.data.time.weekdays import weekday_counts
from sineless.data.windows import Windows, make_windows
from sineless.distances.metric import Metric, nearest, to_centers
from sineless.distances.neighbors import nearest_neighbors
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Ints, sample_indices
from sineless.kernels.progress import Progress
from sineless.motifs.matching import find_matches
from sineless.task import Inputs, Outcome


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AssignmentResult]:
    source, new = plan
    if differ_in_form(source):
        own, notes = assign_motifs(source, new, progress), list[str]()
    else:
        own, notes = _assign(source, new, progress)
    count, windows = len(source.result.clusters), source.parameters.windows
    members = new.given_members(own, windows.mode == "whole")
    noise, *sizes = np.bincount(members["cluster"] + 1, minlength=count + 1)[: count + 1].tolist()
    weekdays = weekday_counts(new.dataset, own, source.result.lengths)
    if unlisted := np.count_nonzero(members["cluster"] >= count):
        notes = [*notes, f"{unlisted:,} members went to clusters that are too small to be listed."]
    result = AssignmentResult(
        clusters=[
            ClusterCount(id=index, size=size, weekdays=weekdays[index])
            for index, size in enumerate(sizes)
        ],
        member_count=len(members["cluster"]),
        noise_count=noise,
        notes=[*new.given.warnings, *new.notes, *notes],
    )
    return Outcome(result, members)


def _assign(source: Fitted, new: Prepared, progress: Progress) -> tuple[Members, list[str]]:
    parameters, (known, labels) = source.parameters, clustered_windows(source)
    objects = _new_objects(new, source, known, labels)
    windows, notes = objects.windows.in_units_of(known), objects.notes
    metric = metric_for(parameters, known, windows.has_gaps)
    centers = listed = known.from_user_units(source.centers)
    if source.result.unlisted_clusters:
        rest = from_labels(known, np.where(labels < len(listed), NOISE, labels), metric)
        centers = np.vstack([listed, rest.centers])
    shaped = slice(None) if objects.clustered is None else objects.clustered
    moved = new.aligned.is_moved if new.aligned else None
    is_moved = np.zeros(windows.size, bool) if moved is None else moved[shaped]
    # A center is surer than the member that a few shared steps, or another year, happen to favour.
    by_center = (isinstance(metric, Shared) or is_moved.any()) and takes_k(parameters.algorithm)
    if not windows.size:
        clusters = np.empty(0, dtype=np.int64)
    elif parameters.algorithm.by_center or by_center:
        clusters, distances = nearest(windows, centers, metric, progress)
        limits = cluster_limits(to_centers(known, centers, labels, metric), labels)[clusters]
        if len(far := np.flatnonzero((distances > limits) & np.isnan(windows.energy))):
            own = limits_on_own_steps(
                windows.rows(far), clusters[far], source, known, labels, metric
            )
            # Over few steps a distance is less sure: this is three of its standard errors.
            doubt = 1 + 2 / np.sqrt(new.data.lengths[shaped][far])
            limits[far] = np.maximum(limits[far], own) * doubt
        if len(far := np.flatnonzero((distances > limits) & is_moved)):
            theirs = centers[clusters[far]]
            limits[far] = limits_in_other_years(windows.rows(far), theirs, limits[far], metric)
        clusters[distances > limits] = NOISE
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
    distances = to_centers(windows, centers, clusters, metric)
    measure_noise(distances, windows, listed, clusters, metric)
    distances *= known.unit if metric.traits.has_units else 1
    members = list_members(new.data, objects, {"cluster": clusters, "distance": distances})
    return members | (
        levels_and_sizes(new.data, members) if source.result.has_levels else {}
    ), notes


def _new_objects(new: Prepared, source: Fitted, known: Windows, labels: Ints) -> Objects:
    normalization, options = source.parameters.normalization or "z", source.parameters.windows
    if options.mode == "whole":
        return whole_series(new, normalization, known.length)
    data, update = new.data, dict[str, Any](mode="sliding", count=None)
    if options.mode == "motif":
        data, periods = with_bridges(data, known.length), new.periods
        if not periods or (source.members["start"] % periods.steps).any():
            starts = find_matches(data, known, labels)
            windows = make_windows(data.values, starts, known.length, normalization)
            return Objects(starts, known.length, windows, None, [])
        update["step"] = max(known.length // periods.steps, 1) * periods.steps
    return extract(data, options.model_copy(update=update), normalization, np.random.default_rng(0))


def _by_nearest_member(
    windows: Windows, known: Windows, labels: Ints, k: int, metric: Metric, progress: Progress
) -> Ints:
    """For clusters that are not balls around their centers."""
    rows, limits = known.rows(), np.full(k + 1, 1e-9)
    if known.size > 1 and labels.max() >= 0:
        gaps = to_centers(known, rows, nearest_neighbors(known, metric, 1)[:, 0].copy(), metric)
        own = cluster_limits(np.minimum(gaps, 3 * np.quantile(gaps, 0.9)), labels)
        limits[: len(own)] = own
    closest, distances = nearest(windows, rows, metric, progress)
    return np.where(distances <= limits[labels[closest]], labels[closest], NOISE)
