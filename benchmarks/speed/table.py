"""Timing each case at three sizes, through HTTP or in this process, beside its peers."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.speed.interfaces import opened

HEADER = (
    "| Work | Usual size | Seconds: a tenth, usual, ten times | Peak MB | Growth "
    "| Fastest peer | Its seconds | Ratios | Agreement |\n" + "|---" * 9 + "|"
)
_MOST_PEER_SECONDS = 60


class Trial(NamedTuple):
    ours: Callable  # makes the requests, and returns their answer
    peers: dict[str, Callable] = {}  # noqa: RUF012  (never changed)
    agreement: Callable = lambda _ours, _theirs: ""  # `theirs` is None without a peer


class Case(NamedTuple):
    work: str
    usual: int
    unit: str
    prepare: Callable  # from a server and a size to a Trial
    peers_grow_steeply: bool = False


class Measured(NamedTuple):
    seconds: float
    peak: int
    peers: dict[str, float]
    agreement: str


def timed(function):
    began = time.perf_counter()
    value = function()
    return time.perf_counter() - began, value


def fastest(function):
    """The least time of two to five calls, or of one that takes over four seconds; and the value."""
    times = []
    while len(times) < 5 and sum(times) < (4 if len(times) < 2 else 1.5):
        value = None  # or the last call's memory would count in this one's peak
        seconds, value = timed(function)
        times.append(seconds)
    return min(times), value


def _status(pid, field):
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) * 1024


def row(case, with_peers, in_process):
    """Through HTTP it gets a server of its own, so that no row's memory counts in another's."""
    measured, dropped = [], set()
    with opened(in_process) as server:
        idle = {pid: _status(pid, "VmRSS") for pid in server.workers()}
        for size in (case.usual // 10, case.usual, case.usual * 10):
            trial = case.prepare(server, size)
            peers = trial.peers if with_peers else {}
            for call in () if measured else (trial.ours, *peers.values()):
                call()  # it may compile
            # The API may still hold memory from storing the data, which is not this work's.
            idle[server.front] = _status(server.front, "VmRSS")
            kept = {name: peer for name, peer in peers.items() if name not in dropped}
            measured.append(_measure(trial._replace(peers=kept), idle))
            dropped |= _too_slow(measured[-1].peers, 100 if case.peers_grow_steeply else 10)
    return _format(case, measured)


def _measure(trial, idle):
    for pid in idle:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
    seconds, ours = fastest(trial.ours)
    peak = max(_status(pid, "VmHWM") - size for pid, size in idle.items())
    runs = {name: fastest(peer) for name, peer in trial.peers.items()}
    theirs = min(runs.values(), key=lambda run: run[0])[1] if runs else None
    times = {name: run[0] for name, run in runs.items()}
    return Measured(seconds, peak, times, trial.agreement(ours, theirs))


def _too_slow(peers, growth):
    """Those that would take minutes at the next size, or that are far behind another already."""
    least = min(peers.values(), default=0)
    return {
        name
        for name, seconds in peers.items()
        if seconds * growth > _MOST_PEER_SECONDS or seconds > max(5 * least, 0.5)
    }


def _figure(number):
    return "-" if number is None else np.format_float_positional(number, 2, False, False, "-")


def _format(case, measured):
    theirs = [min(one.peers.values(), default=None) for one in measured]
    ratios = [
        seconds and seconds / one.seconds for one, seconds in zip(measured, theirs, strict=True)
    ]
    compared = next((one for one in reversed(measured) if one.peers), None)
    cells = [
        case.work,
        f"{case.usual:,} {case.unit}",
        ", ".join(_figure(one.seconds) for one in measured),
        ", ".join(f"{one.peak / 1e6:.0f}" for one in measured[1:]),
        f"{_figure(measured[2].seconds / measured[1].seconds)}x",
        min(compared.peers, key=compared.peers.get) if compared else "",
        ", ".join(map(_figure, theirs)) if compared else "",
        ", ".join(map(_figure, ratios)) if compared else "",
        (compared or measured[-1]).agreement,
    ]
    return f"| {' | '.join(cells)} |"
