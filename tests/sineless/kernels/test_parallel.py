import gc
import threading
import time
import weakref

import numpy as np
import pytest

from sineless.kernels import parallel
from tests.server import eventually


def test_results_keep_their_order_and_nested_calls_finish():
    nested = parallel.parallel_map(lambda n: sum(parallel.parallel_map(abs, range(n))), range(50))
    assert nested == [sum(range(n)) for n in range(50)]


@pytest.mark.parametrize("failing", range(4))
def test_an_error_in_any_thread_reaches_the_caller(failing):
    def work(item):
        time.sleep(0.01)
        return 1 / (item - failing)

    with pytest.raises(ZeroDivisionError):
        parallel.parallel_map(work, range(8))


def test_one_allowed_thread_is_the_callers():
    with parallel.limit_threads(lambda: 1):
        threads = parallel.parallel_map(lambda _: threading.get_ident(), range(9))
    assert set(threads) == {threading.get_ident()}


def test_the_work_s_memory_is_freed_without_a_collection():
    gc.disable()
    try:
        results = parallel.parallel_map(np.zeros, range(8))
        watched = weakref.ref(results[0])
        del results
        assert eventually(lambda: watched() is None, 2)
    finally:
        gc.enable()
