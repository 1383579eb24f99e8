"""What a report on clusters is about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sineless.clustering.other_data import prepare_new
from sineless.clustering.preparing import prepare
from sineless.clustering.result import ClusteringResult
from sineless.data.dataset import Dataset
from sineless.data.members import Members
from sineless.data.options import Mode
from sineless.data.preparation.prepared import Prepared
from sineless.report.phrases import counted, shorten
from sineless.task import Finished


def channel_label(dataset: Dataset, channel: int, most: int = 60) -> str:
    name = dataset.channel_names[channel]
    return f"ch. {name}" if name.isdigit() else shorten(name, most)


def coordinate_names(points: Dataset) -> list[str]:
    names, count = (
        (points.reading or {}).get("value_column") or [],
        int(points.recordings.lengths[0]),
    )
    if len(names) == count:
        return list(map(shorten, names))
    return [f"coordinate {index}" for index in range(count)]


def lasting(steps: int, prepared: Prepared) -> str:
    return prepared.in_words(steps) or counted(steps, "step")


@dataclass(frozen=True)
class Subject:
    finished: Finished[Any]
    dataset: Dataset
    clustering: ClusteringResult  # the result itself, or the one that it builds on
    members: Members  # of `dataset`, in the clusters of `clustering`

    @classmethod
    def of(cls, finished: Finished[Any]) -> Subject:
        source = finished.source or finished
        return cls(finished, finished.dataset, source.result, finished.members or source.members)

    @cached_property
    def prepared(self) -> Prepared:
        """The data as it was analysed."""
        finished, parameters = self.finished, self.clustering.parameters
        clustered = prepare((finished.source or finished).dataset, parameters)
        if not (finished.source and finished.kind.data):
            return clustered
        return prepare_new(self.dataset, self.clustering, clustered, finished.request)

    @cached_property
    def own_members(self) -> Members:
        """Of the prepared data."""
        windows, has_own_lengths = (
            self.clustering.parameters.windows,
            self.clustering.has_own_lengths or self.kind == "assignment",  # it lists pieces too
        )
        return self.prepared.own_members(self.members, windows, has_own_lengths)

    def channels_of(self, cluster: int) -> list[int]:
        """Those that carry it."""
        every = range(self.dataset.recordings.channels)
        return self.clustering.clusters[cluster].channels or list(every)

    @cached_property
    def leading_channels(self) -> list[int]:
        """Those that carry any cluster, the largest cluster's first."""
        carrying = (one for c in self.clustering.clusters for one in c.channels or ())
        return list(dict.fromkeys(carrying)) or list(range(self.dataset.recordings.channels))

    def channel_labels(self, channels: list[int], most: int = 60) -> list[str]:
        return [channel_label(self.dataset, one, most) for one in channels]

    def lasting(self, steps: int) -> str:
        return lasting(steps, self.prepared)

    @property
    def kind(self) -> str:
        return self.finished.kind.name

    @property
    def mode(self) -> Mode:
        assert self.clustering.parameters.windows.mode
        return self.clustering.parameters.windows.mode

    @property
    def is_whole(self) -> bool:
        return self.mode == "whole"

    @property
    def word(self) -> str:
        """What a cluster is called."""
        return "Shape" if self.kind == "rules" else "Cluster"

    @property
    def noun(self) -> str:
        """What one member is called."""
        if self.clustering.parameters.is_precomputed:
            return "object"
        whole = "point" if self.dataset.kind == "points" else "series"
        return {"motif": "occurrence", "whole": whole}.get(self.mode, "window")
