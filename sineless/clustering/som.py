"""A self-organising map: a chain of k units, trained in batches."""

from dataclasses import replace

import numpy as np

from sineless.clustering import generalized_kmeans
from sineless.clustering.algorithms import SelfOrganizingMap
from sineless.clustering.partition import Partition, around_centers, training_sample
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Floats
from sineless.kernels.progress import Progress, tracked_map

_EPOCHS = 20


def fit(
    windows: Windows,
    options: SelfOrganizingMap,
    metric: Metric,
    rng: np.random.Generator,
    progress: Progress,
) -> Partition:
    k, restarts = options.k or 1, options.restarts or generalized_kmeans.DEFAULT_RESTARTS
    sample, notes = training_sample(windows, 20_000, rng)
    rows = sample.rows()
    apart = np.subtract.outer(np.arange(k), np.arange(k))

    def run(stream: np.random.Generator) -> tuple[float, Floats, int]:
        units = rows[stream.choice(len(rows), k, replace=False)]
        # A winner pulls its neighbours on the chain along, over a reach that shrinks to nothing.
        for reach in np.geomspace(k / 2, 0.25, _EPOCHS):
            pull = (
                np.exp(-0.5 * (apart / reach) ** 2)[:, metric.between(rows, units).argmin(axis=1)]
                + 1e-12
            )
            units = pull @ rows / pull.sum(axis=1, keepdims=True)
        return generalized_kmeans.iterate(
            sample, units, metric, 10
        )  # which also revives idle units

    units = min(tracked_map(run, rng.spawn(restarts), progress), key=lambda one: one[0])[1]
    return replace(
        around_centers(windows, units, metric), settings={"restarts": restarts}, notes=notes
    )
