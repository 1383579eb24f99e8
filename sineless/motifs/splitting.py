"""Telling the kinds in a family of occurrences apart, by shape and then by size and level.

A group is a kind if it is tight amid the others, or if it and they are two separate clouds.
Distances are on the scale of standardized rows, where unrelated ones are the root of 2 apart.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from sineless.distances import dtw
from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.motifs.amounts import split_by_amount
from sineless.motifs.motif import FEWEST_OCCURRENCES, Motif, spread_out
from sineless.motifs.pyramid import Pyramid, standardized

MOST_COMPARED = 100  # every pair of these is aligned; the others follow their nearest
_WIDTH = 48  # samples in a window: enough to show the spike of a heartbeat
_SHIFTS: Floats = np.arange(-14, 15) / (2 * _WIDTH)  # in lengths: a seventh, by half samples
_STRETCH = 1.06  # from one that is tried to the next; warping does the rest
_CROWD = 30  # occurrences, among which a chance likeness of two no longer matters
_USUAL = 0.5  # the distance of occurrences that correlate at about 0.9
_CLOSER = 0.85  # a channel carries a kind whose members are this much closer than the others

# Evidence over 1 makes a kind. These keep one shape that varies continuously under 1 in 19 of 20.
_EDGE = 0.5  # the log ratio of distances at the cut when points on a line are halved
_CORE = 0.21  # the tightness that the core of any cloud has
_LUCKY_PAIR = 0.22  # what luck may add to that for a pair, times the log of the count
_HALVED = 3.5  # deviations between two clouds; halving points that lie evenly gives as much
_LUCKY_CUT = 600  # what luck may add to that, times the squared degrees of freedom
_LUCKY_FEW = 20  # the same, times the squared size of the smaller cloud
_ALONG_A_LINE = 12  # what is added where all lie on one line; by two dimensions it is gone
_TRIFLE = 0.3  # the distance of means that correlate at 0.95


def split(pyramid: Pyramid, family: Motif, k: int | None, may_shift: bool = True) -> Ints:
    """Each occurrence's kind, with the largest first, or -1 for a stray."""
    count = len(family.starts)
    if count < 2 or k == 1:
        return np.zeros(count, dtype=np.int64)
    windows = pyramid.read(family, _WIDTH)
    rows = standardized(windows).astype(np.float32)
    sample = _sample(rows.reshape(count, -1), max(MOST_COMPARED, 4 * (k or 0)))
    # Free alignment sorts better, but makes strangers look alike to the test.
    play = may_shift * (2 if k or count >= _CROWD else 1)
    seen, between = _telling_channels(pyramid, family.take(sample), play)
    nearest = np.arange(count)
    if len(sample) < count:
        compared = family.take(sample)._replace(channels=family.channels[seen])
        nearest = _nearest(rows[:, seen], _variants(pyramid, compared, _SHIFTS[::2] * play))
        nearest[sample] = np.arange(len(sample))
    labels = np.zeros(count, dtype=np.int64) if k else kinds(between)[nearest]
    for kind in range(labels.max() + 1):
        parts = split_by_amount(windows[labels == kind])
        labels[labels == kind] = np.where(parts > 0, labels.max() + parts, kind)
    if k is not None and labels.max() + 1 != k:
        # What size or level has parted is joined last, and each occurrence follows one of its kind.
        known = labels[sample]
        twins = (labels[:, None] == known).argmax(axis=1)
        nearest = np.where((known[nearest] != labels) & (known[twins] == labels), twins, nearest)
        labels = np.unique(_exactly(k, between + (known[:, None] != known)), return_inverse=True)[
            1
        ][nearest]
    order = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")
    return np.append(np.argsort(order), -1)[labels]


