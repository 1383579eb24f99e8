"""Settling a motif search against its data. It is asked for as a clustering, and answers as one."""

from dataclasses import replace

from sineless.clustering.capacity import Workload
from sineless.clustering.options import ClusteringOptions
from sineless.clustering.task import Plan, settle, settle_data
from sineless.data import checks
from sineless.data.dataset import Dataset
from sineless.data.gaps import with_bridges
from sineless.data.options import WindowOptions
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange
from sineless.task import Inputs

SHORTEST_MOTIF = 4


class MotifWorkload(Workload):
    bytes_per_value = 400
    bytes_per_object = 0

    @property
    def knows_objects(self) -> bool:
        return bool(self.windows.length)


def is_asked_for(options: ClusteringOptions, inputs: Inputs) -> bool:
    dataset, windows = inputs.datasets["data"], options.windows
    if windows.mode:
        return windows.mode == "motif"
    is_long = dataset.recordings.count == 1 and dataset.kind != "points"
    return is_long or windows.length is not None or windows.has_range


def plan(options: ClusteringOptions, inputs: Inputs) -> Plan:
    draft = settle_data(options, inputs.datasets["data"], "motif")
    dataset, windows = draft.prepared.dataset, draft.parameters.windows
    if windows.max_length is not None and windows.max_length < SHORTEST_MOTIF:
        raise InvalidError(
            "windows.max_length", f"is {windows.max_length}. Use at least {SHORTEST_MOTIF}."
        )
    name = "length" if windows.min_length is None else "min_length"
    length = getattr(windows, name)
    dataset = replace(
        dataset, recordings=with_bridges(dataset.recordings, length or SHORTEST_MOTIF)
    )
    places = count_motif_places(dataset, length, f"windows.{name}", FEWEST_OCCURRENCES)
    return settle(draft, inputs, places, MotifWorkload)


def count_motif_places(dataset: Dataset, length: int | None, field: str, fewest: int) -> int:
    data = dataset.recordings
    checks.refuse_points(dataset, field)
    if length is None:
        return max(data.random_window_count(SHORTEST_MOTIF), 1)
    if length < SHORTEST_MOTIF or data.random_window_count(length) < fewest:
        longest = _longest_fitting(data, fewest)
        fix = (
            f"use {SHORTEST_MOTIF} to {longest}" if longest >= SHORTEST_MOTIF else "send more data"
        )
        raise InvalidError(
            field, f"is {length}; {fix}, so that {fewest} occurrences fit without a gap."
        )
    return data.random_window_count(length)


def allowed_lengths(data: Recordings, windows: WindowOptions) -> LengthRange:
    if windows.length:
        return LengthRange(windows.length, windows.length)
    least, most = windows.min_length or SHORTEST_MOTIF, windows.max_length or data.values.shape[1]
    # A shorter shape spans only shorter gaps, which may leave less room again.
    while (fitting := _longest_fitting(with_bridges(data, most), FEWEST_OCCURRENCES)) < most:
        most = fitting
    return LengthRange(least, max(most, least))


def _longest_fitting(data: Recordings, count: int) -> int:
    return checks.longest_length(data, lambda length: data.random_window_count(length) >= count)
