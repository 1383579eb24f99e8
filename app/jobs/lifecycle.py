"""A job's changes of state.

Each is conditional on the state before, so a job that runs twice, or is canceled while it ends,
still ends exactly once.
"""

import math
from typing import Any

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from app.db import now, upsert
from app.jobs.models import UNFINISHED, Job, JobPart, Status, Tally

BUCKETS = range(-3, 9)  # of run times: from a 64th of a second to 18 hours, in powers of four


def _is_open(job_id: str, attempt: int | None = None) -> ColumnElement[bool]:
    """With `attempt`, only while no other worker has taken the job over."""
    if attempt is None:
        return (Job.id == job_id) & Job.status.in_(UNFINISHED)
    return (Job.id == job_id) & (Job.status == "running") & (Job.attempts == attempt)


def _change(session: Session, which: ColumnElement[bool], **values: Any) -> Any:
    change = update(Job).where(which).values(**values)
    return (
        session.connection()
        .execute(change.returning(Job.kind, Job.attempts, Job.started_at, Job.finished_at))
        .first()
    )


def is_open(session: Session, job_id: str, attempt: int | None = None) -> bool:
    return session.scalar(select(Job.id).where(_is_open(job_id, attempt))) is not None


def start(session: Session, job_id: str) -> int | None:
    """The number of this attempt, or None if the job has ended."""
    job = _change(
        session,
        _is_open(job_id),
        status="running",
        started_at=now(),
        progress=0.0,
        attempts=Job.attempts + 1,
    )
    return job.attempts if job else None


def put_back(session: Session, job_id: str, attempt: int) -> None:
    """For an orderly shutdown, which does not count against the job."""
    queued = {"status": "queued", "started_at": None, "progress": 0.0, "attempts": attempt - 1}
    _change(session, _is_open(job_id, attempt), **queued)


def advance(session: Session, job_id: str, attempt: int, progress: float) -> bool:
    return _change(session, _is_open(job_id, attempt), progress=progress) is not None


def succeed(session: Session, job_id: str, result: dict[str, Any]) -> bool:
    """Every attempt gives the same result, so whichever is first may store it."""
    return _end(session, job_id, None, "succeeded", progress=1.0, result=result)


def fail(session: Session, job_id: str, attempt: int | None, problem: dict[str, Any]) -> bool:
    return _end(session, job_id, attempt, "failed", error=problem)


def cancel(session: Session, job_id: str) -> bool:
    return _end(session, job_id, None, "canceled")


def _end(session: Session, job_id: str, attempt: int | None, status: Status, **values: Any) -> bool:
    job = _change(session, _is_open(job_id, attempt), status=status, finished_at=now(), **values)
    if job is None:
        return False
    session.connection().execute(delete(JobPart).filter_by(job_id=job_id))
    seconds = max((job.finished_at - (job.started_at or job.finished_at)).total_seconds(), 0)
    bucket = math.ceil(math.log(max(seconds, 4.0 ** BUCKETS[0]), 4))
    session.connection().execute(
        upsert(session, Tally)
        .values(kind=job.kind, status=status, bucket=bucket, jobs=1, seconds=seconds)
        .on_conflict_do_update(
            index_elements=Tally.__table__.primary_key,
            set_={"jobs": Tally.jobs + 1, "seconds": Tally.seconds + seconds},
        )
    )
    return True
