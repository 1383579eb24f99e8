"""Sorting occurrences into shapes, when they may be shifted or a little stretched."""

import itertools

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from sineless.distances import dtw
from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.parallel import parallel_map
from sineless.motifs.spacing import FEWEST_OCCURRENCES
from sineless.motifs.view import View, unit

RESOLUTION = 128
_STRETCHES: Floats = np.geomspace(1.03**-6, 1.03**6, 13)
_MOST_SHAPES = 24
_ALIKE = 0.1  # the squared distance of two shapes that correlate at 0.95


def aligned_distances(view: View, positions: Ints) -> Floats:
    """Between every two occurrences, at their best shift and stretch.

    Three distances see different things, so this is their geometric mean: Euclidean, DTW, and DTW
    on the slopes.
    """
    variants = unit(view.sample(positions[:, None].astype(np.float64), _STRETCHES))
    channels, width = len(view.values), view.width

    def slopes(rows: Singles) -> Singles:
        split, lag = rows.reshape(len(rows), channels, width), min(2, width - 1)
        return unit((split[..., lag:] - split[..., :-lag]).reshape(len(rows), -1))

    def from_all_to(around: Ints) -> Floats:
        rows, aligned = _align(variants, view.rows(around))
        straight = np.linalg.norm(rows - aligned, axis=1)
        warped = dtw.paired_singles(rows, aligned, channels, width // 8)
        on_slopes = dtw.paired_singles(slopes(rows), slopes(aligned), channels, width // 12)
        return np.asarray((straight * warped) ** 0.375 * on_slopes**0.25, dtype=np.float64)

    distances = np.array(parallel_map(from_all_to, view.nearby(positions, width // 2)))
    np.fill_diagonal(distances, 0)
    return np.asarray(np.minimum(distances, distances.T))


def _align(variants: Singles, shifted: Singles) -> tuple[Singles, Singles]:
    """For each occurrence, its best stretch, and the other's best shift to go with it."""
    each = np.arange(len(variants))
    products = (variants.reshape(-1, shifted.shape[1]) @ shifted.T).reshape(*variants.shape[:2], -1)
    variant = products.max(axis=2).argmax(axis=1)
    rows, products = variants[each, variant], products[each, variant]
    best = products.argmax(axis=1)
    # Between samples too, or where the samples happen to fall would split a clean shape.
    before, after = np.maximum(best - 1, 0), np.minimum(best + 1, len(shifted) - 1)
    step = (
        shifted[np.where(products[each, before] > products[each, after], before, after)]
        - shifted[best]
    )
    share = ((rows - shifted[best]) * step).sum(axis=1) / (np.square(step).sum(axis=1) + 1e-20)
    return rows, unit(shifted[best] + np.clip(share, 0, 1)[:, None] * step)


def group(distances: Floats, owners: Ints, k: int | None) -> Ints:
    """Labels from Ward's tree, with -1 for strays. Without k: the most groups that are all distinct."""
    count = len(distances)
    labels = np.zeros(count, dtype=np.int64)
    if count < 2 or k == 1:
        return labels
    tree = linkage(squareform(distances, checks=False), "ward")
    cuts = cut_tree(tree).T[::-1]  # cuts[i] has i + 1 groups
    for cut in cuts[1 : max(_MOST_SHAPES, 2 * (k or 0))]:
        large = np.flatnonzero(np.bincount(cut) >= FEWEST_OCCURRENCES)
        cut = np.where(np.isin(cut, large), np.searchsorted(large, cut), -1)
        if len(large) == k:
            return np.asarray(cut)
        finer = k is None and len(large) > labels.max() + 1
        if finer and np.mean(cut < 0) < 0.25 and min(_margins(distances, owners, cut).values()) > 1:
            labels = cut
    return labels if k is None else np.asarray(cuts[min(k, count) - 1])


def merge_alike(distances: Floats, labels: Ints, alike: float = _ALIKE) -> Ints:
    """For each group, the first one that it cannot be told from, which may be itself."""
    leaders = _join_small(distances, labels)
    is_large = np.bincount(leaders[labels])[leaders] >= FEWEST_OCCURRENCES
    while len(names := np.unique(leaders[is_large])) > 1:
        merged = np.where(is_large[labels], np.searchsorted(names, leaders[labels]), -1)
        margins = _margins(distances, merged, merged, alike)
        a, b = min(margins, key=lambda pair: margins[pair])
        if margins[a, b] > 1:
            break
        leaders[leaders == names[b]] = names[a]
    return leaders


def _join_small(distances: Floats, labels: Ints) -> Ints:
    """A group too small to test joins the one of its nearest, unless that is unusually far."""
    leaders = np.arange(labels.max() + 1)
    others = distances + np.diag(np.full(len(labels), np.inf))
    near = np.argwhere(np.triu(others <= 1.5 * np.median(others.min(axis=1))))
    for objects in near[others[*near.T].argsort(kind="stable")]:
        pair = leaders[labels[objects]]
        if np.bincount(leaders[labels])[pair].min() < FEWEST_OCCURRENCES:
            leaders[leaders == pair.max()] = pair.min()
    return leaders


def _margins(
    distances: Floats, owners: Ints, labels: Ints, alike: float = _ALIKE
) -> dict[tuple[int, int], float]:
    """How far apart every two groups lie along the line through their means; over 1 is distinct."""
    inside = [labels == label for label in range(labels.max() + 1)]
    to_means = [_squared_to_mean(distances, members) for members in inside]
    margins = {}
    for a, b in itertools.combinations(range(len(inside)), 2):
        along = to_means[a] - to_means[b]
        first, second = along[inside[a]], along[inside[b]]
        squares = first.var() * len(first) + second.var() * len(second)
        spread = np.sqrt(squares / (len(first) + len(second) - 2))
        # In many dimensions noise alone can be sorted into groups, but their means stay close.
        radius = np.concatenate([to_means[a][inside[a]], to_means[b][inside[b]]]).mean()
        needed = _needed_separation(min(len(first), len(second)), len(labels))
        if np.bincount(owners[inside[a]]).argmax() == np.bincount(owners[inside[b]]).argmax():
            needed += 0.8  # one template did for both
        gap = second.mean() - first.mean()  # twice the squared distance between the means
        if gap < 2 * alike:
            # One shape on a wandering background varies along a line, and luck halves a few points
            # on a line this cleanly.
            needed = max(needed, 3.3 + 30 / (len(first) + len(second)))
        margins[a, b] = gap / max(needed * spread, radius / 2, 1e-7)
    return margins


def _needed_separation(size: int, total: int) -> float:
    """In deviations. Tiny groups stand apart by luck, and halving a large cloud gives 2.7 to 3.5."""
    return float(2.5 + (5 / size) ** 4 + np.clip(np.log(max(size / 8, total / 30)), 0, 1.2))


def _squared_to_mean(distances: Floats, inside: Flags) -> Floats:
    """An unbiased estimate for each object, in which a member is left out of the mean."""
    to_members = np.square(distances[:, inside]).sum(axis=1)
    others = np.count_nonzero(inside) - inside
    among = to_members[inside].sum() / 2 - to_members * inside
    return np.asarray(to_members / others - among / (others * (others - 1)))
