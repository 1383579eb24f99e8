"""Settling a clustering request's defaults against its data, and refusing what cannot work."""

from collections.abc import Mapping

from app.analysis.parameters import Recipe, WindowOptions
from app.datasets.dataset import Dataset
from app.errors import InvalidError
from app.jobs import checks
from app.jobs.clustering.schemas import ClusteringRequest

MOST_MOTIF_CHANNELS = 32
SHORTEST_MOTIF = 4


def plan(request: ClusteringRequest, inputs: Mapping[str, Dataset]) -> Recipe:
    dataset, algorithm = inputs["data"], request.algorithm
    data, k = dataset.recordings, algorithm.k or 1
    windows = request.windows.model_copy(update={"mode": _mode(request.windows, dataset)})
    if k > (objects := _count_objects(windows, dataset, k)):
        raise InvalidError(
            "algorithm.k", f"is {k}, but there are only {objects} objects. Use at most {objects}."
        )
    length = data.common_length if windows.mode == "whole" else windows.length
    width = (length or 1) * data.channels
    checks.check_center_size(k, width, "algorithm.k")
    given = (
        algorithm.init if algorithm.name == "kmeans" and isinstance(algorithm.init, list) else []
    )
    for index, center in enumerate(given):
        if length is None:
            raise InvalidError("windows.length", "is required with given centers. Add it.")
        if len(center) != width:
            raise InvalidError(
                f"algorithm.init[{index}]", f"has {len(center)} values. Give it {width}."
            )
    settled = {name: getattr(request, name) for name in Recipe.model_fields}
    normalization = request.normalization or checks.default_normalization(dataset)
    return Recipe.model_validate(settled | {"windows": windows, "normalization": normalization})


def _mode(options: WindowOptions, dataset: Dataset) -> str:
    is_long = dataset.recordings.count == 1 and dataset.kind != "points"
    return options.mode or ("motif" if is_long or options.length is not None else "whole")


def _count_objects(options: WindowOptions, dataset: Dataset, k: int) -> int:
    """The most objects that these options can give."""
    data, length = dataset.recordings, options.length
    if options.mode == "whole":
        return data.count
    if options.mode == "motif":
        return _count_motif_places(length, dataset)
    # A length that is left open is chosen later, and is never below the shortest motif.
    checks.check_length(
        dataset, SHORTEST_MOTIF if length is None else length, "windows.length", max(k, 2)
    )
    available = data.window_count(length or SHORTEST_MOTIF, options.step or 1)
    if not available:
        raise InvalidError(
            "windows.step", f"is {options.step}, which meets only gaps. Use a smaller one."
        )
    if (options.count or 0) > available:
        raise InvalidError(
            "windows.count", f"is {options.count}, but only {available} windows fit. Use fewer."
        )
    return options.count or available


def _count_motif_places(length: int | None, dataset: Dataset) -> int:
    data = dataset.recordings
    checks.refuse_points(dataset, "windows.mode")
    if data.channels > MOST_MOTIF_CHANNELS:
        raise InvalidError(
            "data",
            f"has {data.channels} channels; mode 'motif' takes {MOST_MOTIF_CHANNELS}. Send fewer.",
        )
    if length is None:
        return max(data.random_window_count(SHORTEST_MOTIF), 1)
    if length < SHORTEST_MOTIF or data.random_window_count(length) < 3:
        longest = checks.longest_length(dataset, lambda tried: data.random_window_count(tried) >= 3)
        fix = (
            f"use {SHORTEST_MOTIF} to {longest}" if longest >= SHORTEST_MOTIF else "send more data"
        )
        raise InvalidError(
            "windows.length", f"is {length}; {fix}, so that three occurrences fit without a gap."
        )
    return data.random_window_count(length)
