"""Noticing dead workers, so that their jobs can be taken over.

No clocks are compared. A worker is dead when its count of beats has stood still during many of our
own successful beats, so a database outage, which stops everyone's beats, kills nobody.
"""

import socket

import psutil
from sqlalchemy import delete, select

from app.db import Database
from app.worker.models import WorkerRow

BEAT_SECONDS = 2.0
MISSED_BEATS = 10


class Heartbeat:
    def __init__(self, database: Database, worker_id: str) -> None:
        self._database, self._id = database, worker_id
        self._beats = 0
        self._last_change: dict[str, tuple[int, int]] = {}  # their count, and ours when we saw it

    def beat(self) -> list[str]:
        """Show that we are alive, and return the ids of the workers that are not."""
        process, host = psutil.Process(), socket.gethostname()
        with self._database.write() as session:
            session.merge(
                WorkerRow(
                    id=self._id,
                    host=host,
                    pid=process.pid,
                    process_started=process.create_time(),
                    beats=self._beats + 1,
                )
            )
            others = session.scalars(select(WorkerRow).where(WorkerRow.id != self._id)).all()
        self._beats += 1
        before, self._last_change = self._last_change, {}
        for row in others:
            unchanged = row.id in before and before[row.id][0] == row.beats
            self._last_change[row.id] = before[row.id] if unchanged else (row.beats, self._beats)
        return [
            row.id
            for row in others
            if self._beats - self._last_change[row.id][1] >= MISSED_BEATS
            or (row.host == host and not _is_running(row))
        ]

    def forget(self, worker_ids: list[str]) -> None:
        with self._database.write() as session:
            session.execute(delete(WorkerRow).where(WorkerRow.id.in_(worker_ids)))


def _is_running(row: WorkerRow) -> bool:
    """For a worker on this machine there is no need to wait: a restart resumes jobs at once."""
    try:
        process = psutil.Process(row.pid)
        same = abs(process.create_time() - row.process_started) < 1
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
