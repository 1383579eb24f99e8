"""k-means with restarts. Euclidean distance has a fast path of its own."""

from collections.abc import Sequence

import numpy as np

from sineless.clustering import generalized_kmeans
from sineless.clustering.algorithms import KMeans
from sineless.clustering.lloyd import Prepared, is_split, lloyd, prepare
from sineless.clustering.partition import Partition
from sineless.clustering.seeding import random_objects, spread_objects
from sineless.data.windows import Windows, squared_distances
from sineless.distances.metric import Metric
from sineless.kernels.progress import Progress, portion, silent, tracked_map


def fit(
    windows: Windows, options: KMeans, metric: Metric, rng: np.random.Generator, progress: Progress
) -> Partition:
    if not metric.traits.is_plain:
        return generalized_kmeans.fit(windows, options, metric, rng, progress)
    given = isinstance(options.init, list)
    restarts = options.restarts or (1 if given else generalized_kmeans.DEFAULT_RESTARTS)
    options = options.model_copy(update={"init": options.init or "k-means++"})
    prepared = prepare(windows)
    streams = rng.spawn(restarts)

    def error(run: Partition) -> float:
        return float(squared_distances(windows, run.centers, run.labels).sum())

    if restarts == 1:
        best = _run(prepared, options, streams[0], progress)
    elif is_split(windows):  # one at a time, so that only the best run's labels are held
        stages = (portion(progress, i / restarts, (i + 1) / restarts) for i in range(restarts))
        best = min(
            map(lambda s, p: _run(prepared, options, s, p), streams, stages, strict=True),
            key=error,
        )
    else:
        runs = tracked_map(
            lambda stream: _run(prepared, options, stream, silent), streams, progress
        )
        best = min(runs, key=error)
    best.settings.update(restarts=restarts, init=options.init)
    return best


def independent_runs(
    windows: Windows,
    options: KMeans,
    metric: Metric,
    ks: Sequence[int],
    runs: int,
    seed: Sequence[int],
) -> list[list[Partition]]:
    """For each k, `runs` single runs from random centers, as in the paper's experiment."""
    prepared = prepare(windows) if metric.traits.is_plain else None
    found = []
    for k in ks:
        one = options.model_copy(
            update={"k": min(k, windows.size), "init": options.init or "random", "restarts": 1}
        )
        rng = np.random.default_rng([*seed, k])
        found.append(
            [
                _run(prepared, one, rng, silent)
                if prepared
                else fit(windows, one, metric, rng, silent)
                for _ in range(runs)
            ]
        )
    return found


def _run(
    prepared: Prepared, options: KMeans, rng: np.random.Generator, progress: Progress
) -> Partition:
    assert options.k is not None
    if isinstance(options.init, list):
        start = prepared.windows.from_user_units(np.array(options.init))
    else:
        choose = random_objects if options.init == "random" else spread_objects
        start = choose(prepared.windows, options.k, rng)
    centers, labels, passes = lloyd(
        prepared, start, options.max_iterations, options.tolerance, progress
    )
    return Partition(labels, centers, details={"iterations": passes})
