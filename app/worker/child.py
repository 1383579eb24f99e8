"""The main loop of a compute process."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from structlog.contextvars import bind_contextvars

from app import logs
from app.db import OUTAGES, Database
from app.jobs.execution import assist, execute
from app.jobs.models import Job
from app.settings import Settings
from app.worker.signals import Signals
from app.worker.warm_up import warm_up
from sineless.errors import (
    CrashError,
    SinelessError,
    UnavailableError,
    out_of_memory,
)
from sineless.kernels.parallel import limit_threads
from sineless.kernels.progress import StoppedError

log = logging.getLogger(__name__)


def serve(number: int, pipe: Connection[Any, Any], signals: Signals) -> None:
    # Ctrl-C and a deploy's SIGTERM reach the whole group. The worker decides what becomes of a job.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    os.nice(5)  # the API answers first when every core is busy
    with suppress(OSError):  # when memory runs out, Linux is to kill a job rather than the API
        Path("/proc/self/oom_score_adj").write_text("1000")
    logs.configure()
    settings = Settings()

    def check_stop() -> None:
        if signals.stop:
            raise StoppedError

    def report(share: float) -> None:
        check_stop()
        signals.progress = max(signals.progress, share)

    def allowed_threads() -> int:
        check_stop()
        return int(signals.threads)

    warm_up(number)
    database = Database(settings.database_url, checkpoints=False)
    with database.read() as session:
        session.get(Job, "")  # connects, and has SQLAlchemy do its own first-use work
    gc.collect()
    gc.freeze()  # so that later collections look only at what jobs made
    pipe.send(None)
    while True:
        try:
            job_id, assisting = pipe.recv()
        except EOFError:
            return
        bind_contextvars(job_id=job_id)
        try:
            with limit_threads(allowed_threads):
                (assist if assisting else execute)(database, settings, job_id, report)
        except StoppedError:
            pipe.send(None)
        except Exception as error:
            pipe.send(_explain(error).problem())
        else:
            pipe.send(None)
        gc.collect()  # what a job leaves behind would count against the next one's limit


def _explain(error: Exception) -> SinelessError:
    if isinstance(error, SinelessError):
        return error
    if isinstance(error, OUTAGES):
        return UnavailableError("The database was unavailable or full. Submit the job again.")
    if isinstance(error, MemoryError):
        return out_of_memory()
    log.error("The job hit a fault", exc_info=error)
    return CrashError(
        f"The job hit a fault in Sineless ({type(error).__name__}); the log has more."
    )


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
