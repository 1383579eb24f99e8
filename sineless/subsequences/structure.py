"""What the test of a partition measures, in the data and in each surrogate alike."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from sineless.clustering.partition import Partition
from sineless.data.windows import Windows
from sineless.kernels.arrays import Floats, Ints
from sineless.significance.monte_carlo import MOST_SURROGATE_CENTERS

_FEWEST_MEMBERS = 3
_LEAST_SHARE = 0.02  # a few outliers always stand apart


class Structure(NamedTuple):
    """One value per cluster; 0 for those too small to tell."""

    isolation: Floats  # deviations between it and its nearest neighbours
    tightness: Floats  # the objects' energy over its members' scatter
    overall_tightness: float
    outlines: Floats  # the means of the members, centered and of unit norm
    centers: Floats  # of the largest clusters only, in the user's units


def measure_structure(windows: Windows, found: Partition) -> Structure:
    rows, labels, k = windows.rows(), found.labels, len(found.centers)
    groups = [rows[labels == label] for label in range(k)]
    means = np.array(
        [g.mean(axis=0) if len(g) else c for g, c in zip(groups, found.centers, strict=True)]
    )
    means = means.reshape(k, windows.width)
    sizes = np.array([len(group) for group in groups], dtype=np.int64)
    scatter = np.array(
        [np.square(group - mean).sum() for group, mean in zip(groups, means, strict=True)]
    )
    large = np.flatnonzero(
        sizes >= max(_FEWEST_MEMBERS, min(_LEAST_SHARE * len(rows), len(rows) / (4 * k or 1)))
    )
    energy = np.square(rows - rows.mean()).sum(axis=1).mean() if len(rows) else 0.0
    floor = 1e-9 * energy + 1e-300

    tightness = np.zeros(k)
    tightness[large] = energy / (scatter[large] / (sizes[large] - 1) + floor)
    overall = (
        energy / (scatter[large].sum() / (sizes[large] - 1).sum() + floor) if len(large) else 0.0
    )
    outlines = means - means.mean(axis=1, keepdims=True)
    outlines /= np.linalg.norm(outlines, axis=1, keepdims=True) + 1e-300
    centers = _largest_centers(windows, found)
    return Structure(_isolation(groups, means, large), tightness, float(overall), outlines, centers)


def _largest_centers(windows: Windows, found: Partition) -> Floats:
    return windows.to_user_units(found.centers[:MOST_SURROGATE_CENTERS].reshape(-1, windows.width))


def _isolation(groups: list[Floats], means: Floats, large: Ints) -> Floats:
    isolation = np.zeros(len(groups))
    for a, distances in zip(large, cdist(means[large], means[large]), strict=True):
        neighbours = [b for b in large[np.argsort(distances)] if b != a][:3]
        isolation[a] = min((_separation(groups[a], groups[b]) for b in neighbours), default=0)
    return isolation


def _separation(first: Floats, second: Floats) -> float:
    """Deviations between two groups along the line through their means; 0 with no valley between."""
    line = second.mean(axis=0) - first.mean(axis=0)
    places = []
    for group, end, sign in ((first, 0, 1), (second, line @ line, -1)):
        offsets = group - group.mean(axis=0)
        # Each member is left out of its own mean, or noise in many dimensions would separate them.
        own_pull = np.square(offsets).sum(axis=1) / (len(group) - 1)
        places.append(end + offsets @ line + sign * own_pull)
    low, high = places[0].mean(), places[1].mean()
    everyone = np.concatenate(places)
    at_low, between, at_high = (
        np.count_nonzero(abs(everyone - spot) <= (high - low) / 6)
        for spot in (low, (low + high) / 2, high)
    )
    if between >= 0.4 * min(at_low, at_high):  # arcs of one ring are far apart too
        return 0.0
    spread = np.sqrt((places[0].var(ddof=1) + places[1].var(ddof=1)) / 2)
    return float((high - low) / (spread + 1e-3 * (high - low)))
