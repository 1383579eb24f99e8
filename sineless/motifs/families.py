"""Finding the families of occurrences in a series: the common ones first, then those in what is left."""

from dataclasses import replace

import numpy as np

from sineless.data.recordings import ranges
from sineless.kernels.arrays import Flags
from sineless.motifs.candidates import Candidate, candidates
from sineless.motifs.ends import fit_ends
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif, evenly
from sineless.motifs.occurrences import MOST_AVERAGED, Ground, likely_places
from sineless.motifs.scheduling import apart, is_clear_of
from sineless.motifs.search import LengthSearch
from sineless.motifs.selection import MOSTLY, Family, select, settled
from sineless.motifs.tandem import all_cycles, evenly_spaced, is_whole_cycle

_MOST_ROUNDS = 4
_LEADS, _FEWEST_LEADS = 36, 3  # for all lengths together; for each
_GROWN, _GROWN_LATER = 20, 8  # leads in the first round, and in each other
_DENSE = 0.5  # of the steps
_CROWDED = 0.25  # the share of free steps, under which few whole occurrences fit there
_GOOD = 0.75  # of the typical correlation
_PROMISING = 6.0  # nats; leads in what is left are weighed against no surrogates, so most have some


def find_families(
    ground: Ground, search: LengthSearch, cycle: Family | None = None
) -> list[Family]:
    found, each = [cycle] if cycle else [], max(_LEADS // len(search.lengths), _FEWEST_LEADS)
    for _ in range(_MOST_ROUNDS):
        claims = [one.claim for one in found]
        leads = search.leads(_free(ground, claims), each, _PROMISING if found else -np.inf)
        pool = candidates(replace(ground, taken=claims), leads, _GROWN_LATER if found else _GROWN)
        chosen = select(ground.pyramid, pool, found)
        for index, one in enumerate(chosen):
            # A cycle takes in what is fairly like it, but not what has a rhythm of its own.
            rhythms = [later.found.clear.motif for later in chosen[index + 1 :] if later.period]
            taken = [earlier.claim for earlier in found]
            rest = one.take(is_clear_of(one.motif, taken))
            found += filter(None, [_family(replace(ground, taken=taken + rhythms), rest)])
        if not chosen:
            break
    found = settled(found)
    if sum(one.motif.lengths.sum() for one in found) > _DENSE * ground.pyramid.steps:
        for index, family in enumerate(found):
            found[index] = _filled(replace(ground, taken=[x.motif for x in found]), family)
    return found


def _filled(ground: Ground, family: Family) -> Family:
    """Where a series is mostly pattern, little is left for chance, so a good likeness is enough."""
    if is_whole_cycle(family.motif.length, family.period):
        return family
    more, likeness, surprises = likely_places(ground, evenly(family.motif, MOST_AVERAGED))
    return family._replace(
        motif=family.motif.joined(more.take(apart(more, (likeness > _GOOD) * surprises)))
    )


def _family(ground: Ground, one: Candidate) -> Family | None:
    if len(one.motif.starts) < FEWEST_OCCURRENCES:
        return None
    own = Family(one.motif, one.found.clear.motif, one.score, one.period, one.clarity)
    span = one.motif.ends[-1] - one.motif.starts[0]
    if one.echo and one.motif.lengths.sum() > MOSTLY * span and len(one.motif.starts) > 3:
        # Several turns of an oscillation that goes on. A single turn is too plain to be a lead.
        core = one.found.core
        turns = core._replace(
            lengths=np.rint(core.lengths * one.echo / core.length).astype(np.int64)
        )
        if ground.allowed.least <= turns.length <= ground.allowed.most:
            return _cycle(ground, turns, one.echo, one.score) or own
    if one.period and is_whole_cycle(one.motif.length, one.period):
        core = one.found.core
        lengths = (core.lengths * one.period / core.length).clip(*ground.allowed)
        return _cycle(ground, core.centered_on(core.middles, lengths), one.period, one.score) or own
    return own


def plain_cycle(ground: Ground, period: float, length: int) -> Family | None:
    """For a period that the spectrum gave. It has no score, since a sine is no surprise in a sine."""
    core = evenly_spaced(ground.pyramid, period, length)
    if len(core.starts) >= FEWEST_OCCURRENCES:
        channels = fit_ends(ground.pyramid, core, LengthRange(length, length)).channels
        core = core._replace(channels=channels)
    return _cycle(ground, core, period, np.inf)


def _cycle(ground: Ground, core: Motif, period: float, score: float) -> Family | None:
    cycles = all_cycles(ground, core, period)
    return (
        Family(cycles, cycles, score, period) if len(cycles.starts) >= FEWEST_OCCURRENCES else None
    )


def closest_matches(
    ground: Ground, search: LengthSearch, taken: list[Motif], count: int
) -> list[Motif]:
    """So many of the best leads that are left, however weak, if there is room for them."""
    added: list[Motif] = []
    while (before := len(added)) < count:
        for lead in search.leads(_free(ground, taken + added), count):
            lead = lead.resized(np.clip(lead.length, *ground.allowed))
            lead = lead.take(ground.pyramid.holds(lead) & is_clear_of(lead, taken + added))
            lead = lead.take(apart(lead, np.ones(len(lead.starts))))
            added += [lead] * (len(lead.starts) >= FEWEST_OCCURRENCES)
        if len(added) == before:
            break
    return added[: max(count, 0)]


def _free(ground: Ground, taken: list[Motif]) -> Flags | None:
    """(channels, steps): what lies between the occurrences, or the other channels if those hold more."""
    if not taken:
        return None
    steps, channels = (
        np.ones(ground.pyramid.steps, bool),
        np.ones(len(ground.pyramid.samples), bool),
    )
    for one in taken:
        steps[ranges(one.starts, one.lengths)] = channels[one.channels] = False
    left = steps if steps.mean() >= min(channels.mean(), _CROWDED) else channels[:, None]
    return np.broadcast_to(left, (len(channels), len(steps)))
