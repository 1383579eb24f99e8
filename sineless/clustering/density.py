"""What the density algorithms share: roles, leftovers and a score for choosing their parameters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sineless.clustering.components import connect_lists
from sineless.clustering.partition import Partition, from_labels
from sineless.data.members import NOISE, ROLES
from sineless.data.windows import Windows
from sineless.distances.metric import Metric, nearest
from sineless.kernels.arrays import Flags, Floats, Ints


def finish(
    windows: Windows,
    labels: Ints,
    core: Flags,
    density: Floats,
    originals: Ints,
    metric: Metric,
    options: Any,
    used: dict[str, Any],
) -> Partition:
    """Leftovers are the objects that are not core and have no cluster or one to themselves.

    Ties among neighbours favour the first of equal objects, so its copies take after it.
    """
    labels, core, density = labels[originals], core[originals], density[originals]
    left_over = ~core & ((labels == NOISE) | (np.bincount(labels + 1)[labels + 1] == 1))
    roles = np.where(
        core, ROLES.index("core"), np.where(left_over, ROLES.index("noise"), ROLES.index("border"))
    )
    if options.attach_noise and left_over.any() and not left_over.all():
        members, labels = np.flatnonzero(~left_over), labels.copy()
        found = nearest(windows.take(np.flatnonzero(left_over)), windows.rows(members), metric)[0]
        labels[left_over] = labels[members[found]]
        labels = labels[originals]
    return replace(
        from_labels(windows, labels, metric),
        settings=used,
        chosen=[name for name in used if getattr(options, name) is None],
        columns={"density": density, "role": roles},
    )


def around_cores(lists: Ints, core: Flags, linked: Flags, strength: Floats | Ints) -> Ints:
    """Linked cores form the clusters. Any other object joins the core of its strongest link."""
    to_cores = linked & core[lists]
    labels = np.where(core, connect_lists(lists, to_cores & core[:, None]), NOISE)
    if len(border := np.flatnonzero(~core & to_cores.any(axis=1))):
        strongest = np.where(to_cores[border], strength[border], -np.inf).argmax(axis=1)
        labels[border] = labels[lists[border, strongest]]
    return labels


class Rating(NamedTuple):
    cleanness: float
    together: float  # the chance that two members are in one cluster


def rate(labels: Ints, neighbors: Ints) -> Rating:
    """How much a labelling divides, over how many neighbour links it cuts and objects it leaves out."""
    sizes = np.bincount(labels + 1)
    labels = np.where(sizes[labels + 1] < max(3, neighbors.shape[1] // 2), NOISE, labels)
    if not (members := labels >= 0).any():
        return Rating(-1.0, 1.0)
    shares = np.bincount(labels[members]) / members.sum()
    theirs = labels[neighbors[members]]
    cut = np.mean((theirs >= 0) & (theirs != labels[members, None]))
    left_out, together = 1 - members.mean(), float(shares @ shares)
    cleanness = (1.01 - together) * members.mean() / (cut + left_out**2 / 4 + 0.01)
    return Rating(float(cleanness), together)


def best_rated(ratings: Sequence[Rating]) -> int:
    """A division that many parameters give counts for more: a shape breaks at a thin spot for few."""
    cleanness, together = np.array(ratings).T
    alike = abs(np.log(together[:, None] / together)) < 0.03
    return int(np.argmax(cleanness * (alike & (cleanness > 0)).sum(axis=1).clip(1) ** 0.25))