def carriers(pyramid: Pyramid, family: Motif, labels: Ints) -> list[Ints]:
    """For each kind, the channels that set it apart. If none does, as by size, all of them."""
    found = [family.channels] * (labels.max(initial=-1) + 1)
    for kind in range(len(found) if len(family.channels) > 1 else 0):
        own, others = (
            spread_out(np.flatnonzero(side), MOST_COMPARED // 6)
            for side in (labels == kind, labels != kind)
        )
        if len(own) >= FEWEST_OCCURRENCES and len(others):
            compared = family.take(np.append(own, others))
            apart = _by_channel(pyramid, compared, 1)[:, : len(own)]
            within = apart[..., : len(own)].sum(axis=(1, 2)) / (len(own) * (len(own) - 1))
            carries = within < _CLOSER * apart[..., len(own) :].mean(axis=(1, 2))
            found[kind] = family.channels[carries | ~carries.any()]
    return found


def distances(pyramid: Pyramid, family: Motif, play: int = 1) -> Floats:
    """Between the shapes of every two occurrences. The cost is quadratic in their count."""
    return np.asarray(_by_channel(pyramid, family, play).mean(axis=0))


def kinds(between: Floats, has_scale: bool = True) -> Ints:
    """Labels from distances. Strays are single, or lie no nearer to each other than to a kind.

    Distances on any other scale than this module's are taken to be those of a usual family.
    """
    if not has_scale:
        between = between * (_USUAL / (between.mean() or 1))
    parts = _parts(between)
    members = (parts == np.arange(parts.max() + 1)[:, None]).astype(np.float64)
    sizes = members.sum(axis=1)
    pairs = np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
    means = members @ between @ members.T / pairs
    to_others = means.min(axis=1, where=~np.eye(len(sizes), dtype=np.bool_), initial=np.inf)
    # The fewer pairs a mean is of, the more luck it may have had.
    is_kind = (sizes >= FEWEST_OCCURRENCES) & (
        means.diagonal() * (1 + 0.5 / pairs.diagonal()) < to_others
    )
    return np.where(is_kind, np.cumsum(is_kind) - 1, -1)[parts]


def merge_alike(found: Ints, labels: Ints) -> Ints:
    """For each cluster in `labels`, the first one that is mostly of the same `found` kind.

    That may be itself. The kinds come from `split` without a k, or from `kinds`.
    """
    votes = np.zeros((labels.max() + 1, found.max() + 2), dtype=np.int64)
    np.add.at(votes, (labels[labels >= 0], found[labels >= 0] + 1), 1)
    mostly = votes.argmax(axis=1) - 1
    return np.where(mostly >= 0, (mostly[:, None] == mostly).argmax(axis=1), np.arange(len(mostly)))


def _telling_channels(pyramid: Pyramid, family: Motif, play: int) -> tuple[slice, Floats]:
    """All of the family's and their distances, unless only a single one shows kinds."""
    together, count = distances(pyramid, family, play), len(family.channels)
    if count > 1 and _clearest(together)[0] <= 1:
        alone = [
            distances(pyramid, family._replace(channels=family.channels[[index]]), play)
            for index in range(count)
        ]
        evidence = [_clearest(between)[0] for between in alone]
        best = int(np.argmax(evidence))
        if evidence[best] > 1.7:  # for the choice among many
            return slice(best, best + 1), alone[best]
    return slice(None), together


def _by_channel(pyramid: Pyramid, family: Motif, play: int) -> Floats:
    """(channels, occurrences, occurrences), with each pair at its best shift and stretch.

    `play` multiplies how far those go. The distance is the geometric mean of two. Values show the
    outline. Slopes show the detail, ignore a wandering background, and may warp by a twelfth.
    """
    reach = max(2 * play - 1, 0)
    stretches: Floats = np.geomspace(_STRETCH**-reach, _STRETCH**reach, 2 * reach + 1)
    variants = _variants(pyramid, family, _SHIFTS * play, stretches)
    count, options, channels, _ = variants.shape
    rows = variants[:, options // 2]
    fits = variants.reshape(count * options, -1) @ rows.reshape(count, -1).T
    fits = fits.reshape(count, options, count)
    best, pairs = fits.max(axis=1), np.array(np.triu_indices(count, 1))
    moved, still = np.where(best[*pairs] >= best.T[*pairs], pairs, pairs[::-1])
    first, second = variants[moved, fits[moved, :, still].argmax(axis=1)], rows[still]
    warped = dtw.paired_singles(_slopes(first), _slopes(second), 1, min(play, 1) * _WIDTH // 12)
    straight = np.linalg.norm(first - second, axis=2)
    out = np.zeros((channels, count, count))
    out[:, *pairs] = np.sqrt(straight * warped.reshape(-1, channels)).T
    return out + out.transpose(0, 2, 1)


def _variants(
    pyramid: Pyramid, family: Motif, shifts: Floats, stretches: Floats | float = 1.0
) -> Singles:
    """(occurrences, variants, channels, samples), standardized."""
    shift, stretch = (grid.ravel() for grid in np.meshgrid(np.unique(shifts), np.unique(stretches)))
    starts = family.starts[:, None] + np.outer(family.lengths, shift + (1 - stretch) / 2)
    lengths = np.outer(family.lengths, stretch)
    rows = standardized(
        pyramid.read(family._replace(starts=starts.ravel(), lengths=lengths.ravel()), _WIDTH)
    )
    return rows.astype(np.float32).reshape(*starts.shape, -1, _WIDTH)


def _slopes(rows: Singles) -> Singles:
    """Over three samples, since those of neighbours are mostly noise."""
    rows = rows.reshape(-1, _WIDTH)
    return standardized(rows[:, 3:] - rows[:, :-3])


def _sample(rows: Singles, most: int) -> Ints:
    """Evenly through time, with those that are least like them, so that a rare kind is seen."""
    if len(rows) <= most:
        return np.arange(len(rows))
    even = spread_out(np.arange(len(rows)), most - most // 8)
    # The third best, or a rare occurrence among the even ones would hide the others.
    likeness = np.sort(rows @ rows[even].T, axis=1)[:, -3]
    return np.union1d(even, np.argsort(likeness)[: most // 8])


def _nearest(rows: Singles, variants: Singles) -> Ints:
    """For each row, the occurrence that has the variant most like it."""
    others = variants.reshape(-1, rows[0].size).T
    pieces = np.array_split(rows.reshape(len(rows), -1), len(rows) // 256 + 1)  # to stay in cache
    best = np.concatenate([(piece @ others).argmax(axis=1) for piece in pieces])
    return np.asarray(best // variants.shape[1])


def _parts(between: Floats) -> Ints:
    """Take out the clearest group, and go on in it and in the rest."""
    parts = np.zeros(len(between), dtype=np.int64)
    evidence, group = _clearest(between)
    if evidence > 1:
        parts[~group] = _parts(between[np.ix_(~group, ~group)])
        parts[group] = _parts(between[np.ix_(group, group)]) + parts.max() + 1
    return parts


def _clearest(between: Floats) -> tuple[float, Flags]:
    """The node of the tree that is most surely a kind: its evidence, and its members."""
    if len(between) <= FEWEST_OCCURRENCES:
        return 0.0, np.ones(len(between), dtype=np.bool_)
    groups, squares = _tree(between)[:-1], np.square(between) + 1e-12
    evidence = np.maximum(_tightness(squares, groups), _separation(squares, groups))
    return float(evidence.max()), groups[evidence.argmax()]


def _tightness(squares: Floats, groups: Flags) -> Floats:
    """Evidence that a group's members lie closer to it than any outsider does."""
    to_members = np.sqrt(_mean_to(squares, groups))
    inside = to_members.mean(axis=1, where=groups)
    nearest = to_members.min(axis=1, where=~groups, initial=np.inf)
    # Along a line, luck leaves wide gaps. In many dimensions all distances are about equal, so a
    # slight closeness says more.
    dimensions = _dimensions(squares)
    closeness = np.log(nearest / inside) - _EDGE / dimensions**2
    # Among near copies, even a clear difference is a trifle.
    typical = np.sqrt(squares.sum() / (squares.size - len(squares)))
    unlikeness = typical * to_members.mean(axis=1, where=~groups)
    needed = _CORE + _LUCKY_PAIR * np.log(len(squares)) / (groups.sum(axis=1) - 1)
    return np.asarray(closeness * np.sqrt(dimensions) * unlikeness / needed)


def _separation(squares: Floats, groups: Flags) -> Floats:
    """Evidence of two clouds along the line through their means, where noise mostly cancels."""
    along = _mean_to(squares, ~groups) - _mean_to(squares, groups)
    own, rest = (along.mean(axis=1, where=side, keepdims=True) for side in (groups, ~groups))
    gap = np.sqrt(np.maximum(own - rest, 1e-12) / 2)  # between the means
    freedom = len(squares) - 2
    spreads = np.linalg.norm((along - np.where(groups, own, rest)) / (2 * gap), axis=1)
    deviations = _HALVED + _LUCKY_CUT / freedom**2 + _ALONG_A_LINE / _dimensions(squares) ** 8
    deviations = (
        deviations + _LUCKY_FEW / np.minimum(groups.sum(axis=1), (~groups).sum(axis=1)) ** 2
    )
    needed = np.maximum(deviations * spreads / np.sqrt(freedom), _TRIFLE)
    return np.asarray(gap[:, 0] / needed * ((~groups).sum(axis=1) >= FEWEST_OCCURRENCES))


def _dimensions(squares: Floats) -> float:
    """The participation ratio of the principal axes."""
    centered = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    return float(max(np.trace(centered) ** 2 / (np.square(centered).sum() + 1e-300), 1))


def _mean_to(squares: Floats, groups: Flags) -> Floats:
    """From each occurrence to each group's members other than itself."""
    return np.asarray(groups @ squares / np.maximum(groups.sum(axis=1, keepdims=True) - groups, 1))


def _tree(between: Floats) -> Flags:
    """The members of each node of Ward's tree, in the order of merging. The last has all."""
    nodes = list(np.eye(len(between), dtype=np.bool_))
    for left, right in linkage(squareform(between, checks=False), "ward")[:, :2].astype(int):
        nodes.append(nodes[left] | nodes[right])
    return np.array(nodes[len(between) :])


def _exactly(k: int, between: Floats) -> Ints:
    """The first cut of the tree that has k kinds, or else the one with k groups of any size.

    A stray joins the kind of its nearest.
    """
    cuts = [np.arange(len(between))]
    for node in _tree(between):
        cuts.append(np.where(node, cuts[-1].max() + 1, cuts[-1]))
    for cut in cuts[::-1]:
        is_kind = np.bincount(cut)[cut] >= FEWEST_OCCURRENCES
        if len(np.unique(cut[is_kind])) == k:
            return cut[
                np.where(
                    is_kind, np.arange(len(cut)), np.where(is_kind, between, np.inf).argmin(axis=1)
                )
            ]
    return cuts[max(len(between) - k, 0)]
