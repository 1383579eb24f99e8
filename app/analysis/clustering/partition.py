"""What every clustering algorithm returns."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from app.analysis.arrays import Floats, Ints
from app.analysis.parallel import spans
from app.analysis.windows import Windows

NOISE = -1


@dataclass(frozen=True)
class Partition:
    labels: Ints  # one per object; every center has members
    centers: Floats  # (clusters, width), in the windows' own units
    settings: dict[str, Any] = field(default_factory=dict)  # parameters that were left open
    chosen: list[str] = field(default_factory=list)  # those of them that came from the data
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)  # facts about the fit, for the result

    @property
    def sizes(self) -> Ints:
        labels = self.labels if self.labels.min(initial=0) >= 0 else self.labels[self.labels >= 0]
        return np.bincount(labels, minlength=len(self.centers))

    def largest_first(self) -> "Partition":
        order = np.argsort(-self.sizes, kind="stable")
        renumbered = np.append(np.argsort(order), NOISE)
        return replace(self, labels=renumbered[self.labels], centers=self.centers[order])


def from_labels(windows: Windows, labels: Ints) -> Partition:
    """Each center is its members' mean. Labels are renumbered so that none is unused."""
    present = np.unique(labels[labels >= 0])
    labels = np.where(labels < 0, NOISE, np.searchsorted(present, labels))
    sums = np.zeros((len(present) + 1, windows.width))
    for first, end in spans(windows.size, (1 << 20) // windows.width + 1):
        np.add.at(sums, labels[first:end], windows.rows(np.arange(first, end)))
    return Partition(labels, sums[:-1] / np.bincount(labels[labels >= 0])[:, None])
