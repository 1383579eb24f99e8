"""Spreading work over threads without letting their number change the answer.

Callers split work into pieces that depend on the data alone, and combine the results in order.
"""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES: int = cpu_count()  # unlike os.cpu_count, this honours affinity and container quotas
_pool = ThreadPoolExecutor(CORES, thread_name_prefix="analysis")
_local = threading.local()
_allowed_threads: Callable[[], int] = lambda: CORES  # noqa: E731


def limit_threads(allowed: Callable[[], int]) -> None:
    """Have every `parallel_map` ask `allowed` how many threads it may use."""
    global _allowed_threads
    _allowed_threads = allowed


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Like `map`. A call from inside another runs in its caller's thread."""
    work = list(items)
    if len(work) < 2 or getattr(_local, "busy", False):
        return [function(item) for item in work]
    return _Mapping(function, work).run()


class _Mapping(Generic[Item, Result]):
    def __init__(self, function: Callable[[Item], Result], work: list[Item]) -> None:
        self._function, self._work = function, work
        self._remaining = iter(range(len(work)))
        self._results: dict[int, Result] = {}
        self._helpers: dict[int, Future[None]] = {}
        self._failed = False

    def run(self) -> list[Result]:
        self._recruit()
        try:
            self._drain(0)
        finally:
            wait(self._helpers.values())
        for helper in self._helpers.values():
            helper.result()
        return [self._results[index] for index in range(len(self._work))]

    def _drain(self, rank: int) -> None:
        _local.busy = True
        try:
            # The allowance is read between items, so a long job adapts as others come and go.
            while not self._failed and rank < _allowed_threads():
                index = next(self._remaining, None)
                if index is None:
                    return
                self._results[index] = self._function(self._work[index])
                if rank == 0:
                    self._recruit()
        except BaseException:
            self._failed = True
            raise
        finally:
            _local.busy = False

    def _recruit(self) -> None:
        for rank in range(1, min(_allowed_threads(), len(self._work) - len(self._results))):
            if rank not in self._helpers or (self._helpers[rank].done() and not self._failed):
                self._helpers[rank] = _pool.submit(self._drain, rank)


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut range(count) into (first, end) pieces of at most `size`."""
    return [(first, min(first + size, count)) for first in range(0, count, size)]
