"""One clustering from start to finish: objects, clusters, members and scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.clustering import registry
from app.analysis.clustering.partition import NOISE, Partition
from app.analysis.members import Members
from app.analysis.objects import Objects, extract
from app.analysis.parameters import Recipe
from app.analysis.progress import Progress, portion, silent
from app.analysis.quality import silhouette
from app.analysis.recordings import Recordings
from app.analysis.sampling import sample_indices
from app.analysis.windows import squared_distances

QUALITY_SAMPLE = 1000


@dataclass(frozen=True)
class Outcome:
    recipe: Recipe  # with nothing left open
    chosen: list[str]
    centers: Floats  # (clusters, channels, length), in the user's units
    members: Members
    quality: dict[str, Any]
    details: dict[str, Any]
    notes: list[str]


def cluster(data: Recordings, recipe: Recipe, progress: Progress = silent) -> Outcome:
    """`recipe` has its mode, normalization and window options settled."""
    assert recipe.normalization is not None
    drawing, fitting, scoring = np.random.default_rng(recipe.seed).spawn(3)
    objects = extract(data, recipe.windows, recipe.normalization, drawing)
    windows, notes = objects.windows, list(objects.notes)
    if windows.size:
        found = registry.fit(windows, recipe.algorithm, fitting, portion(progress, 0.02, 0.95))
    else:
        found = Partition(np.empty(0, dtype=np.int64), np.empty((0, windows.width)))
    algorithm = recipe.algorithm.model_copy(update=found.settings)
    if windows.size and len(found.centers) < (algorithm.k or 0):
        notes.append(
            f"There are {len(found.centers)} clusters, not {algorithm.k}, because the data has no "
            "more distinct objects."
        )
    if recipe.algorithm.k is None and windows.size > registry.K_SAMPLE:
        notes.append(f"k was chosen on a sample of {registry.K_SAMPLE} objects.")
    scored = sample_indices(windows.size, QUALITY_SAMPLE, scoring)
    return Outcome(
        recipe=recipe.model_copy(update={"algorithm": algorithm}),
        chosen=["algorithm.k"] if recipe.algorithm.k is None else [],
        centers=windows.to_user_units(found.centers).reshape(-1, data.channels, windows.length),
        members=_members(data, objects, found),
        quality={
            "silhouette": silhouette(windows.rows(scored), found.labels[scored]),
            "sample_size": len(scored) if len(scored) < windows.size else None,
        },
        details=found.details,
        notes=notes,
    )


def _members(data: Recordings, objects: Objects, found: Partition) -> Members:
    labels, windows = found.labels, objects.windows
    distances = squared_distances(windows, found.centers, labels)
    np.sqrt(distances, out=distances)
    distances *= windows.unit
    if objects.clustered is not None:
        labels = np.full(len(objects.positions), NOISE)
        labels[objects.clustered] = found.labels
        measured, distances = distances, np.full(len(labels), np.nan)
        distances[objects.clustered] = measured
    series, starts = data.locate(objects.positions)
    lengths = np.broadcast_to(objects.lengths, len(labels))
    return {
        "series": series,
        "start": starts,
        "length": lengths,
        "cluster": labels,
        "distance": distances,
    }
