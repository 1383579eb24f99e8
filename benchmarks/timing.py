"""Timing, and the table that all speed benchmarks print."""

import time
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    note: str = ""

    def __str__(self):
        against = f"{self.theirs:.3g} s | {self.theirs / self.ours:.1f}x" if self.theirs else " | "
        return f"| {self.work} | {self.ours:.3g} s | {self.peer} | {against} | {self.note} |"


HEADER = "| Work | Sineless | Peer | Peer's time | Ratio | Note |\n|---|---|---|---|---|---|"


def fastest(function, times=3):
    """The least time of several calls, and the last call's value."""
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        value = function()
        seconds.append(time.perf_counter() - began)
    return min(seconds), value
