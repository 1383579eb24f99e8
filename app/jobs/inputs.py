"""What a job works on, loaded from the store."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from app.analysis.members import Members
from app.datasets import service as datasets
from app.datasets.dataset import Dataset
from app.datasets.schemas import Stored
from app.errors import InvalidError
from app.jobs import members
from app.jobs import service as jobs
from app.settings import Settings


@dataclass(frozen=True)
class SourceJob:
    """The finished clustering that an assignment or a search for rules builds on."""

    dataset: Dataset
    result: dict[str, Any]
    members: Members


@dataclass(frozen=True)
class Inputs:
    settings: Settings
    datasets: dict[str, Dataset]  # by the request's field
    source: SourceJob | None = None


def load_source(
    session: Session, owner: str, job_id: str | None, outline: bool = False
) -> SourceJob | None:
    if job_id is None:
        return None
    if (kind := jobs.find(session, owner, job_id).kind) != "clustering":
        raise InvalidError("job_id", f"names a job of kind '{kind}'. Give a clustering job's id.")
    job = jobs.find_succeeded(session, owner, job_id)
    if not job.result or not job.result["clusters"]:
        raise InvalidError("job_id", "names a job that found no clusters. Give one that did.")
    dataset = datasets.resolve(session, owner, Stored(**job.request["data"]), outline=outline)
    return SourceJob(dataset, job.result, members.load(session, job_id))
