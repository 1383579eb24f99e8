"""What can be done with jobs once they are accepted."""

from typing import Any

from sqlalchemy import delete as delete_rows
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from app.datasets.models import JobDataset, StoredDataset
from app.db import owned, take_turn
from app.jobs import lifecycle
from app.jobs.models import Job
from sineless.errors import ConflictError

_SHOWN = (
    "id",
    "kind",
    "status",
    "progress",
    "created_at",
    "started_at",
    "finished_at",
    "request",
    "error",
)


def find(session: Session, owner: str, job_id: str) -> Job:
    return owned(session, Job, owner, job_id, "job")


def find_succeeded(session: Session, owner: str, job_id: str) -> Job:
    job = find(session, owner, job_id)
    if job.status != "succeeded":
        advice = (
            "Wait for it with 'Prefer: wait=60'." if job.finished_at is None else "Run it again."
        )
        raise ConflictError(f"Job {job_id} is {job.status}, so it has no result. {advice}")
    return job


def outline(job: Job) -> dict[str, Any]:
    return {name: getattr(job, name) for name in _SHOWN}


def describe(job: Job) -> dict[str, Any]:
    return outline(job) | {"result": job.result if job.status == "succeeded" else None}


def newest(
    session: Session, owner: str, filters: dict[str, str | None], before: str | None, limit: int
) -> list[dict[str, Any]]:
    query = select(Job).filter_by(owner=owner, **{k: v for k, v in filters.items() if v})
    if before:
        query = query.where(Job.id < before)
    return [outline(job) for job in session.scalars(query.order_by(Job.id.desc()).limit(limit))]


def cancel(session: Session, owner: str, job_id: str) -> Job:
    take_turn(session, owner)
    job = find(session, owner, job_id)
    lifecycle.cancel(session, job_id)
    session.refresh(job)
    return job


def delete(session: Session, owner: str, job_id: str) -> None:
    """A running job stops when its worker finds the row gone."""
    take_turn(session, owner)
    job = find(session, owner, job_id)
    if user := session.scalar(select(Job.id).filter_by(source_job_id=job_id).limit(1)):
        raise ConflictError(f"Job {user} uses this job's clusters. Delete that job first.")
    used = session.scalars(select(JobDataset.dataset_id).filter_by(job_id=job_id)).all()
    session.delete(job)
    session.flush()
    session.execute(
        delete_rows(StoredDataset).where(
            StoredDataset.id.in_(used),
            StoredDataset.inline,
            ~exists().where(JobDataset.dataset_id == StoredDataset.id),
        )
    )
