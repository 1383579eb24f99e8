"""Settling a motif search against its data. It is asked for as a clustering, and answers as one."""

from dataclasses import replace

from sineless.clustering.capacity import Workload
from sineless.clustering.options import ClusteringOptions
from sineless.clustering.task import Plan, settle, settle_data
from sineless.data import checks
from sineless.data.dataset import Dataset
from sineless.data.gaps import with_bridges
from sineless.errors import InvalidError
from sineless.task import Inputs

SHORTEST_MOTIF = 4
MOST_MOTIF_CHANNELS = 32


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
    return is_long or windows.length is not None


def plan(options: ClusteringOptions, inputs: Inputs) -> Plan:
    draft = settle_data(options, inputs.datasets["data"], "motif")
    dataset, length = draft.prepared.dataset, draft.parameters.windows.length
    dataset = replace(
        dataset, recordings=with_bridges(dataset.recordings, length or SHORTEST_MOTIF)
    )
    places = count_motif_places(dataset, length, "windows.length")
    return settle(draft, inputs, places, MotifWorkload)


def count_motif_places(dataset: Dataset, length: int | None, field: str) -> int:
    data = dataset.recordings
    checks.refuse_points(dataset, field)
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
            field, f"is {length}; {fix}, so that three occurrences fit without a gap."
        )
    return data.random_window_count(length)
