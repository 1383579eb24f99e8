"""Spreading work over threads without letting their number change the answer.

Callers split work into pieces that depend on the data alone, and combine the results in order.
"""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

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

    results: dict[int, Result] = {}
    remaining = iter(range(len(work)))
    failed = threading.Event()
    helpers: dict[int, Future[None]] = {}

    def drain(rank: int) -> None:
        _local.busy = True
        try:
            # The allowance is read between items, so a long job adapts as others come and go.
            while not failed.is_set() and rank < _allowed_threads():
                index = next(remaining, None)
                if index is None:
                    return
                results[index] = function(work[index])
                if rank == 0:
                    recruit()
        except BaseException:
            failed.set()
            raise
        finally:
            _local.busy = False

    def recruit() -> None:
        for rank in range(1, min(_allowed_threads(), len(work) - len(results))):
            if rank not in helpers or (helpers[rank].done() and not failed.is_set()):
                helpers[rank] = _pool.submit(drain, rank)

    recruit()
    try:
        drain(0)
    finally:
        wait(helpers.values())
    for helper in helpers.values():
        helper.result()
    return [results[index] for index in range(len(work))]


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut range(count) into (first, end) pieces of at most `size`."""
    return [(first, min(first + size, count)) for first in range(0, count, size)]
