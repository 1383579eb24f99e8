"""Keogh and Lin's experiment: do restarts on one dataset agree more than two datasets do?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import stdtrit

from app.analysis.arrays import Floats
from app.analysis.clustering.registry import independent_runs
from app.analysis.distances.registry import make_metric
from app.analysis.generators import random_walks
from app.analysis.meaningfulness.matching import mean_set_distance
from app.analysis.motifs.discovery import motif_starts
from app.analysis.objects import extract
from app.analysis.parameters import Experiment, Mode, WindowOptions
from app.analysis.progress import Part, Progress
from app.analysis.recordings import Recordings
from app.analysis.unworkable import UnworkableError
from app.analysis.windows import make_windows

# Every draw has a seed of its own, so a cell's numbers do not depend on the rest of the grid.
_DATA, _REFERENCE, _WALK, _WALK_STEPS = range(4)


@dataclass(frozen=True)
class Task:
    """Some repeats of one mode and window, for every k."""

    mode: Mode
    window: int | None
    repeats: range


@dataclass(frozen=True)
class Cell:
    mode: Mode
    k: int
    window: int | None
    within: float
    between: float
    ratio: float | None
    interval: tuple[float, float] | None
    baseline: float | None
    baseline_interval: tuple[float, float] | None


def parts_of(data: Recordings, reference: Recordings | None, plan: Experiment) -> dict[str, Part]:
    """The experiment in named pieces, which may be computed anywhere and in any order."""
    # Each task clusters one walk more than it has repeats, so very short ones would be wasteful.
    size = int(np.clip(np.ceil(plan.repeats / 4), 5, 25))
    tasks = [
        Task(mode, window, range(first, min(first + size, plan.repeats)))
        for mode, window in plan.rows()
        for first in range(0, plan.repeats, size)
    ]
    return {
        f"{task.mode} {task.window} {task.repeats.start}-{task.repeats.stop}": partial(
            _measure, data, reference, plan, task
        )
        for task in tasks
    }


def _measure(
    data: Recordings, reference: Recordings | None, plan: Experiment, task: Task, progress: Progress
) -> Floats:
    """(repeats, k, 4): within and between for the data, then for a random walk in its place."""

    # Nothing is random in these, so fixed data gives the same in every repeat.
    is_fixed = plan.algorithm.name == "hierarchical" and task.mode in ("sliding", "whole")
    reused: dict[int, list[list[Floats]]] = {}

    def cluster(recordings: Recordings, stream: int, repeat: int) -> list[list[Floats]]:
        if stream in reused:
            return reused[stream]
        found = _center_sets(recordings, plan, task, [plan.seed, stream, repeat, task.window or 0])
        if is_fixed and stream != _WALK:
            reused[stream] = found
        return found

    def cluster_walk(repeat: int) -> list[list[Floats]]:
        rng = np.random.default_rng([plan.seed, _WALK_STEPS, repeat])
        return cluster(_walk_like(data, rng), _WALK, repeat)

    measured = np.empty((len(task.repeats), len(plan.k), 4))
    others = cluster_walk(task.repeats.start) if reference is None else []
    for row, repeat in enumerate(task.repeats):
        if reference is not None:
            others = cluster(reference, _REFERENCE, repeat)
        own, walk = cluster(data, _DATA, repeat), cluster_walk(repeat + 1)
        for column, other in enumerate(others):
            measured[row, column] = [
                mean_set_distance(runs, against, plan.matching)
                for runs in (own[column], walk[column])
                for against in (runs, other)
            ]
        others = walk  # this repeat's stand-in for the data is the next one's fresh reference
        progress((row + 1) / len(task.repeats))
    return measured


def _walk_like(data: Recordings, rng: np.random.Generator) -> Recordings:
    """Random walks with the data's lengths, channels and gaps."""
    values = random_walks(data.channels, data.values.shape[1], rng)
    if data.count > 1:
        values -= np.repeat(values[:, data.offsets[:-1]], data.lengths, axis=1)
    return Recordings(np.where(np.isnan(data.values), np.nan, values), data.offsets)


def _center_sets(
    data: Recordings, plan: Experiment, task: Task, seed: list[int]
) -> list[list[Floats]]:
    """For each k, the centers of each run."""
    normalization, rng = plan.normalization or "z", np.random.default_rng(seed)
    if task.mode == "motif":
        assert task.window is not None
        starts = motif_starts(data, task.window, max(plan.k), rng)
        windows = make_windows(data.values, starts, task.window, normalization)
    else:
        count = (
            plan.count or data.random_window_count(task.window or 1)
            if task.mode == "random"
            else None
        )
        options = WindowOptions(mode=task.mode, length=task.window, count=count)
        windows = extract(data, options, normalization, rng).windows
    if windows.size == 0:
        raise UnworkableError(
            "window", "gives only flat windows, or no motifs. Use another length."
        )
    metric = make_metric(plan.distance, windows)
    found = independent_runs(windows, plan.algorithm, metric, plan.k, plan.restarts, seed)
    return [[windows.to_user_units(run.centers) for run in runs] for runs in found]


def summarize(plan: Experiment, measured: Sequence[Floats]) -> list[Cell]:
    """The grid's cells, from the measurements in the order of `parts_of`."""
    by_row = np.concatenate(measured).reshape(-1, plan.repeats, len(plan.k), 4)
    cells = []
    for (mode, window), row in zip(plan.rows(), by_row, strict=True):
        for column, k in enumerate(plan.k):
            within, between, walk_within, walk_between = row[:, column].T
            cells.append(
                Cell(
                    mode,
                    k,
                    window,
                    float(within.mean()),
                    float(between.mean()),
                    *_mean_ratio(within, between),
                    *_mean_ratio(walk_within, walk_between),
                )
            )
    return sorted(cells, key=lambda cell: (plan.modes.index(cell.mode), plan.k.index(cell.k)))


def _mean_ratio(within: Floats, between: Floats) -> tuple[float | None, tuple[float, float] | None]:
    """The mean quotient and its 95% t interval, over the repeats in which it is defined."""
    ratios = within[between > 0] / between[between > 0]
    if len(ratios) < 2:
        return (float(ratios[0]) if len(ratios) else None), None
    mean = float(ratios.mean())
    margin = float(stdtrit(len(ratios) - 1, 0.975) * ratios.std(ddof=1) / np.sqrt(len(ratios)))
    return mean, (max(mean - margin, 0.0), mean + margin)
