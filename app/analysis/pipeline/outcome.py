"""What a clustering hands back, whatever its mode."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.clustering.partition import NOISE, Partition
from app.analysis.distances.metric import Metric, to_centers
from app.analysis.members import Members
from app.analysis.objects import Objects
from app.analysis.parameters import Recipe, WindowOptions
from app.analysis.quality import score
from app.analysis.recordings import Recordings
from app.analysis.verdict.verdict import Verdict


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
    metric: Metric,
    verdict: Verdict | None,
) -> Outcome:
    windows = objects.windows
    distances = to_centers(windows, found.centers, found.labels, metric)
    quality = score(windows, found, distances, metric, np.random.default_rng(asked.seed))
    distances *= windows.unit if metric.has_units else 1
    chosen = ["windows.length"] if asked.windows.length != window_options.length else []
    algorithm = asked.algorithm.model_copy(update=found.settings)
    return Outcome(
        recipe=asked.model_copy(update={"algorithm": algorithm, "windows": window_options}),
        chosen=chosen + [f"algorithm.{name}" for name in found.chosen],
        centers=windows.to_user_units(found.centers).reshape(-1, data.channels, windows.length),
        members=list_members(
            data, objects, {"cluster": found.labels, "distance": distances} | found.columns
        ),
        quality=quality,
        details=found.details,
        notes=[*objects.notes, *found.notes],
        verdict=verdict,
    )


def list_members(data: Recordings, objects: Objects, columns: Members) -> Members:
    """`columns` describe the windows that were clustered. The flat ones are filled in as noise."""
    count = len(objects.positions)
    series, starts = data.locate(objects.positions)
    members = {"series": series, "start": starts, "length": np.broadcast_to(objects.lengths, count)}
    for name, column in columns.items():
        members[name] = column
        if objects.clustered is not None:
            members[name] = np.full(count, {"cluster": NOISE, "role": 0}.get(name, np.nan))
            members[name][objects.clustered] = column
    return members
