"""Placing new data in the clusters of an earlier job."""

from typing import NamedTuple

import numpy as np

from app.analysis.arrays import Floats, Ints
from app.analysis.clustering.partition import NOISE, groups
from app.analysis.clustering.registry import METHODS
from app.analysis.distances.metric import Metric, nearest, to_centers
from app.analysis.distances.neighbors import nearest_neighbors
from app.analysis.distances.registry import metric_for
from app.analysis.members import Members
from app.analysis.motifs.matching import find_matches
from app.analysis.objects import Objects, extract, whole_series
from app.analysis.parameters import Recipe
from app.analysis.pipeline.outcome import list_members
from app.analysis.progress import Progress
from app.analysis.recordings import Recordings
from app.analysis.sampling import sample_indices
from app.analysis.seasons import without_season
from app.analysis.windows import Windows, make_windows

_SLACK = 1.25  # a newcomer may lie this much farther out than any member did


class Source(NamedTuple):
    """A finished clustering."""

    data: Recordings
    recipe: Recipe
    centers: Floats  # (clusters, channels * length), in the user's units
    members: Members


def assign(source: Source, data: Recordings, progress: Progress) -> tuple[Members, list[str]]:
    recipe, data = source.recipe, without_season(data, source.recipe.season)
    known, labels = clustered_windows(source)
    objects = _new_objects(data, recipe, known, labels)
    metric, centers = metric_for(recipe, known), known.from_user_units(source.centers)
    windows, notes = objects.windows.in_units_of(known), objects.notes
    if not windows.size:
        clusters = np.empty(0, dtype=np.int64)
    elif METHODS[recipe.algorithm.name].by_center:
        clusters, distances = nearest(windows, centers, metric, progress)
        radii = _limits(to_centers(known, centers, labels, metric), labels)
        clusters[distances > radii[clusters]] = NOISE
    else:
        most = int(np.clip(3e11 / (metric.cost * max(windows.size, 1000)), 500, 20_000))
        sample = sample_indices(known.size, most, np.random.default_rng(recipe.seed))
        if len(sample) < known.size:
            notes = [
                *notes,
                f"The new data was compared with a sample of {most} of the clustered objects.",
            ]
        clusters = _by_nearest_member(
            windows, known.take(sample), labels[sample], len(centers), metric, progress
        )
    distances = to_centers(windows, centers, clusters, metric) * (
        known.unit if metric.has_units else 1
    )
    members = list_members(data, objects, {"cluster": clusters, "distance": distances})
    return members, notes


def clustered_windows(source: Source) -> tuple[Windows, Ints]:
    """The source job's objects, as it saw them, and their clusters."""
    recipe, members = source.recipe, source.members
    data, normalization = without_season(source.data, recipe.season), recipe.normalization or "z"
    if recipe.windows.length is None:
        objects = whole_series(data, normalization, data.common_length)
        return objects.windows, members["cluster"][
            slice(None) if objects.clustered is None else objects.clustered
        ]
    windows = make_windows(
        data.values,
        data.offsets[members["series"]] + members["start"],
        recipe.windows.length,
        normalization,
    )
    shaped = np.flatnonzero(~windows.flat)
    return windows.take(shaped), members["cluster"][shaped]


def _new_objects(data: Recordings, recipe: Recipe, known: Windows, labels: Ints) -> Objects:
    normalization, options = recipe.normalization or "z", recipe.windows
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
