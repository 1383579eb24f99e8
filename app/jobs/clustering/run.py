"""Running a clustering job. Only compute processes import this."""

from dataclasses import asdict
from typing import Any

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.assignment import Source
from app.analysis.members import Members
from app.analysis.parameters import Recipe
from app.analysis.pipeline import cluster
from app.analysis.pipeline.outcome import Outcome
from app.analysis.progress import Progress
from app.analysis.quality import against_labels, sizes_and_typical
from app.analysis.references import correlations
from app.analysis.seasons import without_season
from app.datasets.dataset import Dataset
from app.jobs.clustering.planning import plan
from app.jobs.clustering.schemas import (
    Cluster,
    ClusteringRequest,
    ClusteringResult,
    Quality,
    Typical,
    Verdict,
)
from app.jobs.inputs import Inputs

METHOD_VERSION = 2


def run(
    request: ClusteringRequest, inputs: Inputs, progress: Progress
) -> tuple[dict[str, Any], Members]:
    dataset = inputs.datasets["data"]
    outcome = cluster(dataset.recordings, plan(request, inputs), progress)
    labels = outcome.members["cluster"]
    agreement = (
        against_labels(labels, dataset.labels, outcome.members["series"]) if dataset.labels else {}
    )
    result = ClusteringResult(
        method_version=METHOD_VERSION,
        parameters=outcome.recipe,
        chosen=outcome.chosen,
        clusters=_clusters(outcome, dataset, inputs.datasets.get("reference")),
        verdict=_verdict(outcome),
        member_count=len(labels),
        noise_count=int(np.count_nonzero(labels < 0)),
        quality=Quality(**outcome.quality, **agreement),
        notes=[*dataset.warnings, *outcome.notes],
        **outcome.details,
    )
    parameters = outcome.recipe.model_dump(exclude_none=True)
    return result.model_dump() | {"parameters": parameters}, outcome.members


def as_source(inputs: Inputs) -> Source:
    """A stored clustering, in the form that the analysis takes."""
    assert inputs.source
    result = inputs.source.result
    centers = np.array([np.ravel(one["center"]) for one in result["clusters"]], dtype=np.float64)
    # Follow-ups need only the algorithm's name, so its stored options are not validated again.
    stored = result["parameters"]
    recipe = Recipe.model_validate(stored | {"algorithm": {"name": stored["algorithm"]["name"]}})
    return Source(
        inputs.source.dataset.recordings,
        recipe,
        centers,
        inputs.source.members,
    )


def _clusters(outcome: Outcome, dataset: Dataset, reference: Dataset | None) -> list[Cluster]:
    members, verdict, k = outcome.members, outcome.verdict, len(outcome.centers)
    sizes, typical = sizes_and_typical(members["cluster"], members["distance"], k)
    if reference:
        likeness = correlations(
            outcome.centers, without_season(reference.recordings, outcome.recipe.season)
        )
    clusters = []
    for index, center in enumerate(outcome.centers):
        more = asdict(verdict.clusters[index]) if verdict else {}
        if verdict and verdict.cluster_findings:
            more["findings"] = verdict.cluster_findings[index]
        if reference:
            more["correlations"] = dict(zip(reference.names, likeness[index].tolist(), strict=True))
        example = Typical(
            series=dataset.names[members["series"][typical[index]]],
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


def _verdict(outcome: Outcome) -> Verdict | None:
    if (verdict := outcome.verdict) is None:
        return None
    undecided = verdict.overall.meaningful is None
    return Verdict(
        **asdict(verdict.overall),
        findings=[*verdict.findings, "too_little_data"] if undecided else verdict.findings,
        surrogates=verdict.surrogates,
        explanation=verdict.explanation,
        surrogate_centers=[
            _as_lists(row.reshape(outcome.centers.shape[1:])) for row in verdict.surrogate_centers
        ],
    )
