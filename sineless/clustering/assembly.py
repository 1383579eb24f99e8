"""From a partition to a clustering's result and members."""

import math
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition
from sineless.clustering.result import Cluster, ClusteringResult, Quality, Typical
from sineless.clustering.scores import against_labels, correlations, score, sizes_and_typical
from sineless.data.dataset import Dataset
from sineless.data.members import Members
from sineless.data.objects import Objects, list_members
from sineless.data.seasons import without_season
from sineless.distances.metric import Metric, to_centers
from sineless.kernels.arrays import Floats
from sineless.significance.monte_carlo import Assessment
from sineless.significance.verdict import Verdict
from sineless.task import Inputs, Outcome

METHOD_VERSION = 2


class Found(NamedTuple):
    """What a method found, in the data with its season removed."""

    parameters: Parameters  # with the windows and the algorithm that were taken
    objects: Objects
    partition: Partition
    metric: Metric
    assessment: Assessment | None


def assemble(asked: Parameters, inputs: Inputs, found: Found) -> Outcome[ClusteringResult]:
    dataset, (used, objects, partition, metric, assessment) = inputs.datasets["data"], found
    data, windows = dataset.recordings, objects.windows
    distances = to_centers(windows, partition.centers, partition.labels, metric)
    quality = score(windows, partition, distances, metric, np.random.default_rng(asked.seed))
    distances *= windows.unit if metric.traits.has_units else 1
    columns = {"cluster": partition.labels, "distance": distances} | partition.columns
    members = list_members(data, objects, columns)
    if dataset.labels:
        quality |= against_labels(members["cluster"], dataset.labels, members["series"])
    centers = windows.to_user_units(partition.centers).reshape(-1, data.channels, windows.length)
    chosen = ["windows.length"] if asked.windows.length != used.windows.length else []
    algorithm = used.algorithm.model_copy(update=partition.settings)
    result = ClusteringResult(
        method_version=METHOD_VERSION,
        parameters=used.model_copy(update={"algorithm": algorithm}),
        chosen=chosen + [f"algorithm.{name}" for name in partition.chosen],
        clusters=_clusters(centers, members, assessment, inputs, asked.season),
        verdict=assessment and _verdict(assessment, centers.shape[1:]),
        member_count=len(members["cluster"]),
        noise_count=int(np.count_nonzero(members["cluster"] < 0)),
        quality=Quality(**quality),
        notes=_notes(dataset, asked.season, [*objects.notes, *partition.notes]),
        **partition.details,
    )
    return Outcome(result, members, assessment.grounds if assessment else None)


def _notes(dataset: Dataset, season: int | None, own: list[str]) -> list[str]:
    notes = dataset.warnings
    if season:
        notes.append(f"Each series' mean cycle of {season} steps was removed first.")
    notes += own
    if (channels := dataset.recordings.channels) > 1:
        notes.append(f"The {channels} channels were normalised apart and compared together.")
    return notes


def _clusters(
    centers: Floats,
    members: Members,
    assessment: Assessment | None,
    inputs: Inputs,
    season: int | None,
) -> list[Cluster]:
    names, reference = inputs.datasets["data"].names, inputs.datasets.get("reference")
    sizes, typical = sizes_and_typical(members["cluster"], members["distance"], len(centers))
    if reference:
        likeness = correlations(centers, without_season(reference.recordings, season))
    clusters = []
    for index, center in enumerate(centers):
        more = asdict(assessment.clusters[index]) if assessment else {}
        if assessment and assessment.cluster_findings:
            more["findings"] = assessment.cluster_findings[index]
        if reference:
            pairs = zip(reference.names, likeness[index].tolist(), strict=True)
            more["correlations"] = {name: r if math.isfinite(r) else None for name, r in pairs}
        example = Typical(
            series=names[members["series"][typical[index]]],
            start=int(members["start"][typical[index]]),
        )
        clusters.append(
            Cluster(
                id=index, size=int(sizes[index]), center=_as_lists(center), typical=example, **more
            )
        )
    return clusters


def _as_lists(center: Floats) -> Any:
    return (center[0] if len(center) == 1 else center).tolist()


def _verdict(assessment: Assessment, center_shape: tuple[int, ...]) -> Verdict:
    findings, undecided = assessment.findings, assessment.overall.meaningful is None
    return Verdict(
        **asdict(assessment.overall),
        findings=[*findings, "too_little_data"] if undecided else findings,
        surrogates=assessment.surrogates,
        explanation="",
        surrogate_centers=[
            _as_lists(row.reshape(center_shape)) for row in assessment.surrogate_centers
        ],
    )
