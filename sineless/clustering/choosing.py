"""Letting the test of splits choose among the divisions that an algorithm offers."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.algorithms import leaves_count_open, with_k
from sineless.clustering.merging import keep_real, real_numbers
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Division, Partition, best_first, from_labels
from sineless.clustering.saddles import SaddleTest
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Ints
from sineless.kernels.parallel import parallel_map
from sineless.significance.monte_carlo import Assessment
from sineless.significance.splits import SplitTest

_CLOSE = 0.01  # a difference in score that another sample of the same data often reverses
_MOST_MERGED = 4  # of the best divisions; the others compete only if they are real as they stand


def choose(
    parameters: Parameters,
    windows: Windows,
    metric: Metric,
    found: Partition,
    test: SplitTest | SaddleTest,
    tested: Ints,
    rng: np.random.Generator,
) -> tuple[Partition, Assessment]:
    """The best division of real clusters, or else the best. `tested` are the test's objects.

    Only the best one can show that there are groups at all, or each would add its false alarms.
    """
    tasks: list[Callable[[], Any]] = [
        partial(test.assess, found.labels[tested], len(found.centers)),
        *(partial(test.judge, one.labels[tested]) for one in found.divisions),
    ]
    assessment, *judgements = parallel_map(operator.call, tasks)
    offered = [
        one._replace(judgement=its) for one, its in zip(found.divisions, judgements, strict=True)
    ]
    if not assessment.overall.meaningful or not leaves_count_open(parameters.algorithm):
        first = [one._replace(judgement=assessment.overall) for one in offered[:1]]
        return replace(found, divisions=first + offered[1:]), assessment
    if not offered:
        return keep_real(windows, metric, found, assessment)

    best, score = _best_real(offered, assessment, found, test, tested)
    if best is not offered[0]:
        found = _take(best, parameters, windows, metric, found, rng)
        assessment = test.assess(found.labels[tested], len(found.centers))
    found, assessment = keep_real(windows, metric, found, assessment)
    weakest = max(assessment.clusters, key=lambda one: one.p_value or 0)
    own = Division(found.labels, score, weakest)
    return replace(found, divisions=[own, *_below(own, offered)]), assessment


def notes_on_choice(divisions: list[Division]) -> list[str]:
    if len(divisions) < 2:
        return []
    own, second = divisions[:2]
    if own.judgement and not _is_real(own):
        passing = next(filter(_is_real, divisions), None)
        note = "The best division is not real, but the one into {} clusters passes on its own."
        return [note.format(passing.k)] if passing else []
    note = f"The choice of k was close: {second.k} clusters score nearly as well as {own.k}."
    return [note] if own.score - second.score < _CLOSE else []


def _is_real(division: Division) -> bool:
    return bool(division.judgement and division.judgement.meaningful)


def _best_real(
    offered: list[Division],
    of_first: Assessment,
    found: Partition,
    test: SplitTest | SaddleTest,
    tested: Ints,
) -> tuple[Division, float]:
    """And its score once the clusters that the data does not part are merged."""
    best, most = offered[0], -np.inf
    for rank, one in enumerate(offered):
        score = one.score
        if score <= most:
            break
        if rank == 0 or not _is_real(one):
            if rank >= _MOST_MERGED:
                continue
            sizes = np.bincount(one.labels + 1)[1:]
            assessment = test.assess(one.labels[tested], one.k) if rank else of_first
            real, numbers = real_numbers(sizes, assessment)
            if not len(real):
                continue
            if found.rate and len(real) < one.k:
                score = found.rate(numbers[one.labels])
        if score > most:
            best, most = one, score
    return best, most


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


def _below(own: Division, offered: list[Division]) -> list[Division]:
    """Those that fail lose the least whole number that ranks them all below those that pass."""
    loss = int(np.ptp([one.score for one in (own, *offered)])) + 1
    others = (one for one in offered if one.k != own.k)
    return best_first(
        [one._replace(score=one.score - loss * (not _is_real(one))) for one in others]
    )
