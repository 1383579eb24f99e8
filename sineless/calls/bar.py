"""Showing how far long work has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sineless.calls.request import ShowProgress

_QUIET_SECONDS = 1
_WIDTH = 60


@contextmanager
def showing_progress(label: str, asked: ShowProgress) -> Iterator[Callable[[float], object]]:
    """Left to itself, it draws in a terminal or a notebook, once the work has taken a second."""
    if callable(asked):
        yield asked
        asked(1.0)
        return
    stream, began, drawn = sys.stderr, time.monotonic(), ""
    is_watched = "ipykernel" in sys.modules or bool(stream and stream.isatty())

    def draw(share: float) -> None:
        nonlocal drawn
        seconds = time.monotonic() - began
        if not asked and (asked is False or not is_watched or seconds < _QUIET_SECONDS):
            return
        # Only tqdm's drawing is used: a live bar would fix how the program may start processes.
        from tqdm import tqdm

        is_plain = "utf" not in (stream.encoding or "").lower()
        layout = "{l_bar}{bar}| {elapsed}"
        line = tqdm.format_meter(share, 1, seconds, _WIDTH, label, is_plain, bar_format=layout)
        if line != drawn:
            print(f"\r{(drawn := line)}", end="", file=stream, flush=True)

    try:
        yield draw
    finally:
        if drawn:
            print(f"\r{' ' * len(drawn)}\r", end="", file=stream, flush=True)
