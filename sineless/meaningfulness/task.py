"""Settling the experiment's grid against its data, and refusing what cannot work."""

from typing import Any, NamedTuple

import numpy as np

from sineless.clustering.capacity import Workload, check_fit
from sineless.clustering.task import settle_distance
from sineless.data import checks
from sineless.data.dataset import Dataset
from sineless.data.options import Mode, WindowOptions
from sineless.data.preparation.cleaning import cleaned
from sineless.data.time.durations import in_steps
from sineless.errors import InvalidError
from sineless.meaningfulness.options import Experiment, ExperimentOptions
from sineless.meaningfulness.result import MeaningfulnessResult
from sineless.motifs.task import MotifWorkload, count_motif_places
from sineless.task import DATA_HELP, Inputs, JobKind

_LEAST_COUNTED = 500  # a run on fewer objects takes about as long
_EXAMPLES: dict[str, Any] = {
    "walk": {
        "summary": "A random walk against other random walks, on a small grid",
        "value": {
            "data": {"generate": {"kind": "random_walk", "length": 2000}},
            "k": [3, 5],
            "window": [16, 32],
            "repeats": 10,
        },
    }
}
KIND = JobKind(
    "meaningfulness",
    "Run the paper's experiment",
    "sineless.meaningfulness",
    ExperimentOptions,
    MeaningfulnessResult,
    _EXAMPLES,
    data={
        "data": DATA_HELP,
        "reference": "The unrelated data to compare with. Default: a fresh random walk of the "
        "data's length in each repeat.",
    },
    is_checked_by_value=True,
)


class Grid(NamedTuple):
    experiment: Experiment
    datasets: dict[str, Dataset]  # prepared


def plan(options: ExperimentOptions, inputs: Inputs) -> Grid:
    if options.is_precomputed or any(one.kind == "distances" for one in inputs.datasets.values()):
        raise InvalidError("data", "is a matrix of distances, but the experiment needs series.")
    if "modes" not in options.model_fields_set:
        checks.refuse_unchosen_columns(inputs.datasets["data"], "set `modes`")
    # The paper's protocol takes the values as they are, so nothing is chosen for it.
    own = cleaned(inputs.datasets["data"], options).dataset
    datasets = inputs.datasets | {"data": own}
    windows = dict.fromkeys(in_steps(window, own, "window") for window in options.window)
    options = options.model_copy(update={"window": list(windows)})
    distance = settle_distance(options.algorithm, options.distance)
    data, size = own.recordings, 0
    for name, dataset in datasets.items():
        checks.check_channels(dataset, own, name)
        values = dataset.recordings.values
        if (np.nanmin(values, axis=1) == np.nanmax(values, axis=1)).all():
            raise InvalidError(
                name, "is constant, so there is nothing to cluster. Send values that vary."
            )
        if "whole" in options.modes and dataset.recordings.common_length != data.common_length:
            raise InvalidError(name, f"needs series of the data's length, {data.common_length}.")
        for mode, window in options.rows():
            objects = _count_objects(options, name, dataset, mode, window)
            workload = MotifWorkload if mode == "motif" else Workload
            taken = WindowOptions(mode=mode, length=window)
            work = workload(dataset.recordings, taken, objects, options.algorithm, distance, True)
            check_fit(work, inputs.limits)
            size += len(options.k) * options.restarts * max(objects, _LEAST_COUNTED)
    _check_grid(size // len(inputs.datasets), options.repeats, inputs.limits.max_grid_size)
    settled = {name: getattr(options, name) for name in Experiment.model_fields}
    normalization = options.normalization or checks.default_normalization(own)
    settled |= {"normalization": normalization, "distance": distance}
    return Grid(Experiment.model_validate(settled), datasets)


def _check_grid(size_per_repeat: int, repeats: int, limit: int) -> None:
    if size_per_repeat * repeats > limit:
        most = limit // size_per_repeat
        fix = f"Set `repeats` to {most}" if most else "Send less data"
        raise InvalidError(
            "repeats",
            f"the grid's runs would cluster {size_per_repeat * repeats:,} objects in all; the limit "
            f"is {limit:,}. {fix}, or list fewer `k`, `window` or `modes`.",
        )


def _count_objects(
    grid: Experiment, name: str, dataset: Dataset, mode: Mode, window: int | None
) -> int:
    data, k = dataset.recordings, max(grid.k)
    checks.check_center_size(k * grid.restarts, (window or data.common_length) * data.channels, "k")
    if window is None:
        if data.count < k:
            raise InvalidError(
                "k", f"goes up to {k}, but `{name}` has {data.count} series. Lower it."
            )
        return data.count
    checks.check_length(dataset, window, "window", max(k, 2), name)
    if mode == "motif":
        return count_motif_places(dataset, window, "window", fewest=3)
    if mode == "random":
        count, most = grid.count or data.random_window_count(window), data.window_count(window)
        if not k <= count <= most:
            raise InvalidError(
                "count",
                f"would be {count} random windows of length {window} from `{name}`. "
                f"Set it to between {k} (the largest k) and {most}.",
            )
        return count
    return data.window_count(window)
