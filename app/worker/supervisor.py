"""Seeing jobs through compute processes: progress, cancel, limits and crashes."""

import logging
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.db import OUTAGES, Database, cause_of
from app.jobs import lifecycle
from app.jobs.models import UNFINISHED, Job
from app.jobs.sharing import job_to_assist
from app.settings import Settings
from app.worker.slots import Slot, Slots
from sineless.errors import CrashError, MemoryLimitError, Problem, past_time_limit
from sineless.limits import gigabytes

log = logging.getLogger(__name__)
MOST_ATTEMPTS = 5
_TICK_SECONDS = 0.2


class LeftForOthersError(Exception):
    """The job is unfinished, but this worker is stopping or another has taken it over."""


class Supervisor:
    def __init__(self, database: Database, settings: Settings, slots: Slots) -> None:
        self._database, self._settings, self._slots = database, settings, slots
        self._jobs = 0
        self._changed = threading.Condition()
        self._beyond_us: deque[str] = deque(maxlen=100)  # jobs that we failed to assist with

    def run(self, job_id: str) -> None:
        """Returns once the job has ended."""
        attempt, problem = None, None
        with self._counted():
            try:
                with self._slots.borrow() as slot:
                    if slot is None:
                        raise LeftForOthersError
                    if started := self._persist(partial(self._start, job_id)):
                        attempt, time_limit = started
                        problem = self._attempt(slot, job_id, attempt, time_limit)
            except LeftForOthersError:
                raise
            except Exception:
                log.exception("The job could not be supervised")
                problem = CrashError("The worker hit a fault. Submit the job again.").problem()
            if problem:
                self._persist(partial(self._give_up, job_id, attempt, problem))
            query = select(Job.status).filter_by(id=job_id)
            status = self._persist(lambda session: session.scalar(query), writing=False)
        if status in UNFINISHED:
            raise LeftForOthersError
        log.info("Job %s", status or "deleted", extra={"error": problem.type} if problem else {})

    def assist_others(self) -> None:
        """With no job of our own, lend a slot to another worker's until we need it back."""
        if self._jobs or not self._slots.warm.is_set():
            return
        with self._database.read() as session:
            job_id = job_to_assist(session, list(self._beyond_us))
        if job_id is None or self._jobs:
            return

        def can_spare() -> bool:
            return self._jobs < self._settings.slots and self._is_wanted(job_id, None)

        with self._slots.borrow() as slot:
            if slot is not None:
                log.info("Assisting", extra={"job_id": job_id})
                slot.begin(job_id, assisting=True)
                if self._watch(slot, self._settings.time_limit, can_spare):
                    self._beyond_us.append(job_id)

    def await_idleness(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs == 0, seconds)

    @contextmanager
    def _counted(self) -> Iterator[None]:
        with self._changed:
            self._jobs += 1
        try:
            yield
        finally:
            with self._changed:
                self._jobs -= 1
                self._changed.notify_all()

    def _persist(self, action: Callable[[Session], Any], writing: bool = True) -> Any:
        def check() -> None:
            if self._slots.closed.is_set():
                raise LeftForOthersError

        return self._database.persist(action, check, writing)

    def _start(self, job_id: str, session: Session) -> tuple[int, float] | None:
        if (attempt := lifecycle.start(session, job_id)) is None:
            return None
        request = session.scalars(select(Job.request).filter_by(id=job_id)).one()
        return attempt, request.get("time_limit", self._settings.time_limit)

    def _attempt(self, slot: Slot, job_id: str, attempt: int, time_limit: float) -> Problem | None:
        if attempt > MOST_ATTEMPTS:
            return CrashError(
                f"The worker died {MOST_ATTEMPTS} times while running this job. Try less data."
            ).problem()
        reported = 0.0

        def is_wanted() -> bool:
            nonlocal reported
            before, reported = reported, round(min(slot.signals.progress, 0.99), 3)
            return self._is_wanted(job_id, attempt, reported if reported > before else None)

        log.info("Job started", extra={"attempt": attempt})
        slot.begin(job_id)
        return self._watch(slot, time_limit, is_wanted)

    def _give_up(
        self, job_id: str, attempt: int | None, problem: Problem, session: Session
    ) -> None:
        if attempt and self._slots.closed.is_set():
            lifecycle.put_back(session, job_id, attempt)
        else:
            lifecycle.fail(session, job_id, attempt, problem.model_dump())

    def _watch(
        self, slot: Slot, time_limit: float, is_wanted: Callable[[], bool]
    ) -> Problem | None:
        """The problem that ended the work, if any."""
        deadline = time.monotonic() + time_limit
        while not slot.has_answered(min(_TICK_SECONDS, max(deadline - time.monotonic(), 0))):
            if slot.memory() > self._settings.memory_limit:
                slot.kill()
                return MemoryLimitError(
                    f"The job outgrew its memory limit of {gigabytes(self._settings.memory_limit)}. "
                    "Use less data, or have the operator raise SINELESS_MEMORY_LIMIT."
                ).problem()
            if time.monotonic() >= deadline:
                slot.interrupt()
                return past_time_limit(time_limit).problem()
            if not is_wanted():
                slot.interrupt()
                return None
        return _last_word(slot)

    def _is_wanted(self, job_id: str, attempt: int | None, progress: float | None = None) -> bool:
        """Record any new progress, and say whether the job is neither ended nor taken over."""
        try:
            if attempt and progress is not None:
                with self._database.write() as session:
                    return lifecycle.advance(session, job_id, attempt, progress)
            with self._database.read() as session:
                return lifecycle.is_open(session, job_id, attempt)
        except OUTAGES as error:
            log.debug("Could not check the job: %s", cause_of(error))
            return True


def _last_word(slot: Slot) -> Problem | None:
    try:
        problem: Problem | None = slot.answer()
    except EOFError:
        slot.kill()
        code = slot.process.exitcode or 0
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return CrashError(
            f"The process that ran this job died ({cause}), perhaps for lack of memory. "
            "No other job was affected. Submit it again, with less data if it recurs."
        ).problem()
    return problem
