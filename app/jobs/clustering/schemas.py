"""The clustering job's request and result."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from app.analysis.parameters import ALPHA, Finding, Recipe, WindowOptions
from app.datasets.schemas import Data
from app.jobs.durations import SPAN_HELP, Span
from app.jobs.schemas import REQUEST_HELP, RESULT_HELP, JobBase, JobRequest


class TimedWindows(WindowOptions):
    """Which pieces of the data are clustered. A window never spans two series or a gap."""

    length: Span | None = Field(None, description=f"{SPAN_HELP} Default: chosen.")  # type: ignore[assignment]
    step: Span | None = Field(  # type: ignore[assignment]
        None, description="`sliding` only: from one start to the next, like `length`. Default 1."
    )


class ClusteringRequest(JobRequest, Recipe):
    """Cluster whole series, or windows of long ones. What is left out is chosen from the data."""

    windows: TimedWindows = Field(default_factory=TimedWindows, description="What to cluster.")
    data: Data = Field(description="Inline data, a generator or a stored dataset.")
    reference: Data | None = Field(
        None, description="Series to correlate each center with, such as a climate index."
    )


class Judged(BaseModel):
    meaningful: bool | None = Field(
        None, description="Whether it is real. Null with too little data to tell, or no verdict."
    )
    p_value: float | None = Field(
        None, description="How often shape-free data does as well, allowing for all that was tried."
    )
    effect_size: float | None = Field(
        None, description="From 0 to 1: the share of its strength that shape-free data lacks."
    )
    findings: list[Finding] = Field([], description="Known artifacts and traits that explain it.")


class Verdict(Judged):
    """Whether the clusters are real."""

    alpha: float = Field(ALPHA, description="The largest p-value that counts as meaningful.")
    surrogates: int = Field(
        description="Shape-free datasets that were put through the same search."
    )
    explanation: str = Field(description="What it means and what to try next, in plain words.")
    surrogate_centers: list[list[float] | list[list[float]]] = Field(
        [],
        description="Up to twelve centers that one shape-free dataset gave, in the form of a "
        "cluster's `center`. For motifs, its best-recurring shapes of the same length.",
    )


class Typical(BaseModel):
    """One member."""

    series: str = Field(description="The name of its series.")
    start: int = Field(description="Its first step.")


class Cluster(Judged):
    """A group of similar objects."""

    id: int = Field(description="From 0, largest first.")
    size: int = Field(description="Number of members.")
    center: list[float] | list[list[float]] = Field(
        description="Its shape, in normalised units. With several channels, a list for each."
    )

    typical: Typical = Field(description="The member nearest to the center.")
    correlations: dict[str, float | None] | None = Field(
        None, description="Of the center with each `reference` series, by name."
    )


class Quality(BaseModel):
    """How well the clusters separate. Null where a score is undefined."""

    silhouette: float | None = Field(description="From -1 to 1; higher is better separated.")
    davies_bouldin: float | None = Field(description="Spread over separation; lower is better.")
    calinski_harabasz: float | None = Field(
        description="Variance between over within; higher is better."
    )
    dunn: float | None = Field(description="Least gap over greatest diameter; higher is better.")
    ari: float | None = Field(None, description="Adjusted Rand index against the data's labels.")
    nmi: float | None = Field(None, description="Normalised mutual information with the labels.")
    sample_size: int | None = Field(description="Objects behind silhouette and Dunn, if not all.")


class KCandidate(BaseModel):
    """A number of clusters that was tried."""

    k: int = Field(description="The number of clusters.")
    score: float = Field(description="Higher is better.")


class Merge(BaseModel):
    """Nodes below the number of subtrees are subtrees; each merge makes the next node."""

    left: int = Field(description="One node.")
    right: int = Field(description="The other.")
    height: float = Field(description="The distance at which they join.")


class Dendrogram(BaseModel):
    """The top of a hierarchical clustering's tree."""

    sizes: list[int] = Field(description="Objects in each subtree at the bottom.")
    clusters: list[int] = Field(description="The cluster of each subtree's first object.")
    merges: list[Merge] = Field(description="Lowest first.")


class ClusteringResult(BaseModel):
    """The clusters. Their members are at /v1/jobs/{id}/members."""

    method_version: int = Field(description="Rises when a release changes what a request gives.")
    parameters: Recipe = Field(description="What was used, with nothing left open.")
    chosen: list[str] = Field(description="The parameters that the service chose from the data.")
    clusters: list[Cluster] = Field(description="Largest first.")
    verdict: Verdict | None = Field(description="Null if it was turned off.")
    period: float | None = Field(None, description="Steps between repeats, if they are regular.")
    other_lengths: list[int] = Field(
        [], description="Further promising values of `windows.length`."
    )
    member_count: int = Field(description="Objects listed as members.")
    noise_count: int = Field(description="Members that are in no cluster.")
    quality: Quality = Field(description="Scores of the clustering.")
    iterations: int | None = Field(None, description="Passes that an iterative algorithm took.")
    dendrogram: Dendrogram | None = Field(None, description="For hierarchical clustering.")
    k_candidates: list[KCandidate] = Field(
        [], description="If k was chosen: it, then the runners-up."
    )
    notes: list[str] = Field(description="What was left out, filled in or sampled, in plain words.")


class ClusteringJob(JobBase):
    """A clustering job."""

    kind: Literal["clustering"] = Field(description="The kind of job.")
    request: ClusteringRequest = Field(description=REQUEST_HELP)
    result: ClusteringResult | None = Field(None, description=RESULT_HELP)


EXAMPLES: dict[str, Any] = {
    "default": {
        "summary": "Find the shapes that recur in a long series",
        "value": {"data": {"generate": {"kind": "cbf", "joined": True}}},
    },
    "nothing": {
        "summary": "A random walk, in which nothing recurs",
        "value": {"data": {"generate": {"kind": "random_walk", "length": 3000}}},
    },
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
        "value": {"data": {"generate": {"kind": "cbf"}}},
    },
    "points": {
        "summary": "Group plain vectors",
        "value": {"data": {"points": [[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]]}},
    },
}
