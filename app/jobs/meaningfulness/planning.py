"""Settling a meaningfulness request against its data, and refusing what cannot work."""

from collections.abc import Mapping

from app.analysis.parameters import Experiment, Mode
from app.datasets.dataset import Dataset
from app.errors import InvalidError
from app.jobs import checks
from app.jobs.meaningfulness.schemas import MeaningfulnessRequest


def plan(request: MeaningfulnessRequest, inputs: Mapping[str, Dataset]) -> Experiment:
    data = inputs["data"].recordings
    for name, dataset in inputs.items():
        if (channels := dataset.recordings.channels) != data.channels:
            raise InvalidError(
                name, f"has {channels} channels. Give it {data.channels}, like the data."
            )
        if "whole" in request.modes and dataset.recordings.common_length != data.common_length:
            raise InvalidError(name, f"needs series of the data's length, {data.common_length}.")
        for mode, window in request.rows():
            _check_row(request, name, dataset, mode, window)
    settled = {name: getattr(request, name) for name in Experiment.model_fields}
    normalization = request.normalization or checks.default_normalization(inputs["data"])
    return Experiment.model_validate(settled | {"normalization": normalization})


def _check_row(
    grid: Experiment, name: str, dataset: Dataset, mode: Mode, window: int | None
) -> None:
    data, k = dataset.recordings, max(grid.k)
    checks.check_center_size(k * grid.restarts, (window or data.common_length) * data.channels, "k")
    if window is None:
        if data.count < k:
            raise InvalidError(
                "k", f"goes up to {k}, but `{name}` has {data.count} series. Lower it."
            )
        return
    checks.check_length(dataset, window, "window", max(k, 2), name)
    if mode == "random":
        count, most = grid.count or data.random_window_count(window), data.window_count(window)
        if not k <= count <= most:
            raise InvalidError(
                "count",
                f"would be {count} random windows of length {window} from `{name}`. "
                f"Set it to between {k} (the largest k) and {most}.",
            )
