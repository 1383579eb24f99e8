"""The test for motifs: does a shape recur more than it does in surrogates, allowing for the search?"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress
from sineless.motifs.cycles import Line
from sineless.motifs.search import LengthSearch, Weighed
from sineless.significance.monte_carlo import Judgement, p_value, run_surrogates
from sineless.significance.series_null import Family
from sineless.significance.verdict import ALPHA

# Per family. A close call on a whole job gets the most, unless the series is so long that each is dear.
_MOST_SURROGATES, _MOST_OTHERWISE, _LONG = 200, 32, 50_000
_PRIOR = 3.0  # evidence added to a length's mean, so that a few quiet surrogates do not inflate it
_LEAST_SPREAD = 0.125  # about one nat, on the scale of `_standing`
_SEEDS_PER_CLUSTER = 12
_IN_PHASE = 0.8  # the length of the mean of the members' phases, as unit vectors


@dataclass(frozen=True)
class RecurrenceTest:
    """A claim is some evidence at each length. It is set against each surrogate's best at any."""

    search: LengthSearch
    rng: np.random.Generator
    null: list[list[Floats]]  # per family, each surrogate's scores

    @property
    def surrogates(self) -> int:
        return sum(map(len, self.null))

    def settled(self, claims: Floats, progress: Progress) -> RecurrenceTest:
        """With as many more surrogates as these claims need."""

        def measure(family: Family, stream: np.random.Generator) -> Floats:
            return self.search.scores_of(family(stream))

        is_decided = self.null and any(
            (one.p_value or 1) < ALPHA / 5 for one in self.judge(claims, True)
        )
        null = run_surrogates(
            [partial(measure, family) for family in self.search.families],
            lambda measured: p_value(*self._standing(claims, measured), _LEAST_SPREAD),
            _MOST_OTHERWISE
            if is_decided or self.search.values.shape[1] > _LONG
            else _MOST_SURROGATES,
            self.rng,
            progress,
            self.null,
        )
        return replace(self, null=null)

    def judge(self, claims: Floats, enough_data: bool) -> list[Judgement]:
        each = [self._standing(claims, measured) for measured in self.null]
        p_values = np.max([p_value(own, null, _LEAST_SPREAD) for own, null in each], axis=0)
        effects = np.min(
            [1 - np.median(null) / np.maximum(own, 1e-9) for own, null in each], axis=0
        )
        return [
            Judgement.of(p, max(effect, 0), enough_data)
            for p, effect in zip(p_values, effects, strict=True)
        ]

    def _standing(self, claims: Floats, measured: list[Floats]) -> tuple[Floats, Floats]:
        """Chance gives more at some lengths than at others, so each is scaled by what it gives."""
        null = np.array(measured)
        # The data helps to set the scale, as each surrogate does, or it would have an advantage.
        scale = _PRIOR + np.vstack([null, self.search.scores.clip(max=null.max(axis=0))]).mean(
            axis=0
        )
        return (claims / scale).max(axis=1), (null / scale).max(axis=1)


def cluster_scores(search: LengthSearch, clusters: list[Ints], length: int) -> Floats:
    """(clusters, lengths): the evidence that each cluster's members give on their own.

    It comes from whole members, from their parts, and from a little more than them, since a plain
    bump is remarkable only for the calm around it.
    """
    nearest = int(np.abs(np.log(np.array(search.lengths) / length)).argmin())

    def at_length(index: int) -> list[float]:
        part, weighed = search.lengths[index], [search.weighed[index]]
        if index != nearest and not length / 8 <= part <= 3 * length:
            return [0.0] * len(clusters)
        starts = [members + (length - part) // 2 for members in clusters]
        if index in (nearest, nearest - 1):  # the search may have had no seed on a rare shape
            seeds = np.concatenate([one[:: len(one) // _SEEDS_PER_CLUSTER + 1] for one in starts])
            weighed.append(search.rung(part).weigh(seeds=seeds.clip(0)))
        return [max(_own_evidence(one, own, length) for one in weighed) for own in starts]

    return np.array(parallel_map(at_length, range(len(search.lengths)))).T


def _own_evidence(weighed: Weighed, starts: Ints, length: int) -> float:
    """Of the seeds that lie on a member, counting only matches at the same place on another."""
    found, chance, _ = weighed
    offsets = _offsets(starts, found.seeds)
    counted: Flags = abs(_offsets(starts, found.matches - offsets[:, None])) <= length / 4
    counted &= abs(offsets[:, None]) <= length / 2
    return float(chance.evidence(found.surprises * counted).max(initial=0))


def _offsets(anchors: Ints, positions: Ints) -> Ints:
    """From the nearest of the ascending anchors."""
    return positions - anchors[np.searchsorted((anchors[1:] + anchors[:-1]) / 2, positions)]


def with_cycle(own: Judgement, line: Line | None, members: Ints, enough_data: bool) -> Judgement:
    """A plain cycle is as common in its surrogates, so members that keep its time get its own test."""
    if line is None or line.p_value >= (own.p_value or 1):
        return own
    if abs(np.exp(2j * np.pi * np.diff(members) / line.period).sum()) < _IN_PHASE * len(
        members[1:]
    ):
        return own
    return Judgement.of(line.p_value, line.share, enough_data)
