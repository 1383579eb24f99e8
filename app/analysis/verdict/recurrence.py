"""The test for motifs: does any shape, at any length searched, recur more than in surrogates?"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from app.analysis.arrays import Floats, Ints
from app.analysis.motifs.bursts import is_burst
from app.analysis.motifs.scan import scan, scan_field
from app.analysis.motifs.spacing import away_from
from app.analysis.motifs.survey import Survey, score_lengths, separated
from app.analysis.parallel import parallel_map
from app.analysis.progress import Progress
from app.analysis.verdict.surrogates import Draw
from app.analysis.verdict.verdict import Judgement, p_value, run_surrogates

# No model fits real data exactly, so its evidence has to beat the surrogates' by this factor.
_MARGIN = 1.1
_SEEDS_PER_CLUSTER = 12


@dataclass(frozen=True)
class RecurrenceTest:
    survey: Survey
    null: list[Floats]  # per family: (surrogates, lengths)
    weight: float  # its share of the false alarms that are allowed, where there are two tests

    @property
    def surrogates(self) -> int:
        return sum(map(len, self.null))

    def judge(self, scores: Floats, enough_data: bool) -> Judgement:
        """Set the evidence at each length against the best that each surrogate has at any."""
        p_values, effects = [], []
        for family in self.null:
            # Lengths are put on one scale by all runs alike, so the observed one has no advantage.
            roots = np.sqrt(np.vstack([self.survey.scores / _MARGIN, family]) + 2)
            middle = np.median(roots, axis=0)
            spread = np.abs(roots - middle).clip(max=2).mean(axis=0) * 0.6 + 0.25
            standing = (np.sqrt(scores / _MARGIN + 2) - middle) / spread
            by_chance = ((roots[1:] - middle) / spread).max(axis=1)
            p_values.append(p_value(standing.max(), by_chance))
            effects.append(1 - (np.median(by_chance) + 1) / max(standing.max() + 1, 1e-9))
        return Judgement.of(
            min(round(float(max(p_values)) / self.weight, 9), 1), max(min(effects), 0), enough_data
        )


def run_recurrence_test(
    survey: Survey, count: int, weight: float, rng: np.random.Generator, progress: Progress
) -> RecurrenceTest:
    def as_test(measured: list[list[Floats]]) -> RecurrenceTest:
        return RecurrenceTest(survey, [np.array(family) for family in measured], weight)

    def measure(draw: Draw, stream: np.random.Generator) -> Floats:
        return score_lengths(separated(draw(stream)), survey.lengths)

    survey.scores  # noqa: B018  (computed here, where it can use every core)
    return as_test(
        run_surrogates(
            [partial(measure, draw) for draw in survey.families],
            lambda measured: weight * (as_test(measured).judge(survey.scores, True).p_value or 1),
            count,
            rng,
            progress,
        )
    )


def cluster_scores(survey: Survey, steps: Ints, labels: Ints, length: int) -> Floats:
    """(clusters, lengths): the evidence that each cluster's members give on their own.

    It comes from the whole members and from their parts. For bursts it also comes from longer
    windows, since a plain bump is remarkable only for the calm around it.
    """
    clusters = [steps[labels == label] for label in range(labels.max(initial=-1) + 1)]

    longest = [
        8 * length
        if is_burst(survey.values, members, length)
        else max(1.2 * length, survey.lengths[0])
        for members in clusters
    ]

    def at_length(part: int) -> list[float]:
        if not length / 8 <= part <= max(longest):
            return [0.0] * len(clusters)
        field, spare = scan_field(survey.searched, part), length - part
        offsets = np.unique([0, spare // 2, spare] if spare > 0 else [spare // 2])

        def evidence(members: Ints) -> float:
            seeds = members[:: len(members) // _SEEDS_PER_CLUSTER + 1, None] + offsets
            found = scan(field, seeds=seeds.ravel().clip(0))
            reach = max(spare, 0) / 2 + length / 4
            return float(
                found.evidence(~away_from(members + spare // 2, found.matches, reach)).max()
            )

        return [
            evidence(one) if part <= most else 0
            for one, most in zip(clusters, longest, strict=True)
        ]

    return np.array(parallel_map(at_length, survey.lengths)).T
