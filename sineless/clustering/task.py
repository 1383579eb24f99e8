"""Settling a clustering's defaults against its data, and refusing what cannot work."""

from dataclasses import replace
from typing import Any, NamedTuple

from sineless.clustering.algorithms import Algorithm, given_k
from sineless.clustering.capacity import Workload, check_fit
from sineless.clustering.options import ClusteringOptions, Parameters
from sineless.clustering.precomputed import for_matrix
from sineless.clustering.preparing import shaped, uncut
from sineless.clustering.references import Reference, prepare_reference
from sineless.clustering.result import ClusteringResult
from sineless.data import checks
from sineless.data.dataset import FEWEST_SHAPE_STEPS, Dataset
from sineless.data.options import Mode, WindowOptions
from sineless.data.preparation.cleaning import choose_open
from sineless.data.preparation.options import Align
from sineless.data.preparation.prepared import Prepared
from sineless.data.preparation.regridding import shared_times
from sineless.data.preparation.window_steps import in_period_steps, settle_period
from sineless.data.preparation.zeros import notes_on_zeros
from sineless.distances.options import Distance, distances_that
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


class Plan(NamedTuple):
    parameters: Parameters
    prepared: Prepared
    chosen: list[str]  # the options of the preparation that the data settled
    is_on_calendar: bool  # the user said where windows start, whatever the data suggests
    reference: Reference | None = None
    is_scaling_open: bool = False  # the user left `normalization` out


def plan(options: ClusteringOptions, inputs: Inputs) -> Plan:
    draft = settle_data(options, inputs.datasets["data"], "whole")
    return settle(draft, inputs, draft.prepared.data.count, Workload)


def settle_data(options: ClusteringOptions, dataset: Dataset, default: Mode) -> Plan:
    """How the data is prepared and which pieces of it are taken."""
    options = for_matrix(options, dataset)
    if options.is_precomputed:
        return _settle_matrix(options, dataset)
    mode = options.windows.mode or default
    if options.windows.mode is None and options.align is None:
        checks.refuse_unchosen_columns(dataset, "set windows.mode")
    check_align(options.align, mode, dataset)
    chosen = choose_open(dataset, options, mode == "whole" and options.align is None)
    if isinstance(getattr(options.algorithm, "init", None), list):
        chosen.pop("transform", None)  # given centers are of the values as they are
    asked = {name: getattr(options, name) for name in Parameters.model_fields}
    parameters = Parameters.model_construct(**asked | chosen)
    prepared = uncut(dataset, parameters)
    parameters.windows = settle_period(options.windows, mode, prepared)
    notes = notes_on_zeros(prepared, chosen.get("fill"), parameters.transform)
    prepared = shaped(prepared, parameters)
    if chosen.get("align") == "stretch" and dataset.times and not shared_times(dataset):
        notes.append(
            "The series were taken for separate recordings, and compared regardless of their "
            "times. To compare them date by date, set `align` to 'dates'."
        )
    parameters.windows = in_period_steps(parameters.windows, options.windows, prepared)
    # To take gaps for gaps, or to stretch series that have no times, is no choice worth listing.
    usual = {"fill": "gap", "align": None if dataset.times else "stretch"}
    listed = [name for name, value in chosen.items() if value != usual.get(name)]
    prepared = replace(prepared, notes=(*prepared.notes, *notes))
    return Plan(
        parameters, prepared, listed, bool(options.windows.period or options.windows.origin)
    )


def _settle_matrix(options: ClusteringOptions, dataset: Dataset) -> Plan:
    asked = {name: getattr(options, name) for name in Parameters.model_fields}
    whole: dict[str, Any] = {"windows": WindowOptions(mode="whole"), "normalization": "none"}
    parameters = Parameters.model_construct(**asked | whole)
    return Plan(parameters, uncut(dataset, parameters), [], False)


def check_align(align: Align | None, mode: Mode, dataset: Dataset) -> None:
    if align and (mode != "whole" or dataset.kind == "points"):
        raise InvalidError("align", "is for a collection of whole series. Leave it out.")
    if align == "dates" and dataset.times is None:
        raise InvalidError("align", "is 'dates', but the data has no times. Use 'position'.")


def settle(draft: Plan, inputs: Inputs, objects: int, workload: type[Workload]) -> Plan:
    """All that `settle_data` left, whose windows give at most so many `objects`."""
    options, prepared, aligned = draft.parameters, draft.prepared, draft.prepared.aligned
    dataset, algorithm, windows = prepared.dataset, options.algorithm, options.windows
    data, k = aligned.data if aligned else prepared.data, given_k(algorithm) or 1
    if k > objects:
        raise InvalidError(
            "algorithm.k", f"is {k}, but there are only {objects} objects. Use at most {objects}."
        )
    is_whole = windows.mode == "whole"
    length = data.common_length if is_whole else windows.length
    checks.check_center_size(k, (length or 1) * data.channels, "algorithm.k")
    _check_given_centers(algorithm, length, data.channels)
    distance = settle_distance(algorithm, options.distance)
    if not distance.traits.takes_gaps and aligned and aligned.has_real_gaps:
        raise InvalidError(
            "distance.name",
            f"'{distance.name}' needs series that all have the same steps. Use 'euclidean', or "
            "set `align` to 'stretch'.",
        )
    check_fit(workload(data, windows, objects, algorithm, distance), inputs.limits)
    # Left to itself, `auto` picks its own ways of comparing series.
    are_vectors = dataset.kind == "points" or (is_whole and data.common_length < FEWEST_SHAPE_STEPS)
    is_open = algorithm.name == "auto" and not (options.distance or are_vectors)
    normalization = options.normalization or checks.default_normalization(dataset)
    parameters = options.model_copy(
        update={"normalization": normalization, "distance": None if is_open else distance}
    )
    draft = draft._replace(parameters=parameters, is_scaling_open=options.normalization is None)
    if reference := inputs.datasets.get("reference"):
        if parameters.is_precomputed:
            raise InvalidError(
                "reference", "does not apply to a matrix of distances. Leave it out."
            )
        checks.check_channels(reference, dataset, "reference")
        return draft._replace(reference=prepare_reference(reference, parameters, prepared))
    return draft


def settle_distance(algorithm: Algorithm, asked: Distance | None) -> Distance:
    distance = asked or Distance.model_validate({"name": algorithm.distances[0]})
    suited = algorithm.distances
    name = f"'{algorithm.name}'"
    if getattr(algorithm, "linkage", None) == "ward":
        suited, name = (
            distances_that(lambda traits: traits.has_sum_of_squares or traits.is_given),
            "Ward linkage",
        )
    if distance.name not in suited:
        raise InvalidError(
            "distance.name",
            f"'{distance.name}' does not suit {name}, which takes {', '.join(suited)}. For "
            f"'{distance.name}', use '{distance.traits.algorithm}' or 'hierarchical' with "
            "average linkage.",
        )
    return distance.model_copy(update=distance.settings)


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
