"""What all kinds of job share."""

from datetime import datetime
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field

from app.analysis.parameters import Strict
from app.errors import Problem
from app.jobs.models import Status


class JobRequest(Strict):
    is_checked_by_value: ClassVar[bool] = False  # if not, the data's outline is enough to accept it

    time_limit: float | None = Field(
        None,
        gt=0,
        description="Seconds that the job may run before it fails. Default and most: the "
        "server's limit.",
    )

    def data_forms(self) -> dict[str, Any]:
        """The fields that hold or name data."""
        return {name: form for name in ("data", "reference") if (form := getattr(self, name, None))}


class FollowUpRequest(JobRequest):
    job_id: str = Field(max_length=100, description="A clustering job that has succeeded.")


EXAMPLE_JOB_ID = "ID-OF-A-CLUSTERING-JOB"


class JobBase(BaseModel):
    id: str = Field(description="The job's id.")
    status: Status = Field(description="A job that finds nothing meaningful has `succeeded`.")
    progress: float = Field(description="The share of the work that is done, from 0 to 1.")
    created_at: datetime = Field(description="When it was accepted.")
    started_at: datetime | None = Field(description="When it began to run.")
    finished_at: datetime | None = Field(description="When it ended.")
    error: Problem | None = Field(description="Why it failed.")


REQUEST_HELP = "As accepted, with inline data replaced by its id. Send it again to repeat the job."
RESULT_HELP = "Null until the job succeeds. Lists leave it out."


class Member(BaseModel):
    """One clustered window or series."""

    series: str = Field(description="The name of the series that it lies in.")
    start: int = Field(description="Its first step in that series, from 0.")
    length: int = Field(description="Its number of steps.")
    cluster: int = Field(description="Its cluster's id, or -1 for none.")
    distance: float | None = Field(description="To its cluster's center, after normalization.")
    density: float | None = Field(None, description="Density algorithms only: from 0 to 1.")
    role: Literal["core", "border", "noise"] | None = Field(
        None, description="Density algorithms only."
    )
    start_time: str | int | float | None = Field(
        None, description="Of its first step, if there are times."
    )
    end_time: str | int | float | None = Field(
        None, description="Of its last step, if there are times."
    )
