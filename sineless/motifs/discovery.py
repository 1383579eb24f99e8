"""Motif discovery from start to finish: leads, candidates, families and their kinds."""

from collections.abc import Callable
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings, ranges
from sineless.kernels.arrays import Flags, Ints
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress, silent
from sineless.motifs.candidates import Candidate, first_core, grow
from sineless.motifs.cycles import Line, find_line
from sineless.motifs.ends import fit_ends
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif
from sineless.motifs.occurrences import Ground, Likely, core_of
from sineless.motifs.pyramid import make_pyramid
from sineless.motifs.search import NOTABLE, SHORTEST, LengthSearch, ladder, make_search, unseparated
from sineless.motifs.selection import claim_of, counterparts, families, select
from sineless.motifs.splitting import carriers, split
from sineless.motifs.stretching import is_clear_of, may_overlap
from sineless.motifs.tandem import all_cycles

_MOST_GROWN = 24
_MOST_ROUNDS = 3
_REFIT = False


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
    return bool(counterparts(core, claim_of(known), 0.7)[0].all()) and not may_overlap(core, known.motif)


def find_families(ground: Ground, leads: Callable[[Flags | None], list[Motif]]) -> tuple[list[Motif], list[Candidate]]:
    chosen: list[Candidate] = []
    free = None
    for _ in range(_MOST_ROUNDS):
        rest = replace(ground, taken=[claim_of(one) for one in chosen])
        fresh = select(candidates(rest, leads(free)))
        if not fresh:
            break
        chosen += fresh
        free = np.ones(ground.pyramid.steps, bool)
        for one in map(claim_of, chosen):
            free[ranges(one.starts, one.lengths)] = False
    best = chosen[:1]
    if best and best[0].period and best[0].motif.length > 0.8 * best[0].period:
        cycles = all_cycles(ground, core_of(best[0].found), best[0].period)
        chosen[0] = best[0]._replace(found=Likely(cycles, np.ones(len(cycles.starts)), np.ones(len(cycles.starts))))
    return [one for one in families(chosen) if len(one.starts) >= FEWEST_OCCURRENCES], chosen


def kinds_of(ground: Ground, family: Motif, k: int | None = None) -> list[Motif]:
    labels = split(ground.pyramid, family, k)
    channels = carriers(ground.pyramid, family, labels)
    return [family.take(labels == kind)._replace(channels=own) for kind, own in enumerate(channels)]

discover=natural_length=motif_starts=None
