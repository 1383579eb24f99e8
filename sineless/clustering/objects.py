"""The objects of a finished clustering, as it saw them."""

import numpy as np

from sineless.clustering.fitted import Fitted
from sineless.data.gaps import with_bridges
from sineless.data.objects import whole_series
from sineless.data.windows import Windows, make_windows
from sineless.kernels.arrays import Ints


def clustered_windows(source: Fitted) -> tuple[Windows, Ints]:
    """With their clusters."""
    parameters, members, data = source.parameters, source.members, source.prepared.data
    normalization, length = parameters.normalization or "z", parameters.windows.length
    if length is None:
        objects = whole_series(source.prepared, normalization)
        kept = slice(None) if objects.clustered is None else objects.clustered
        return objects.windows, members["cluster"][kept]
    values = (with_bridges(data, length) if parameters.windows.mode == "motif" else data).values
    starts = data.offsets[members["series"]] + members["start"]
    windows = make_windows(values, starts, length, normalization)
    shaped = np.flatnonzero(~windows.flat & ~np.isnan(windows.energy))
    return windows.take(shaped), members["cluster"][shaped]
