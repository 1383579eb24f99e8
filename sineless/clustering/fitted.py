"""A finished clustering, in the form in which later tasks apply it."""

from typing import NamedTuple

import numpy as np

from sineless.clustering.options import Parameters
from sineless.clustering.task import source_clustering
from sineless.data.members import Members
from sineless.data.objects import whole_series
from sineless.data.recordings import Recordings
from sineless.data.seasons import without_season
from sineless.data.windows import Windows, make_windows
from sineless.kernels.arrays import Floats, Ints
from sineless.task import Inputs


class Fitted(NamedTuple):
    data: Recordings
    parameters: Parameters
    centers: Floats  # (clusters, channels * length), in the user's units
    members: Members

    @classmethod
    def of(cls, inputs: Inputs) -> "Fitted":
        source = source_clustering(inputs)
        centers = np.array([np.ravel(one.center) for one in source.result.clusters], np.float64)
        return cls(source.dataset.recordings, source.result.parameters, centers, source.members)


def clustered_windows(source: Fitted) -> tuple[Windows, Ints]:
    """Its objects, as it saw them, and their clusters."""
    parameters, members = source.parameters, source.members
    data, normalization = (
        without_season(source.data, parameters.season),
        parameters.normalization or "z",
    )
    if parameters.windows.length is None:
        objects = whole_series(data, normalization, data.common_length)
        return objects.windows, members["cluster"][
            slice(None) if objects.clustered is None else objects.clustered
        ]
    windows = make_windows(
        data.values,
        data.offsets[members["series"]] + members["start"],
        parameters.windows.length,
        normalization,
    )
    shaped = np.flatnonzero(~windows.flat)
    return windows.take(shaped), members["cluster"][shaped]
