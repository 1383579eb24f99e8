"""Deleting what is older than the operator's retention period."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session, aliased

from app.datasets import service as datasets
from app.datasets.models import JobDataset, StoredDataset
from app.db import Database, now
from app.jobs import service as jobs
from app.jobs.models import Job
from sineless.errors import ConflictError, NotFoundError


def expire(database: Database, period: timedelta) -> None:
    """Whatever a remaining job refers to stays."""
    cutoff, follower = now() - period, aliased(Job)
    old_jobs = select(Job.owner, Job.id).where(
        Job.finished_at < cutoff, ~exists().where(follower.source_job_id == Job.id)
    )
    old_datasets = select(StoredDataset.owner, StoredDataset.id).where(
        StoredDataset.created_at < cutoff,
        ~exists().where(JobDataset.dataset_id == StoredDataset.id),
    )
    _delete_each(database, old_jobs, jobs.delete)
    _delete_each(database, old_datasets, datasets.delete)


def _delete_each(
    database: Database, query: Select[str, str], delete: Callable[[Session, str, str], None]
) -> None:
    with database.read() as session:
        rows = session.execute(query).all()
    for owner, row_id in rows:
        # Meanwhile another worker may have deleted it, or a new job come to use it.
        with suppress(NotFoundError, ConflictError), database.write() as session:
            delete(session, owner, row_id)
