"""Using Polars after a fork.

A forked process inherits Polars' thread pool without its threads, and would wait for them for ever.
It works through a fresh process instead, which it keeps for later calls.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name
from typing import IO, Any

from sineless.errors import CrashError

_has_dead_pool = False
_turn = threading.Lock()


def _note_fork() -> None:
    global _has_dead_pool, _turn
    _has_dead_pool, _turn = "polars" in sys.modules, threading.Lock()
    _helper.cache_clear()


def with_polars(function: str, *arguments: Any) -> Any:
    """Call a `module:function`, which is imported only now."""
    if not _has_dead_pool:
        return resolve_name(function)(*arguments)
    with _turn:
        helper = _helper()
        assert helper.stdin and helper.stdout
        try:
            _send((function, arguments), helper.stdin)
            answer = pickle.load(helper.stdout)
        except BaseException as error:  # its next answer would be to this call
            helper.kill()
            _helper.cache_clear()
            if isinstance(error, EOFError | OSError):
                raise CrashError("The process that ran Polars died. Try less data.") from None
            raise
    if isinstance(answer, Exception):
        raise answer
    return answer


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


@cache
def _helper() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is its caller's to handle
    )


def serve() -> None:
    """Answer calls until the caller has gone."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = resolve_name(function)(*arguments)
            except Exception as error:
                answer = error
            _send(answer, sys.stdout.buffer)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
