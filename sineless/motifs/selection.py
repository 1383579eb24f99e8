"""Choosing among candidates, most of which are parts, multiples or variants of each other."""

import numpy as np

from sineless.kernels.arrays import Flags
from sineless.motifs.candidates import Candidate
from sineless.motifs.motif import Motif
from sineless.motifs.occurrences import Likely, is_clear
from sineless.motifs.stretching import is_clear_of, may_overlap

_KEPT = 0.5
_PARTS = 1.5
_LEAST = 10
_CHAIN = 0.5
_ECHO_CHAIN = 0.75
_ECHO = 0.7
_MARGIN = 0.25
_NOW = 0.35
_MINOR = 0.3
_STRICT = 2
_UNIT = 0.5


def select(pool: list[Candidate], top: float, claims: list[Motif]) -> list[Candidate]:
    """Best first. Each takes its clear occurrences from the others, and leaves them its doubtful ones."""
    pool = [one for one in pool if not any(_is_beside(one.motif, claim) for claim in claims)]
    pool = [one for one in pool if one.is_sound] or pool * (not top)
    is_weak = not any(one.is_sound for one in pool)
    pool = [one for one in pool if not any(_is_made_of(one, part) for part in pool)]
    chosen: list[Candidate] = []
    left = [(one, one.saving) for one in pool]
    while left:
        best = max(left, key=lambda pair: pair[0].score)[0]
        top = top or best.score
        if chosen and best.score < _NOW * chosen[0].score:
            break
        if best.score < _MINOR * top and best.coherence < _STRICT * (best.price + 3):
            left = [pair for pair in left if pair[0] is not best]
            continue
        chosen.append(best)
        claimed = [claim_of(best)]
        left = [(one, whole) for one, whole in left if not _is_beside(one.motif, claimed[0])]
        left = [(one.take(is_clear_of(one.motif, claimed)), whole) for one, whole in left]
        # What has lost most of its worth was only another view of a chosen shape.
        left = [(one, whole) for one, whole in left if one.score > 0 and (is_weak or one.is_sound) and one.saving >= min(_KEPT * whole, whole)]
    return chosen


def _is_beside(part: Motif, whole: Motif) -> bool:
    margins = (whole.lengths * _MARGIN).astype(np.int64)
    around = whole._replace(starts=whole.starts - margins, lengths=whole.lengths + 2 * margins)
    return part.length <= whole.length / 2 and is_clear_of(part, [around]).mean() <= _KEPT


def claim_of(candidate: Candidate) -> Motif:
    return candidate.motif.take(is_clear(candidate.found))


def _is_made_of(whole: Candidate, part: Candidate) -> bool:
    """Whether it only strings together a cycle's repeats, or events that stand alone.

    Stretched, any two such events match any other two.
    """
    long, short = whole.motif, part.motif
    if long.length < 1.3 * short.length or may_overlap(long, short):
        return False
    spacing = part.period or short.length
    span = max(long.ends[-1], short.ends[-1]) - min(long.starts[0], short.starts[0])
    is_chain = long.length > 1.3 * spacing and len(short.starts) * spacing > _CHAIN * span
    if is_chain and ((part.period and part.score > _UNIT * whole.score) or (whole.echo > _ECHO and len(short.starts) * spacing > _ECHO_CHAIN * span)):
        return True
    if part.saving < whole.saving:
        return False
    middles = (short.starts + short.ends) // 2
    held = np.searchsorted(middles, long.ends) - np.searchsorted(middles, long.starts)
    stands_alone = np.median(np.diff(short.starts)) > 1.3 * short.length
    is_the_rule = len(held) > 3 and np.log(long.lengths).std() < 0.06
    return bool(held.mean() >= _PARTS and stands_alone and not is_the_rule)


def counterparts(motif: Motif, other: Motif, least: float) -> tuple[Flags, np.ndarray]:
    """Which occurrences coincide with one of the other's, by intersection over union, and with which."""
    middles = (other.starts + other.ends) / 2
    nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, (motif.starts + motif.ends) / 2)
    theirs = other.take(nearest)
    shared = np.minimum(motif.ends, theirs.ends) - np.maximum(motif.starts, theirs.starts)
    return shared > least * (motif.lengths + theirs.lengths - shared), nearest


def families(chosen: list[Candidate]) -> list[Candidate]:
    """With their doubtful occurrences. One that mostly lies on an earlier one's joins that."""
    leaders: list[Motif] = []
    claims: list[Motif] = []
    heads: list[Candidate] = []
    for one in chosen:
        own = claim_of(one)
        for index, leader in enumerate(leaders):
            is_shared, nearest = counterparts(own, leader, 0.6)
            if is_shared.mean() >= 0.5 and not may_overlap(own, leader):
                theirs, mine = leader.take(nearest[is_shared]), own.take(is_shared)
                shift, scale = np.median(theirs.starts - mine.starts), np.median(theirs.lengths / mine.lengths)
                moved = one.motif._replace(starts=one.motif.starts + round(shift), lengths=np.rint(one.motif.lengths * scale).astype(np.int64))
                leaders[index] = joined(leader, moved.take(is_clear_of(moved, [leader])))
                break
        else:
            leaders.append(one.motif)
            claims.append(own)
            heads.append(one)
    for index, leader in enumerate(leaders):
        others = [*leaders[:index], *claims[index + 1 :]]
        leaders[index] = leader.take(is_clear_of(leader, others))
    return [head._replace(found=Likely(one, *np.full((2, len(one.starts)), head.found.surprises.mean()))) for head, one in zip(heads, leaders, strict=True) if len(one.starts) >= 2]


def joined(first: Motif, second: Motif) -> Motif:
    starts, lengths = np.append(first.starts, second.starts), np.append(first.lengths, second.lengths)
    return first._replace(starts=starts, lengths=lengths).take(starts.argsort(kind="stable"))
