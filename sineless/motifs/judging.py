"""The verdict on the motif clusters that a job returns."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from sineless.clustering.algorithms import leaves_count_open, takes_k
from sineless.clustering.options import Parameters
from sineless.kernels.progress import Progress, silent
from sineless.motifs.discovery import Discovery
from sineless.motifs.motif import Motif
from sineless.motifs.search import LengthSearch
from sineless.motifs.sorting import Sorted, leaders, sort
from sineless.motifs.stretching import Reader
from sineless.motifs.verdict import Claim, RecurrenceTest, cluster_claims, with_cycle
from sineless.significance.monte_carlo import Assessment, Judgement


class Trial(NamedTuple):
    test: RecurrenceTest
    searched: Judgement  # of the best that the search found anywhere

    @classmethod
    def of(
        cls, search: LengthSearch, enough_data: bool, rng: np.random.Generator, progress: Progress
    ) -> Trial:
        claim = Claim(search.scores)
        test = RecurrenceTest(search, rng, []).settled([claim], progress)
        return cls(test, test.judge(claim, enough_data))

    def judge(self, motifs: list[Motif], enough_data: bool) -> tuple[Trial, list[Judgement]]:
        """With the surrogates that it took to settle them."""
        test, searched = self
        claims = cluster_claims(test.search, motifs)
        if searched.meaningful:
            claims = _stepped_down(test, claims, motifs)
            test = test.settled(claims, silent)
        judged = [_no_better(test.judge(one, enough_data), searched, enough_data) for one in claims]
        return Trial(test, searched), judged


def judge_clusters(
    parameters: Parameters,
    reader: Reader,
    trials: dict[float | None, Trial],
    enough_data: bool,
    rng: np.random.Generator,
    discovery: Discovery,
    is_on_calendar: bool,
) -> tuple[Sorted, Assessment]:
    """With k left out, a result that has a real cluster loses the others, or merges them.

    There is a trial for the series, and one for each season beneath which motifs were sought.
    """
    found, left_out = sort(reader, discovery.motifs, parameters, rng), 0
    may_drop = takes_k(parameters.algorithm) and leaves_count_open(parameters.algorithm)
    while len(found.partition.centers):
        heads = leaders(reader, found, parameters, is_on_calendar)
        names, merged = np.unique(heads), np.append(heads, -1)[found.partition.labels]
        shapes = [found.pool.take(merged == name).as_one() for name in names]
        by_season = {}
        for season in dict.fromkeys(one.season for one in shapes):
            theirs = [one for one in shapes if one.season == season]
            trials[season], judged = trials[season].judge(theirs, enough_data)
            by_season[season] = iter(judged)
        judged = [next(by_season[one.season]) for one in shapes]
        judged = with_cycle(judged, discovery.line, [one.starts for one in shapes])
        own = dict(zip(names, judged, strict=True))
        real = [one for one, judgement in zip(shapes, judged, strict=True) if judgement.meaningful]
        if may_drop and 0 < len(real) < len(heads):
            found = sort(reader, real, parameters, rng)
            left_out += len(own) - len(real)
            continue
        clusters = [
            own[head] if head == index else Judgement(False, 1, 0, same_as=int(head))
            for index, head in enumerate(heads)
        ]
        best = min(own.values(), key=lambda one: one.p_value or 1)
        if left_out:
            note = f"Shapes that may be chance were left out: {left_out}. Give k to get them too."
            notes = [*found.partition.notes, note]
            found = found._replace(partition=replace(found.partition, notes=notes))
        return found, Assessment(best, clusters, trials[None].test.surrogates)
    test, searched = trials[None]
    nothing = Judgement.of(1, 0, enough_data) if searched.meaningful else searched
    return found, Assessment(nothing, [], test.surrogates)


def _stepped_down(test: RecurrenceTest, claims: list[Claim], motifs: list[Motif]) -> list[Claim]:
    """Seeds on clusters that have passed are no longer chance, so the others need not beat their luck."""
    passed = [bool(test.judge(one, True).meaningful) for one in claims]
    if not any(passed):
        return claims
    rivals = test.search.seeds_clear_of(list(compress(motifs, passed)))
    return [
        one if has_passed else one._replace(rivals=rivals)
        for one, has_passed in zip(claims, passed, strict=True)
    ]


def _no_better(own: Judgement, searched: Judgement, enough_data: bool) -> Judgement:
    """A cluster's own seeds were not among those that the surrogates were allowed."""
    return Judgement.of(
        max(own.p_value or 1, searched.p_value or 1), own.effect_size or 0, enough_data
    )
