"""Settling a meaningfulness request against its data, and refusing what cannot work."""

import numpy as np

from app.analysis.parameters import Experiment, Mode, WindowOptions
from app.datasets.dataset import Dataset
from app.errors import InvalidError
from app.jobs import checks
from app.jobs.capacity import Workload, check_fit
from app.jobs.durations import in_steps
from app.jobs.inputs import Inputs
from app.jobs.meaningfulness.schemas import MeaningfulnessRequest
from app.jobs.pairing import check_suitability, settle_distance

_LEAST_COUNTED = 500  # a run on fewer objects takes about as long


def plan(request: MeaningfulnessRequest, inputs: Inputs) -> Experiment:
    own = inputs.datasets["data"]
    if "modes" not in request.model_fields_set:
        checks.refuse_unchosen_columns(request.data, own, "set `modes`")
    windows = dict.fromkeys(in_steps(window, own, "window") for window in request.window)
    request = request.model_copy(update={"window": list(windows)})
    distance = settle_distance(request.algorithm, request.distance)
    data, size = own.recordings, 0
    for name, dataset in inputs.datasets.items():
        checks.check_channels(dataset, own, name)
        values = dataset.recordings.values
        if (np.nanmin(values, axis=1) == np.nanmax(values, axis=1)).all():
            raise InvalidError(
                name, "is constant, so there is nothing to cluster. Send values that vary."
            )
        if "whole" in request.modes and dataset.recordings.common_length != data.common_length:
            raise InvalidError(name, f"needs series of the data's length, {data.common_length}.")
        for mode, window in request.rows():
            objects = _count_objects(request, name, dataset, mode, window)
            check_suitability(
                request.algorithm, distance, objects, window or data.common_length, data.channels
            )
            options = WindowOptions(mode=mode, length=window)
            work = Workload(dataset.recordings, options, objects, request.algorithm, distance, True)
            check_fit(work, inputs.settings)
            size += len(request.k) * request.restarts * max(objects, _LEAST_COUNTED)
    _check_grid(size // len(inputs.datasets), request.repeats, inputs.settings.max_grid_size)
    settled = {name: getattr(request, name) for name in Experiment.model_fields}
    normalization = request.normalization or checks.default_normalization(own)
    return Experiment.model_validate(
        settled | {"normalization": normalization, "distance": distance}
    )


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
        return checks.count_motif_places(dataset, window, "window")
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
