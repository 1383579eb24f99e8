"""Letting the test of splits choose among the divisions that an algorithm offers."""

from dataclasses import replace

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.algorithms import leaves_count_open, with_k
from sineless.clustering.merging import keep_real
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Division, Partition, best_first, from_labels
from sineless.clustering.saddles import SaddleTest
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Ints
from sineless.kernels.parallel import parallel_map
from sineless.significance.monte_carlo import Assessment, Judgement
from sineless.significance.splits import SplitTest


def choose(
    parameters: Parameters,
    windows: Windows,
    metric: Metric,
    found: Partition,
    test: SplitTest | SaddleTest,
    tested: Ints,
    rng: np.random.Generator,
) -> tuple[Partition, Assessment]:
    """The best division whose clusters are all real, or else the best. `tested` are the test's objects."""

    def settled(one: Partition) -> tuple[Partition, Assessment]:
        assessment = test.assess(one.labels[tested], len(one.centers))
        if leaves_count_open(parameters.algorithm):
            return keep_real(windows, metric, one, assessment)
        return one, assessment

    def judged(one: Division) -> Division:
        return one._replace(judgement=test.judge(one.labels[tested]))

    chosen, assessment = settled(found)
    if not found.divisions:
        return chosen, assessment
    offered = parallel_map(judged, found.divisions)
    own = _as_division(chosen, assessment, offered[0].score)
    rival = next((one for one in offered[1:] if _is_real(one)), None)
    if rival and _is_real(own) and rival.score > own.score:
        other = _take(rival, parameters, windows, metric, found, rng)
        chosen, assessment = settled(other)
        own = _as_division(chosen, assessment, rival.score)
    return replace(chosen, divisions=_ranked(own, offered)), assessment


def _is_real(division: Division) -> bool:
    return bool(division.judgement and division.judgement.meaningful)


def _as_division(found: Partition, assessment: Assessment, offered_at: float) -> Division:
    weakest: Judgement = max(assessment.clusters, key=lambda one: one.p_value or 0)
    judgement = (
        replace(weakest, same_as=None) if assessment.overall.meaningful else assessment.overall
    )
    return Division(found.labels, found.rate(found.labels) if found.rate else offered_at, judgement)


def _take(
    division: Division,
    parameters: Parameters,
    windows: Windows,
    metric: Metric,
    found: Partition,
    rng: np.random.Generator,
) -> Partition:
    if parameters.algorithm.chooses_k:
        centers = from_labels(windows, division.labels, metric).centers
        return replace(found, labels=division.labels, centers=centers, settings={"k": division.k})
    # The others have only tried it on a sample, and have centers and details of their own.
    other = fitting.fit(windows, with_k(parameters.algorithm, division.k), metric, rng)
    return replace(other, chosen=found.chosen, notes=found.notes)


def _ranked(own: Division, offered: list[Division]) -> list[Division]:
    """Beside a division that passes, those that fail lose enough to rank below it."""
    others = [one for one in offered if one.k != own.k]
    if _is_real(own):
        loss = (
            np.floor(
                max(one.score for one in [own, *offered])
                - min(one.score for one in [own, *offered])
            )
            + 1
        )
        others = [one._replace(score=one.score - loss * (not _is_real(one))) for one in others]
    return [own, *best_first(others)]
