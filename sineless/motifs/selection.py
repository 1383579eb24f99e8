"""Choosing among candidates, most of which are parts, multiples or variants of each other."""

from typing import NamedTuple

import numpy as np

from sineless.motifs.candidates import Candidate
from sineless.motifs.motif import FEWEST_OCCURRENCES, Motif, counterparts, evenly
from sineless.motifs.pyramid import Pyramid
from sineless.motifs.scheduling import is_clear_of, may_overlap

MINOR = 0.1  # of the best score. A shape below it has to be twice as clear as chance matches
_LONGER = 1.3  # times a length, from which another is no variant of it
MOSTLY = 0.7  # of the steps, or of the movement
_CLEARER = 3  # times the clarity of a shape, which no subset of its own occurrences has
_RIGID = (
    0.03  # the median deviation of log lengths under which an arrangement of events is no chance
)


class Family(NamedTuple):
    """Occurrences that resemble each other. They may be of several kinds."""

    motif: Motif
    claim: Motif  # the clear ones, which no later family may overlap
    score: float
    period: float | None = None
    clarity: float = np.inf
    has_season: bool = False  # a cycle that repeats best after several turns, as days do in a week


def select(pyramid: Pyramid, pool: list[Candidate], earlier: list[Family]) -> list[Candidate]:
    """Best first. Each takes its clear occurrences from the others, and leaves them its doubtful ones.

    Those that are far weaker than the first are left for a later search of what remains. A rhythm is
    not, since alone in that it would be no surprise.
    """
    is_weak = not earlier and not any(one.is_sound for one in pool)
    pool = [one for one in pool if is_weak or one.is_sound]
    pool = [one for one in pool if not any(_is_edge_of(one.motif, x.claim) for x in earlier)]
    left = [
        (one, one.saving)
        for one in pool
        if not any(_is_made_of(pyramid, one, part) for part in pool)
    ]
    chosen: list[Candidate] = []
    while left:
        best = left.pop(int(np.argmax([one.score for one, _ in left])))[0]
        if chosen and best.score < MINOR * chosen[0].score and not best.period:
            continue
        if earlier and best.score < MINOR * earlier[0].score and best.clarity < 2:
            continue
        chosen.append(best)
        claim = best.found.clear.motif
        # What loses half its worth was only another view of the chosen shape.
        left = [
            (rest, whole)
            for one, whole in left
            if not _is_edge_of(one.motif, claim)
            and len((rest := one.take(is_clear_of(one.motif, [claim]))).motif.starts) > 1
            and rest.saving >= min(whole / 2, whole)
            and (is_weak or rest.is_sound)
        ]
    return chosen


def _is_edge_of(part: Motif, whole: Motif) -> bool:
    """Whether a short shape mostly lies in or just beside the occurrences of a long one."""
    around = whole.centered_on(whole.middles, 3 * whole.lengths // 2)
    return part.length <= whole.length / 2 and bool(is_clear_of(part, [around]).mean() <= 0.5)


def _is_made_of(pyramid: Pyramid, whole: Candidate, part: Candidate) -> bool:
    """Whether it only strings together the repeats of a cycle, or events that stand alone."""
    long, short = whole.motif, part.motif
    if long.length < _LONGER * short.length or may_overlap(long, short):
        return False
    spacing = part.period or short.length
    if long.length > _LONGER * spacing:
        span = max(long.ends[-1], short.ends[-1]) - min(long.starts[0], short.starts[0])
        repeats = whole.echo or (part.period and part.score > whole.score / 2)
        if repeats and len(short.starts) * spacing > MOSTLY * span:
            return True
    # Stretched, a few events match any other few. A real arrangement repeats as it is.
    held = np.searchsorted(short.middles, long.ends) - np.searchsorted(short.middles, long.starts)
    stands_alone = np.median(np.diff(short.starts)) > _LONGER * short.length
    is_rigid = len(held) > 3 and np.median(abs(np.log(long.lengths / long.length))) < _RIGID
    if part.saving < whole.saving or not 1.5 <= held.mean() <= 4 or is_rigid or not stands_alone:
        return False
    own, theirs = (_movement(pyramid, one, short.length / 12) for one in (long, short))
    return bool(held.mean() * theirs > MOSTLY * own)


def _movement(pyramid: Pyramid, motif: Motif, spacing: float) -> float:
    """The squared changes in a typical occurrence, between samples so many steps apart."""
    rows = pyramid.read(evenly(motif, 8), min(round(motif.length / max(spacing, 1)), 4096))
    return float(np.median(np.square(np.diff(rows)).sum(axis=(1, 2))))


def settled(found: list[Family]) -> list[Family]:
    """One that mostly lies on an earlier one's doubtful occurrences joins it, and none overlap."""
    families: list[Family] = []
    for one in found:
        for index, family in enumerate(families):
            is_its_own = _CLEARER * family.clarity < one.clarity < np.inf
            if not is_its_own and (moved := _in_frame_of(family.motif, one)):
                joined = family.motif.joined(moved.take(is_clear_of(moved, [family.motif])))
                families[index] = family._replace(motif=joined)
                break
        else:
            families.append(one)
    for index, one in enumerate(families):
        others = [x.motif for x in families[:index]] + [x.claim for x in families[index + 1 :]]
        families[index] = one._replace(motif=one.motif.take(is_clear_of(one.motif, others)))
    return [one for one in families if len(one.motif.starts) >= FEWEST_OCCURRENCES]


def _in_frame_of(leader: Motif, family: Family) -> Motif | None:
    """Its occurrences, cut as the leader cuts those that they share. None if those are few."""
    overlaps, nearest = counterparts(family.claim, leader)
    if may_overlap(leader, family.motif) or (is_shared := overlaps > 0.6).mean() < 0.5:
        return None
    own, theirs = family.claim.take(is_shared), leader.take(nearest[is_shared])
    shift, scale = np.median([theirs.middles - own.middles, theirs.lengths / own.lengths], axis=1)
    return leader.centered_on(family.motif.middles + shift, family.motif.lengths * scale)
