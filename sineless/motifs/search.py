"""The evidence for recurring shapes at each length, in a series and in its surrogates."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from sineless.data.gaps import with_bridges
from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import parallel_map
from sineless.motifs.evidence import Chance, with_twins
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.scan import FEWEST_OCCURRENCES, Scan, make_probes, scan, scan_space, scan_view
from sineless.motifs.spacing import away_from
from sineless.motifs.surprise import SearchSpace
from sineless.motifs.view import View
from sineless.significance.series_null import Family, Surrogate, fit_null
from sineless.significance.surrogates import FAMILIES

SHORTEST = 8
NOTABLE = 3.0  # evidence that shape-free series seldom reach at one length
PROMISING = 6.0  # the same, of `promise`
_SUPPORT = 0.15  # of the best seed's evidence
_PILOTS_PER_FAMILY = 2


class Weighed(NamedTuple):
    """Some seeds' matches in the data, beside those that chance gives them."""

    found: Scan
    chance: Chance
    evidence: Floats

    @property
    def promise(self) -> Floats:
        """Of the seeds with some evidence. Edges and spikes would otherwise lead."""
        is_supported = self.evidence >= _SUPPORT * self.evidence.max(initial=0)
        return np.asarray(self.chance.promise(self.found.surprises) * is_supported)


class Rung(NamedTuple):
    """The data and its pilots, as they are searched at one length."""

    space: SearchSpace
    pilots: list[View]

    def weigh(self, free: Flags | None = None, seeds: Ints | None = None) -> Weighed:
        probes = make_probes(self.space, free, seeds)
        found, *others = parallel_map(
            lambda view: scan(probes, view, free), [self.space.view, *self.pilots]
        )
        chance = Chance.of(probes, [one.surprises for one in others], _PILOTS_PER_FAMILY)
        return Weighed(found, chance, chance.evidence(found.surprises))


@dataclass(frozen=True)
class LengthSearch:
    """Arrays are (channels, steps), with infinity between series so that no window spans two."""

    lengths: list[int]
    values: Floats
    families: list[Family]
    pilots: list[Surrogate]  # a few of each family guide the search, whether or not it is tested

    @cached_property
    def weighed(self) -> list[Weighed]:
        return parallel_map(lambda length: self.rung(length).weigh(), self.lengths)

    @cached_property
    def scores(self) -> Floats:
        return np.array([one.evidence.max(initial=0) for one in self.weighed])

    def rung(self, length: int) -> Rung:
        views = parallel_map(lambda pilot: scan_view(pilot(length), length), self.pilots)
        return Rung(scan_space(self.values, length), views)

    def evidence_in(self, family: int, rng: np.random.Generator) -> Floats:
        """What each of the data's own seeds would earn in a fresh surrogate, length after length."""
        surrogate, earned = self.families[family](rng), []
        for length, (_, chance, _) in zip(self.lengths, self.weighed, strict=True):
            found = scan(chance.probes, scan_view(surrogate(length), length)).surprises
            # A shuffle holds the seed's own parts, which serve as its twin.
            found = with_twins(chance.probes, found) if family < len(FAMILIES) else found
            earned.append(chance.evidence(found))
        return np.concatenate(earned)

    def best_by_length(self, evidence: Floats) -> Floats:
        """Of rows like those of `evidence_in`."""
        ends = np.cumsum([len(one.evidence) for one in self.weighed])
        parts = np.split(evidence, ends[:-1], axis=1)
        return np.column_stack([part.max(axis=1, initial=0) for part in parts])

    def seeds_clear_of(self, motifs: list[Motif]) -> Flags:
        """Those that overlap none of their occurrences, in the order of `evidence_in`."""
        starts, length = np.sort(np.concatenate([one.starts for one in motifs])), motifs[0].length
        return np.concatenate(
            [
                away_from(starts, one.found.seeds + (own - length) // 2, (own + length) / 2)
                for own, one in zip(self.lengths, self.weighed, strict=True)
            ]
        )


def make_search(data: Recordings, lengths: list[int], rng: np.random.Generator) -> LengthSearch:
    def parted(family: Family) -> Family:
        def draw(stream: np.random.Generator) -> Surrogate:
            surrogate = family(stream)
            return lambda at: separated(Recordings(surrogate(at), data.offsets))

        return draw

    families = [parted(family) for family in fit_null(data)]
    draws = [(family, stream) for family in families for stream in rng.spawn(_PILOTS_PER_FAMILY)]
    return LengthSearch(
        lengths,
        separated(data),
        families,
        parallel_map(lambda pair: pair[0](pair[1]), draws),
    )


def ladder(data: Recordings) -> list[int]:
    """All lengths at which a shape could occur often enough, each 1.4 times the last."""
    rungs = (round(SHORTEST * 2 ** (rung / 2)) for rung in count())
    longest = min(data.values.shape[1] // FEWEST_OCCURRENCES, data.lengths.max())
    return [one for one in takewhile(lambda one: one <= longest, rungs) if _fits(data, one)]


def around(data: Recordings, allowed: LengthRange) -> list[int]:
    """A shape also shows in its parts, and a plain bump only with the calm around it."""
    length = round((allowed.least * allowed.most) ** 0.5)
    others = (one for one in (length // 2, 3 * length // 2) if one >= SHORTEST and _fits(data, one))
    return sorted({length, *others})


def _fits(data: Recordings, length: int) -> bool:
    return with_bridges(data, length).random_window_count(length) >= FEWEST_OCCURRENCES


def separated(data: Recordings) -> Floats:
    return (
        data.values
        if data.count == 1
        else np.insert(data.values, data.offsets[1:-1], np.inf, axis=1)
    )


def unseparated(data: Recordings, steps: Ints) -> Ints:
    """Steps of `separated(data)` as positions in the data."""
    return (
        steps - np.searchsorted(data.offsets + np.arange(data.count + 1), steps, side="right") + 1
    )
