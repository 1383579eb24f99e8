"""Motif discovery from start to finish: the families of occurrences, and the kinds in each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Ints
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress
from sineless.motifs.cycles import Line, find_line, periods_of
from sineless.motifs.families import closest_matches, find_families, plain_cycle
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif
from sineless.motifs.occurrences import Ground, aligned
from sineless.motifs.pairs import groups_instead
from sineless.motifs.pyramid import make_pyramid
from sineless.motifs.search import NOTABLE, SHORTEST, LengthSearch, ladder, make_search, unseparated
from sineless.motifs.selection import MINOR, Family
from sineless.motifs.splitting import carriers, split
from sineless.motifs.stretching import Pool
from sineless.motifs.tandem import in_own_rhythm, is_whole_cycle, on_the_clock
from sineless.motifs.task import SHORTEST_MOTIF

# The share of variance and the cycles that a spectral line needs: to set a length; to be reported.
_DOMINANT, _NOTICEABLE = (0.1, 20), (0.03, 5)
_EXPERIMENT_MEMBERS = 3  # for each cluster


class Discovery(NamedTuple):
    motifs: list[Motif]  # the one that explains most comes first
    period: float | None = None  # if a shape comes round regularly
    line: Line | None = None
    season: float | None = None  # after which a dominant cycle repeats best: a day, or a week
    second_choice: Sequence[Motif] = ()  # in case none of the motifs passes the test

    @property
    def other_lengths(self) -> list[int]:
        return [round(self.season)] if self.season and _is_longer(self.season, self.period) else []


def _is_longer(season: float | None, period: float | None) -> bool:
    return (season or 0) > 1.5 * (period or 0)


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
    ground, cycle = Ground(make_pyramid(search.values), allowed), None
    period, season = (line and periods_of(ground.pyramid, line)) or (None, None)
    if line and not recurs:
        period = period or line.period
    if period:
        turns = period * -(-SHORTEST_MOTIF // round(period))  # a very fast cycle takes two
        length = int(np.clip(round(turns), *allowed))
        if not recurs or is_whole_cycle(length, turns):
            cycle = plain_cycle(ground, turns, length)
    if cycle and _is_longer(season, period):
        cycle = cycle._replace(has_season=True)
    families = [cycle] if cycle and not recurs else find_families(ground, search, cycle)
    progress(0.8)
    motifs = _as_kinds(ground, families, k)
    motifs += closest_matches(ground, search, motifs, (k or 0) - len(motifs))
    found = Discovery(motifs, period or (families[0].period if families else None), line, season)
    if recurs and (groups := groups_instead(ground, families, search.scores.max(), k)):
        return found._replace(motifs=groups, period=period, second_choice=motifs)
    return found


def _as_kinds(ground: Ground, families: list[Family], k: int | None) -> list[Motif]:
    """With k, the best families make up the difference."""
    if k:
        best = next((one.score for one in families if np.isfinite(one.score)), 0)
        families = [one for one in families if one.score >= MINOR * best][:k]
    kinds = parallel_map(lambda one: kinds_of(ground, one), families)
    for index, one in enumerate(families):
        if k and (lacking := k - sum(map(len, kinds))):
            kinds[index] = kinds_of(ground, one, max(len(kinds[index]) + lacking, 1))
    return [one for family in kinds for one in family]


def kinds_of(ground: Ground, family: Family, k: int | None = None) -> list[Motif]:
    every = family.motif
    is_cycle = is_whole_cycle(every.length, family.period)
    labels = split(ground.pyramid, every, k)
    if family.has_season and family.period and labels.max() < 1 and k != 1:
        # The cycles must differ, or the series would not repeat better after several: so by timing.
        timed = on_the_clock(every, family.period)
        timed = timed and timed.take(ground.pyramid.holds(timed))
        if timed and (by_time := split(ground.pyramid, timed, k, may_shift=False)).max() > 0:
            every, labels = timed, by_time
    channels = carriers(ground.pyramid, every, labels)
    kinds = [every.take(labels == kind)._replace(channels=own) for kind, own in enumerate(channels)]
    kinds = [
        in_own_rhythm(one, ground.allowed) if is_cycle else aligned(ground, one) for one in kinds
    ]
    kinds = [one.take(ground.pyramid.holds(one)) for one in kinds]
    kinds = [one for one in kinds if len(one.starts)]
    # The channels that carry none of these kinds may have kinds of their own.
    others = np.setdiff1d(every.channels, Pool.of(kinds).channels)
    if kinds and len(others) and not k:
        more = kinds_of(ground, family._replace(motif=every._replace(channels=others)))
        kinds += [one for one in more if len(one.starts) < len(every.starts)]
    return kinds


def natural_length(data: Recordings, rng: np.random.Generator) -> int:
    """For the modes that need a window whether or not anything recurs."""
    longest = int(data.gapless_runs[1].max(initial=0))
    search = make_search(data, ladder(data), rng)
    if search.lengths:
        ground = Ground(
            make_pyramid(search.values), LengthRange(SHORTEST // 2, max(longest, SHORTEST))
        )
        if (line := find_line(data, *_DOMINANT)) and (periods := periods_of(ground.pyramid, line)):
            return round(periods[0])
        if (search.scores > NOTABLE).any() and (families := find_families(ground, search)):
            return families[0].motif.length
    return int(np.clip(longest // 20, SHORTEST // 2, 32))


def motif_starts(data: Recordings, length: int, k: int, rng: np.random.Generator) -> Ints:
    """Enough occurrences for k clusters, however weak, for the paper's experiment."""
    search = make_search(data, [length], rng)
    ground = Ground(make_pyramid(search.values), LengthRange(length, length))
    motifs = [one.motif for one in find_families(ground, search)]
    lacking = _EXPERIMENT_MEMBERS * k - len(Pool.of(motifs).starts)
    motifs += closest_matches(ground, search, motifs, -(-lacking // FEWEST_OCCURRENCES))
    return np.intersect1d(unseparated(data, Pool.of(motifs).starts), data.window_starts(length))
