"""What every clustering algorithm returns."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from app.analysis.arrays import Floats, Ints

NOISE = -1


@dataclass(frozen=True)
class Partition:
    labels: Ints  # one per object; every center has members
    centers: Floats  # (clusters, width), in the windows' own units
    settings: dict[str, Any] = field(default_factory=dict)  # parameters that were left open
    details: dict[str, Any] = field(default_factory=dict)  # facts about the fit, for the result

    @property
    def sizes(self) -> Ints:
        labels = self.labels if self.labels.min(initial=0) >= 0 else self.labels[self.labels >= 0]
        return np.bincount(labels, minlength=len(self.centers))

    def largest_first(self) -> "Partition":
        order = np.argsort(-self.sizes, kind="stable")
        renumbered = np.append(np.argsort(order), NOISE)
        return replace(self, labels=renumbered[self.labels], centers=self.centers[order])
