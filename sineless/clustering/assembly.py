"""From a partition to a clustering's result and members."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from sineless.clustering.noise import measure_noise
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition
from sineless.clustering.portraits import Read, portray, reader_of
from sineless.clustering.result import (
    MOST_PORTRAYED,
    Cluster,
    ClusteringResult,
    Durations,
    KCandidate,
    Quality,
    Typical,
    as_lists,
)
from sineless.clustering.scores import against_labels, correlations, score, sizes_and_typical
from sineless.clustering.task import Plan
from sineless.clustering.traits import Portrayed
from sineless.data.checks import MOST_CENTER_VALUES
from sineless.data.members import Members, division_column
from sineless.data.objects import Objects, list_members, resample
from sineless.data.preparation.prepared import Prepared
from sineless.data.time.durations import duration_of, step_in_words
from sineless.data.time.weekdays import weekday_counts
from sineless.distances.metric import Metric, to_centers
from sineless.kernels.arrays import Floats
from sineless.options import MOST_CLUSTERS
from sineless.significance.monte_carlo import Assessment
from sineless.significance.verdict import Verdict

METHOD_VERSION = 6
_FEWEST_LISTED, _VALUES_PAST_LIMIT = 12, 100_000


class OwnShapes(NamedTuple):
    """Of clusters that each have their own length and channels."""

    centers: list[Floats]  # each (channels, length), in the user's units
    fields: list[dict[str, Any]]  # more to say about each cluster
    columns: Members  # about each member, with its distance
    read: Read


class Found(NamedTuple):
    """What a method found, in the prepared data."""

    parameters: Parameters  # with the windows and the algorithm that were taken
    objects: Objects
    partition: Partition
    metric: Metric
    assessment: Assessment | None
    shapes: OwnShapes | None = None  # the objects and the partition are then of one common length


def assemble(plan: Plan, found: Found) -> Portrayed:
    asked, prepared = plan.parameters, plan.prepared
    used, objects, partition, metric, assessment, shapes = found
    data, windows, are_whole = prepared.data, objects.windows, used.windows.mode == "whole"
    listed, portrayed = _listed(partition)
    distances = to_centers(windows, partition.centers, partition.labels, metric)
    quality = score(windows, partition, distances, metric, np.random.default_rng(asked.seed))
    if not shapes:
        measure_noise(distances, windows, partition.centers[:listed], partition.labels, metric)
    distances *= windows.unit if metric.traits.has_units else 1
    candidates, divisions = _divisions(partition)
    columns = {"cluster": partition.labels, "distance": distances} | partition.columns
    own = list_members(data, objects, columns | (shapes.columns if shapes else {}) | divisions)
    members = prepared.given_members(own, are_whole)
    if labels := prepared.given.labels:
        quality |= against_labels(members["cluster"], labels, members["series"])
    if shapes:
        centers, fields, read = shapes.centers[:listed], shapes.fields[:listed], shapes.read
    else:
        rows = windows.to_user_units(partition.centers[:listed])
        centers, fields = list(rows.reshape(-1, data.channels, windows.length)), [{}] * len(rows)
        read = reader_of(prepared, own, are_whole)
    carrying = [one.get("channels") for one in fields]
    portraits = portray(
        prepared, used, own, centers[:portrayed], carrying, metric.traits.aligns, read
    )
    chosen = plan.chosen + ["windows.length"] * (asked.windows.length != used.windows.length)
    algorithm = used.algorithm.model_copy(update=partition.settings)
    lengths = [one.get("length", used.windows.length) for one in fields]
    weekdays = weekday_counts(prepared.dataset, own, lengths)
    fields = [
        one | {"weekdays": days, "duration": prepared.in_words(one.get("length"))}
        for one, days in zip(fields, weekdays, strict=True)
    ]
    # Series that the preparation left out are members too, but not of the prepared data.
    given_rows = prepared.series if are_whole and prepared.reasons is not None else None
    for one, portrait in zip(fields, portraits, strict=False):
        far = portrait.least_typical if given_rows is None else given_rows[portrait.least_typical]
        one |= portrait.fields | {"least_typical": [_member(plan, members, row) for row in far]}
    calendar = prepared.aligned.times if prepared.aligned else None
    result = ClusteringResult(
        method_version=METHOD_VERSION,
        parameters=used.model_copy(update={"algorithm": algorithm}),
        chosen=chosen + [f"algorithm.{name}" for name in partition.chosen],
        clusters=_clusters(centers, members, assessment, plan, fields),
        unlisted_clusters=len(partition.centers) - listed,
        verdict=assessment and _verdict(assessment, data.channels),
        durations=_durations(prepared, used.windows.length, partition.details.get("period")),
        times=calendar.as_json() if calendar else None,
        member_count=len(members["cluster"]),
        noise_count=int(np.count_nonzero(members["cluster"] < 0)),
        quality=Quality(**quality),
        notes=_notes(
            plan,
            [*objects.notes, *partition.notes, *_limits(len(partition.centers), listed, portrayed)],
            bool(shapes),
        ),
        **partition.details | candidates,
    )
    traits, samples = (
        [one.traits for one in portraits if one.traits],
        [one.sample for one in portraits],
    )
    return Portrayed(result, members, assessment.grounds if assessment else None, traits, samples)


def _listed(partition: Partition) -> tuple[int, int]:
    """How many clusters get a center, and how many a portrait.

    Past the limit most are fragments, which are no reason for a large result.
    """
    count, width = partition.centers.shape
    most = max(min(MOST_CLUSTERS, MOST_CENTER_VALUES // width), 1)
    if count <= most:
        return count, min(count, MOST_PORTRAYED)
    worthy = min(int(np.count_nonzero(partition.sizes > 1)), _VALUES_PAST_LIMIT // width)
    return min(max(worthy, _FEWEST_LISTED), most), min(_FEWEST_LISTED, most)


def _limits(count: int, listed: int, portrayed: int) -> list[str]:
    unlisted = (
        f"There are {count:,} clusters, which is past the limit, so only the {listed:,} largest are "
        "listed with their centers. The members of the others still have their cluster's id."
    )
    plain = f"Only the {portrayed} largest clusters have a profile and a description."
    return [unlisted] * (listed < count) + [plain] * (portrayed < listed)


def _divisions(partition: Partition) -> tuple[dict[str, Any], Members]:
    """The result's `k_candidates`, and a column for each that is not the division returned."""
    candidates, columns = dict[int, KCandidate](), {}
    for labels, strength, judgement in partition.divisions:
        sizes = np.bincount(labels + 1)[1:].tolist()
        if (k := len(sizes)) in candidates:
            continue
        tested = asdict(judgement) if judgement else {}
        candidates[k] = KCandidate(k=k, score=strength, sizes=sizes, **tested)
        if k != len(partition.centers):
            columns[division_column(k)] = labels.astype(np.min_scalar_type(-k - 1))
    return {"k_candidates": list(candidates.values())} if candidates else {}, columns


