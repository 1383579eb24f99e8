"""How far out a newcomer may lie, and still belong to a cluster."""

import numpy as np

from sineless.clustering.fitted import Fitted
from sineless.clustering.partition import groups
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Floats, Ints

_SLACK = 1.25  # a newcomer may lie this much farther out than any member did
_MEMBERS_TRIED = 50


def cluster_limits(distances: Floats, labels: Ints) -> Floats:
    """Per cluster. One with few members has not shown its spread, so it gets at least the usual."""
    usual = 1.5 * np.median(distances[labels >= 0])
    return np.array(
        [max(_SLACK * distances[one].max(initial=0), usual) + 1e-9 for one in groups(labels)]
    )


def limits_on_own_steps(
    rows: Floats, clusters: Ints, source: Fitted, known: Windows, labels: Ints, metric: Metric
) -> Floats:
    """How far out a cluster's members lie on just the span that each row has.

    Part of a shape may be mostly noise, as the winter is for a product that sells in summer.
    """
    has_value, members = ~np.isnan(rows), groups(labels)
    spans = np.column_stack([clusters, has_value.argmax(axis=1), has_value[:, ::-1].argmax(axis=1)])
    _, examples, kinds = np.unique(spans, axis=0, return_index=True, return_inverse=True)

    def limit(row: int) -> float:
        some = members[clusters[row]]
        seen = known.to_user_units(known.rows(some[:: len(some) // _MEMBERS_TRIED + 1].copy()))
        seen[:, ~has_value[row]] = np.nan
        seen = seen[~np.isnan(seen).all(axis=1)].reshape(-1, metric.channels, known.length)
        if not len(seen):
            return 0
        parts = windows_of_rows(seen, source.parameters.normalization or "z").in_units_of(known)
        center = known.from_user_units(source.centers[clusters[row], None])
        return float(_SLACK * metric.between(parts.rows(), center).max())

    return np.array(list(map(limit, examples)))[kinds]


def limits_in_other_years(rows: Floats, centers: Floats, limits: Floats, metric: Metric) -> Floats:
    """Halfway from the members' limits to a shape that has nothing to do with the row.

    Members share their year's chance events with their center, which another year does not.
    """
    order = np.random.default_rng(0).permutation(metric.length)
    unrelated = centers.reshape(len(centers), -1, metric.length)[..., order].reshape(centers.shape)
    return np.maximum(limits, (limits + metric.paired(rows, unrelated)) / 2)
