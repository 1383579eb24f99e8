"""The algorithms by name, and the entry points that run any of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from app.analysis.clustering import (
    alternation,
    auto,
    birch,
    cure,
    dbscan,
    hierarchical,
    kmeans,
    kmedoids,
    mixture,
    shared_neighbors,
    som,
)
from app.analysis.clustering.partition import Partition, from_labels
from app.analysis.distances.metric import Metric, all_pairs
from app.analysis.parameters import Algorithm, given_k, takes_k, with_k
from app.analysis.progress import Progress, portion, silent
from app.analysis.quality import affordable_sample, silhouette
from app.analysis.sampling import sample_indices
from app.analysis.windows import Windows

_K_CANDIDATES = range(2, 11)


class Method(NamedTuple):
    fit: Callable[[Windows, Any, Metric, np.random.Generator, Progress], Partition]
    by_center: bool = False  # every object is in the cluster of its nearest center
    chooses_k: bool = False  # otherwise, k is chosen by silhouette
    # Its own way to make the runs of the paper's experiment; see `independent_runs`.
    runs: Callable[..., list[list[Partition]]] | None = None


METHODS = {
    "auto": Method(auto.fit, chooses_k=True),
    "kmeans": Method(kmeans.fit, by_center=True, runs=kmeans.independent_runs),
    "hierarchical": Method(hierarchical.fit, runs=hierarchical.independent_runs),
    "em": Method(mixture.fit),
    "som": Method(som.fit, by_center=True),
    "kmedoids": Method(kmedoids.fit, by_center=True),
    "kshape": Method(alternation.fit, by_center=True),
    "birch": Method(birch.fit, by_center=True),
    "cure": Method(cure.fit),
    "dbscan": Method(dbscan.fit),
    "jarvis_patrick": Method(shared_neighbors.fit),
    "snn": Method(shared_neighbors.fit),
}


def fit(
    windows: Windows,
    options: Algorithm,
    metric: Metric,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> Partition:
    """Cluster the windows, choosing what is left open. Clusters come largest first."""
    method, (choosing, fitting) = METHODS[options.name], rng.spawn(2)
    k, details, notes = given_k(options), {}, []
    chosen = ["k"] if takes_k(options) and k is None else []
    if windows.size < 2:
        method, k = Method(_all_in_one), k or (1 if chosen else None)
    elif chosen and not method.chooses_k:
        sample = windows.take(
            sample_indices(windows.size, min(affordable_sample(metric), 1000), choosing)
        )
        candidates = _score_each_k(sample, options, metric, choosing, portion(progress, 0, 0.2))
        k, details = candidates[0]["k"] if candidates else 1, {"k_candidates": candidates}
        progress = portion(progress, 0.2, 1)
        if sample.size < windows.size:
            notes.append(f"k was chosen on a sample of {sample.size} objects.")
    settled = with_k(options, min(k, windows.size) or 1) if k else options
    found = method.fit(windows, settled, metric, fitting, progress).largest_first()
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
        details=found.details | details,
    )


def _all_in_one(windows: Windows, _options: Any, metric: Metric, *_: Any) -> Partition:
    return from_labels(windows, np.zeros(windows.size, dtype=np.int64), metric)


def _score_each_k(
    sample: Windows,
    options: Algorithm,
    metric: Metric,
    rng: np.random.Generator,
    progress: Progress,
) -> list[dict[str, Any]]:
    """The values of k that were tried, best silhouette first."""
    distances, scored = all_pairs(sample.rows(), metric), []
    for k in (k for k in _K_CANDIDATES if k < sample.size):
        found = METHODS[options.name].fit(sample, with_k(options, k), metric, rng, silent)
        score = silhouette(distances, found.labels)
        if score is not None and len(found.centers) == k:
            scored.append({"k": k, "score": score})
        progress(k / _K_CANDIDATES.stop)
    return sorted(scored, key=lambda candidate: -candidate["score"])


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
    if own := METHODS[options.name].runs:
        return own(windows, options, metric, ks, runs, seed)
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
