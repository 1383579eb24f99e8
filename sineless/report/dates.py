"""Steps of a series as people read them: dates where there are any."""

from typing import Literal

import numpy as np

from sineless.data.dataset import Dataset
from sineless.kernels.arrays import Ints
from sineless.report.phrases import figure
from sineless.report.thinning import spread

_Unit = Literal["D", "m", "s", "ms", "us"]
_UNITS: tuple[_Unit, ...] = ("D", "m", "s", "ms", "us")


def step_labels(dataset: Dataset, series: int, steps: Ints, coarse: bool = False) -> list[str]:
    """As exact as the times are or, if `coarse`, only as exact as it takes to tell them apart."""
    if dataset.times is None:
        return [f"{step:,}" for step in steps]
    times = dataset.times.of(series, steps)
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


def shared_time_ticks(dataset: Dataset) -> list[tuple[int, str]] | None:
    """For whole series drawn together in a small chart: the ends, if all have the same times."""
    return time_ticks(dataset, 0, 2) if shares_times(dataset) else None


def shares_times(dataset: Dataset) -> bool:
    data, times = dataset.recordings, dataset.times
    if times is None or np.ptp(data.lengths):
        return False
    ends = (times.values[times.firsts + step] for step in (0, data.offsets[1] - 1))
    return all((end == end[0]).all() for end in ends)


def span_label(dataset: Dataset, series: int, start: int, length: int) -> str:
    first, last = step_labels(dataset, series, np.array([start, start + length - 1]))
    if dataset.times is None:
        return f"steps {first} to {last}"
    return f"{first} to {last}" + " UTC" * dataset.times.utc


def duration_label(dataset: Dataset, steps: float) -> str | None:
    """How long so many steps last on average in the first series, if it has dates."""
    count = int(dataset.recordings.offsets[1])
    if dataset.times is None or dataset.times.values.dtype.kind != "M" or count < 2:
        return None
    first, last = dataset.times.of(0, np.array([0, count - 1]))
    seconds = (last - first) / np.timedelta64(1, "s") * steps / (count - 1)
    sizes = {"year": 31_557_600, "day": 86_400, "hour": 3600, "minute": 60}
    unit = next((name for name, size in sizes.items() if seconds >= 0.995 * size), "second")
    amount = figure(seconds / sizes.get(unit, 1))
    return f"{amount} {unit}" + "s" * (amount != "1")
