"""How far the members of no cluster lie from the clusters."""

import numpy as np

from sineless.data.windows import Windows
from sineless.distances.metric import Metric, nearest, to_centers
from sineless.kernels.arrays import Floats, Ints


def measure_noise(
    distances: Floats, windows: Windows, centers: Floats, labels: Ints, metric: Metric
) -> None:
    """Fill in their `distances`, with that to the nearest center."""
    if len(centers) and len(noise := np.flatnonzero(labels < 0)):
        outside = windows.take(noise)
        # The search may be in single precision.
        distances[noise] = to_centers(
            outside, centers, nearest(outside, centers, metric)[0], metric
        )
