"""Steps of a series as people read them: dates where there are any."""

from dataclasses import replace
from datetime import timedelta, timezone
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sineless.data.dataset import Dataset
from sineless.data.preparation.regridding import shared_times
from sineless.data.time.durations import duration_of, steps_in_words
from sineless.data.time.times import DAY, HOUR, WEEK
from sineless.kernels.arrays import Ints
from sineless.report.subject import Subject
from sineless.report.thinning import spread

_Unit = Literal["D", "m", "s", "ms", "us"]
_UNITS: tuple[_Unit, ...] = ("D", "m", "s", "ms", "us")
# How the moments of a window are named, up to how long a window.
_CLOCKS = ((2 * DAY, "%H:%M"), (2 * WEEK, "%a"), (5 * WEEK, "day %d"), (np.inf, "%b"))


def step_labels(dataset: Dataset, series: int, steps: Ints, coarse: bool = False) -> list[str]:
    """As exact as the times are or, if `coarse`, only as exact as it takes to tell them apart."""
    if dataset.times is None:
        return [f"{step:,}" for step in steps]
    times = dataset.times.local_of(series, steps)
    if times.dtype.kind != "M":
        return [f"{time:.13g}" for time in times]
    for unit in _UNITS:
        rounded = times.astype(f"datetime64[{unit}]")
        if (rounded == times).all() or (coarse and (np.diff(rounded).astype(np.int64) > 2).all()):
            break
    return [text.replace("T", " ") for text in np.datetime_as_string(times, unit)]


def time_ticks(dataset: Dataset, series: int, most: int) -> list[tuple[int, str]] | None:
    """None without times. The steps are evenly spaced, though their times may not be."""
    if dataset.times is None:
        return None
    steps = spread(dataset.recordings.series(series).shape[1], most)
    return list(zip(steps.tolist(), step_labels(dataset, series, steps, coarse=True), strict=True))


def span_label(dataset: Dataset, series: int, start: int, length: int) -> str:
    first, last = step_labels(dataset, series, np.array([start, start + length - 1]))
    if dataset.times is None:
        return f"steps {first} to {last}" if length > 1 else f"step {first}"
    span = f"{first} to {last}" if length > 1 else first
    if (offsets := dataset.times.offsets) is None:
        return span + " UTC" * dataset.times.utc
    ends = offsets[dataset.times.firsts[series] + np.array([start, start + length - 1])]
    zones = dict.fromkeys(str(timezone(timedelta(minutes=int(ahead)))) for ahead in ends)
    return f"{span} {' to '.join(zones)}"


def center_ticks(subject: Subject, cluster: int | None = None) -> list[tuple[int, str]] | None:
    """For a small chart of a center: dates, the clock, or the time since the window began.

    They suit all clusters, unless one is named.
    """
    prepared, length = subject.prepared, subject.clustering.lengths[cluster or 0]
    dataset = prepared.dataset
    if prepared.aligned:
        block, times, *_ = prepared.aligned
        return time_ticks(replace(dataset, recordings=block, times=times), 0, 3)
    if subject.is_whole:
        is_own = subject.kind == "clustering" and shared_times(dataset)
        return time_ticks(dataset, 0, 2) if is_own else None
    if not (length and dataset.times and (lasts := duration_of(length, dataset))):
        return None
    labelled = subject.own_members["cluster"]
    rows = np.arange(len(labelled)) if cluster is None else np.flatnonzero(labelled == cluster)
    some = rows[spread(len(rows), 50)]
    series, starts = (subject.own_members[name][some] for name in ("series", "start"))
    form = next(form for longest, form in _CLOCKS if lasts <= longest)

    def labels(moments: NDArray[Any]) -> list[str]:
        return [moment.strftime(form) for moment in moments.tolist()]

    if lasts < HOUR or len(set(labels(dataset.times.local_of(series, starts)))) != 1:
        count = (
            3 if dataset.recordings.channels == 1 else 2
        )  # channels' names take some of the room
        steps = np.unique(np.arange(count) * length // count).tolist()
        return [(step, f"+{steps_in_words(step, dataset)}" if step else "0") for step in steps]
    steps = np.arange(0, length, length // 5000 + 1)
    steps = steps[
        starts[0] + steps < dataset.recordings.lengths[series[0]]
    ]  # it may be a short one
    texts = labels(dataset.times.local_of(series[0], starts[0] + steps))
    changes = [i for i, text in enumerate(texts) if i == 0 or text != texts[i - 1]]
    every = -(-len(changes) // (7 if form == "%a" else 4))
    return [(int(steps[i]), texts[i]) for i in changes[::every]]
