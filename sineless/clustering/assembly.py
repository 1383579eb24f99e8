"""From a partition to a clustering's result and members."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition
from sineless.clustering.result import Cluster, ClusteringResult, Durations, Quality, Typical
from sineless.clustering.scores import against_labels, correlations, score, sizes_and_typical
from sineless.clustering.task import Plan
from sineless.data.members import Members
from sineless.data.objects import Objects, list_members, resample
from sineless.data.preparation.prepared import Prepared
from sineless.data.time.durations import duration_of, step_in_words
from sineless.data.time.weekdays import weekday_counts
from sineless.distances.metric import Metric, to_centers
from sineless.kernels.arrays import Floats
from sineless.significance.monte_carlo import Assessment
from sineless.significance.verdict import Verdict
from sineless.task import Outcome

METHOD_VERSION = 5


class OwnShapes(NamedTuple):
    """Of clusters that each have their own length and channels."""

    centers: list[Floats]  # each (channels, length), in the user's units
    fields: list[dict[str, Any]]  # more to say about each cluster
    columns: Members  # about each member, with its distance


class Found(NamedTuple):
    """What a method found, in the prepared data."""

    parameters: Parameters  # with the windows and the algorithm that were taken
    objects: Objects
    partition: Partition
    metric: Metric
    assessment: Assessment | None
    shapes: OwnShapes | None = None  # the objects and the partition are then of one common length


def assemble(plan: Plan, found: Found) -> Outcome[ClusteringResult]:
    asked, prepared = plan.parameters, plan.prepared
    used, objects, partition, metric, assessment, shapes = found
    data, windows = prepared.data, objects.windows
    distances = to_centers(windows, partition.centers, partition.labels, metric)
    quality = score(windows, partition, distances, metric, np.random.default_rng(asked.seed))
    distances *= windows.unit if metric.traits.has_units else 1
    columns = {"cluster": partition.labels, "distance": distances} | partition.columns
    own = list_members(data, objects, columns | (shapes.columns if shapes else {}))
    members = prepared.given_members(own, used.windows.mode == "whole")
    if labels := prepared.given.labels:
        quality |= against_labels(members["cluster"], labels, members["series"])
    if shapes:
        centers, fields = shapes.centers, shapes.fields
    else:
        rows = windows.to_user_units(partition.centers)
        centers, fields = list(rows.reshape(-1, data.channels, windows.length)), [{}] * len(rows)
    chosen = plan.chosen + ["windows.length"] * (asked.windows.length != used.windows.length)
    algorithm = used.algorithm.model_copy(update=partition.settings)
    lengths = [one.get("length", used.windows.length) for one in fields]
    weekdays = weekday_counts(prepared.dataset, own, lengths)
    fields = [
        one | {"weekdays": days, "duration": prepared.in_words(one.get("length"))}
        for one, days in zip(fields, weekdays, strict=True)
    ]
    calendar = prepared.aligned.times if prepared.aligned else None
    result = ClusteringResult(
        method_version=METHOD_VERSION,
        parameters=used.model_copy(update={"algorithm": algorithm}),
        chosen=chosen + [f"algorithm.{name}" for name in partition.chosen],
        clusters=_clusters(centers, members, assessment, plan, fields),
        verdict=assessment and _verdict(assessment, data.channels),
        durations=_durations(prepared, used.windows.length, partition.details.get("period")),
        times=calendar.as_json() if calendar else None,
        member_count=len(members["cluster"]),
        noise_count=int(np.count_nonzero(members["cluster"] < 0)),
        quality=Quality(**quality),
        notes=_notes(plan, [*objects.notes, *partition.notes], bool(shapes)),
        **partition.details,
    )
    return Outcome(result, members, assessment.grounds if assessment else None)


def _durations(prepared: Prepared, length: int | None, period: float | None) -> Durations | None:
    if not (step := duration_of(1, prepared.dataset)):
        return None
    return Durations(
        step=step_in_words(step), length=prepared.in_words(length), period=prepared.in_words(period)
    )


def _notes(plan: Plan, own: list[str], has_own_channels: bool) -> list[str]:
    notes = [*plan.prepared.given.warnings, *plan.prepared.notes, *own]
    if (channels := plan.prepared.data.channels) > 1:
        how = (
            ". Each shape is compared on those that carry it"
            if has_own_channels
            else " and compared together"
        )
        notes.append(f"The {channels} channels were normalised apart{how}.")
    return notes + (plan.reference.notes if plan.reference else [])


def _clusters(
    centers: list[Floats],
    members: Members,
    assessment: Assessment | None,
    plan: Plan,
    fields: list[dict[str, Any]],
) -> list[Cluster]:
    names, reference = plan.prepared.given.names, plan.reference
    sizes, typical = sizes_and_typical(members["cluster"], members["distance"], len(centers))
    if reference and centers:
        longest = max(one.shape[1] for one in centers)
        block = [one if one.shape[1] == longest else resample(one, longest) for one in centers]
        likeness = np.full((len(centers), len(reference.names)), np.nan)
        likeness[:, reference.series] = correlations(
            np.array(block), reference.data, reference.bins
        )
    clusters = []
    for index, center in enumerate(centers):
        more = fields[index] | (asdict(assessment.clusters[index]) if assessment else {})
        if assessment and assessment.cluster_findings:
            more["findings"] = assessment.cluster_findings[index]
        if reference:
            more["correlations"] = dict(
                zip(reference.names, _as_lists(likeness[index, None]), strict=True)
            )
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
    values = center[0] if len(center) == 1 else center
    gaps = np.isnan(values)
    return (np.where(gaps, np.array(None), values) if gaps.any() else values).tolist()


def _verdict(assessment: Assessment, channels: int) -> Verdict:
    findings, undecided = assessment.findings, assessment.overall.meaningful is None
    overall = assessment.overall
    return Verdict(
        meaningful=overall.meaningful,
        p_value=overall.p_value,
        effect_size=overall.effect_size,
        findings=[*findings, "too_little_data"] if undecided else findings,
        surrogates=assessment.surrogates,
        explanation="",
        surrogate_centers=[
            _as_lists(row.reshape(channels, -1)) for row in assessment.surrogate_centers
        ],
    )
