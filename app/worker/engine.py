"""The durable queue. DBOS sees only job ids; the job's own row holds its state."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, WorkflowStatus
from sqlalchemy.orm import Session
from structlog.contextvars import bound_contextvars

from app.db import OUTAGES, Database, cause_of, new_id
from app.jobs.retention import expire
from app.settings import Settings
from app.worker.heartbeat import BEAT_SECONDS, Heartbeat
from app.worker.slots import Slots
from app.worker.supervisor import LeftForOthersError, Supervisor

log = logging.getLogger(__name__)
_APPLICATION, _QUEUE, _WORKFLOW = "sineless", "jobs", "run_job"
_VERSION = "1"  # DBOS runs only its own version's workflows, so a change would strand queued jobs


class JobQueue:
    def __init__(self, database: Database, worker: Worker | None = None) -> None:
        DBOS.migrate(database.url)
        self._worker = worker
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=_APPLICATION,
        )

    def add(self, session: Session, job_id: str) -> None:
        """Queue a job in the transaction that stores it, so that both happen or neither does."""
        self._client.enqueue_in_transaction(
            session,
            {
                "workflow_name": _WORKFLOW,
                "queue_name": _QUEUE,
                "workflow_id": job_id,
                "app_version": _VERSION,
            },
            job_id,
        )

    def wake(self) -> None:
        if self._worker:
            self._worker.wake()


class Worker:
    """Takes jobs from the queue. There is at most one in a process."""

    def __init__(
        self, database: Database, settings: Settings, on_end: Callable[[str], None]
    ) -> None:
        self._database, self._settings, self._on_end = database, settings, on_end
        self._id = new_id()
        self._slots = Slots(settings.slots)
        self._supervisor = Supervisor(database, settings, self._slots)
        self._heartbeat = Heartbeat(database, self._id)
        self._chores: list[threading.Thread] = []

    @property
    def is_warm(self) -> bool:
        return self._slots.warm.is_set()

    def start(self) -> None:
        self._slots.open()
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": self._database.url,
                "sys_db_pool_size": 5,
                "sys_db_idle_transaction_timeout_sec": 20,
                "application_version": _VERSION,
                "executor_id": self._id,
                "serializer": DBOSPortableJSONSerializer(),
                "run_migrations": False,
                "log_level": "WARNING",
            }
        )

        # The job's row counts attempts, so that a job which is given up says why.
        @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=None)
        def run_job(job_id: str) -> None:
            self._run(job_id)

        self._heartbeat.beat()  # before any job is taken, so that none is held by an unknown worker
        DBOS.launch()
        self._repeat(self._take_over_from_the_dead, BEAT_SECONDS)
        self._repeat(_forget_finished, BEAT_SECONDS)
        self._repeat(self._supervisor.assist_others, 0.25)
        if days := self._settings.retention_days:
            self._repeat(partial(expire, self._database, timedelta(days)), min(days * 86_400, 60))
        DBOS.register_queue(
            _QUEUE,
            worker_concurrency=self._settings.slots,
            polling_interval_sec=0.1,
            on_conflict="always_update",
        )

    def wake(self) -> None:
        """Look at the queue now rather than at the next poll."""
        if not self._slots.closed.is_set():
            DBOS.wake_queue(_QUEUE)

    def _run(self, job_id: str) -> None:
        try:
            with bound_contextvars(job_id=job_id):
                self._supervisor.run(job_id)
        except LeftForOthersError:
            # Returning would mark the workflow done. This leaves it pending, as a crash would.
            raise SystemExit from None
        self._on_end(job_id)
        threading.Timer(0.01, self.wake).start()  # by then DBOS counts the slot as free

    def _repeat(self, chore: Callable[[], object], seconds: float) -> None:
        def loop() -> None:
            while not self._slots.closed.is_set():
                pause = seconds
                try:
                    chore()
                except Exception as error:
                    pause = max(seconds, BEAT_SECONDS)
                    if not self._slots.closed.is_set():
                        log.warning("Housekeeping failed: %s", cause_of(error))
                self._slots.closed.wait(pause)

        self._chores.append(threading.Thread(target=loop, daemon=True))
        self._chores[-1].start()

    def _take_over_from_the_dead(self) -> None:
        # In this order, since a new worker beats before it takes a job.
        holders = {workflow.executor_id or "" for workflow in _workflows("PENDING")}
        if dead := holders - self._heartbeat.beat():
            log.warning("Taking over the jobs of workers that are gone")
            DBOS.recover_workflows(list(dead))

    def stop(self) -> None:
        """Running jobs go back to the queue."""
        self._slots.close()
        self._supervisor.await_idleness(5)
        for chore in self._chores:  # one under way would keep the database open
            chore.join(1)
        DBOS.destroy()
        with suppress(*OUTAGES):
            self._heartbeat.leave()


def _workflows(status: str) -> list[WorkflowStatus]:
    return DBOS.list_workflows(status=status, limit=1000, load_input=False, load_output=False)


def _forget_finished() -> None:
    if done := _workflows("SUCCESS"):
        DBOS.delete_workflows([workflow.workflow_id for workflow in done])
