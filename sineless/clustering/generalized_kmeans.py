"""Generalised k-means: assign and move the centers under any distance. k-Shape is one case of it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sineless.clustering.algorithms import KMeans, KShape
from sineless.clustering.partition import Partition, around_centers, groups, training_sample
from sineless.data.windows import Windows
from sineless.distances.metric import Metric, nearest
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress, tracked_map

DEFAULT_RESTARTS = 3


def fit(
    windows: Windows,
    options: KMeans | KShape,
    metric: Metric,
    rng: np.random.Generator,
    progress: Progress,
) -> Partition:
    k, init = options.k or 1, getattr(options, "init", None) or "k-means++"
    restarts = options.restarts or (1 if isinstance(init, list) else DEFAULT_RESTARTS)
    passes = getattr(options, "max_iterations", 100)
    sample, notes = training_sample(
        windows, max(int(np.clip(3e7 / metric.cost, 2000, 50_000)), 20 * k), rng
    )

    def run(stream: np.random.Generator) -> tuple[float, Floats, int]:
        if isinstance(init, list):
            start = windows.from_user_units(np.array(init))
        elif init == "random":
            start = sample.rows(stream.choice(sample.size, k, replace=False))
        else:
            start = sample.rows(
                spread_indices(
                    lambda i: nearest(sample, sample.rows(np.array([i])), metric)[1],
                    sample.size,
                    k,
                    stream,
                )
            )
        return iterate(sample, start, metric, passes)

    _, centers, used = min(tracked_map(run, rng.spawn(restarts), progress), key=lambda one: one[0])
    settings = {"restarts": restarts} | ({"init": init} if options.name == "kmeans" else {})
    found = around_centers(windows, centers, metric)
    return replace(found, settings=settings, notes=notes, details={"iterations": used})


def spread_indices(
    distances_to: Callable[[int], Floats], count: int, k: int, rng: np.random.Generator
) -> Ints:
    """k-means++ under any distance. Fewer than k come back when all the rest equal a chosen one."""
    chosen = [int(rng.integers(count))]
    weights = distances_to(chosen[0]) ** 2
    same = 1e-20 * weights.max()
    while len(chosen) < k and weights.max() > max(same, 1e-26):
        chosen.append(int(rng.choice(count, p=weights / weights.sum())))
        weights = np.minimum(weights, distances_to(chosen[-1]) ** 2)
    return np.array(chosen)


def iterate(
    windows: Windows, centers: Floats, metric: Metric, passes: int
) -> tuple[float, Floats, int]:
    """The least error that was seen, its centers, and the passes that were made."""
    best, before = (np.inf, centers), np.full(windows.size, -1)
    # Averages of aligned or rescaled shapes need not lower the error, so a run can circle for ever.
    wanted, may_circle = len(centers), metric.traits.aligns or windows.has_gaps
    for used in range(passes + 1):
        centers = _without_twins(centers, metric)
        labels, distances = nearest(windows, centers, metric)
        error = float(np.sum(distances**metric.traits.error_power))
        sizes = np.bincount(labels, minlength=wanted)
        stalled = may_circle and used > 2 and error > best[0] * (1 - 1e-4)
        if used and (error < best[0] or not may_circle):
            best = (error, centers)
        if stalled or used == passes or (labels == before).all():
            break
        for empty in np.flatnonzero(sizes == 0):
            distances[np.bincount(labels, minlength=len(centers))[labels] < 2] = 0
            if distances.max() > 1e-9:
                labels[distances.argmax()] = empty
        # A cluster that was just revived starts from its only member.
        pairs = [
            (m, centers[c] if len(m) > 1 else windows.rows(m)[0])
            for c, m in enumerate(groups(labels))
            if len(m)
        ]
        centers = np.array(
            parallel_map(lambda pair: metric.center(windows.rows(pair[0]), pair[1]), pairs)
        )
        before = labels
    return best[0], best[1], used


def _without_twins(centers: Floats, metric: Metric) -> Floats:
    """Two centers that differ only by rounding would share out the same copies."""
    apart = metric.between(centers, centers)
    return centers.compress(~np.tril(apart <= 1e-9 * apart.max() + 1e-13, -1).any(axis=1), axis=0)
