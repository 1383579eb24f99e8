"""Settling a clustering's defaults against its data, and refusing what cannot work."""

from typing import Any

from sineless.clustering.algorithms import Algorithm, given_k
from sineless.clustering.capacity import Workload, check_fit
from sineless.clustering.options import ClusteringOptions, Parameters
from sineless.clustering.result import ClusteringResult
from sineless.data import checks
from sineless.data.dataset import FEWEST_SHAPE_STEPS, Dataset
from sineless.data.durations import in_steps
from sineless.data.options import Mode, TimedWindows, WindowOptions
from sineless.distances.options import DEFAULT_BAND, Distance, distances_that
from sineless.errors import InvalidError
from sineless.task import DATA_HELP, Finished, Inputs, JobKind

_EXAMPLES: dict[str, Any] = {
    "default": {
        "summary": "Find the shapes that recur in a long series",
        "value": {"data": {"generate": {"kind": "cbf", "joined": True}}},
    },
    "nothing": {
        "summary": "A random walk, in which nothing recurs",
        "value": {"data": {"generate": {"kind": "random_walk", "length": 3000}}},
    },
    "sliding": {
        "summary": "Sliding windows give sine waves, whatever the data",
        "value": {
            "data": {"generate": {"kind": "cbf", "joined": True}},
            "windows": {"mode": "sliding", "length": 128},
            "algorithm": {"name": "kmeans", "k": 3},
        },
    },
    "collection": {
        "summary": "Group a collection of series",
        "value": {"data": {"generate": {"kind": "cbf"}}},
    },
    "points": {
        "summary": "Group plain vectors",
        "value": {"data": {"points": [[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]]}},
    },
}
KIND = JobKind(
    "clustering",
    "Cluster series or their windows",
    "sineless.cluster",
    ClusteringOptions,
    ClusteringResult,
    _EXAMPLES,
    data={
        "data": DATA_HELP,
        "reference": "Series to correlate each center with, such as a climate index.",
    },
)


def plan(options: ClusteringOptions, inputs: Inputs) -> Parameters:
    dataset = inputs.datasets["data"]
    windows = settle_windows(options.windows, dataset, "whole")
    return settle(options, inputs, windows, dataset.recordings.count, Workload)


def settle_windows(asked: TimedWindows, dataset: Dataset, default: Mode) -> WindowOptions:
    if asked.mode is None:
        checks.refuse_unchosen_columns(dataset, "set windows.mode")
    step = in_steps(asked.step, dataset, "windows.step")
    if step is not None and step < 1:
        raise InvalidError("windows.step", f"is {step}. Use at least 1.")
    length = in_steps(asked.length, dataset, "windows.length")
    return WindowOptions(mode=asked.mode or default, length=length, step=step, count=asked.count)


def settle(
    options: ClusteringOptions,
    inputs: Inputs,
    windows: WindowOptions,
    objects: int,
    workload: type[Workload],
) -> Parameters:
    """All but the `windows`, which give at most so many `objects`."""
    dataset, algorithm = inputs.datasets["data"], options.algorithm
    data, k = dataset.recordings, given_k(algorithm) or 1
    if k > objects:
        raise InvalidError(
            "algorithm.k", f"is {k}, but there are only {objects} objects. Use at most {objects}."
        )
    is_whole = windows.mode == "whole"
    length = data.common_length if is_whole else windows.length
    checks.check_center_size(k, (length or 1) * data.channels, "algorithm.k")
    _check_given_centers(algorithm, length, data.channels)
    checks.check_season(dataset, options.season, "season")
    if reference := inputs.datasets.get("reference"):
        checks.check_channels(reference, dataset, "reference")
        checks.check_season(reference, options.season, "reference")
    distance = settle_distance(algorithm, options.distance)
    check_fit(workload(data, windows, objects, algorithm, distance), inputs.limits)
    # Left to itself, `auto` picks its own ways of comparing series.
    are_vectors = dataset.kind == "points" or (is_whole and data.common_length < FEWEST_SHAPE_STEPS)
    is_open = algorithm.name == "auto" and options.distance is None and not are_vectors
    return Parameters(
        normalization=options.normalization or checks.default_normalization(dataset),
        distance=None if is_open else distance,
        seed=options.seed,
        windows=windows,
        algorithm=algorithm,
        season=options.season,
        verdict=options.verdict,
    )


def settle_distance(algorithm: Algorithm, asked: Distance | None) -> Distance:
    distance = asked or Distance.model_validate({"name": algorithm.distances[0]})
    suited = algorithm.distances
    name = f"'{algorithm.name}'"
    if getattr(algorithm, "linkage", None) == "ward":
        suited, name = distances_that(lambda traits: traits.has_sum_of_squares), "Ward linkage"
    if distance.name not in suited:
        raise InvalidError(
            "distance.name",
            f"'{distance.name}' does not suit {name}, which takes {', '.join(suited)}. For "
            f"'{distance.name}', use '{distance.traits.algorithm}' or 'hierarchical' with "
            "average linkage.",
        )
    if distance.traits.has_band and distance.band is None:
        return Distance(name=distance.name, band=DEFAULT_BAND)
    return distance


def _check_given_centers(algorithm: Algorithm, length: int | None, channels: int) -> None:
    given = getattr(algorithm, "init", None)
    for index, center in enumerate(given if isinstance(given, list) else []):
        if length is None:
            raise InvalidError("windows.length", "is required with given centers. Add it.")
        if len(center) != length * channels:
            raise InvalidError(
                f"algorithm.init[{index}]",
                f"has {len(center)} values. Give it {length * channels}.",
            )


def source_clustering(inputs: Inputs) -> Finished[ClusteringResult]:
    """The clustering that a follow-up builds on."""
    assert inputs.source
    if not inputs.source.result.clusters:
        raise InvalidError("job_id", "names a job that found no clusters. Give one that did.")
    return inputs.source
