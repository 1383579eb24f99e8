"""Finding known shapes in a new recording."""

import numpy as np

from sineless.clustering.partition import groups
from sineless.data.recordings import Recordings
from sineless.data.windows import Windows
from sineless.kernels.arrays import Ints
from sineless.motifs.scan import separation
from sineless.motifs.search import separated, unseparated
from sineless.motifs.spacing import local_maxima, schedule_intervals
from sineless.motifs.view import make_view, unit


def find_matches(data: Recordings, known: Windows, labels: Ints) -> Ints:
    """Starts of the windows that are about as like a cluster's average as its own members are."""
    length, values = known.length, separated(data)
    if values.shape[1] < length:
        return np.empty(0, dtype=np.int64)
    original, view = make_view(known.values, length, length), make_view(values, length, length)
    shapes, floors = [], []
    for members in groups(labels):
        rows = original.rows(known.starts[members[:: len(members) // 500 + 1]])
        shapes.append(unit(rows.sum(axis=0)))
        # Left out of the average, a member shows what a newcomer can expect.
        own = np.sum(rows * unit(rows.sum(axis=0) - rows), axis=1) if len(rows) > 1 else np.ones(1)
        shortfall = 1.1 * (1 - np.quantile(own, 0.02, method="lower"))
        floors.append(max(1 - max(shortfall, 2 * (1 - np.median(own)), 0.02), 0.6 * np.median(own)))
    across, floor = np.array(shapes).T, np.array(floors, dtype=np.float32)
    products = (rows @ across for _, rows in view.chunks())
    best = np.concatenate([np.where(one > floor, one, 0).max(axis=1) for one in products])
    peaks, gains = local_maxima(best, 0.0), np.zeros(len(best))
    gains[peaks] = (
        best[peaks] - floor.min()
    ) ** 2  # one good match is worth more than two poor ones
    return unseparated(data, schedule_intervals(gains, separation(length) - length // 20))
