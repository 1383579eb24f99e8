"""Noticing dead workers, so that their jobs can be taken over.

No clocks are compared. A worker is dead when its count of beats has stood still during many of our
own successful beats, so a database outage, which stops everyone's beats, kills nobody.
"""

import socket
from pathlib import Path

import psutil
from sqlalchemy import delete, select

from app.db import Database, take_turn
from app.worker.models import WorkerRow

BEAT_SECONDS = 2.0
MISSED_BEATS = 10


class Heartbeat:
    def __init__(self, database: Database, worker_id: str) -> None:
        self._database, self._id, self._host = database, worker_id, _process_table()
        self._beats = 0
        self._last_change: dict[str, tuple[int, int]] = {}  # their count, and ours when we saw it

    def beat(self) -> set[str]:
        """Show that we are alive, strike off the workers that are not, and return the living."""
        process = psutil.Process()
        with self._database.write() as session:
            take_turn(session, "heartbeats")  # two workers may be striking each other off
            session.merge(
                WorkerRow(
                    id=self._id,
                    host=self._host,
                    pid=process.pid,
                    process_started=process.create_time(),
                    beats=self._beats + 1,
                )
            )
            living = {self._id}
            for row in session.scalars(select(WorkerRow).where(WorkerRow.id != self._id)).all():
                if self._is_alive(row):
                    living.add(row.id)
                else:
                    session.delete(row)
        self._beats += 1
        self._last_change = {id: seen for id, seen in self._last_change.items() if id in living}
        return living

    def _is_alive(self, row: WorkerRow) -> bool:
        theirs, ours = self._last_change.get(row.id, (None, 0))
        if theirs != row.beats:
            self._last_change[row.id] = row.beats, self._beats
        elif self._beats - ours >= MISSED_BEATS:
            return False
        return row.host != self._host or _is_running(row)

    def leave(self) -> None:
        """Let the others take our jobs at their next beat."""
        with self._database.write() as session:
            session.execute(delete(WorkerRow).filter_by(id=self._id))


def _process_table() -> str:
    """A name for the processes that we can see. Containers and cloned machines share host names."""
    namespace = Path("/proc/self/ns/pid")
    number = namespace.stat().st_ino if namespace.exists() else 0
    return f"{socket.gethostname()} {psutil.boot_time():.0f} {number}"


def _is_running(row: WorkerRow) -> bool:
    """For a worker on this machine there is no need to wait: a restart resumes jobs at once."""
    try:
        process = psutil.Process(row.pid)
        same = abs(process.create_time() - row.process_started) < 1
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
