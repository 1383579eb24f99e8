"""Running a clustering job. Only compute processes import this."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from app.analysis.members import Members
from app.analysis.pipeline import cluster
from app.analysis.pipeline.outcome import Outcome
from app.analysis.progress import Progress
from app.datasets.dataset import Dataset
from app.jobs.clustering.planning import plan
from app.jobs.clustering.schemas import (
    Cluster,
    ClusteringRequest,
    ClusteringResult,
    Quality,
    Verdict,
)

METHOD_VERSION = 1


def run(
    request: ClusteringRequest, inputs: Mapping[str, Dataset], progress: Progress
) -> tuple[dict[str, Any], Members]:
    outcome = cluster(inputs["data"].recordings, plan(request, inputs), progress)
    noise, *sizes = np.bincount(outcome.members["cluster"] + 1, minlength=1).tolist()
    result = ClusteringResult(
        method_version=METHOD_VERSION,
        parameters=outcome.recipe,
        chosen=outcome.chosen,
        clusters=[_cluster(outcome, index, size) for index, size in enumerate(sizes)],
        verdict=_verdict(outcome),
        member_count=noise + sum(sizes),
        noise_count=noise,
        quality=Quality(**outcome.quality),
        notes=outcome.notes,
        **outcome.details,
    )
    parameters = outcome.recipe.model_dump(exclude_none=True)
    return result.model_dump() | {"parameters": parameters}, outcome.members


def _cluster(outcome: Outcome, index: int, size: int) -> Cluster:
    center, verdict = outcome.centers[index], outcome.verdict
    judged = asdict(verdict.clusters[index]) if verdict else {}
    if verdict and verdict.cluster_findings:
        judged["findings"] = verdict.cluster_findings[index]
    return Cluster(
        id=index, size=size, center=(center[0] if len(center) == 1 else center).tolist(), **judged
    )


def _verdict(outcome: Outcome) -> Verdict | None:
    if (verdict := outcome.verdict) is None:
        return None
    undecided = verdict.overall.meaningful is None
    return Verdict(
        **asdict(verdict.overall),
        findings=[*verdict.findings, "too_little_data"] if undecided else verdict.findings,
        surrogates=verdict.surrogates,
        explanation=verdict.explanation,
    )
