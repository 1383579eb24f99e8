"""Accepting a job: check it, then store its data, its row and its place in the queue as one."""

import logging
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Protocol

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.datasets import service as datasets
from app.datasets import storage
from app.datasets.models import JobDataset
from app.db import Database, new_id, now, take_turn
from app.jobs.loading import load_source
from app.jobs.models import UNFINISHED, Job
from app.jobs.schemas import JobRequest
from app.settings import Settings
from sineless import registry
from sineless.data.building import build
from sineless.data.dataset import Dataset
from sineless.data.forms import Stored
from sineless.errors import ConflictError, InvalidError, QueueFullError
from sineless.task import Inputs

log = logging.getLogger(__name__)


class Queue(Protocol):
    def add(self, session: Session, job_id: str) -> None: ...

    def wake(self) -> None: ...


@dataclass(frozen=True)
class Backend:
    """Where jobs and their data go."""

    settings: Settings
    database: Database
    queue: Queue


def submit(backend: Backend, owner: str, request: JobRequest, key: str | None = None) -> str:
    """The id of the new job, or of the one that already has this idempotency key."""
    kind = request.kind.name
    fingerprint = key and sha256(f"{kind} {request.model_dump_json()}".encode()).hexdigest()
    if key and (repeated := _find_repeat(backend, owner, key, fingerprint)):
        return repeated
    if (request.time_limit or 0) > backend.settings.time_limit:
        raise InvalidError(
            "time_limit",
            f"is over the server's limit. Ask for at most {backend.settings.time_limit:g}.",
        )
    forms, outline = request.data_forms(), not request.kind.is_checked_by_value
    source_id = getattr(request, "job_id", None)
    with backend.database.read() as session:
        source = load_source(session, owner, source_id, outline)
    # Whether the values suit a transform, or are distances, is among the checks.
    asked = source.result.parameters if source else request
    outline &= not (getattr(asked, "transform", None) or getattr(asked, "is_precomputed", False))
    inputs = {name: _open(backend, owner, name, form, outline) for name, form in forms.items()}
    registry.plan(kind, request, Inputs(backend.settings, inputs, source))

    job = Job(
        id=new_id(),
        owner=owner,
        kind=kind,
        created_at=now(),
        idempotency_key=key,
        fingerprint=fingerprint,
        source_job_id=source_id,
    )
    try:
        with backend.database.write() as session:
            for name, form in forms.items():
                if not isinstance(form, Stored):
                    stored = storage.save(session, inputs[name], owner, inline=True)
                    forms[name] = Stored(dataset_id=stored.id)
            job.request = request.model_copy(update=forms).model_dump(exclude_none=True)
            take_turn(session, owner)
            session.add(job)
            session.flush()
            _check_queue(session, owner, backend.settings.max_queued_jobs)
            used = {form.dataset_id for form in forms.values()}
            session.add_all(JobDataset(job_id=job.id, dataset_id=one) for one in used)
            backend.queue.add(session, job.id)
    except IntegrityError:
        if key and (repeated := _find_repeat(backend, owner, key, fingerprint)):
            return repeated
        raise ConflictError(
            "What the job refers to was deleted while it was being submitted."
        ) from None
    log.info("Job accepted", extra={"job_id": job.id, "kind": kind, "owner": owner})
    backend.queue.wake()
    return job.id


def _check_queue(session: Session, owner: str, limit: int) -> None:
    unfinished = select(func.count()).where(Job.status.in_(UNFINISHED), Job.owner == owner)
    if session.scalars(unfinished).one() > limit:
        raise QueueFullError(
            f"You have {limit} jobs queued or running, which is the limit. Wait for one to end, "
            "or cancel one."
        )


def _open(backend: Backend, owner: str, field: str, form: Any, outline: bool) -> Dataset:
    if not isinstance(form, Stored):
        return build(form, backend.settings, f"{field}.")
    with backend.database.read() as session:
        return datasets.resolve(session, owner, form, field, outline)


def _find_repeat(backend: Backend, owner: str, key: str, fingerprint: str | None) -> str | None:
    with backend.database.read() as session:
        job = session.scalar(select(Job).filter_by(owner=owner, idempotency_key=key))
    if job and job.fingerprint != fingerprint:
        raise InvalidError(
            "Idempotency-Key", f"belongs to job {job.id}, whose request differs. Use a new key."
        )
    return job.id if job else None
