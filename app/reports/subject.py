"""What a report is about, loaded from the store."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from app.analysis.members import Members
from app.datasets import service as datasets
from app.datasets.dataset import Dataset
from app.datasets.schemas import Stored
from app.jobs import members
from app.jobs import service as jobs


@dataclass(frozen=True)
class Subject:
    job: dict[str, Any]
    dataset: Dataset
    clustering: dict[str, Any]  # the job's result, or that of the job it builds on; may be empty
    members: Members  # of `dataset`, in the clusters of `clustering`

    @property
    def mode(self) -> str:
        return str(self.clustering["parameters"]["windows"]["mode"])

    @property
    def word(self) -> str:
        """What a cluster is called."""
        return "Shape" if self.job["kind"] == "rules" else "Cluster"

    @property
    def noun(self) -> str:
        """What one member is called."""
        whole = "point" if self.dataset.kind == "points" else "series"
        return {"motif": "occurrence", "whole": whole}.get(self.mode, "window")


def load_subject(session: Session, owner: str, job_id: str) -> Subject:
    job = jobs.find_succeeded(session, owner, job_id)
    source = jobs.find(session, owner, job.source_job_id) if job.source_job_id else job
    shown = source if job.kind == "rules" else job  # rules have no data or members of their own
    dataset = datasets.resolve(session, owner, Stored(**shown.request["data"]))
    if job.kind == "meaningfulness":
        return Subject(jobs.describe(job), dataset, {}, {})
    assert source.result
    return Subject(jobs.describe(job), dataset, source.result, members.load(session, shown.id))
