"""The assignment job's request and result."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from app.datasets.schemas import Data
from app.jobs.schemas import EXAMPLE_JOB_ID, REQUEST_HELP, RESULT_HELP, FollowUpRequest, JobBase


class AssignmentRequest(FollowUpRequest):
    """Place new series, or the occurrences in a new recording, in an earlier job's clusters."""

    data: Data = Field(description="Prepared exactly as the clustering's own data was.")


class ClusterCount(BaseModel):
    """What one stored cluster received."""

    id: int = Field(description="The cluster's id in the clustering job.")
    size: int = Field(description="New members.")


class AssignmentResult(BaseModel):
    """The counts. The members are at /v1/jobs/{id}/members."""

    clusters: list[ClusterCount] = Field(description="In the clustering job's order.")
    member_count: int = Field(description="Objects listed as members.")
    noise_count: int = Field(description="Members that fit no cluster, listed with -1.")
    notes: list[str] = Field(description="What was left out, filled in or sampled, in plain words.")


class AssignmentJob(JobBase):
    """An assignment job."""

    kind: Literal["assignment"] = Field(description="The kind of job.")
    request: AssignmentRequest = Field(description=REQUEST_HELP)
    result: AssignmentResult | None = Field(None, description=RESULT_HELP)


EXAMPLES: dict[str, Any] = {
    "recording": {
        "summary": "Find the shapes in a new recording (paste in the first clustering example's id)",
        "value": {
            "job_id": EXAMPLE_JOB_ID,
            "data": {"generate": {"kind": "cbf", "joined": True, "seed": 1}},
        },
    }
}
