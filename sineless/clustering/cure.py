"""CURE: clusters are told by scattered representatives, drawn a little towards their middle.

A sample is split into partitions that are clustered part of the way, outliers are dropped, and what
is left is merged to k. Every object then joins its nearest representative.
"""

from dataclasses import replace

import numpy as np

from sineless.clustering.algorithms import Cure
from sineless.clustering.partition import Partition, from_labels, training_sample
from sineless.data.windows import Windows, squared_distance
from sineless.distances.metric import Metric, nearest
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress

_SAMPLE, _PARTITION = 3000, 750
_REPRESENTATIVES, _SHRINK = 10, 0.3


def fit(
    windows: Windows, options: Cure, metric: Metric, rng: np.random.Generator, progress: Progress
) -> Partition:
    k = options.k or 1
    sample, notes = training_sample(windows, _SAMPLE, rng)
    rows = sample.rows()
    parts = np.array_split(rng.permutation(len(rows)), -(-len(rows) // _PARTITION))

    def part_way(part: Ints) -> Ints:
        return part[_merge(rows[part], np.arange(len(part)), max(len(part) // 3, k))[0]]

    owners = np.empty(len(rows), dtype=np.int64)
    owners[np.concatenate(parts)] = np.concatenate(parallel_map(part_way, parts))
    # Outliers merge slowly: drop the groups that are still tiny, now and again shortly before the end.
    for least, target in ((2, 4 * k), (len(rows) // (20 * k), k)):
        large = np.bincount(owners)[owners] >= least
        if len(np.unique(owners[large])) >= k and large.mean() > 0.5:
            rows, owners = rows[large], owners[large]
        owners, representatives = _merge(rows, np.unique(owners, return_inverse=True)[1], target)
    labels = (
        nearest(windows, representatives.reshape(-1, windows.width), metric, progress)[0]
        // _REPRESENTATIVES
    )
    return replace(from_labels(windows, labels, metric), notes=notes)


@kernel
def _merge(rows: Floats, labels: Ints, target: int) -> tuple[Ints, Floats]:
    """Merge the closest groups down to `target`. Returns the labels and the groups' representatives."""
    count = int(labels.max()) + 1
    representatives = np.empty((count * _REPRESENTATIVES, rows.shape[1]))
    used, alive = np.empty(count, dtype=np.int64), np.ones(count, dtype=np.bool_)
    gaps = np.full((count, count), np.inf)
    for group in range(count):
        used[group] = _represent(rows[labels == group], representatives, group)
        _measure(representatives, used, alive, group, group, gaps)
    closest = np.array([gaps[group].argmin() for group in range(count)])
    for remaining in range(count, 1, -1):
        a = int(np.array([gaps[group, closest[group]] for group in range(count)]).argmin())
        b = closest[a]
        if remaining <= target and gaps[a, b] > 1e-20:  # equal objects are never left apart
            break
        for i in range(len(labels)):
            labels[i] = a if labels[i] == b else labels[i]
        alive[b], gaps[b], gaps[:, b] = False, np.inf, np.inf
        used[a] = _represent(rows[labels == a], representatives, a)
        _measure(representatives, used, alive, a, count, gaps)
        for group in range(count):
            if alive[group] and (group == a or closest[group] == a or closest[group] == b):
                closest[group] = gaps[group].argmin()
            elif gaps[group, a] < gaps[group, closest[group]]:
                closest[group] = a
    return labels, representatives.reshape(count, -1)[alive]


@kernel
def _represent(members: Floats, out: Floats, group: int) -> int:
    """Each representative is the member farthest from those before. Spare places repeat some."""
    middle = np.zeros((1, members.shape[1]))
    for i in range(len(members)):
        for column in range(members.shape[1]):
            middle[0, column] += members[i, column] / len(members)
    reach = np.array([squared_distance(members, i, middle, 0) for i in range(len(members))])
    for place in range(_REPRESENTATIVES):
        far = int(reach.argmax())
        for column in range(members.shape[1]):
            value = members[far, column]
            out[group * _REPRESENTATIVES + place, column] = value + _SHRINK * (
                middle[0, column] - value
            )
        for i in range(len(members)):
            distance = squared_distance(members, i, members, far)
            reach[i] = min(reach[i], distance) if place else distance
    return min(len(members), _REPRESENTATIVES)


@kernel
def _measure(
    representatives: Floats, used: Ints, alive: Flags, group: int, others: int, gaps: Floats
) -> None:
    for other in range(others):
        if alive[other] and other != group:
            least = np.inf
            for i in range(group * _REPRESENTATIVES, group * _REPRESENTATIVES + used[group]):
                for j in range(other * _REPRESENTATIVES, other * _REPRESENTATIVES + used[other]):
                    least = min(least, squared_distance(representatives, i, representatives, j))
            gaps[group, other] = gaps[other, group] = least
