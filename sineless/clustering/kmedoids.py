"""k-medoids, by eager swaps (FasterPAM)."""

from dataclasses import replace

import numpy as np

from sineless.clustering.algorithms import KMedoids
from sineless.clustering.generalized_kmeans import DEFAULT_RESTARTS, spread_indices
from sineless.clustering.partition import Partition, around_centers, training_sample
from sineless.data.windows import Windows
from sineless.distances.metric import Metric, all_pairs
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress


def fit(
    windows: Windows,
    options: KMedoids,
    metric: Metric,
    rng: np.random.Generator,
    progress: Progress,
) -> Partition:
    k, restarts = options.k or 1, options.restarts or DEFAULT_RESTARTS
    sample, notes = training_sample(
        windows, max(int(np.clip(np.sqrt(2e11 / metric.cost), 1000, 4000)), 3 * k), rng
    )
    rows = sample.rows()
    distances = all_pairs(rows, metric, progress)

    def run(stream: np.random.Generator) -> Ints:
        return _swap(distances, spread_indices(lambda i: distances[i], len(rows), k, stream))

    medoids = min(
        parallel_map(run, rng.spawn(restarts)), key=lambda one: distances[one].min(axis=0).sum()
    )
    return replace(
        around_centers(windows, rows[medoids], metric), settings={"restarts": restarts}, notes=notes
    )


@kernel
def _swap(distances: Floats, medoids: Ints) -> Ints:
    """Take any swap that lowers the total distance, until a whole round finds none."""
    count, k = len(distances), len(medoids)
    own, first, second = np.empty(count, dtype=np.int64), np.empty(count), np.empty(count)
    losses, idle, candidate = np.empty(k), 0, 0
    while idle < count:
        if idle == 0:
            first[:], second[:] = np.inf, np.inf
            for slot in range(k):
                for i in range(count):
                    distance = distances[medoids[slot], i]
                    second[i] = min(second[i], max(first[i], distance))
                    if distance < first[i]:
                        first[i], own[i] = distance, slot
        # What the candidate gains whichever medoid goes, and what each one's going would lose.
        losses[:], gain, total = 0, 0.0, 0.0
        for i in range(count):
            distance = distances[candidate, i]
            gain, total = gain + max(first[i] - distance, 0), total + first[i]
            losses[own[i]] += max(min(distance, second[i]) - first[i], 0)
        slot = int(losses.argmin())
        idle += 1
        if gain - losses[slot] > 1e-12 * total:
            medoids[slot], idle = candidate, 0
        candidate = (candidate + 1) % count
    return medoids
