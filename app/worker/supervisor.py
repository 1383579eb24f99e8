"""Seeing one job through a compute process: progress, cancel, time limit and crashes."""

import logging
import signal
import time
from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from app.db import Database
from app.errors import CrashError, TimeLimitError
from app.jobs import lifecycle
from app.jobs.models import UNFINISHED, Job
from app.settings import Settings
from app.worker.slots import Slot, Slots

log = logging.getLogger(__name__)
MOST_ATTEMPTS = 5
_TICK_SECONDS = 0.2


class ShuttingDownError(Exception):
    """The worker is stopping, and has left the job for the next one."""


def supervise(database: Database, settings: Settings, slots: Slots, job_id: str) -> None:
    with slots.borrow() as slot:
        if slot is None:
            raise ShuttingDownError
        with database.write() as session:
            if not lifecycle.start(session, job_id):
                return
            job = session.get_one(Job, job_id)
        if job.attempts > MOST_ATTEMPTS:
            problem: dict[str, Any] | None = CrashError(
                f"The worker died {MOST_ATTEMPTS} times while running this job. Try less data."
            ).problem()
        else:
            slot.begin(job_id)
            problem = _watch(
                database, slot, job_id, job.request.get("time_limit", settings.time_limit)
            )
    if problem is None:
        return
    with database.write() as session:
        if slots.closed.is_set():
            lifecycle.put_back(session, job_id)
        else:
            lifecycle.fail(session, job_id, problem)
    if slots.closed.is_set():
        raise ShuttingDownError


def _watch(database: Database, slot: Slot, job_id: str, time_limit: float) -> dict[str, Any] | None:
    """The problem that ended the job, if any."""
    deadline, reported = time.monotonic() + time_limit, 0.0
    while not slot.has_answered(min(_TICK_SECONDS, max(deadline - time.monotonic(), 0))):
        if time.monotonic() >= deadline:
            slot.interrupt()
            return TimeLimitError(
                f"The job ran past its time limit of {time_limit:g} s. Use less data, or raise "
                "`time_limit` (up to the server's SINELESS_TIME_LIMIT)."
            ).problem()
        progress = round(min(slot.signals.progress, 0.99), 3)
        if not _is_wanted(database, job_id, progress if progress > reported else None):
            slot.interrupt()
            return None
        reported = progress
    try:
        problem: dict[str, Any] | None = slot.answer()
    except EOFError:
        slot.kill()
        code = slot.process.exitcode or 0
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return CrashError(
            f"The process that ran this job died ({cause}), perhaps for lack of memory. "
            "No other job was affected. Submit it again, with less data if it recurs."
        ).problem()
    return problem


def _is_wanted(database: Database, job_id: str, progress: float | None) -> bool:
    """Record any new progress, and say whether the job is still neither canceled nor deleted."""
    try:
        if progress is not None:
            with database.write() as session:
                return lifecycle.advance(session, job_id, progress)
        with database.read() as session:
            return session.scalar(select(Job.status).filter_by(id=job_id)) in UNFINISHED
    except OperationalError as error:
        log.warning("Could not check job %s: %s", job_id, error.orig)
        return True
