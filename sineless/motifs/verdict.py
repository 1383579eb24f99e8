"""The test for motifs: does a shape recur more than it does in surrogates, allowing for the search?"""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress
from sineless.motifs.cycles import Line
from sineless.motifs.motif import Motif
from sineless.motifs.search import LengthSearch, Weighed
from sineless.motifs.seeds import Seeds
from sineless.motifs.view import View
from sineless.significance.monte_carlo import Judgement, p_value, run_surrogates
from sineless.significance.verdict import ALPHA

# A close call on a job gets as many surrogates per family as hold so many steps, within these bounds.
# At the fewest, one lucky surrogate does not yet decide it.
_STEPS_TO_SPEND, _FEWEST_IF_CLOSE, _MOST_IF_CLOSE = 1_000_000, 40, 200
_PRIOR = 1.5  # evidence added to a length's mean, so that a few quiet surrogates do not inflate it
_LEAST_SPREAD = 0.2  # about one nat, once evidence is scaled
_SEEDS_PER_CLUSTER = 12
_IN_PHASE = 0.7  # the mean cosine of the phase between one member and the next


class Claim(NamedTuple):
    scores: Floats  # the evidence at each length
    # A cluster was sought at one length only, so near that it need not beat chance at all others.
    own_lengths: slice = slice(None)
    rivals: Flags | bool = True  # the seeds whose luck it has to beat


@dataclass(frozen=True)
class RecurrenceTest:
    """A claim is set against the best that any seed has, at any length, in each surrogate."""

    search: LengthSearch
    rng: np.random.Generator
    null: list[list[Floats]]  # per family, each surrogate's evidence for every seed

    @property
    def surrogates(self) -> int:
        return sum(map(len, self.null))

    def settled(self, claims: list[Claim], progress: Progress) -> RecurrenceTest:
        """With as many more surrogates as these claims need."""
        is_decided = self.null and any(
            (self.judge(one, True).p_value or 1) < ALPHA / 5 for one in claims
        )
        affordable = 0 if is_decided else _STEPS_TO_SPEND // self.search.values.shape[1]
        null = run_surrogates(
            [partial(self.search.evidence_in, index) for index in range(len(self.search.families))],
            lambda measured: np.array([self._against(one, measured)[0] for one in claims]),
            min(max(affordable, _FEWEST_IF_CLOSE), _MOST_IF_CLOSE),
            self.rng,
            progress,
            self.null,
        )
        return replace(self, null=null)

    def judge(self, claim: Claim, enough_data: bool) -> Judgement:
        p_values, effects = zip(*(self._against(claim, one) for one in self.null), strict=True)
        return Judgement.of(max(p_values), max(min(effects), 0), enough_data)

    def _against(self, claim: Claim, measured: list[Floats]) -> tuple[float, float]:
        """The p-value and the effect size."""
        null = self.search.best_by_length(np.array(measured) * claim.rivals)
        # Chance gives more at some lengths than at others. The data helps to set that scale, as
        # each surrogate does, or it would have an advantage.
        clipped = self.search.scores.clip(max=null.max(axis=0))
        scale = _PRIOR + np.vstack([null, clipped]).mean(axis=0)
        own, null = claim.scores / scale, null / scale
        p_values = [
            float(p_value(own[some].max(), null[:, some].max(axis=1), _LEAST_SPREAD))
            for some in (slice(None), claim.own_lengths)
        ]
        return min(p_values), float(1 - np.median(null.max(axis=1)) / max(own.max(), 1e-9))


def cluster_claims(search: LengthSearch, motifs: list[Motif]) -> list[Claim]:
    """The evidence that each cluster's members give on their own.

    It comes from whole members, from their parts, and from a little more than them, since a plain
    bump is remarkable only for the calm around it.
    """
    logs = np.log(search.lengths)
    nearest = [int(np.abs(logs - np.log(one.length)).argmin()) for one in motifs]

    def at_length(index: int) -> list[float]:
        part, scores = search.lengths[index], np.zeros(len(motifs))
        rung = cache(partial(search.rung, part))
        for which, (motif, own) in enumerate(zip(motifs, nearest, strict=True)):
            if index == own or motif.length / 8 <= part <= 3 * motif.length:
                scores[which] = _own_evidence(search.weighed[index], motif, part).max(initial=0)
            if own - 1 <= index <= own:  # the search may have had no seed on a rare shape
                weighed = rung().weigh(seeds=_seeds_on(motif, rung().space.view, part))
                # Its channels were chosen to suit all its members, which no surrogate's were.
                evidence = _own_evidence(weighed, motif, part) - weighed.chance.probes.choices
                scores[which] = evidence.max(initial=scores[which])
        return list(scores)

    scores = np.array(parallel_map(at_length, range(len(search.lengths))))
    return [
        Claim(one, slice(max(own - 1, 0), own + 1))
        for one, own in zip(scores.T, nearest, strict=True)
    ]


def _seeds_on(motif: Motif, view: View, length: int) -> Seeds:
    starts = (motif.starts + (motif.lengths - length) // 2).clip(0)
    positions = view.position_of(starts[:: len(starts) // _SEEDS_PER_CLUSTER + 1])
    return Seeds.of(positions, np.isin(range(view.channels), motif.channels), False)


def _own_evidence(weighed: Weighed, motif: Motif, length: int) -> Floats:
    """Of the seeds that lie on a member, counting only matches at the same place on another."""
    found, chance, *_ = weighed
    middles, channels = motif.starts + motif.lengths / 2, chance.probes.seeds.channels

    def offsets(places: Ints) -> Floats:
        """From the nearest member's middle, as a share of its length."""
        member = np.searchsorted(motif.ends[:-1] + motif.starts[1:], 2 * places)
        return np.asarray((places - middles[member]) / motif.lengths[member])

    own = offsets(found.seeds + length // 2)[:, None]
    counted = (
        abs(offsets(found.matches + length // 2 - np.rint(own * motif.length).astype(int))) <= 1 / 4
    )
    is_on = (abs(own[:, 0]) <= 1 / 2) & (2 * channels[:, motif.channels].sum(1) > channels.sum(1))
    return np.asarray(chance.evidence(found.surprises * counted) * is_on)


def with_cycle(judged: list[Judgement], line: Line | None, clusters: list[Ints]) -> list[Judgement]:
    """A plain cycle is as common in its surrogates, so it has a test of its own.

    That counts for the largest cluster that keeps its time, and for no other.
    """
    if line is None:
        return judged
    for index, members in enumerate(clusters):
        phases = np.exp(2j * np.pi * np.diff(members) / line.period)
        if len(phases) and phases.real.mean() >= _IN_PHASE:
            own = Judgement.of(line.p_value, line.share, True)
            best = min(judged[index], own, key=lambda one: one.p_value or 1)
            return [*judged[:index], best, *judged[index + 1 :]]
    return judged
