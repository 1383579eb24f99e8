"""Scores of a clustering. Each is None where it is undefined. Noise is left out of all but the last two."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sineless.clustering.partition import Partition
from sineless.data.objects import resample
from sineless.data.recordings import Recordings, means_by_cell
from sineless.data.windows import Windows
from sineless.distances.metric import Metric, all_pairs
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.compiled import kernel
from sineless.kernels.forks import import_late
from sineless.significance.gaps import gap_and_diameter

_MOST_CENTERS = 1000


def affordable_sample(metric: Metric) -> int:
    """The objects whose pairs can all be compared in a moment."""
    return int(np.clip(np.sqrt(2e9 / metric.cost), 100, 2000))


def score(
    windows: Windows, found: Partition, distances: Floats, metric: Metric, rng: np.random.Generator
) -> dict[str, Any]:
    """`distances` are from each object to its center."""
    members = np.flatnonzero(found.labels >= 0) if found.labels.min(initial=0) < 0 else None
    count, most = windows.size if members is None else len(members), affordable_sample(metric)
    sample = sample_indices(count, most if count <= most else min(most, 1000), rng)
    sample = sample if members is None else members[sample]
    pairs, labels = all_pairs(windows.rows(sample), metric), found.labels[sample]
    own = (
        (found.labels, distances)
        if members is None
        else (found.labels[members], distances[members])
    )
    return {
        "silhouette": silhouette(pairs, labels),
        "dunn": dunn(pairs, labels),
        **_around_centers(found.centers, *own, metric),
        "sample_size": len(sample) if len(sample) < count else None,
    }


def silhouette(distances: Floats, labels: Ints) -> float | None:
    defined = 1 < len(np.unique(labels)) < len(labels)
    return float(silhouettes(distances, labels).mean()) if defined else None


def silhouettes(distances: Floats, labels: Ints) -> Floats:
    labels = np.unique(labels, return_inverse=True)[1]
    each = np.arange(len(labels))
    membership = csr_array((np.ones(len(labels)), (labels, each)))  # clusters may be thousands
    sizes, totals = np.bincount(labels), membership @ distances
    own = totals[labels, each] / np.maximum(sizes[labels] - 1, 1)
    totals[labels, each] = np.inf
    other = (totals / sizes[:, None]).min(axis=0)
    larger = np.maximum(own, other)
    counted = (sizes[labels] > 1) & (larger > 0) & (larger < np.inf)  # an only member scores 0
    return np.asarray(np.divide(other - own, larger, out=np.zeros(len(labels)), where=counted))


def dunn(distances: Floats, labels: Ints) -> float | None:
    """The least distance between two clusters over the greatest within one."""
    gap, widest = gap_and_diameter(distances, labels)
    return gap / widest if widest and gap < np.inf else None


def _around_centers(
    centers: Floats, labels: Ints, distances: Floats, metric: Metric
) -> dict[str, float | None]:
    k, scores = len(centers), dict[str, float | None](davies_bouldin=None, calinski_harabasz=None)
    if not 1 < k < min(len(labels), _MOST_CENTERS):
        return scores
    sizes = np.bincount(labels)
    radii, apart = np.bincount(labels, distances) / sizes, all_pairs(centers, metric)
    np.fill_diagonal(apart, np.inf)
    if apart.all():
        scores["davies_bouldin"] = float((np.add.outer(radii, radii) / apart).max(axis=1).mean())
    # It splits a sum of squares, which only these distances have.
    if metric.traits.has_sum_of_squares and (within := distances @ distances) > 1e-24:
        between = sizes @ metric.between(centers, sizes[None] @ centers / len(labels))[:, 0] ** 2
        scores["calinski_harabasz"] = float(between / (k - 1) / (within / (len(labels) - k)))
    return scores


@kernel
def sizes_and_typical(labels: Ints, distances: Floats, k: int) -> tuple[Ints, Ints]:
    """Each cluster's size, and its member nearest to the center."""
    sizes, typical = np.zeros(k, dtype=np.int64), np.zeros(k, dtype=np.int64)
    for index, label in enumerate(labels):
        if label >= 0:
            if sizes[label] == 0 or distances[index] < distances[typical[label]]:
                typical[label] = index
            sizes[label] += 1
    return sizes, typical


def against_labels(clusters: Ints, known: Sequence[Any], series: Ints) -> dict[str, float]:
    """Each member has its series' label. Those without one are left out, and noise is one group."""
    # scikit-learn takes most of a second to import, and most data has no labels.
    metrics = import_late("sklearn.metrics:")
    codes: dict[Any, int] = {None: -1}
    truth = np.array([codes.setdefault(label, len(codes)) for label in known])[series]
    truth, clusters = truth[truth >= 0], clusters[truth >= 0]
    if len(truth) < 2:
        return {}
    return {
        "ari": metrics.adjusted_rand_score(truth, clusters),
        "nmi": metrics.normalized_mutual_info_score(truth, clusters),
    }


def correlations(centers: Floats, references: Recordings, bins: Ints | None = None) -> Floats:
    """(centers, references): Pearson's, over the steps that both have. NaN if undefined.

    A center's steps are first averaged within their `bins`.
    """
    if bins is not None and len(centers):
        means = means_by_cell(centers.reshape(-1, len(bins)), bins, bins[-1] + 1)
        centers = means.reshape(*centers.shape[:2], -1)
    out = np.full((len(centers), references.count), np.nan)
    for index in range(references.count):
        series = references.series(index)
        if series.shape[1] != centers.shape[2]:
            series = resample(series, centers.shape[2])
        known = ~np.isnan(series + centers).any(axis=1, keepdims=True)
        counts = np.maximum(known.sum(axis=2, keepdims=True), 1)
        a, b = (np.where(known, x, 0) for x in (centers, series))
        a, b = ((x - x.sum(axis=2, keepdims=True) / counts) * known for x in (a, b))
        sizes = np.sqrt(np.square(a).sum(axis=(1, 2)) * np.square(b).sum(axis=(1, 2)))
        np.divide((a * b).sum(axis=(1, 2)), sizes, out=out[:, index], where=sizes > 0)
    return out
