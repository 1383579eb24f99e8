"""Settling a clustering request's defaults against its data, and refusing what cannot work."""

from app.analysis.parameters import Recipe, WindowOptions, given_k
from app.datasets.dataset import Dataset
from app.errors import InvalidError
from app.jobs import checks
from app.jobs.capacity import Workload, check_fit
from app.jobs.clustering.schemas import ClusteringRequest
from app.jobs.durations import in_steps
from app.jobs.inputs import Inputs
from app.jobs.pairing import check_suitability, settle_distance

_SHORTEST_SERIES = 8  # below this, warping and shifting mean nothing


def plan(request: ClusteringRequest, inputs: Inputs) -> Recipe:
    dataset, algorithm = inputs.datasets["data"], request.algorithm
    data, k = dataset.recordings, given_k(algorithm) or 1
    if request.windows.mode is None:
        checks.refuse_unchosen_columns(request.data, dataset, "set windows.mode")
    windows = _settle_windows(request.windows, dataset)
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
    checks.check_season(dataset, request.season, "season")
    if reference := inputs.datasets.get("reference"):
        checks.check_channels(reference, dataset, "reference")
        checks.check_season(reference, request.season, "reference")
    distance = settle_distance(algorithm, request.distance)
    if windows.mode != "motif" or length:
        check_suitability(algorithm, distance, objects, length or 32, data.channels)
    check_fit(Workload(data, windows, objects, algorithm, distance), inputs.settings)
    # Left to itself, `auto` picks its own ways of comparing series.
    are_vectors = dataset.kind == "points" or (
        windows.mode == "whole" and data.common_length < _SHORTEST_SERIES
    )
    is_open = algorithm.name == "auto" and request.distance is None and not are_vectors
    settled = {name: getattr(request, name) for name in Recipe.model_fields}
    normalization = request.normalization or checks.default_normalization(dataset)
    settled["distance"] = None if is_open else distance
    return Recipe.model_validate(settled | {"windows": windows, "normalization": normalization})


def _settle_windows(asked: WindowOptions, dataset: Dataset) -> WindowOptions:
    is_long = dataset.recordings.count == 1 and dataset.kind != "points"
    step = in_steps(asked.step, dataset, "windows.step")
    if step is not None and step < 1:
        raise InvalidError("windows.step", f"is {step}. Use at least 1.")
    return WindowOptions(
        mode=asked.mode or ("motif" if is_long or asked.length is not None else "whole"),
        length=in_steps(asked.length, dataset, "windows.length"),
        step=step,
        count=asked.count,
    )


def _count_objects(options: WindowOptions, dataset: Dataset, k: int) -> int:
    """The most objects that these options can give."""
    data, length = dataset.recordings, options.length
    if options.mode == "whole":
        return data.count
    if options.mode == "motif":
        return checks.count_motif_places(dataset, length, "windows.length")
    # A length that is left open is chosen later, and is never below the shortest motif.
    checks.check_length(
        dataset, checks.SHORTEST_MOTIF if length is None else length, "windows.length", max(k, 2)
    )
    available = data.window_count(length or checks.SHORTEST_MOTIF, options.step or 1)
    if not available:
        raise InvalidError(
            "windows.step", f"is {options.step}, which meets only gaps. Use a smaller one."
        )
    if (options.count or 0) > available:
        raise InvalidError(
            "windows.count", f"is {options.count}, but only {available} windows fit. Use fewer."
        )
    if options.mode == "random" and not options.count:
        return max(data.random_window_count(length or checks.SHORTEST_MOTIF), k)
    return options.count or available
