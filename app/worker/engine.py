"""The durable queue. DBOS sees only job ids; the job's own row holds its state."""

import logging
import threading
from collections.abc import Callable

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from app.db import Database, new_id
from app.errors import CrashError
from app.jobs import lifecycle
from app.settings import Settings
from app.worker.heartbeat import BEAT_SECONDS, Heartbeat
from app.worker.slots import Slots
from app.worker.supervisor import ShuttingDownError, supervise

log = logging.getLogger(__name__)
_APPLICATION, _QUEUE, _WORKFLOW = "sineless", "jobs", "run_job"
_VERSION = "1"  # DBOS runs only its own version's workflows, so a change would strand queued jobs


class JobQueue:
    def __init__(self, database: Database) -> None:
        logging.getLogger("dbos").setLevel(logging.WARNING)
        DBOS.migrate(database.url)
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


class Worker:
    """Takes jobs from the queue. There is at most one in a process."""

    def __init__(
        self, database: Database, settings: Settings, on_end: Callable[[str], None]
    ) -> None:
        self._database, self._settings, self._on_end = database, settings, on_end
        self._id = new_id()
        self._slots = Slots(database.url, settings.slots)
        self._heartbeat = Heartbeat(database, self._id)
        self._running = 0
        self._changed = threading.Condition()

    @property
    def is_warm(self) -> bool:
        return self._slots.warm.is_set()

    def start(self) -> None:
        self._slots.open()
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": self._database.url,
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
        DBOS.register_queue(
            _QUEUE,
            worker_concurrency=self._settings.slots,
            polling_interval_sec=0.1,
            on_conflict="always_update",
        )
        threading.Thread(target=self._keep_house, daemon=True).start()

    def wake(self) -> None:
        """Look at the queue now rather than at the next poll."""
        if not self._slots.closed.is_set():
            DBOS.wake_queue(_QUEUE)

    def _run(self, job_id: str) -> None:
        with self._changed:
            self._running += 1
        try:
            finished = self._supervise_through_outages(job_id)
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()
        if not finished:
            # Returning would mark the workflow done. This leaves it pending, as a crash would.
            raise SystemExit
        self._on_end(job_id)
        threading.Timer(0.01, self.wake).start()  # by then DBOS counts the slot as free

    def _supervise_through_outages(self, job_id: str) -> bool:
        fault = None
        while True:
            try:
                if fault is None:
                    supervise(self._database, self._settings, self._slots, job_id)
                else:
                    with self._database.write() as session:
                        lifecycle.fail(session, job_id, fault.problem())
            except ShuttingDownError:
                return False
            except OperationalError as error:
                log.warning("Job %s waits for the database: %s", job_id, error.orig)
                self._slots.closed.wait(1)
            except Exception:
                if fault is not None:
                    raise
                log.exception("Job %s could not be supervised", job_id)
                fault = CrashError(
                    "The worker hit a fault while running this job. Submit it again."
                )
            else:
                return True

    def _keep_house(self) -> None:
        while not self._slots.closed.is_set():
            try:
                if dead := self._heartbeat.beat():
                    DBOS.recover_workflows(dead)
                    self._heartbeat.forget(dead)
                done = DBOS.list_workflows(
                    status="SUCCESS", limit=1000, load_input=False, load_output=False
                )
                if done:
                    DBOS.delete_workflows([workflow.workflow_id for workflow in done])
            except Exception as error:
                if not self._slots.closed.is_set():
                    log.warning("The heartbeat failed: %s", error)
            self._slots.closed.wait(BEAT_SECONDS)

    def stop(self) -> None:
        """Running jobs go back to the queue."""
        self._slots.close()
        with self._changed:
            self._changed.wait_for(lambda: self._running == 0, timeout=5)
        DBOS.destroy()
