"""The main loop of a compute process."""

import logging
import multiprocessing
import os
import signal
import threading
from multiprocessing.connection import Connection
from typing import Any

from sqlalchemy.exc import OperationalError

from app.analysis.parallel import limit_threads
from app.analysis.unworkable import UnworkableError
from app.analysis.warm_up import warm_up
from app.db import Database
from app.errors import CrashError, InvalidError, SinelessError, UnavailableError
from app.jobs.execution import execute
from app.jobs.models import Job
from app.worker.slots import Signals

log = logging.getLogger(__name__)


class _StoppedError(Exception):
    pass


def serve(database_url: str, number: int, pipe: "Connection[Any, Any]", signals: Signals) -> None:
    # Ctrl-C and a deploy's SIGTERM reach the whole group. The worker decides what becomes of a job.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    os.nice(5)  # the API answers first when every core is busy

    def check_stop() -> None:
        if signals.stop:
            raise _StoppedError

    def report(share: float) -> None:
        check_stop()
        signals.progress = max(signals.progress, share)

    def allowed_threads() -> int:
        check_stop()
        return int(signals.threads)

    limit_threads(allowed_threads)
    warm_up(number)
    database = Database(database_url, checkpoints=False)
    with database.read() as session:
        session.get(Job, "")  # connects, and has SQLAlchemy do its own first-use work
    pipe.send(None)
    while True:
        try:
            job_id = pipe.recv()
        except EOFError:
            return
        try:
            execute(database, job_id, report)
        except _StoppedError:
            pipe.send(None)
        except Exception as error:
            pipe.send(_explain(job_id, error).problem())
        else:
            pipe.send(None)


def _explain(job_id: str, error: Exception) -> SinelessError:
    if isinstance(error, SinelessError):
        return error
    if isinstance(error, UnworkableError):
        return InvalidError(*error.args)
    if isinstance(error, OperationalError):
        return UnavailableError("The database was unavailable or full. Submit the job again.")
    if isinstance(error, MemoryError):
        return CrashError("The job ran out of memory. Use less data or a larger `windows.step`.")
    log.error("Job %s hit a fault", job_id, exc_info=error)
    return CrashError(
        f"The job hit a fault in Sineless ({type(error).__name__}); the log has more."
    )


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
