"""Placing new data in the clusters of an earlier job."""

from typing import Any

import numpy as np

from sineless.assignment.task import AssignmentResult, ClusterCount, Plan
from sineless.clustering.algorithms import takes_k
from sineless.clustering.fitted import Fitted
from sineless.clustering.fitting import metric_for
from sineless.clustering.objects import clustered_windows
from sineless.clustering.partition import groups
from sineless.data.gaps import with_bridges
from sineless.data.members import NOISE, Members
from sineless.data.objects import Objects, extract, list_members, whole_series
from sineless.data.preparation.prepared import Prepared
from sineless.data.time.weekdays import weekday_counts
from sineless.data.windows import Windows, make_windows, windows_of_rows
from sineless.distances.metric import Metric, nearest, to_centers
from sineless.distances.neighbors import nearest_neighbors
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.progress import Progress
from sineless.motifs.matching import find_matches
from sineless.task import Inputs, Outcome

_SLACK = 1.25  # a newcomer may lie this much farther out than any member did
_MEMBERS_TRIED = 50


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AssignmentResult]:
    source, new = plan
    own, notes = _assign(source, new, progress)
    count, windows = len(source.centers), source.parameters.windows
    members = new.given_members(own, windows.mode == "whole")
    noise, *sizes = np.bincount(members["cluster"] + 1, minlength=count + 1).tolist()
    weekdays = weekday_counts(new.dataset, own, count, windows.length)
    result = AssignmentResult(
        clusters=[
            ClusterCount(id=index, size=size, weekdays=weekdays[index] if weekdays else None)
            for index, size in enumerate(sizes)
        ],
        member_count=noise + sum(sizes),
        noise_count=noise,
        notes=[*new.given.warnings, *new.notes, *notes],
    )
    return Outcome(result, members)


def _assign(source: Fitted, new: Prepared, progress: Progress) -> tuple[Members, list[str]]:
    parameters, (known, labels) = source.parameters, clustered_windows(source)
    objects = _new_objects(new, source, known, labels)
    windows, notes = objects.windows.in_units_of(known), objects.notes
    metric = metric_for(parameters, known, windows.has_gaps)
    centers = known.from_user_units(source.centers)
    # A center is surer than the member that a few shared steps happen to favour.
    by_center = isinstance(metric, Shared) and takes_k(parameters.algorithm)
    if not windows.size:
        clusters = np.empty(0, dtype=np.int64)
    elif parameters.algorithm.by_center or by_center:
        clusters, distances = nearest(windows, centers, metric, progress)
        limits = _limits(to_centers(known, centers, labels, metric), labels)[clusters]
        if windows.has_gaps:
            doubtful = np.flatnonzero(distances > limits)
            rows, theirs = windows.rows(doubtful), clusters[doubtful]
            own = _limits_on_own_steps(rows, theirs, source, known, labels, metric)
            # Over few steps a distance is less sure: this is three of its standard errors.
            steps = new.data.lengths[
                slice(None) if objects.clustered is None else objects.clustered
            ]
            limits[doubtful] = (
                np.maximum(limits[doubtful], own) * (1 + 2 / np.sqrt(steps))[doubtful]
            )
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
    distances = to_centers(windows, centers, clusters, metric) * (
        known.unit if metric.traits.has_units else 1
    )
    return list_members(new.data, objects, {"cluster": clusters, "distance": distances}), notes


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
        update["step"] = known.length // periods.steps * periods.steps
    return extract(data, options.model_copy(update=update), normalization, np.random.default_rng(0))


def _limits_on_own_steps(
    rows: Floats, clusters: Ints, source: Fitted, known: Windows, labels: Ints, metric: Metric
) -> Floats:
    """How far out a cluster's members lie on just the span that each row has.

    Part of a shape may be mostly noise, as the winter is for a product that sells in summer.
    """
    has_value, members = ~np.isnan(rows), groups(labels)
    spans = np.column_stack([clusters, has_value.argmax(axis=1), has_value[:, ::-1].argmax(axis=1)])
    _, examples, kinds = np.unique(spans, axis=0, return_index=True, return_inverse=True)

    def limit(row: int) -> float:
        some = members[clusters[row]]
        seen = known.to_user_units(known.rows(some[:: len(some) // _MEMBERS_TRIED + 1].copy()))
        seen[:, ~has_value[row]] = np.nan
        seen = seen[~np.isnan(seen).all(axis=1)].reshape(-1, metric.channels, known.length)
        if not len(seen):
            return 0
        parts = windows_of_rows(seen, source.parameters.normalization or "z").in_units_of(known)
        center = known.from_user_units(source.centers[clusters[row], None])
        return float(_SLACK * metric.between(parts.rows(), center).max())

    return np.array(list(map(limit, examples)))[kinds]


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
