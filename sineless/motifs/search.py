"""The evidence for recurring shapes at each length, in a series and in its surrogates."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, islice, takewhile
from typing import NamedTuple

import numpy as np

from sineless.data.gaps import with_bridges
from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import parallel_map
from sineless.motifs.evidence import Chance
from sineless.motifs.leads import distinct_seeds, lead_of
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif
from sineless.motifs.scan import Scan, make_probes, scan, scan_space, scan_view, space_of
from sineless.motifs.seeds import Seeds, choose_seeds, close_pairs
from sineless.motifs.surprise import SearchSpace
from sineless.motifs.view import View
from sineless.significance.series_null import Family, Surrogate, fit_null
from sineless.significance.shuffles import Drawn, Shifts

SHORTEST = 8
NOTABLE = 3.0  # evidence that shape-free series seldom reach at one length
_SUPPORT = 0.15  # of the best seed's evidence
# A family's pilots hold about so many steps in all, or their matches would be too few to fit a tail to.
_PILOT_STEPS, _FEWEST_PILOTS, _MOST_PILOTS = 2000, 2, 8
_MOSTLY = 0.75  # of a window's steps


class Weighed(NamedTuple):
    """Some seeds' matches in the data, beside those that chance gives them."""

    found: Scan
    chance: Chance
    evidence: Floats
    promise: Floats  # a laxer measure, for choosing the seeds to build shapes from
    twins: Ints  # each seed's best match if that is granted or clear, or else its own start


@dataclass(frozen=True)
class Rung:
    """The data and its pilots, as they are searched at one length."""

    space: SearchSpace
    pilots: list[list[tuple[View, Shifts | None]]]  # of each family
    modelled: list[int]  # which families are

    @cached_property
    def pairs(self) -> Seeds:
        controls = [self.pilots[family][0][0] for family in self.modelled]
        return close_pairs(self.space, self.space.view.usable, controls)

    def weigh(self, free: Flags | None = None, seeds: Seeds | None = None) -> Weighed:
        view = self.space.view
        if seeds is None:
            seeds = choose_seeds(view, view.usable & (True if free is None else free), self.pairs)
        probes = make_probes(self.space, free, seeds)
        found, *others = parallel_map(
            lambda one: scan(probes, one[0], free, one[1]), chain([(view, None)], *self.pilots)
        )
        each = (one.surprises for one in others)
        chance = Chance.of(probes, [list(islice(each, len(family))) for family in self.pilots])
        evidence = chance.evidence(found.surprises)
        # Shuffles hold a shape's parts, and so favour seeds at its edge. Without them, edges and
        # spikes would lead, so a seed needs some evidence too.
        promise = chance.promise(found.surprises, self.modelled)
        is_supported = evidence >= _SUPPORT * evidence.max(initial=0)
        has_twin = seeds.is_paired | (chance.evidence(found.surprises[:, :1].copy()) > 0)
        twins = np.where(has_twin, found.matches[:, 0], found.seeds)
        return Weighed(found, chance, evidence, promise * is_supported, twins)


@dataclass(frozen=True)
class LengthSearch:
    """Arrays are (channels, steps), with infinity between series so that no window spans two."""

    lengths: list[int]
    values: Floats
    families: list[Family]
    pilots: list[list[Surrogate]]  # a few of each family guide the search, even if it is not tested

    @cached_property
    def _searched(self) -> list[tuple[Weighed, Seeds]]:
        return parallel_map(
            lambda length: ((rung := self.rung(length)).weigh(), rung.pairs), self.lengths
        )

    @cached_property
    def weighed(self) -> list[Weighed]:
        return [weighed for weighed, _ in self._searched]

    @cached_property
    def scores(self) -> Floats:
        return np.array([one.evidence.max(initial=0) for one in self.weighed])

    def rung(self, length: int) -> Rung:
        pilots = parallel_map(lambda family: [_viewed(one, length) for one in family], self.pilots)
        modelled = [index for index, family in enumerate(self.families) if family.is_modelled]
        return Rung(scan_space(self.values, length), pilots, modelled)

    def leads(
        self, free: Flags | None = None, most: int = 3, least: float = -np.inf
    ) -> list[Motif]:
        """Up to `most` seeds of every length with their best matches.

        They come by promise and by promise times length in turn, since parts have promise too. With a
        flag for each channel and step, only windows that are mostly `free` are scanned, with no pilots.
        """
        searched, values = self._searched, self.values if free is None else _only(self.values, free)
        taken = None if free is None else np.append(0, np.cumsum(~free.any(axis=0)))

        def at_length(index: int) -> list[tuple[float, Motif]]:
            length, (weighed, pairs) = self.lengths[index], searched[index]
            view = scan_view(values, length)
            if taken is None:
                space = space_of(view, view.usable)
            else:
                starts = np.arange(view.size) * view.factor
                held = taken[starts + view.width * view.factor] - taken[starts]
                usable = view.usable & (held <= (1 - _MOSTLY) * length)
                space = space_of(view, usable)
                weighed = Rung(space, [], []).weigh(usable, choose_seeds(view, usable, pairs))
            found, chance, _, promise, _ = weighed
            best = islice(distinct_seeds(chance.probes, found, promise, length), most)
            covered = view.width * view.factor  # up to a few steps short of the length
            return [
                (promise[one], lead_of(space, chance.probes, found, one, covered))
                for one in best
                if promise[one] >= least
            ]

        every = list(chain(*parallel_map(at_length, range(len(self.lengths)))))
        promises, lengths = np.reshape([(one, lead.length) for one, lead in every], (-1, 2)).T
        ranks = [
            np.argsort(-one, kind="stable").argsort() for one in (promises, promises * lengths)
        ]
        return [every[index][1] for index in np.minimum(*ranks).argsort(kind="stable")]

    def evidence_in(self, family: int, rng: np.random.Generator) -> Floats:
        """What each of the data's own seeds would earn in a fresh surrogate, length after length."""
        surrogate, earned = self.families[family].draw(rng), []
        for length, (_, chance, _, _, twins) in zip(self.lengths, self.weighed, strict=True):
            view, shifts = _viewed(surrogate, length)
            # The pilots have judged a twin against its parts, so those do not count again here.
            found = scan(chance.probes, view, None, shifts, twins)
            earned.append(chance.evidence(found.surprises, in_surrogate=True))
        return np.concatenate(earned)

    def best_by_length(self, evidence: Floats) -> Floats:
        """Of rows like those of `evidence_in`."""
        ends = np.cumsum([len(one.evidence) for one in self.weighed])
        parts = np.split(evidence, ends[:-1], axis=1)
        return np.column_stack([part.max(axis=1, initial=0) for part in parts])

    def seeds_clear_of(self, motifs: list[Motif]) -> Flags:
        """Those that overlap no occurrence on any of its channels, in the order of `evidence_in`."""
        clear = []
        for length, (found, chance, *_) in zip(self.lengths, self.weighed, strict=True):
            channels = chance.probes.seeds.channels
            clear.append(np.ones(len(channels), bool))
            for one in motifs:
                begun = np.searchsorted(one.starts, found.seeds + length)
                overlaps = begun > np.searchsorted(np.sort(one.ends), found.seeds, "right")
                clear[-1] &= ~(overlaps & channels[:, one.channels].any(axis=1))
        return np.concatenate(clear)


