"""The clustering job's request and result."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from app.analysis.parameters import Recipe
from app.datasets.schemas import Data
from app.jobs.schemas import REQUEST_HELP, RESULT_HELP, JobBase, JobRequest


class ClusteringRequest(JobRequest, Recipe):
    """Cluster whole series, or windows of long ones. What is left out is chosen from the data."""

    data: Data = Field(description="Inline data, a generator or a stored dataset.")


class Cluster(BaseModel):
    """A group of similar objects."""

    id: int = Field(description="From 0, largest first.")
    size: int = Field(description="Number of members.")
    center: list[float] | list[list[float]] = Field(
        description="Its shape, in normalised units. With several channels, a list for each."
    )


class Quality(BaseModel):
    """How well the clusters separate. Null where a score is undefined."""

    silhouette: float | None = Field(description="From -1 to 1; higher is better separated.")
    sample_size: int | None = Field(description="Objects that were scored, if not all of them.")


class KCandidate(BaseModel):
    """A number of clusters that was tried."""

    k: int = Field(description="The number of clusters.")
    score: float = Field(description="Higher is better.")


class ClusteringResult(BaseModel):
    """The clusters. Their members are at /v1/jobs/{id}/members."""

    method_version: int = Field(description="Rises when a release changes what a request gives.")
    parameters: Recipe = Field(description="What was used, with nothing left open.")
    chosen: list[str] = Field(description="The parameters that the service chose from the data.")
    clusters: list[Cluster] = Field(description="Largest first.")
    member_count: int = Field(description="Objects listed as members.")
    noise_count: int = Field(description="Members that are in no cluster.")
    quality: Quality = Field(description="Scores of the clustering.")
    iterations: int | None = Field(None, description="Passes that an iterative algorithm took.")
    k_candidates: list[KCandidate] = Field(
        [], description="If k was chosen: all tried, best first."
    )
    notes: list[str] = Field(description="What was left out, filled in or sampled, in plain words.")


class ClusteringJob(JobBase):
    """A clustering job."""

    kind: Literal["clustering"] = Field(description="The kind of job.")
    request: ClusteringRequest = Field(description=REQUEST_HELP)
    result: ClusteringResult | None = Field(None, description=RESULT_HELP)


EXAMPLES: dict[str, Any] = {
    "sliding": {
        "summary": "Sliding windows give sine waves, whatever the data",
        "value": {
            "data": {"generate": {"kind": "cbf", "joined": True}},
            "windows": {"mode": "sliding", "length": 128},
            "algorithm": {"name": "kmeans", "k": 3},
        },
    },
    "collection": {
        "summary": "Group a collection of series",
        "value": {"data": {"generate": {"kind": "cbf"}}, "algorithm": {"name": "kmeans", "k": 3}},
    },
    "points": {
        "summary": "Group plain vectors",
        "value": {"data": {"points": [[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]]}},
    },
}
