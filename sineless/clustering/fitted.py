"""A finished clustering, in the form in which later tasks apply it."""

from typing import NamedTuple

import numpy as np

from sineless.clustering.options import Parameters
from sineless.clustering.preparing import prepare
from sineless.clustering.result import ClusteringResult
from sineless.data.members import Members
from sineless.data.preparation.prepared import Prepared
from sineless.kernels.arrays import Floats
from sineless.task import Finished


class Fitted(NamedTuple):
    prepared: Prepared
    parameters: Parameters
    centers: Floats  # (clusters, channels * length), in the user's units
    members: Members  # of the prepared data

    @classmethod
    def of(cls, source: Finished[ClusteringResult]) -> Fitted:
        parameters = source.result.parameters
        centers = np.array([one.center for one in source.result.clusters], np.float64)
        prepared = prepare(source.dataset, parameters)
        members = prepared.own_members(source.members, parameters.windows)
        return cls(prepared, parameters, centers.reshape(len(centers), -1), members)
