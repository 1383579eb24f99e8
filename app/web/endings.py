"""Lets a request that waits for a job hear at once when this process ends it."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Endings:
    def __init__(self) -> None:
        self._listeners: defaultdict[str, list[Callable[[], object]]] = defaultdict(list)
        self._lock = threading.Lock()
        self.closed = False

    @contextmanager
    def listen(self, job_id: str) -> Iterator[asyncio.Event]:
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        def listener() -> None:
            loop.call_soon_threadsafe(ended.set)

        with self._lock:
            self._listeners[job_id].append(listener)
        try:
            yield ended
        finally:
            with self._lock:
                self._listeners[job_id].remove(listener)
                if not self._listeners[job_id]:
                    del self._listeners[job_id]

    def announce(self, job_id: str) -> None:
        with self._lock:
            for listener in self._listeners.get(job_id, ()):
                listener()

    def close(self) -> None:
        """The server is stopping, so every wait should end with what is known."""
        self.closed = True
        for job_id in list(self._listeners):
            self.announce(job_id)
