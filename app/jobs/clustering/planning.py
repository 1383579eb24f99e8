"""Settling a clustering request's defaults against its data, and refusing what cannot work."""

from collections.abc import Mapping

from app.analysis.parameters import Recipe, WindowOptions
from app.datasets.dataset import Dataset
from app.errors import InvalidError
from app.jobs import checks
from app.jobs.clustering.schemas import ClusteringRequest


def plan(request: ClusteringRequest, inputs: Mapping[str, Dataset]) -> Recipe:
    dataset, algorithm = inputs["data"], request.algorithm
    k = algorithm.k or 1
    windows, objects, length = _plan_windows(request.windows, dataset, k)
    if k > objects:
        raise InvalidError(
            "algorithm.k", f"is {k}, but there are only {objects} objects. Use at most {objects}."
        )
    width = length * dataset.recordings.channels
    checks.check_center_size(k, width, "algorithm.k")
    for index, center in enumerate(algorithm.init if isinstance(algorithm.init, list) else []):
        if len(center) != width:
            raise InvalidError(
                f"algorithm.init[{index}]", f"has {len(center)} values. Give it {width}."
            )
    settled = {name: getattr(request, name) for name in Recipe.model_fields}
    normalization = request.normalization or checks.default_normalization(dataset)
    return Recipe.model_validate(settled | {"windows": windows, "normalization": normalization})


def _plan_windows(
    options: WindowOptions, dataset: Dataset, k: int
) -> tuple[WindowOptions, int, int]:
    """The options in full, the number of objects that they give, and the objects' length."""
    data = dataset.recordings
    if options.mode is None and (data.count == 1 or options.length is not None):
        raise InvalidError("windows.mode", "is required here. Use 'sliding' or 'random'.")
    if options.mode in (None, "whole"):
        return WindowOptions(mode="whole"), data.count, data.common_length
    length = options.length
    if length is None:
        raise InvalidError("windows.length", f"is required in mode '{options.mode}'. Add it.")
    checks.check_length(dataset, length, "windows.length", max(k, 2))
    if options.mode == "sliding":
        step = options.step or 1
        if not (objects := data.window_count(length, step)):
            raise InvalidError(
                "windows.step", f"is {step}, which meets only gaps. Use a smaller one."
            )
        return options.model_copy(update={"step": step}), objects, length
    count, available = (
        options.count or max(data.random_window_count(length), k),
        data.window_count(length),
    )
    if count > available:
        raise InvalidError(
            "windows.count", f"is {count}, but only {available} windows fit. Use fewer."
        )
    return options.model_copy(update={"count": count}), count, length
