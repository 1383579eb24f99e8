"""Keogh and Lin's experiment: do restarts on one dataset agree more than two datasets do?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import stdtrit

from sineless.clustering.fitting import independent_runs
from sineless.data.generators import random_walks
from sineless.data.objects import extract
from sineless.data.options import Mode, WindowOptions
from sineless.data.recordings import Recordings, offsets_of
from sineless.data.windows import make_windows
from sineless.distances.metric import make_metric
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats
from sineless.kernels.progress import Part, Progress
from sineless.meaningfulness.options import Experiment, Matching
from sineless.meaningfulness.result import Cell, MeaningfulnessResult
from sineless.meaningfulness.task import Grid
from sineless.motifs.discovery import motif_starts
from sineless.task import Inputs, Outcome

METHOD_VERSION = 1
# Every draw has a seed of its own, so a cell's numbers do not depend on the rest of the grid.
_DATA, _REFERENCE, _WALK, _WALK_STEPS = range(4)
_OVER_NEAREST = {"nearest": np.add, "minimum": np.minimum, "maximum": np.maximum}


@dataclass(frozen=True)
class _Batch:
    """Some repeats of one mode and window, for every k."""

    mode: Mode
    window: int | None
    repeats: range


def split(grid: Grid, _inputs: Inputs) -> dict[str, Part]:
    plan, data = grid.experiment, grid.datasets["data"].recordings
    reference = grid.datasets["reference"].recordings if "reference" in grid.datasets else None
    # Each batch clusters one walk more than it has repeats, so very short ones would be wasteful.
    size = int(np.clip(np.ceil(plan.repeats / 4), 5, 25))
    batches = [
        _Batch(mode, window, range(first, min(first + size, plan.repeats)))
        for mode, window in plan.rows()
        for first in range(0, plan.repeats, size)
    ]
    # During an upgrade, the version in a part's name keeps two methods' numbers out of one result.
    return {
        f"{METHOD_VERSION} {batch.mode} {batch.window} {batch.repeats.start}-{batch.repeats.stop}": partial(
            _measure, data, reference, plan, batch
        )
        for batch in batches
    }


def _measure(
    data: Recordings,
    reference: Recordings | None,
    plan: Experiment,
    batch: _Batch,
    progress: Progress,
) -> Floats:
    """(repeats, k, 4): within and between for the data, then for a random walk in its place."""

    # Nothing is random in these, so fixed data gives the same in every repeat.
    is_fixed = plan.algorithm.name == "hierarchical" and batch.mode in ("sliding", "whole")
    reused: dict[int, list[list[Floats]]] = {}

    def cluster(recordings: Recordings, stream: int, repeat: int) -> list[list[Floats]]:
        if stream in reused:
            return reused[stream]
        found = _center_sets(
            recordings, plan, batch, [plan.seed, stream, repeat, batch.window or 0]
        )
        if is_fixed and stream != _WALK:
            reused[stream] = found
        return found

    def cluster_walk(repeat: int) -> list[list[Floats]]:
        rng = np.random.default_rng([plan.seed, _WALK_STEPS, repeat])
        return cluster(_walk_like(data, rng), _WALK, repeat)

    measured = np.empty((len(batch.repeats), len(plan.k), 4))
    others = cluster_walk(batch.repeats.start) if reference is None else []
    for row, repeat in enumerate(batch.repeats):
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
        progress((row + 1) / len(batch.repeats))
    return measured


def _walk_like(data: Recordings, rng: np.random.Generator) -> Recordings:
    """Random walks with the data's lengths, channels and gaps."""
    values = random_walks(data.channels, data.values.shape[1], rng)
    if data.count > 1:
        values -= np.repeat(values[:, data.offsets[:-1]], data.lengths, axis=1)
    return Recordings(np.where(np.isnan(data.values), np.nan, values), data.offsets)


def _center_sets(
    data: Recordings, plan: Experiment, batch: _Batch, seed: list[int]
) -> list[list[Floats]]:
    """For each k, the centers of each run."""
    normalization, rng = plan.normalization or "z", np.random.default_rng(seed)
    if batch.mode == "motif":
        assert batch.window is not None
        starts = motif_starts(data, batch.window, max(plan.k), rng)
        windows = make_windows(data.values, starts, batch.window, normalization)
    else:
        count = (
            plan.count or data.random_window_count(batch.window or 1)
            if batch.mode == "random"
            else None
        )
        options = WindowOptions(mode=batch.mode, length=batch.window, count=count)
        windows = extract(data, options, normalization, rng).windows
    if windows.size == 0:
        raise InvalidError("window", "gives only flat windows, or no motifs. Use another length.")
    metric = make_metric(plan.distance, windows)
    found = independent_runs(windows, plan.algorithm, metric, plan.k, plan.restarts, seed)
    return [[windows.to_user_units(run.centers) for run in runs] for runs in found]


def join(grid: Grid, measured: Sequence[Floats]) -> Outcome[MeaningfulnessResult]:
    """`measured` is in the order of `split`."""
    plan = grid.experiment
    by_row = np.concatenate(measured).reshape(-1, plan.repeats, len(plan.k), 4)
    cells = []
    for (mode, window), row in zip(plan.rows(), by_row, strict=True):
        for column, k in enumerate(plan.k):
            within, between, walk_within, walk_between = row[:, column].T
            ratio, interval = _mean_ratio(within, between)
            baseline, baseline_interval = _mean_ratio(walk_within, walk_between)
            cells.append(
                Cell(
                    mode=mode,
                    k=k,
                    window=window,
                    within=within.mean(),
                    between=between.mean(),
                    ratio=ratio,
                    interval=interval,
                    baseline=baseline,
                    baseline_interval=baseline_interval,
                )
            )
    cells.sort(key=lambda cell: (plan.modes.index(cell.mode), plan.k.index(cell.k)))
    return Outcome(MeaningfulnessResult(method_version=METHOD_VERSION, cells=cells, explanation=""))


def _mean_ratio(within: Floats, between: Floats) -> tuple[float | None, tuple[float, float] | None]:
    """The mean quotient and its 95% t interval, over the repeats in which it is defined."""
    ratios = within[between > 0] / between[between > 0]
    if len(ratios) < 2:
        return (float(ratios[0]) if len(ratios) else None), None
    mean = float(ratios.mean())
    margin = float(stdtrit(len(ratios) - 1, 0.975) * ratios.std(ddof=1) / np.sqrt(len(ratios)))
    return mean, (max(mean - margin, 0.0), mean + margin)


def mean_set_distance(
    first: Sequence[Floats], second: Sequence[Floats], matching: Matching
) -> float:
    """The mean of d(A, B) over every A in `first` and B in `second`."""
    distances = cdist(np.concatenate(first), np.concatenate(second))
    rows, columns = (
        offsets_of([len(centers) for centers in sets])[:-1] for sets in (first, second)
    )
    if matching == "pairwise":
        blocks = [
            b for band in np.vsplit(distances, rows[1:]) for b in np.hsplit(band, columns[1:])
        ]
        return float(np.mean([block[linear_sum_assignment(block)].sum() for block in blocks]))
    nearest = np.minimum.reduceat(distances, columns, axis=1)
    return float(_OVER_NEAREST[matching].reduceat(nearest, rows, axis=0).mean())
