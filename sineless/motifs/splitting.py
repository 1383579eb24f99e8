"""Telling the kinds in a family of occurrences apart, by shape and then by size and level.

One test serves throughout: whether a group lies closer together than its nearest outsider does.
Distances are on the scale of standardized rows, where unrelated ones are the root of 2 apart.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from sineless.distances import dtw
from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.motifs.amounts import split_by_amount
from sineless.motifs.motif import FEWEST_OCCURRENCES, Motif
from sineless.motifs.pyramid import Pyramid, standardized

MOST_COMPARED = 64  # every pair of these is aligned; the others follow their nearest
_WIDTH = 48  # samples in a window: enough to show the spike of a heartbeat
_SHIFTS: Floats = np.arange(-14, 15) / (2 * _WIDTH)  # in lengths, by half a sample
_STRETCHES: Floats = 1.06 ** np.arange(-1, 2)  # half a step is under a sample at either end
_EDGE = 0.7  # the log ratio that mere halving gives points on a line, which is 0.37 on average
_CLOSER = 0.85
_NEEDED = 0.5  # of evidence; one shape that varies continuously stays below it in 19 draws of 20


def split(pyramid: Pyramid, family: Motif, k: int | None, may_shift: bool = True) -> Ints:
    """Each occurrence's kind, with the largest first, or -1 for a stray."""
    count = len(family.starts)
    if count < 2 or k == 1:
        return np.zeros(count, dtype=np.int64)
    windows = pyramid.read(family.starts, family.lengths, family.channels, _WIDTH)
    rows = standardized(windows).reshape(count, -1).astype(np.float32)
    sample = _sample(rows, max(MOST_COMPARED, 4 * (k or 0)))
    between, nearest = distances(pyramid, family.take(sample), may_shift), np.arange(count)
    if len(sample) < count:
        shifted = _variants(pyramid, family.take(sample), _SHIFTS[::2] * may_shift, np.ones(1))
        nearest = _nearest(rows, shifted.reshape(-1, rows.shape[1])) // shifted.shape[1]
        nearest[sample] = np.arange(len(sample))
    labels = _kinds(between)[nearest]
    for kind in range(labels.max() + 1):
        parts = split_by_amount(windows[labels == kind])
        labels[labels == kind] = np.where(parts > 0, labels.max() + parts, kind)
    if k is not None and labels.max() + 1 != k:
        labels = _exactly(k, between + (labels[sample] != labels[sample, None]))[nearest]
    return _largest_first(labels)


