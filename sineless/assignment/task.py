"""Assignment's options, result and checks."""

from typing import Any

from pydantic import BaseModel, Field

from sineless.clustering.task import source_clustering
from sineless.data import checks
from sineless.errors import InvalidError
from sineless.options import Strict
from sineless.task import EXAMPLE_JOB_ID, Inputs, JobKind, TaskResult


class AssignmentOptions(Strict):
    """Place new series, or the occurrences in a new recording, in an earlier job's clusters."""


class ClusterCount(BaseModel):
    """What one stored cluster received."""

    id: int = Field(description="The cluster's id in the clustering job.")
    size: int = Field(description="New members.")


class AssignmentResult(TaskResult):
    """The counts. The members are at /v1/jobs/{id}/members."""

    clusters: list[ClusterCount] = Field(description="In the clustering job's order.")
    member_count: int = Field(description="Objects listed as members.")
    noise_count: int = Field(description="Members that fit no cluster, listed with -1.")
    notes: list[str] = Field(description="What was left out, filled in or sampled, in plain words.")


_EXAMPLES: dict[str, Any] = {
    "recording": {
        "summary": "Find the shapes in a new recording (paste in the first clustering example's id)",
        "value": {
            "job_id": EXAMPLE_JOB_ID,
            "data": {"generate": {"kind": "cbf", "joined": True, "seed": 1}},
        },
    }
}
KIND = JobKind(
    "assignment",
    "Place new data in stored clusters",
    "result.assign",
    AssignmentOptions,
    AssignmentResult,
    _EXAMPLES,
    data={"data": "Prepared exactly as the clustering's own data was."},
    follows_up=True,
)


def plan(options: AssignmentOptions, inputs: Inputs) -> AssignmentOptions:
    source = source_clustering(inputs)
    new, old, parameters = inputs.datasets["data"], source.dataset, source.result.parameters
    if old.kind != "columns" or old.recordings.count == 1:
        checks.refuse_unchosen_columns(new, "list every one")
    checks.check_channels(new, old, "data")
    width = old.recordings.common_length
    if "points" in (new.kind, old.kind) and (new.recordings.lengths != width).any():
        raise InvalidError(
            "data", f"has another length than what was clustered. Give each {width} values."
        )
    checks.check_season(new, parameters.season, "data")
    if length := parameters.windows.length:
        checks.refuse_points(new, "data")
        if not new.recordings.window_count(length, parameters.windows.step or 1):
            raise InvalidError(
                "data",
                f"has no {length} steps without a gap where the clustering would cut. Send more.",
            )
    return options
