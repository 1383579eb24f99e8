"""The requests and answers of jobs, made for each kind that the library has."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Union, cast

from pydantic import BaseModel, Field, RootModel, create_model

from app.datasets.schemas import Data
from app.jobs.models import Status
from sineless.data.dataset import Scalar
from sineless.data.members import Reason
from sineless.errors import Problem
from sineless.registry import KINDS
from sineless.task import JobKind, TimeLimit

_REQUEST_HELP = "As accepted, with inline data replaced by its id. Send it again to repeat the job."
_RESULT_HELP = "Null until the job succeeds. Lists leave it out."

if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[*KINDS]


class JobRequest(TimeLimit):
    kind: ClassVar[JobKind[Any, Any]]

    def data_forms(self) -> dict[str, Any]:
        """The fields that hold or name data."""
        return {name: form for name in self.kind.data if (form := getattr(self, name))}


class FollowUpRequest(JobRequest):
    job_id: str = Field(max_length=100, description="A clustering job that has succeeded.")


class OptionalFollowUpRequest(JobRequest):
    job_id: str | None = Field(
        None,
        max_length=100,
        description="A clustering job that has succeeded, whose clusters stand for what is normal. "
        "Default: the data is compared with itself.",
    )


class JobBase(BaseModel):
    id: str = Field(description="The job's id.")
    status: Status = Field(description="A job that finds nothing meaningful has `succeeded`.")
    progress: float = Field(description="The share of the work that is done, from 0 to 1.")
    created_at: datetime = Field(description="When it was accepted.")
    started_at: datetime | None = Field(description="When it began to run.")
    finished_at: datetime | None = Field(description="When it ended.")
    error: Problem | None = Field(description="Why it failed.")


def _request_model(kind: JobKind[Any, Any]) -> type[JobRequest]:
    fields: dict[str, Any] = {
        name: (Data, Field(description=about))
        if name == "data"
        else (Data | None, Field(None, description=about))
        for name, about in kind.data.items()
    }
    # The order of the fields is part of the fingerprints that are stored.
    follow_up = OptionalFollowUpRequest if kind.follows_up == "optionally" else FollowUpRequest
    bases = (kind.options, follow_up) if kind.follows_up else (JobRequest, kind.options)
    name, about = f"{kind.name.title()}Request", kind.options.__doc__
    model = cast(type[JobRequest], create_model(name, __base__=bases, __doc__=about, **fields))
    model.kind = kind
    return model


def _job_model(kind: JobKind[Any, Any]) -> type[JobBase]:
    fields: dict[str, Any] = {
        "kind": (Literal[kind.name], Field(description="The kind of job.")),
        "request": (REQUESTS[kind.name], Field(description=_REQUEST_HELP)),
        "result": (kind.result | None, Field(None, description=_RESULT_HELP)),
    }
    about = f"{'An' if kind.name[0] in 'aeiou' else 'A'} {kind.name} job."
    return create_model(f"{kind.name.title()}Job", __base__=JobBase, __doc__=about, **fields)


REQUESTS = {name: _request_model(kind) for name, kind in KINDS.items()}
JOBS = {name: _job_model(kind) for name, kind in KINDS.items()}


class AnyJob(RootModel[Any]):
    """A job of any kind."""

    root: Union[*JOBS.values()] = Field(discriminator="kind")  # type: ignore[valid-type]


class Member(BaseModel):
    """One clustered window or series."""

    series: str = Field(description="The name of the series that it lies in.")
    start: int = Field(description="Its first step in that series, from 0.")
    length: int = Field(description="Its number of steps.")
    cluster: int = Field(description="Its cluster's id, or -1 for none.")
    distance: float | None = Field(
        None,
        description="To its cluster's center or, in cluster -1, to the nearest one, after "
        "normalization. Null if it has no shape. An occurrence is first stretched to the center's "
        "length, and only its cluster's channels count.",
    )
    confidence: float | None = Field(
        None, description="From 0 to 1: how sure its cluster is. Null if it has none."
    )
    runner_up: int | None = Field(None, description="The next best cluster's id, or null for none.")
    level: float | None = Field(
        None, description="Motifs only: its mean over its cluster's channels, in the data's units."
    )
    size: float | None = Field(
        None, description="Motifs only: its standard deviation, each channel about its own mean."
    )
    density: float | None = Field(None, description="Density algorithms only: from 0 to 1.")
    role: Literal["core", "border", "noise"] | None = Field(
        None, description="Density algorithms only."
    )
    steps_before: int | None = Field(
        None,
        description="Only if some window begins at a step that the data has no row for, such as a "
        "filled zero: how many steps before its `start` it begins.",
    )
    reason: Reason | None = Field(
        None, description="Why a whole series could not be clustered. Only if any could not."
    )
    start_time: str | int | float | None = Field(
        None, description="Of its first step, if there are times."
    )
    end_time: str | int | float | None = Field(
        None, description="Of its last step, if there are times."
    )
    attributes: dict[str, Scalar] | None = Field(
        None, description="Those of its series, if the data has any. In CSV, a column each."
    )


class Shares(BaseModel):
    """How one series' members divide among the clusters. Shares are null if it has none."""

    series: str = Field(description="Its name.")
    members: int = Field(description="Its windows or occurrences.")
    shares: list[float | None] = Field(description="Of those, the share in each cluster, by id.")
    no_cluster: float | None = Field(description="The share that is in none.")
