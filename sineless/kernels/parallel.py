"""Spreading work over threads without letting their number change the answer.

Callers split work into pieces that depend on the data alone, and combine the results in order.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache

from joblib import cpu_count

CORES: int = cpu_count()  # unlike os.cpu_count, this honours affinity and container quotas
_allowance: ContextVar[Callable[[], int]] = ContextVar("allowance", default=lambda: CORES)
_is_nested = ContextVar("is_nested", default=False)


@cache
def _pool(_process_id: int) -> ThreadPoolExecutor:
    """One for each process: a fork copies a pool, but not its threads."""
    return ThreadPoolExecutor(CORES, thread_name_prefix="sineless")


@contextmanager
def limit_threads(allowed: Callable[[], int]) -> Iterator[None]:
    """Before each item, `parallel_map` asks how many threads are `allowed`, which may raise."""
    token = _allowance.set(allowed)
    try:
        yield
    finally:
        _allowance.reset(token)


def parallel_map[Item, Mapped](
    function: Callable[[Item], Mapped], items: Iterable[Item]
) -> list[Mapped]:
    """Like `map`. A call from inside another runs in its caller's thread."""
    work, allowed = list(items), _allowance.get()
    if len(work) > 1 and not _is_nested.get():
        return _Mapping(function, work, allowed).run()
    results = []
    for item in work:
        allowed()
        results.append(function(item))
    return results


class _Mapping[Item, Mapped]:
    def __init__(
        self, function: Callable[[Item], Mapped], work: list[Item], allowed: Callable[[], int]
    ) -> None:
        self._function, self._work, self._allowed = function, work, allowed
        self._remaining = iter(range(len(work)))
        self._results: dict[int, Mapped] = {}
        self._helpers: dict[int, Future[None]] = {}
        self._failed = False

    def run(self) -> list[Mapped]:
        token = _is_nested.set(True)
        try:
            self._drain(0)
        finally:
            _is_nested.reset(token)
            # A helper may still be queued behind another caller's long work.
            started = [helper for helper in self._helpers.values() if not helper.cancel()]
            wait(started)
        for helper in started:
            helper.result()
        return [self._results[index] for index in range(len(self._work))]

    def _drain(self, rank: int) -> None:
        try:
            # The allowance is read between items, so a long job adapts as others come and go.
            while not self._failed and rank < self._allowed():
                if rank == 0:
                    self._recruit()
                index = next(self._remaining, None)
                if index is None:
                    return
                self._results[index] = self._function(self._work[index])
        except BaseException:
            self._failed = True
            raise

    def _recruit(self) -> None:
        for rank in range(1, min(self._allowed(), len(self._work) - len(self._results))):
            if rank not in self._helpers or (self._helpers[rank].done() and not self._failed):
                with suppress(RuntimeError):  # once the main thread has ended, we work alone
                    pool = _pool(os.getpid())
                    self._helpers[rank] = pool.submit(copy_context().run, self._drain, rank)


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut range(count) into (first, end) pieces of at most `size`."""
    return [(first, min(first + size, count)) for first in range(0, count, size)]
