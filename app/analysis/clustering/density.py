"""What the density algorithms share: roles, leftovers and a score for choosing their parameters."""

from dataclasses import replace
from typing import Any

import numpy as np

from app.analysis.arrays import Flags, Floats, Ints
from app.analysis.clustering.partition import NOISE, Partition, from_labels
from app.analysis.distances.metric import Metric, nearest
from app.analysis.members import ROLES
from app.analysis.windows import Windows


def finish(
    windows: Windows,
    labels: Ints,
    core: Flags,
    density: Floats,
    metric: Metric,
    options: Any,
    used: dict[str, Any],
) -> Partition:
    """Leftovers are the objects that are not core and have no cluster or one to themselves."""
    left_over = ~core & ((labels == NOISE) | (np.bincount(labels + 1)[labels + 1] == 1))
    roles = np.where(
        core, ROLES.index("core"), np.where(left_over, ROLES.index("noise"), ROLES.index("border"))
    )
    if options.attach_noise and left_over.any() and not left_over.all():
        members, labels = np.flatnonzero(~left_over), labels.copy()
        found = nearest(windows.take(np.flatnonzero(left_over)), windows.rows(members), metric)[0]
        labels[left_over] = labels[members[found]]
    return replace(
        from_labels(windows, labels, metric),
        settings=used,
        chosen=[name for name in used if getattr(options, name) is None],
        columns={"density": density, "role": roles},
    )


def modularity(labels: Ints, neighbors: Ints) -> float:
    """The share of neighbour links that stay inside clusters, less what chance would keep there.

    Noise keeps none. Chance counts half, or one large true cluster would be broken up for nothing.
    """
    inside = (labels[neighbors] == labels[:, None]) & (labels >= 0)[:, None]
    shares = np.bincount(labels[labels >= 0]) / len(labels)
    return float(inside.mean() - shares @ shares / 2)
