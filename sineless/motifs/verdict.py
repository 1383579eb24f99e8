"""The test for motifs: does any shape, at any length searched, recur more than in surrogates?"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sineless.clustering.partition import Partition
from sineless.data.options import Normalization
from sineless.data.windows import windows_of_rows
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress
from sineless.motifs.bursts import is_burst
from sineless.motifs.discovery import Motifs
from sineless.motifs.occurrences import best_cores
from sineless.motifs.scan import scan, scan_space
from sineless.motifs.search import LengthSearch, score_lengths, separated
from sineless.motifs.spacing import away_from
from sineless.motifs.view import bridge_gaps
from sineless.significance.monte_carlo import (
    MOST_SURROGATE_CENTERS,
    Assessment,
    Judgement,
    p_value,
    run_surrogates,
)
from sineless.significance.surrogates import Draw
from sineless.significance.verdict import Finding

# No model fits real data exactly, so its evidence has to beat the surrogates' by this factor.
_MARGIN = 1.1
_SEEDS_PER_CLUSTER = 12


@dataclass(frozen=True)
class RecurrenceTest:
    search: LengthSearch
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
            roots = np.sqrt(np.vstack([self.search.scores / _MARGIN, family]) + 2)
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
    search: LengthSearch, count: int, weight: float, rng: np.random.Generator, progress: Progress
) -> RecurrenceTest:
    def as_test(measured: list[list[Floats]]) -> RecurrenceTest:
        return RecurrenceTest(search, [np.array(family) for family in measured], weight)

    def measure(draw: Draw, stream: np.random.Generator) -> Floats:
        return score_lengths(separated(draw(stream)), search.lengths)

    search.scores  # noqa: B018  (computed here, where it can use every core)
    return as_test(
        run_surrogates(
            [partial(measure, draw) for draw in search.families],
            lambda one: np.array([as_test([one]).judge(search.scores, True).p_value]),
            count,
            rng,
            progress,
        )
    )


def cluster_scores(search: LengthSearch, steps: Ints, labels: Ints, length: int) -> Floats:
    """(clusters, lengths): the evidence that each cluster's members give on their own.

    It comes from the whole members and from their parts. For bursts it also comes from longer
    windows, since a plain bump is remarkable only for the calm around it.
    """
    clusters = [steps[labels == label] for label in range(labels.max(initial=-1) + 1)]

    longest = [
        8 * length
        if is_burst(search.values, members, length)
        else max(1.2 * length, search.lengths[0])
        for members in clusters
    ]

    def at_length(part: int) -> list[float]:
        if not length / 8 <= part <= max(longest):
            return [0.0] * len(clusters)
        space, spare = scan_space(search.searched, part), length - part
        offsets = np.unique([0, spare // 2, spare] if spare > 0 else [spare // 2])

        def evidence(members: Ints) -> float:
            seeds = members[:: len(members) // _SEEDS_PER_CLUSTER + 1, None] + offsets
            found = scan(space, seeds=seeds.ravel().clip(0))
            reach = max(spare, 0) / 2 + length / 4
            return float(
                found.evidence(~away_from(members + spare // 2, found.matches, reach)).max()
            )

        return [
            evidence(one) if part <= most else 0
            for one, most in zip(clusters, longest, strict=True)
        ]

    return np.array(parallel_map(at_length, search.lengths)).T


def assess(
    test: RecurrenceTest | None,
    overall: Judgement,
    enough: bool,
    motifs: Motifs,
    found: Partition,
    stuck: int,
) -> Assessment:
    clusters = [overall] * len(found.centers)
    is_the_cycle = motifs.period and len(clusters) == 1  # then all of the evidence is its own
    if test and motifs.length and clusters and not is_the_cycle:
        scores = cluster_scores(test.search, motifs.steps, found.labels, motifs.length)
        each = (test.judge(one, enough) for one in scores)
        clusters = [
            Judgement.of(max(one.p_value or 1, overall.p_value or 1), one.effect_size or 0, enough)
            for one in each
        ]
    named: list[Finding] = ["periodic"] if motifs.period else []
    surrogates = test.surrogates if test else 0
    return Assessment(overall, clusters, surrogates, [*named, "stuck_sensor"] if stuck else named)


def chance_shapes(
    search: LengthSearch, length: int, sizes: Ints, normalization: Normalization
) -> Floats:
    """One for each cluster: a best seed, averaged with matches up to that cluster's size.

    The surrogate is one that the search has already drawn, so no random stream is disturbed.
    """
    values = bridge_gaps(search.pilots[0], length)
    found = scan(scan_space(values, length))
    cores = best_cores(found, length, -1, min(len(sizes), MOST_SURROGATE_CENTERS))
    shapes = []
    for core, size in zip(cores, sizes, strict=False):
        seed = np.searchsorted(found.seeds, core[0])
        matches = found.matches[seed, found.surprises[seed] > 0][: size - 1]
        # The scan's coarse windows can be a few steps shorter than these.
        whole = [
            window
            for start in (core[0], *matches)
            if np.isfinite(window := values[:, start : start + length]).sum()
            == len(values) * length
        ]
        if whole:
            windows = windows_of_rows(np.array(whole), normalization)
            shapes.append(windows.to_user_units(windows.rows().mean(axis=0)))
    return np.array(shapes)
