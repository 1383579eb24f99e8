"""Holding a fork back while our threads have locks, which the new process would never get."""

import os
import sys
import threading
from contextlib import ExitStack
from pkgutil import resolve_name
from typing import Any
from weakref import WeakSet

# They were told to stop, and may still be importing or compiling.
ending_threads: WeakSet[threading.Thread] = WeakSet()
_forking, _importing = threading.local(), threading.RLock()


def import_late(name: str) -> Any:
    """A `module:` or a `module:name`. Half imported, it would stay locked in a forked process."""
    with _importing:
        return resolve_name(name)


def _before_fork() -> None:
    _forking.held = ExitStack()
    for thread in threading.enumerate():
        if thread in ending_threads and thread.is_alive():
            thread.join()
    # Only now, since those threads may need these in order to end.
    _forking.held.enter_context(_importing)
    if lock := getattr(sys.modules.get("numba.core.compiler_lock"), "global_compiler_lock", None):
        _forking.held.enter_context(lock)


def _after_fork() -> None:
    _forking.held.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
