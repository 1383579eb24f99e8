"""Running any algorithm, and choosing k for those that do not choose it themselves."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sineless.clustering.algorithms import Algorithm, given_k, takes_k, with_k
from sineless.clustering.options import Parameters
from sineless.clustering.partition import (
    Division,
    Partition,
    best_first,
    by_size,
    from_labels,
)
from sineless.clustering.scores import affordable_sample, silhouette
from sineless.data.windows import Windows
from sineless.distances.blend import Blend
from sineless.distances.euclidean import Euclidean
from sineless.distances.lockstep import Lockstep
from sineless.distances.metric import Metric, all_pairs, make_metric
from sineless.distances.options import DEFAULT_BAND
from sineless.distances.precomputed import Precomputed
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.forks import import_late
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.progress import Progress, portion, silent

_K_CANDIDATES = range(2, 11)


def _is_open(parameters: Parameters) -> bool:
    is_auto = parameters.algorithm.name == "auto"
    return is_auto and parameters.distance is None and parameters.windows.mode == "whole"


def is_blended(parameters: Parameters) -> bool:
    """Left to itself, `auto` blends several distances over whole series, unless their steps meet."""
    return _is_open(parameters) and parameters.align in (None, "stretch")


def metric_for(parameters: Parameters, windows: Windows, meets_gaps: bool = False) -> Metric:
    """It `meets_gaps` if other rows than the windows' own will have some."""
    is_open, by_shape = _is_open(parameters), parameters.normalization == "z"
    if is_blended(parameters):
        return Blend(windows, DEFAULT_BAND, by_shape)
    metric = (
        Lockstep(windows) if is_open and by_shape else make_metric(parameters.distance, windows)
    )
    if meets_gaps or windows.has_gaps:
        return Shared(windows, metric, parameters.normalization or "z")
    return metric


def fit(
    windows: Windows,
    options: Algorithm,
    metric: Metric,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> Partition:
    """Cluster the windows, choosing what is left open. Clusters come largest first."""
    if isinstance(metric, Shared) and options.needs_vectors:
        points = metric.as_points(windows)
        placed = fit(points, options, Euclidean(points), rng, progress)
        note = f"'{options.name}' takes no gaps, so it grouped points that lie as far apart as the series do."
        centers = from_labels(windows, placed.labels, metric).centers
        return replace(placed, centers=centers, notes=[*placed.notes, note])
    if (
        isinstance(metric, Precomputed)
        and options.chooses_k
        and (known := metric.as_points(windows))
    ):
        placed = fit(known, options, Euclidean(known), rng, progress)  # as for any such points
        return replace(placed, centers=from_labels(windows, placed.labels, metric).centers)
    method, (choosing, fitting) = _module(options).fit, rng.spawn(2)
    k, offered, rate, notes = given_k(options), list[Division](), None, []
    chosen = ["k"] if takes_k(options) and k is None else []
    if windows.size < 2:
        method, k = _all_in_one, k or (1 if chosen else None)
    elif chosen and not options.chooses_k:
        sample = windows.take(
            sample_indices(windows.size, min(affordable_sample(metric), 1000), choosing)
        )
        offered, rate = _try_each_k(
            windows, sample, options, metric, choosing, portion(progress, 0, 0.2)
        )
        k = offered[0].k if offered else 1
        progress = portion(progress, 0.2, 1)
        if sample.size < windows.size:
            notes.append(f"k was chosen on a sample of {sample.size} objects.")
    settled = with_k(options, min(k, windows.size) or 1) if k else options
    found: Partition = method(windows, settled, metric, fitting, progress).largest_first()
    if k and 0 < len(found.centers) < k:
        notes.append(
            f"There are {len(found.centers)} clusters, not {k}, because the algorithm found "
            "no more distinct objects."
        )
    return replace(
        found,
        settings=found.settings | ({"k": k} if k else {}),
        chosen=found.chosen + chosen,
        notes=found.notes + notes,
        rate=found.rate or rate,
        divisions=found.divisions
        or [one._replace(labels=found.labels) for one in offered[:1]] + offered[1:],
    )


def _module(options: Algorithm) -> Any:
    """Imported on first use, so that a call loads only the libraries that it needs."""
    return import_late(f"sineless.clustering.{options.module}:")


def _all_in_one(windows: Windows, _options: Any, metric: Metric, *_: Any) -> Partition:
    return from_labels(windows, np.zeros(windows.size, dtype=np.int64), metric)


def _try_each_k(
    windows: Windows,
    sample: Windows,
    options: Algorithm,
    metric: Metric,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[list[Division], Callable[[Ints], float]]:
    """Best silhouette first. Each is fitted on the sample, and the rest join the nearest center."""
    distances, fits, scores = all_pairs(sample.rows(), metric), [], []
    sampled = np.searchsorted(windows.starts, sample.starts)
    for k in (k for k in _K_CANDIDATES if k < sample.size):
        found = _module(options).fit(sample, with_k(options, k), metric, rng, silent)
        score = silhouette(distances, found.labels)
        if score is not None and len(found.centers) == k:
            fits.append(found)
            scores.append(score)
        progress(k / _K_CANDIDATES.stop)
    each = np.empty((len(fits), windows.size), dtype=np.int64)
    if fits and sample.size < windows.size:
        each = _nearest_of_each(windows, [one.centers for one in fits], metric)
    for labels, one in zip(each, fits, strict=True):
        labels[sampled] = one.labels
    divisions = best_first(list(map(Division, map(by_size, each), scores, strict=True)))
    return divisions, lambda labels: silhouette(distances, labels[sampled]) or 0


def _nearest_of_each(windows: Windows, sets: list[Floats], metric: Metric) -> Ints:
    """(sets of centers, windows). One pass serves all, since reading the windows costs most."""
    centers, ends = np.vstack(sets), np.cumsum([len(one) for one in sets])[:-1]

    def search(span: tuple[int, int]) -> Ints:
        distances = metric.between(windows.rows(np.arange(*span)), centers)
        return np.array([one.argmin(axis=1) for one in np.hsplit(distances, ends)])

    return np.hstack(parallel_map(search, spans(windows.size, (1 << 17) // windows.width + 1)))


def independent_runs(
    windows: Windows,
    options: Algorithm,
    metric: Metric,
    ks: Sequence[int],
    runs: int,
    seed: Sequence[int],
) -> list[list[Partition]]:
    """For each k, the runs that the meaningfulness ratio compares.

    An algorithm without random starts would agree with itself exactly, so each of its runs sees
    another four fifths of the objects.
    """
    if own := getattr(_module(options), "independent_runs", None):
        return list(own(windows, options, metric, ks, runs, seed))
    restarts = hasattr(options, "restarts")
    single = options.model_copy(update={"restarts": 1}) if restarts else options

    def run(k: int, rng: np.random.Generator) -> Partition:
        seen = (
            windows
            if restarts
            else windows.take(sample_indices(windows.size, -(-4 * windows.size // 5), rng))
        )
        found = fit(seen, with_k(single, k), metric, rng)
        found = (
            found if len(found.centers) else from_labels(seen, np.zeros_like(found.labels), metric)
        )
        return replace(found, centers=found.centers[:k])  # of a density algorithm's, the k largest

    return [[run(k, rng) for rng in np.random.default_rng([*seed, k]).spawn(runs)] for k in ks]
