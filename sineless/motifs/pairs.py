"""Growing groups from the closest pairs of windows, as in agglomerative clustering."""

from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Ints, Singles
from sineless.motifs.candidates import clarity
from sineless.motifs.closeness import MOST_LENGTHS, Closeness, closeness_at, grain
from sineless.motifs.coherence import coherence
from sineless.motifs.motif import Motif
from sineless.motifs.occurrences import Ground, aligned
from sineless.motifs.pyramid import standardized
from sineless.motifs.selection import Family

_LUCK = 0.2  # the closeness that some pair has in a channel of noise
_JOINS = 0.3  # of a group's own closeness, which a newcomer needs
_CARRIES = 0.1  # of the best channel's closeness
_LEAST_CORRELATION = 0.2  # calm stretches are close too, but share no movement
_MOST_GROUPS = 12
_NEVER = -100.0  # the closeness of windows that overlap, or are taken
_STRONG = 25  # nats of evidence, from which the leads show a length better than the grain does
_STEADY = 12  # turns of a cycle, among which some are close by luck
_WORTH = 0.08  # the saving per value that close groups need, for each unit of a family's clarity


class Group(NamedTuple):
    motif: Motif
    saving: float  # its closeness, summed over the values of all members but one


def groups_instead(
    ground: Ground, families: list[Family], evidence: float, k: int | None
) -> list[Motif]:
    """The groups of close windows, if they say more than the families do.

    A family needs near copies, or many. A few occurrences that only resemble each other, in a series
    of such pieces, show only in being closer than the other pieces are.
    """
    pyramid, (least, most), needed = ground.pyramid, ground.allowed, 0.0
    if families:
        best = families[0].motif
        knows_length = evidence > _STRONG and most > 2 * least
        is_steady = families[0].period and len(best.starts) > _STEADY
        if knows_length or is_steady or pyramid.steps > 2 * MOST_LENGTHS * best.length:
            return []
        price = ground.price(best.length, len(best.starts))
        needed = _WORTH * clarity(coherence(pyramid, best), price) / len(best.channels)
    length = grain(pyramid, ground.allowed)
    groups = close_groups(closeness_at(pyramid, length)) if length else []
    saving = sum(one.saving for one in groups) / (pyramid.steps * len(pyramid.samples))
    if saving <= needed or len(groups) < (k or 0):
        return []
    return [aligned(ground, one.motif) for one in sorted(groups, key=lambda one: -one.saving)[:k]]


def close_groups(closeness: Closeness) -> list[Group]:
    """The closest pair comes first. A group takes its windows from the later ones, in its channels."""
    windows, rows, table, overlaps = closeness
    table = np.where(overlaps, _NEVER, table)
    gains, found = np.maximum(table - _LUCK, 0).sum(axis=0), []
    for _ in range(_MOST_GROUPS):
        if gains.max() <= 0:
            break
        pair = np.array(np.unravel_index(gains.argmax(), gains.shape))
        channels = np.flatnonzero(table[:, *pair] > _LUCK)
        for _ in range(2):  # more members show the channels better
            members = _grown(table, overlaps, pair, channels)
            each = table[:, *members[np.array(np.triu_indices(len(members), 1))]].mean(axis=1)
            channels = np.flatnonzero(each >= min(_CARRIES * each.max(), each.max()))
        taken = np.flatnonzero(overlaps[members].any(axis=0))
        table[np.ix_(channels, taken)] = table.mT[np.ix_(channels, taken)] = _NEVER
        gains[taken] = np.maximum(table[:, taken] - _LUCK, 0).sum(axis=0)
        gains[:, taken] = gains[taken].T
        if _correlation(rows[np.ix_(channels, members)]) > _LEAST_CORRELATION:
            motif = windows.take(np.sort(members))._replace(channels=channels)
            found.append(Group(motif, float(each[channels].sum() * motif.lengths[1:].sum())))
    return found


def _grown(table: Singles, overlaps: Flags, pair: Ints, channels: Ints) -> Ints:
    """The window that is closest to all members joins them, as long as it is close enough."""
    members, inside = pair.tolist(), table[channels, *pair].mean()
    to_members = table[np.ix_(channels, pair)].mean(axis=0).sum(axis=0)
    is_open = ~overlaps[pair].any(axis=0)
    while is_open.any():
        best, count = int(np.where(is_open, to_members, -np.inf).argmax()), len(members)
        if to_members[best] / count < _JOINS * inside / (count * (count - 1) / 2):
            break
        members.append(best)
        inside += to_members[best]
        to_members += table[channels, best].mean(axis=0)
        is_open &= ~overlaps[best]
    return np.array(members)


def _correlation(rows: Singles) -> float:
    """The mean over all pairs, from (channels, windows, samples)."""
    moves, count = rows - rows.mean(axis=2, keepdims=True), rows.shape[1]
    shapes = standardized(moves.swapaxes(0, 1).reshape(count, -1))
    return float((shapes @ shapes.T)[np.triu_indices(count, 1)].mean())
