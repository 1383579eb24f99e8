"""Process-wide settings that are changed only while a computation needs them."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController


class Shared:
    """A context that the first thread to come enters, and the last to go leaves.

    If each thread saved and restored a setting by itself, one would restore another's change.
    """

    def __init__(self, make: Callable[[], AbstractContextManager[object]]) -> None:
        self._make, self._entered = make, ExitStack()
        self._lock, self._users = threading.Lock(), 0
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget_other_threads)

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._entered.enter_context(self._make())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users = max(self._users - 1, 0)
            if not self._users:
                self._entered.close()

    def _forget_other_threads(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._entered.close()


@cache
def _blas_libraries() -> ThreadpoolController:
    import_module("scipy.linalg")  # it brings a second copy, which has to be loaded to be found
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """It may be left by another thread than entered it, which a plain `with` would not allow.

    Once a thread sets a limit, threadpoolctl ignores all others until that thread leaves a `with`.
    """
    original = _blas_libraries().limit(limits=1)
    with _blas_libraries().limit(limits=1):
        pass  # leaving keeps the limit at 1, and lets any thread change it
    try:
        yield
    finally:
        with original:
            pass  # leaving puts the original limits back


# BLAS's own threads would compete with ours, and their number would change the last digits.
one_blas_thread = Shared(_one_blas_thread)