def _only(values: Floats, free: Flags) -> Floats:
    """With lines over the other steps, or the edge of a common shape would outshine any rare one."""
    is_known, out = np.isfinite(values).all(axis=0), values.copy()
    for row, own in zip(out, free, strict=True):
        kept, covered = np.flatnonzero(is_known & own), np.flatnonzero(is_known & ~own)
        row[covered] = np.interp(covered, kept, row[kept]) if len(kept) else 0
    return out


def _viewed(surrogate: Surrogate, length: int) -> tuple[View, Shifts | None]:
    values, shifts = surrogate(length)
    return scan_view(values, length), shifts


def make_search(data: Recordings, lengths: list[int], rng: np.random.Generator) -> LengthSearch:
    def parted(drawn: Drawn) -> Drawn:
        values, shifts = drawn
        return Drawn(
            separated(Recordings(values, data.offsets)),
            (lambda steps: shifts(unseparated(data, steps))) if shifts else None,
        )

    def with_partings(family: Family) -> Family:
        def draw(stream: np.random.Generator) -> Surrogate:
            surrogate = family.draw(stream)
            return lambda length: parted(surrogate(length))

        return family._replace(draw=draw)

    families = [with_partings(family) for family in fit_null(data)]
    each = min(max(_PILOT_STEPS // data.values.shape[1], _FEWEST_PILOTS), _MOST_PILOTS)
    pilots = parallel_map(
        lambda pair: list(map(pair[0].draw, pair[1])),
        [(family, rng.spawn(each)) for family in families],
    )
    return LengthSearch(lengths, separated(data), families, pilots)


def ladder(data: Recordings) -> list[int]:
    """All lengths at which a shape could occur twice, each 1.4 times the last."""
    rungs = (round(SHORTEST * 2 ** (rung / 2)) for rung in count())
    longest = min(data.values.shape[1] // FEWEST_OCCURRENCES, data.lengths.max())
    return [one for one in takewhile(lambda one: one <= longest, rungs) if _fits(data, one)]


def around(data: Recordings, allowed: LengthRange) -> list[int]:
    """A shape also shows in its parts, and a plain bump only with the calm around it."""
    least, most = allowed
    within = np.geomspace(least, most, round(2 * np.log2(most / least)) + 1)
    others = (round(one) for one in (least // 2, *within, 3 * most // 2, 2 * most))
    return sorted(
        {least, *(one for one in others if one >= min(least, SHORTEST) and _fits(data, one))}
    )


def _fits(data: Recordings, length: int) -> bool:
    return with_bridges(data, length).random_window_count(length) >= FEWEST_OCCURRENCES


def separated(data: Recordings) -> Floats:
    return (
        data.values
        if data.count == 1
        else np.insert(data.values, data.offsets[1:-1], np.inf, axis=1)
    )


def rejoined(data: Recordings, values: Floats) -> Recordings:
    """The reverse of `separated`, for other values at the same steps."""
    partings = data.offsets[1:-1] + np.arange(data.count - 1)
    return Recordings(np.delete(values, partings, axis=1), data.offsets)


def unseparated(data: Recordings, steps: Ints) -> Ints:
    """Steps of `separated(data)` as positions in the data."""
    return (
        steps - np.searchsorted(data.offsets + np.arange(data.count + 1), steps, side="right") + 1
    )
