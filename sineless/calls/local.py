"""Running a request in this process."""

import math
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any

from sineless import registry
from sineless.calls.bar import showing_progress
from sineless.calls.request import Request
from sineless.errors import out_of_memory, past_time_limit
from sineless.kernels.forks import ending_threads
from sineless.kernels.parallel import CORES, limit_threads
from sineless.kernels.process_state import one_blas_thread
from sineless.kernels.progress import StoppedError
from sineless.limits import current_limits
from sineless.task import Finished, Inputs, Outcome, Planned

_TICK_SECONDS = 0.1


def run_here(request: Request) -> Finished[Any]:
    limits, source = current_limits(), request.source
    datasets = {field: request.read(field) for field in request.data}
    if request.select:
        datasets["data"] = datasets["data"].select(request.select)
    planned = registry.plan(request.kind.name, request.options, Inputs(limits, datasets, source))
    with one_blas_thread, showing_progress(request.kind.name.title(), request.progress) as show:
        outcome = _Computation(planned).watch(show, request.time_limit or math.inf)
    asked = dict.fromkeys(datasets) | ({"select": request.select} if request.select else {})
    asked |= request.options.model_dump(exclude_none=True)
    dataset = datasets.get("data") or (source and source.dataset)
    assert dataset
    return Finished(request.kind, asked, outcome.result, dataset, outcome.members, source)


class _Computation:
    """Work in a thread of its own. Kernels and the compiler cannot be interrupted, but a wait can."""

    def __init__(self, planned: Planned) -> None:
        self._planned, self._share, self._is_wanted = planned, 0.0, True
        self._ending: SimpleQueue[Outcome[Any] | BaseException] = SimpleQueue()

    def watch(self, show: Callable[[float], object], time_limit: float) -> Outcome[Any]:
        deadline = time.monotonic() + time_limit
        thread = threading.Thread(target=self._work, name="sineless", daemon=True)
        try:
            thread.start()
            while (left := deadline - time.monotonic()) > 0:
                try:
                    ending = self._ending.get(timeout=min(left, _TICK_SECONDS))
                except Empty:
                    show(min(self._share, 0.99))
                    continue
                if isinstance(ending, BaseException):
                    raise ending
                return ending
            raise past_time_limit(time_limit)
        finally:
            self._is_wanted = False  # the thread ends at its next step
            ending_threads.add(thread)

    def _work(self) -> None:
        try:
            with limit_threads(self._allowed_threads):
                self._ending.put(self._planned.run(self._report))
        except MemoryError:
            self._ending.put(out_of_memory())
        except StoppedError:
            pass
        except BaseException as error:
            self._ending.put(error)

    def _allowed_threads(self) -> int:
        if not self._is_wanted:
            raise StoppedError
        return CORES

    def _report(self, share: float) -> None:
        self._allowed_threads()
        self._share = max(self._share, share)
