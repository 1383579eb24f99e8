"""k-means with restarts. Euclidean distance has a fast path of its own."""

from collections.abc import Sequence

import numpy as np

from app.analysis.clustering import alternation
from app.analysis.clustering.lloyd import Problem, is_split, lloyd, prepare
from app.analysis.clustering.partition import Partition
from app.analysis.clustering.seeding import random_objects, spread_objects
from app.analysis.distances.metric import Metric
from app.analysis.parameters import KMeans
from app.analysis.progress import Progress, portion, silent, tracked_map
from app.analysis.windows import Windows, squared_distances


def fit(
    windows: Windows, options: KMeans, metric: Metric, rng: np.random.Generator, progress: Progress
) -> Partition:
    if metric.name != "euclidean":
        return alternation.fit(windows, options, metric, rng, progress)
    given = isinstance(options.init, list)
    restarts = options.restarts or (1 if given else alternation.DEFAULT_RESTARTS)
    options = options.model_copy(update={"init": options.init or "k-means++"})
    problem = prepare(windows)
    streams = rng.spawn(restarts)

    def error(run: Partition) -> float:
        return float(squared_distances(windows, run.centers, run.labels).sum())

    if restarts == 1:
        best = _run(problem, options, streams[0], progress)
    elif is_split(windows):  # one at a time, so that only the best run's labels are held
        stages = (portion(progress, i / restarts, (i + 1) / restarts) for i in range(restarts))
        best = min(map(lambda s, p: _run(problem, options, s, p), streams, stages), key=error)
    else:
        runs = tracked_map(lambda stream: _run(problem, options, stream, silent), streams, progress)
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
    problem = prepare(windows) if metric.name == "euclidean" else None
    found = []
    for k in ks:
        one = options.model_copy(
            update={"k": min(k, windows.size), "init": options.init or "random", "restarts": 1}
        )
        rng = np.random.default_rng([*seed, k])
        found.append(
            [
                _run(problem, one, rng, silent)
                if problem
                else fit(windows, one, metric, rng, silent)
                for _ in range(runs)
            ]
        )
    return found


def _run(
    problem: Problem, options: KMeans, rng: np.random.Generator, progress: Progress
) -> Partition:
    assert options.k is not None
    if isinstance(options.init, list):
        start = problem.windows.from_user_units(np.array(options.init))
    else:
        choose = random_objects if options.init == "random" else spread_objects
        start = choose(problem.windows, options.k, rng)
    centers, labels, passes = lloyd(
        problem, start, options.max_iterations, options.tolerance, progress
    )
    return Partition(labels, centers, details={"iterations": passes})