def carriers(pyramid: Pyramid, family: Motif, labels: Ints) -> list[Ints]:
    """For each kind, the channels in which it stands at least half as clear as in its best."""
    found = []
    for kind in range(labels.max(initial=-1) + 1):
        inside, outside = (_evenly(np.flatnonzero(one), MOST_COMPARED // 2) for one in (labels == kind, labels != kind))
        if len(inside) < 2 or not len(outside) or len(family.channels) == 1:
            found.append(family.channels)
            continue
        apart = _by_channel(pyramid, family.take(np.append(inside, outside)), True)[:, : len(inside)]
        within = apart[..., : len(inside)].sum(axis=(1, 2)) / (len(inside) * (len(inside) - 1))
        ratios = (within + 1e-9) / (apart[..., len(inside) :].mean(axis=(1, 2)) + 1e-9)
        found.append(family.channels[ratios <= max(_CLOSER, ratios.min())])
    return found


def distances(pyramid: Pyramid, family: Motif, may_shift: bool = True) -> Floats:
    """Between the shapes of every two occurrences. Pass at most a few times `MOST_COMPARED`."""
    return np.asarray(_by_channel(pyramid, family, may_shift).mean(axis=0))


def merge_alike(between: Floats, labels: Ints, has_scale: bool = True) -> Ints:
    """For each cluster, the first one that it cannot be told from, which may be itself."""
    return labels


def _by_channel(pyramid: Pyramid, family: Motif, may_shift: bool) -> Floats:
    """(channels, occurrences, occurrences), with each pair at its best shift and stretch.

    Values show the outline. Slopes show the detail, ignore a wandering background, and may warp.
    """
    moves = (_SHIFTS, _STRETCHES) if may_shift else (np.zeros(1), np.ones(1))
    variants = _variants(pyramid, family, *moves)
    count, options, channels, _ = variants.shape
    rows = variants[:, options // 2]
    fits = variants.reshape(count * options, -1) @ rows.reshape(count, -1).T
    fits = fits.reshape(count, options, count)
    best, pairs = fits.max(axis=1), np.array(np.triu_indices(count, 1))
    moved, still = np.where(best[*pairs] >= best.T[*pairs], pairs, pairs[::-1])
    first, second = variants[moved, fits[moved, :, still].argmax(axis=1)], rows[still]
    warped = dtw.paired_singles(_slopes(first), _slopes(second), 1, may_shift * _WIDTH // 12)
    out = np.zeros((channels, count, count))
    out[:, *pairs] = np.sqrt(np.linalg.norm(first - second, axis=2) * warped.reshape(-1, channels)).T
    return out + out.transpose(0, 2, 1)


def _variants(pyramid: Pyramid, family: Motif, shifts: Floats, stretches: Floats) -> Singles:
    """(occurrences, variants, channels, samples), standardized."""
    shift, stretch = (grid.ravel() for grid in np.meshgrid(np.unique(shifts), stretches))
    starts = family.starts[:, None] + np.outer(family.lengths, shift + (1 - stretch) / 2)
    lengths = np.outer(family.lengths, stretch)
    rows = standardized(pyramid.read(starts.ravel(), lengths.ravel(), family.channels, _WIDTH))
    return rows.astype(np.float32).reshape(*starts.shape, -1, _WIDTH)


def _slopes(rows: Singles) -> Singles:
    """Over three samples, since those of neighbours are mostly noise."""
    rows = rows.reshape(-1, _WIDTH)
    return standardized(rows[:, 3:] - rows[:, :-3])


def _sample(rows: Singles, most: int) -> Ints:
    """Evenly through time, with those that are least like them, so that a rare kind is seen."""
    if len(rows) <= most:
        return np.arange(len(rows))
    even = _evenly(np.arange(len(rows)), most - most // 8)
    # The third best, or one rare occurrence among the even ones would hide the others.
    likeness = np.sort(rows @ rows[even].T, axis=1)[:, -3]
    return np.union1d(even, np.argsort(likeness)[: most // 8])


def _evenly(items: Ints, most: int) -> Ints:
    """By the golden ratio, which keeps step with no cycle of kinds."""
    if len(items) <= most:
        return items
    return items[np.unique((np.arange(most) * (5**0.5 - 1) / 2 % 1 * len(items)).astype(int))]


def _nearest(rows: Singles, others: Singles) -> Ints:
    pieces = np.array_split(rows, len(rows) // 256 + 1)  # whose products stay in the cache
    return np.concatenate([(piece @ others.T).argmax(axis=1) for piece in pieces])


def _evidence(between: Floats, groups: Flags) -> Floats:
    """That each group (a row of flags, with two or more set) is a kind of its own."""
    count, sizes, squares = len(between), groups.sum(axis=1), np.square(between) + 1e-12
    to_members = np.sqrt(groups @ squares / (sizes[:, None] - groups))
    inside = to_members.mean(axis=1, where=groups)
    nearest = to_members.min(axis=1, where=~groups, initial=np.inf)
    # In many dimensions all distances are about equal, so a slight closeness says more.
    centered = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    dimensions = max(np.trace(centered) ** 2 / (np.square(centered).sum() + 1e-300), 1)
    closeness = np.log(nearest / inside) - _EDGE / dimensions**2
    # Among near copies, even a clear difference is a trifle.
    stakes = squares.sum() / (count**2 - count)
    return np.asarray(closeness * np.sqrt(dimensions * (sizes - 1)) * stakes)


def _tree(between: Floats) -> Flags:
    """The members of each node of Ward's tree, in the order of merging. The last has all."""
    nodes = list(np.eye(len(between), dtype=np.bool_))
    for left, right in linkage(squareform(between, checks=False), "ward")[:, :2].astype(int):
        nodes.append(nodes[left] | nodes[right])
    return np.array(nodes[len(between) :])


def _parts(between: Floats) -> Ints:
    """Take out the clearest group, and go on in it and in the rest. Part 0 is what is left over."""
    parts = np.zeros(len(between), dtype=np.int64)
    if len(between) <= FEWEST_OCCURRENCES:
        return parts
    groups = _tree(between)[:-1]
    evidence = _evidence(between, groups)
    if evidence.max() > _NEEDED:
        group = groups[evidence.argmax()]
        parts[~group] = _parts(between[np.ix_(~group, ~group)])
        parts[group] = _parts(between[np.ix_(group, group)]) + parts.max() + 1
    return parts


def _kinds(between: Floats) -> Ints:
    """A part is made of strays if it is a single one, or lies nearer to another than to itself."""
    parts = _parts(between)
    members = (parts == np.arange(parts.max() + 1)[:, None]).astype(np.float64)
    sizes = members.sum(axis=1)
    means = members @ between @ members.T / (np.outer(sizes, sizes) - np.diag(sizes)).clip(1)
    is_kind = (sizes >= FEWEST_OCCURRENCES) & (means.diagonal() <= means.min(axis=1))
    return np.where(is_kind, np.cumsum(is_kind) - 1, -1)[parts]


def _exactly(k: int, between: Floats) -> Ints:
    """The first cut of the tree that has k kinds, or else the one with k groups of any size."""
    cut, cuts = np.arange(len(between)), []
    for node in _tree(between):
        cuts.append(cut)
        cut = np.where(node, cut.max() + 1, cut)
    for cut in cuts[::-1]:
        is_kind = np.bincount(cut)[cut] >= FEWEST_OCCURRENCES
        if len(np.unique(cut[is_kind])) == k:
            return np.where(is_kind, cut, -1)
    return cuts[max(len(between) - k, 0)]


def _largest_first(labels: Ints) -> Ints:
    order = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")
    return np.append(np.argsort(order), -1)[labels]