def _member(plan: Plan, members: Members, row: int) -> dict[str, Any]:
    return {
        "series": plan.prepared.given.names[members["series"][row]],
        "start": int(members["start"][row]),
        "distance": float(members["distance"][row]),
    }


def _durations(prepared: Prepared, length: int | None, period: float | None) -> Durations | None:
    if not (step := duration_of(1, prepared.dataset)):
        return None
    return Durations(
        step=step_in_words(step), length=prepared.in_words(length), period=prepared.in_words(period)
    )


def _notes(plan: Plan, own: list[str], has_own_channels: bool) -> list[str]:
    notes = [*plan.prepared.given.warnings, *plan.prepared.notes, *own]
    if (channels := plan.prepared.data.channels) > 1 and "normalization" not in plan.chosen:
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
    reference, count = plan.reference, int(members["cluster"].max(initial=-1)) + 1
    sizes, typical = sizes_and_typical(members["cluster"], members["distance"], count)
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
                zip(reference.names, as_lists(likeness[index, None]), strict=True)
            )
        example = Typical(**_member(plan, members, typical[index]))
        clusters.append(
            Cluster(
                id=index, size=int(sizes[index]), center=as_lists(center), typical=example, **more
            )
        )
    return clusters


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
            as_lists(row.reshape(channels, -1)) for row in assessment.surrogate_centers
        ],
    )
