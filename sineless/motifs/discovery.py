"""Motif discovery from start to finish: leads, candidates, families and their kinds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings, ranges
from sineless.kernels.arrays import Flags, Ints
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress
from sineless.motifs.candidates import Candidate, first_core, grow
from sineless.motifs.cycles import Line, find_line, periods_of
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif
from sineless.motifs.occurrences import Ground, Likely, core_of, likely_places
from sineless.motifs.pyramid import make_pyramid
from sineless.motifs.scheduling import apart
from sineless.motifs.search import NOTABLE, SHORTEST, LengthSearch, ladder, make_search, unseparated
from sineless.motifs.selection import claim_of, counterparts, families, joined, select
from sineless.motifs.splitting import carriers, split
from sineless.motifs.stretching import Pool, is_clear_of, may_overlap
from sineless.motifs.tandem import all_cycles, evenly_spaced, resized

# The share of variance and the cycles that a spectral line needs: to set a length; to be reported.
_DOMINANT, _NOTICEABLE = (0.1, 20), (0.03, 5)
_LEADS = 36
_MINOR = 0.1
_MOST_GROWN = 24
_MOST_ROUNDS = 3
_FILL = (9, 0.75, 0)
_ANY = False


class Discovery(NamedTuple):
    motifs: list[Motif]  # the one that explains most comes first
    period: float | None = None  # if a shape comes round regularly
    line: Line | None = None
    other_lengths: tuple[int, ...] = ()


def candidates(ground: Ground, leads: list[Motif]) -> list[Candidate]:
    pool: list[Candidate] = []
    grown = 0
    for batch in batched(leads, 4, strict=False):
        cores = parallel_map(lambda lead: first_core(ground, lead), batch)
        cores = [core for core in cores if not any(_repeats(core, one) for one in pool)]
        pool += filter(None, parallel_map(lambda core: grow(ground, core), cores))
        if (grown := grown + len(cores)) >= _MOST_GROWN:
            break
    return pool


def _repeats(core: Motif, known: Candidate) -> bool:
    return bool(counterparts(core, claim_of(known), 0.7)[0].all()) and 4 * len(np.intersect1d(core.channels, known.motif.channels)) >= 3 * len(np.union1d(core.channels, known.motif.channels))


def find_families(
    ground: Ground, leads: Callable[[Flags | None], list[Motif]], cycle: Candidate | None = None
) -> list[Candidate]:
    chosen = [cycle] if cycle else []
    for _ in range(_MOST_ROUNDS):
        claims = [claim_of(one) for one in chosen]
        pool = candidates(replace(ground, taken=claims), leads(_free(ground, claims)))
        if not (fresh := select(pool, chosen[0].score if chosen else 0, claims)):
            break
        for one in fresh:
            rest = replace(ground, taken=[claim_of(one) for one in chosen])
            is_cycle = one.period and 0.8 < one.motif.length / one.period < 1.25
            one = one.take(is_clear_of(one.motif, rest.taken))
            if len(one.motif.starts) >= FEWEST_OCCURRENCES:
                chosen.append((is_cycle and _cycle(rest, core_of(one.found), one.period)) or one)
    return families(chosen)


def _free(ground: Ground, taken: list[Motif]) -> Flags | None:
    if not taken:
        return None
    free = np.ones((len(ground.pyramid.samples), ground.pyramid.steps), bool)
    for one in taken:
        free[np.ix_(one.channels, ranges(one.starts, one.lengths))] = False
    return np.asarray(free.any(axis=0) if _ANY else free.all(axis=0))


def _cycle(ground: Ground, core: Motif, period: float) -> Candidate | None:
    if len(core.starts) < FEWEST_OCCURRENCES:
        return None
    cycles = all_cycles(ground, core, period)
    if len(cycles.starts) < FEWEST_OCCURRENCES:
        return None
    sure = np.full(len(cycles.starts), 10.0)
    return Candidate(Likely(cycles, sure, sure), 0, 10, period)


def kinds_of(ground: Ground, family: Motif, k: int | None = None) -> list[Motif]:
    labels = split(ground.pyramid, family, k)
    channels = carriers(ground.pyramid, family, labels)
    return [family.take(labels == kind)._replace(channels=own) for kind, own in enumerate(channels)]


def discover(
    data: Recordings,
    search: LengthSearch,
    allowed: LengthRange,
    k: int | None,
    recurs: bool,
    progress: Progress,
) -> Discovery:
    """`recurs` says whether the search showed anything. If not, only a given k or a cycle gives motifs."""
    line = find_line(data, *(_DOMINANT if recurs else _NOTICEABLE)) if search.lengths else None
    if not (search.lengths and (recurs or k or line)):
        return Discovery([])
    ground = Ground(make_pyramid(search.values), allowed)
    found, longer = _families(ground, search, line, recurs)
    progress(0.8)
    motifs = _as_kinds(ground, found, k)
    motifs += _closest(ground, search, motifs, (k or 0) - len(motifs))
    period = next((one.period for one in found[:1]), None) or (line and line.period)
    return Discovery([_without_overlaps(one, allowed) for one in motifs], period, line, longer)


def _families(
    ground: Ground, search: LengthSearch, line: Line | None, recurs: bool
) -> tuple[list[Candidate], tuple[int, ...]]:
    periods = line and periods_of(search.values, line)
    if not line or (recurs and not periods):
        return find_families(ground, partial(search.leads, most=max(3, _LEADS // len(search.lengths)))), ()
    period, best = periods or (line.period, line.period)
    length = int(np.clip(round(period), *ground.allowed))
    cycle = None
    if not recurs or 0.8 < length / period < 1.25:
        cycle = _cycle(ground, evenly_spaced(ground.pyramid, period, length), period)
    found = [cycle] if cycle and not recurs else find_families(ground, partial(search.leads, most=max(3, _LEADS // len(search.lengths))), cycle)
    return found, (round(best),) * (best > period)


def _as_kinds(ground: Ground, found: list[Candidate], k: int | None) -> list[Motif]:
    """With k, the best family makes up the difference."""
    if k:
        found = [one for one in found if one.score >= _MINOR * found[0].score][:k]
    kinds = parallel_map(lambda one: kinds_of(ground, one.motif), found)
    if k and found and (count := sum(map(len, kinds))) != k:
        for index in range(len(found)):
            wanted = max(len(kinds[index]) + k - count, 1)
            count += wanted - len(kinds[index])
            kinds[index] = kinds_of(ground, found[index].motif, wanted)
    return [one for family in kinds for one in family]


def _closest(ground: Ground, search: LengthSearch, taken: list[Motif], count: int) -> list[Motif]:
    """The best leads that are left, however weak."""
    added: list[Motif] = []
    while len(added) < count:
        before = len(added)
        for lead in search.leads(_free(ground, taken + added), count):
            lead = resized(lead, np.clip(lead.length, *ground.allowed))
            fits = ground.pyramid.holds(lead.starts, lead.lengths, lead.length)
            lead = lead.take(fits & is_clear_of(lead, taken + added))
            lead = lead.take(apart(lead, np.ones(len(lead.starts))))
            added += [lead] * (len(lead.starts) >= FEWEST_OCCURRENCES)
        if len(added) == before:
            break
    return added[: max(count, 0)]


def _without_overlaps(motif: Motif, allowed: LengthRange) -> Motif:
    return motif


def natural_length(data: Recordings, rng: np.random.Generator) -> int:
    """For the modes that need a window whether or not anything recurs."""
    search = make_search(data, ladder(data), rng)
    recurs, line = bool((search.scores > NOTABLE).any()), find_line(data, *_DOMINANT)
    if line and (periods := periods_of(search.values, line)):
        return round(periods[0])
    longest = int(data.gapless_runs[1].max(initial=0))
    ground = Ground(make_pyramid(search.values), LengthRange(SHORTEST // 2, longest))
    if recurs and (found := find_families(ground, partial(search.leads, most=max(3, _LEADS // len(search.lengths))))):
        return found[0].motif.length
    return int(np.clip(longest // 20, SHORTEST // 2, 32))


def motif_starts(data: Recordings, length: int, k: int, rng: np.random.Generator) -> Ints:
    """Enough occurrences for k clusters, however weak, for the paper's experiment."""
    search = make_search(data, [length], rng)
    ground = Ground(make_pyramid(search.values), LengthRange(length, length))
    motifs = [one.motif for one in find_families(ground, partial(search.leads, most=max(3, _LEADS // len(search.lengths))))]
    lacking = 3 * k - sum(len(one.starts) for one in motifs)
    motifs += _closest(ground, search, motifs, -(-lacking // FEWEST_OCCURRENCES))
    return np.intersect1d(unseparated(data, Pool.of(motifs).starts), data.window_starts(length))
