"""The algorithms by name, and the one entry point that runs any of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from app.analysis.clustering import kmeans
from app.analysis.clustering.partition import Partition, from_labels
from app.analysis.parameters import Algorithm, KMeans
from app.analysis.progress import Progress, portion, silent
from app.analysis.quality import silhouette
from app.analysis.sampling import sample_indices
from app.analysis.windows import Windows

K_CANDIDATES = range(2, 11)
K_SAMPLE = 1000


class Method(NamedTuple):
    fit: Callable[[Windows, Any, np.random.Generator, Progress], Partition]
    # The runs that the meaningfulness ratio compares: (windows, options, ks, runs, seed).
    independent_runs: Callable[
        [Windows, Any, Sequence[int], int, Sequence[int]], list[list[Partition]]
    ]


METHODS = {
    "kmeans": Method(kmeans.fit, kmeans.independent_runs),
}


def fit(
    windows: Windows, options: Algorithm, rng: np.random.Generator, progress: Progress = silent
) -> Partition:
    """Cluster the windows, choosing k if it is left out. Clusters come largest first."""
    if windows.size == 0:
        return from_labels(windows, np.empty(0, dtype=np.int64))
    if options.name == "auto":
        found = fit(windows, KMeans(name="kmeans", k=options.k), rng, progress)
        return replace(found, settings={"k": found.settings["k"]})
    choosing, fitting = rng.spawn(2)
    k, details, notes = options.k, {}, []
    if k is None:
        candidates = _score_each_k(windows, options, choosing, portion(progress, 0, 0.2))
        k, details = candidates[0]["k"] if candidates else 1, {"k_candidates": candidates}
        progress = portion(progress, 0.2, 1)
        if windows.size > K_SAMPLE:
            notes.append(f"k was chosen on a sample of {K_SAMPLE} objects.")
    settled = options.model_copy(update={"k": min(k, windows.size)})
    found = METHODS[options.name].fit(windows, settled, fitting, progress).largest_first()
    if len(found.centers) < k:
        notes.append(
            f"There are {len(found.centers)} clusters, not {k}, because the data has no more distinct objects."
        )
    return replace(
        found,
        settings=found.settings | {"k": k},
        chosen=["k"] * (options.k is None),
        notes=found.notes + notes,
        details=found.details | details,
    )


def _score_each_k(
    windows: Windows, options: Algorithm, rng: np.random.Generator, progress: Progress
) -> list[dict[str, Any]]:
    """The values of k that were tried on a sample, best silhouette first."""
    sample = windows.take(sample_indices(windows.size, K_SAMPLE, rng))
    rows = sample.rows()
    scored = []
    for k in (k for k in K_CANDIDATES if k < sample.size):
        found = METHODS[options.name].fit(sample, options.model_copy(update={"k": k}), rng, silent)
        score = silhouette(rows, found.labels)
        if score is not None and len(found.centers) == k:
            scored.append({"k": k, "score": score})
        progress(k / K_CANDIDATES.stop)
    return sorted(scored, key=lambda candidate: -candidate["score"])
