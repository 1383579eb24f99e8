"""A job's changes of state.

Each is conditional on the state before, so a job that runs twice, or is canceled while it ends,
still ends exactly once.
"""

from typing import Any

from sqlalchemy import update
from sqlalchemy.orm import Session

from app.db import now
from app.jobs.models import UNFINISHED, Job


def _change(session: Session, job_id: str, **values: Any) -> bool:
    change = update(Job).where(Job.id == job_id, Job.status.in_(UNFINISHED)).values(**values)
    return bool(session.connection().execute(change).rowcount)


def start(session: Session, job_id: str) -> bool:
    return _change(
        session, job_id, status="running", started_at=now(), progress=0.0, attempts=Job.attempts + 1
    )


def put_back(session: Session, job_id: str) -> bool:
    """For an orderly shutdown, which does not count against the job."""
    return _change(
        session, job_id, status="queued", started_at=None, progress=0.0, attempts=Job.attempts - 1
    )


def advance(session: Session, job_id: str, progress: float) -> bool:
    return _change(session, job_id, progress=progress)


def succeed(session: Session, job_id: str, result: dict[str, Any]) -> bool:
    return _change(
        session, job_id, status="succeeded", finished_at=now(), progress=1.0, result=result
    )


def fail(session: Session, job_id: str, problem: dict[str, Any]) -> bool:
    return _change(session, job_id, status="failed", finished_at=now(), error=problem)


def cancel(session: Session, job_id: str) -> bool:
    return _change(session, job_id, status="canceled", finished_at=now())
