"""Warm compute processes that can be killed, and the pool that hands them out."""

import importlib
import logging
import multiprocessing
import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil
from joblib import cpu_count

from app.worker.signals import Signals

log = logging.getLogger(__name__)
_spawn = multiprocessing.get_context("spawn")  # a fork would copy the server's threads' locks
_GRACE_SECONDS = 0.5
_CHILD_ENVIRONMENT = {
    # The analysis spreads its own work over threads; a library's would only compete with them.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # glibc keeps this much freed memory, which spares medium jobs most of their page faults.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


def _enter_child(*arguments: Any) -> None:
    # By name, so that the server's own process never loads the kernels.
    importlib.import_module("app.worker.child").serve(*arguments)


class Slot:
    """One compute process. It answers each job id with None or a problem."""

    def __init__(self, number: int) -> None:
        self.signals: Signals = _spawn.RawValue(Signals, 0.0, cpu_count(), False)
        self._pipe: Connection[Any, Any]
        self._pipe, far_end = _spawn.Pipe()
        self.process = _spawn.Process(
            target=_enter_child, args=(number, far_end, self.signals), daemon=True
        )
        self.process.start()
        far_end.close()
        self.busy = True  # until it has warmed up
        self._idle_memory = 0

    def await_warmth(self) -> None:
        self.answer()
        self._idle_memory = self.memory()

    def memory(self) -> int:
        """Bytes that it holds beyond those that it needs when idle."""
        try:
            return psutil.Process(self.process.pid).memory_info().rss - self._idle_memory
        except psutil.Error:
            return 0

    def begin(self, job_id: str, assisting: bool = False) -> None:
        self.signals.progress, self.signals.stop, self.busy = 0.0, False, True
        with suppress(OSError):  # a dead process is noticed when its answer is awaited
            self._pipe.send((job_id, assisting))

    def has_answered(self, seconds: float | None) -> bool:
        return self._pipe.poll(seconds)

    def answer(self) -> Any:
        """Raises EOFError if the process has died."""
        try:
            answer = self._pipe.recv()
        except OSError:
            raise EOFError from None
        self.busy = False
        return answer

    def interrupt(self) -> None:
        """Ask the job to stop, which keeps the process warm. If it does not, it stays busy."""
        self.signals.stop = True
        with suppress(EOFError):
            if self.has_answered(_GRACE_SECONDS):
                self.answer()

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


class Slots:
    def __init__(self, count: int) -> None:
        self._count, self._cores = count, cpu_count()
        self._idle: queue.LifoQueue[Slot] = queue.LifoQueue()
        self._all: set[Slot] = set()
        self._working: list[Slot] = []
        self._lock = threading.Lock()
        self.warm, self.closed = threading.Event(), threading.Event()

    def open(self) -> None:
        os.environ.update(_CHILD_ENVIRONMENT)
        threading.Thread(target=self._warm_all, daemon=True).start()

    def _warm_all(self) -> None:
        log.info("Warming up. The first start compiles the kernels, which takes about a minute.")
        threads = [
            threading.Thread(target=self._add, args=[n], daemon=True) for n in range(self._count)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.warm.set()
        log.info("Ready for jobs.")

    def _add(self, number: int = 0) -> None:
        while True:
            slot = None
            try:
                with self._lock:
                    if self.closed.is_set():
                        return
                    slot = Slot(number)
                    self._all.add(slot)
                slot.await_warmth()
            except EOFError, OSError:
                if slot:
                    self._discard(slot)
                if not self.closed.wait(1):
                    log.error("A compute process could not start or warm up; starting another.")
            else:
                return self._idle.put(slot)

    def _discard(self, slot: Slot) -> None:
        slot.kill()
        with self._lock:
            self._all.discard(slot)

    def _replace(self, slot: Slot) -> None:
        self._discard(slot)
        threading.Thread(target=self._add, daemon=True).start()

    @contextmanager
    def borrow(self) -> Iterator[Slot | None]:
        """A warm slot, or None once the pool is closed. One that comes back busy is replaced."""
        slot = self._next_idle()
        if slot is None:
            yield None
            return
        self._share_cores(add=slot)
        try:
            yield slot
        finally:
            self._share_cores(remove=slot)
            if slot.busy:
                self._replace(slot)
            else:
                self._idle.put(slot)

    def _next_idle(self) -> Slot | None:
        while not self.closed.is_set():
            with suppress(queue.Empty):
                slot = self._idle.get(timeout=0.1)
                if slot.process.is_alive():
                    return slot
                self._replace(slot)
        return None

    def _share_cores(self, add: Slot | None = None, remove: Slot | None = None) -> None:
        with self._lock:
            self._working = [slot for slot in (*self._working, add) if slot and slot is not remove]
            for rank, slot in enumerate(self._working):
                share, spare = divmod(self._cores, len(self._working))
                slot.signals.threads = max(1, share + (rank < spare))

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            slots = list(self._all)
        for slot in slots:
            slot.kill()
