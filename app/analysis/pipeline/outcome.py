"""What a clustering hands back, whatever its mode."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.clustering.partition import NOISE, Partition
from app.analysis.members import Members
from app.analysis.objects import Objects
from app.analysis.parameters import Recipe, WindowOptions
from app.analysis.quality import silhouette
from app.analysis.recordings import Recordings
from app.analysis.sampling import sample_indices
from app.analysis.verdict.verdict import Verdict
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
    verdict: Verdict | None


def assemble(
    data: Recordings,
    asked: Recipe,
    window_options: WindowOptions,
    objects: Objects,
    found: Partition,
    verdict: Verdict | None,
) -> Outcome:
    windows, notes = objects.windows, [*objects.notes, *found.notes]
    scored = sample_indices(windows.size, QUALITY_SAMPLE, np.random.default_rng(asked.seed))
    chosen = ["windows.length"] if asked.windows.length != window_options.length else []
    chosen += [f"algorithm.{name}" for name in found.chosen]
    algorithm = asked.algorithm.model_copy(update=found.settings)
    return Outcome(
        recipe=asked.model_copy(update={"algorithm": algorithm, "windows": window_options}),
        chosen=chosen,
        centers=windows.to_user_units(found.centers).reshape(-1, data.channels, windows.length),
        members=_members(data, objects, found),
        quality={
            "silhouette": silhouette(windows.rows(scored), found.labels[scored]),
            "sample_size": len(scored) if len(scored) < windows.size else None,
        },
        details=found.details,
        notes=notes,
        verdict=verdict,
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
