"""How sure each object's cluster is, and which one comes next."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from sineless.clustering.partition import Partition, Voters, groups
from sineless.clustering.voting import tally
from sineless.data.members import NOISE
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import parallel_map, spans

_BUDGET = 5e8  # multiplications, within the bounds on the members that are compared with
_FEWEST_LANDMARKS, _MOST_LANDMARKS = 64, 1000
_FAR = 3  # times a cluster's mean distance
_BY_MARGIN = 0.1  # its part beside a vote, in which it ranks those that every voter agrees on


def with_confidence(
    windows: Windows, metric: Metric, found: Partition, by_center: bool
) -> Partition:
    """Adds the columns `confidence` and `runner_up`. Noise has only the latter."""
    labels = found.labels
    if len(found.centers) < 2:
        confidence, runner_up = np.ones(len(labels)), np.full(len(labels), NOISE)
    else:
        own, margins, runner_up = _margins(windows, metric, found, by_center or bool(found.voters))
        confidence = _from_margins(margins, labels)
        if found.voters:
            share, rival = _from_voters(found.voters, labels)
            confidence = (1 - _BY_MARGIN) * share + _BY_MARGIN * confidence
            runner_up = np.where(rival == NOISE, runner_up, rival)
        # An outlier is nearer to one cluster than to the others, but hardly belongs to it.
        usual = np.bincount(labels + 1, own) / np.maximum(np.bincount(labels + 1), 1)
        confidence *= np.square(np.minimum((_FAR * usual[labels + 1] + 1e-9) / (own + 1e-300), 1))
    confidence = np.where(labels == NOISE, np.nan, confidence.clip(0, 1))
    return replace(
        found, columns=found.columns | {"confidence": confidence, "runner_up": runner_up}
    )


def _from_voters(voters: Voters, labels: Ints) -> tuple[Floats, Ints]:
    """The share of the vote that each object's cluster gets, and the next cluster if any gets some."""
    votes = labels[voters.objects]
    weights = voters.weights * (votes != NOISE)
    weights /= weights.sum(axis=1, keepdims=True) + 1e-300
    rival, support = tally(votes, weights, labels)
    return (weights * (votes == labels[:, None])).sum(axis=1), np.where(
        support > 1e-3, rival, NOISE
    )


def _from_margins(margins: Floats, labels: Ints) -> Floats:
    """The posterior of two normal groups that lie at plus and minus a cluster's mean margin.

    Unlike a ratio of distances, it means the same in any number of dimensions.
    """
    codes = labels + 1
    sizes = np.maximum(np.bincount(codes), 1)
    means = np.bincount(codes, margins) / sizes
    squares = np.square(margins - means[codes])
    variances = (np.bincount(codes, squares) + squares.mean()) / sizes  # a small one borrows
    return np.asarray(expit(2 * margins * (np.abs(means) / (variances + 1e-300))[codes]))


def _margins(
    windows: Windows, metric: Metric, found: Partition, by_center: bool
) -> tuple[Floats, Floats, Ints]:
    """How far each object is from its cluster, how much farther from the next, and which that is."""
    if by_center:
        rows, owners = found.centers, np.arange(len(found.centers))
        objects = np.full(len(rows), -1)
    else:
        objects = _landmarks(found.labels, _BUDGET / (windows.size * metric.cost))
        rows, owners = windows.rows(objects), found.labels[objects]

    def measure(span: tuple[int, int]) -> tuple[Floats, Floats, Ints]:
        distances = metric.between(windows.rows(np.arange(*span)), rows)
        return _two_nearest(
            distances, owners, found.labels[slice(*span)], objects - span[0] * (objects >= 0)
        )

    size = int(np.clip(metric.tile**2 // len(rows), 32, (1 << 17) // windows.width + 1))
    own, margins, rivals = zip(*parallel_map(measure, spans(windows.size, size)), strict=True)
    return np.concatenate(own), np.concatenate(margins), np.concatenate(rivals)


def _landmarks(labels: Ints, affordable: float) -> Ints:
    """Members from all over the largest clusters, in proportion but at least two of each."""
    count = int(np.clip(affordable, _FEWEST_LANDMARKS, _MOST_LANDMARKS))
    clusters = groups(np.where(labels < count // 2, labels, NOISE))
    share = count / sum(map(len, clusters))
    picked = (np.linspace(0, len(one) - 1, max(int(share * len(one)), 2)) for one in clusters)
    return np.unique(
        np.concatenate([one[at.astype(int)] for one, at in zip(clusters, picked, strict=True)])
    )


@kernel
def _two_nearest(
    distances: Floats, owners: Ints, labels: Ints, selves: Ints
) -> tuple[Floats, Floats, Ints]:
    """A column is the row that `selves` names. An object with no fellow to compare has no margin."""
    nearest, margins, rivals = (
        np.zeros(len(labels)),
        np.zeros(len(labels)),
        np.full(len(labels), -1),
    )
    for row, label in enumerate(labels):
        own = other = np.inf
        for column, owner in enumerate(owners):
            distance = distances[row, column]
            if owner == label and selves[column] != row:
                own = min(own, distance)
            elif owner != label and distance < other:
                other, rivals[row] = distance, owner
        if max(own, other) < np.inf:
            nearest[row], margins[row] = own, other - own
    return nearest, margins, rivals
