"""What a report on clusters is about."""

from dataclasses import dataclass
from typing import Any

from sineless.clustering.result import ClusteringResult
from sineless.data.dataset import Dataset
from sineless.data.members import Members
from sineless.data.options import Mode
from sineless.task import Finished


@dataclass(frozen=True)
class Subject:
    kind: str
    dataset: Dataset
    clustering: ClusteringResult  # the result itself, or the one that it builds on
    members: Members  # of `dataset`, in the clusters of `clustering`

    @classmethod
    def of(cls, finished: Finished[Any]) -> "Subject":
        source = finished.source or finished
        return cls(
            finished.kind.name, finished.dataset, source.result, finished.members or source.members
        )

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
        whole = "point" if self.dataset.kind == "points" else "series"
        return {"motif": "occurrence", "whole": whole}.get(self.mode, "window")
