"""Returning only the clusters that are real, where their number was left to us."""

from dataclasses import replace

import numpy as np

from sineless.clustering.partition import Partition, from_labels
from sineless.data.members import NOISE, ROLES
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Ints
from sineless.significance.monte_carlo import Assessment


def real_numbers(sizes: Ints, test: Assessment) -> tuple[Ints, Ints]:
    """The real clusters, largest first once merged, and each cluster's new number, then noise's."""
    real = np.flatnonzero([bool(one.meaningful) for one in test.clusters])
    joined = np.array(
        [i if one.same_as is None else one.same_as for i, one in enumerate(test.clusters)], np.int64
    )
    real = real[np.argsort(-np.bincount(joined, sizes)[real], kind="stable")]
    numbers = np.full(len(joined), NOISE)
    numbers[real] = np.arange(len(real))
    return real, np.append(numbers[joined], NOISE)


def keep_real(
    windows: Windows, metric: Metric, found: Partition, test: Assessment
) -> tuple[Partition, Assessment]:
    """Clusters that the data does not part become one. Any other that fails becomes noise."""
    real, renumbered = real_numbers(found.sizes, test)
    if len(real) in (0, len(test.clusters)):
        return found, test
    labels = renumbered[found.labels]

    columns, details, k = dict(found.columns), dict(found.details), len(real)
    if "role" in columns:
        columns["role"] = np.where(labels == NOISE, ROLES.index("noise"), columns["role"])
    if tree := details.get("dendrogram"):
        details["dendrogram"] = tree | {"clusters": renumbered[tree["clusters"]].tolist()}
    note = (
        f"The algorithm gave {len(test.clusters)} clusters, in which the data parts {k} groups. The others "
        "were merged with them or listed with cluster -1."
    )
    if "k" in found.chosen:
        note += (
            f" Groups that overlap are merged too. To keep them, set `k` to {len(test.clusters)}."
        )
    merged = replace(
        found,
        labels=labels,
        centers=from_labels(windows, labels, metric).centers,
        settings=found.settings | ({"k": k} if "k" in found.chosen else {}),
        notes=[*found.notes, note],
        columns=columns,
        details=details,
    )
    findings = test.cluster_findings and [test.cluster_findings[index] for index in real]
    clusters = [test.clusters[index] for index in real]
    return merged, replace(test, clusters=clusters, cluster_findings=findings)
