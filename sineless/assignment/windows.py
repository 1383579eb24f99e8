"""Placing whole series, or windows, in clusters whose members all have one length."""

import numpy as np

from sineless.assignment.placing import Clusters, Neighbors
from sineless.assignment.task import Plan
from sineless.clustering.algorithms import takes_k
from sineless.clustering.fitted import Fitted
from sineless.clustering.fitting import metric_for
from sineless.clustering.noise import measure_noise
from sineless.clustering.objects import clustered_windows
from sineless.clustering.partition import from_labels
from sineless.data.gaps import with_bridges
from sineless.data.members import NOISE, Members
from sineless.data.objects import Objects, list_members, whole_series, without_flat
from sineless.data.preparation.prepared import Prepared
from sineless.data.windows import Windows, make_windows
from sineless.distances.metric import nearest, to_centers
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Flags, Ints, sample_indices
from sineless.kernels.progress import Progress
from sineless.motifs.matching import find_matches

_MOST_WORK = 3e11  # in seeking nearest members, as a metric counts its cost
_FEWEST_COMPARED, _MOST_COMPARED = 500, 20_000


def assign_windows(plan: Plan, progress: Progress) -> tuple[Members, list[str]]:
    source, new = plan.source, plan.new
    known, labels = source.derived(clustered_windows)
    objects = _new_objects(new, source, known, labels)
    windows = objects.windows.in_units_of(known)
    stored = source.derived(_stored_clusters, windows.has_gaps)
    clusters, notes = np.empty(0, dtype=np.int64), list[str]()
    if windows.size:
        shaped = slice(None) if objects.clustered is None else objects.clustered
        moved = new.aligned.is_moved if new.aligned else None
        is_moved = np.zeros(windows.size, bool) if moved is None else moved[shaped]
        clusters, notes = _place(plan, stored, windows, is_moved, progress)
    listed = stored.centers[: len(source.centers)]
    distances = to_centers(windows, stored.centers, clusters, stored.metric)
    measure_noise(distances, windows, listed, clusters, stored.metric)
    columns = {"cluster": clusters, "distance": stored.in_user_units(distances)}
    members = list_members(new.data, objects, columns)
    if objects.clustered is not None:  # what is flat is normalised to a line at 0
        line = stored.metric.between(np.zeros((1, known.width)), listed).min()
        members["distance"][np.isnan(members["distance"])] = line
    return members, [*objects.notes, *notes]


def is_sought(source: Fitted, new: Prepared) -> bool:
    """Whether members may start anywhere, and not just at steps or on the calendar."""
    return source.parameters.windows.mode == "motif" and (
        not new.periods or bool((source.members["start"] % new.periods.steps).any())
    )


def _new_objects(new: Prepared, source: Fitted, known: Windows, labels: Ints) -> Objects:
    normalization, options = source.parameters.normalization or "z", source.parameters.windows
    if options.mode == "whole":
        return whole_series(new, normalization, known.length)
    data, step, length = new.data, options.step or 1, known.length
    if options.mode == "motif":
        data, period = with_bridges(data, length), new.periods.steps if new.periods else 1
        step = max(length // period, 1) * period
    is_free = is_sought(source, new)
    starts = find_matches(data, known, labels) if is_free else data.window_starts(length, step)
    windows = make_windows(data.values, starts, length, normalization)
    return without_flat(starts, length, windows, [], "windows")


def _stored_clusters(source: Fitted, meets_gaps: bool) -> Clusters:
    parameters, (known, labels) = source.parameters, source.derived(clustered_windows)
    metric = metric_for(parameters, known, meets_gaps)
    centers = known.from_user_units(source.centers)
    if source.result.unlisted_clusters:
        rest = from_labels(known, np.where(labels < len(centers), NOISE, labels), metric)
        centers = np.vstack([centers, rest.centers])
    are_series = not (parameters.is_precomputed or source.prepared.given.kind == "points")
    return Clusters(known, labels, centers, metric, parameters.normalization or "z", are_series)


def _stored_neighbors(source: Fitted, stored: Clusters, most: int, with_noise: bool) -> Neighbors:
    eligible = np.flatnonzero((stored.labels != NOISE) | with_noise)
    rng = np.random.default_rng(source.parameters.seed)
    return Neighbors(stored, eligible[sample_indices(len(eligible), most, rng)])


def _place(
    plan: Plan, stored: Clusters, windows: Windows, is_moved: Flags, progress: Progress
) -> tuple[Ints, list[str]]:
    algorithm, metric, notes = plan.source.parameters.algorithm, stored.metric, list[str]()
    # A center is surer than the member that a few shared steps, or another year, happen to favour.
    is_partial = isinstance(metric, Shared) or is_moved.any()
    if algorithm.by_center or (is_partial and takes_k(algorithm)):
        clusters, distances = nearest(windows, stored.centers, metric, progress)
        if not plan.rejects:
            return clusters, notes
        is_near = stored.is_near(windows, clusters, distances, is_moved)
    else:
        affordable = _MOST_WORK / (metric.cost * max(windows.size, 1000))
        most = int(np.clip(affordable, _FEWEST_COMPARED, _MOST_COMPARED))
        if most < stored.known.size:
            notes = [f"The new data was compared with a sample of {most} of the clustered objects."]
        neighbors = plan.source.derived(_stored_neighbors, stored, most, plan.rejects)
        clusters, ratios = neighbors.place(windows, progress)
        if not plan.rejects:
            return clusters, notes
        distances = to_centers(windows, stored.centers, clusters, metric)
        if stored.are_series:  # points may lie along a line or a ring, far from its center
            ratios *= stored.to_limit(windows, clusters, distances, is_moved)
        is_near = ratios <= 1
    if stored.are_series:
        is_near &= stored.is_alike(windows, clusters, distances)
    return np.where(is_near, clusters, NOISE), notes
