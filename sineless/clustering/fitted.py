"""A finished clustering, in the form in which later tasks apply it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sineless.clustering.options import Parameters
from sineless.clustering.preparing import prepare
from sineless.clustering.result import ClusteringResult
from sineless.data.members import Members
from sineless.data.preparation.prepared import Prepared
from sineless.kernels.arrays import Floats
from sineless.task import Finished


@dataclass(frozen=True)
class Fitted:
    prepared: Prepared
    result: ClusteringResult
    members: Members  # of the prepared data

    @classmethod
    def of(cls, source: Finished[ClusteringResult]) -> Fitted:
        result = source.result
        prepared = prepare(source.dataset, result.parameters)
        windows, has_own_lengths = result.parameters.windows, result.has_own_lengths
        return cls(prepared, result, prepared.own_members(source.members, windows, has_own_lengths))

    @property
    def parameters(self) -> Parameters:
        return self.result.parameters

    @cached_property
    def centers(self) -> Floats:
        """(clusters, channels * length), in the user's units, of clusters that have one length."""
        centers = np.array([one.center for one in self.result.clusters], np.float64)
        return centers.reshape(len(centers), -1)
