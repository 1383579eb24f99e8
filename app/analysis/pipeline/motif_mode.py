"""The paper's cure: cluster only what recurs, and leave the rest of the series out."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from app.analysis.clustering import registry
from app.analysis.clustering.partition import Partition, from_labels
from app.analysis.distances.metric import Metric
from app.analysis.distances.registry import make_metric
from app.analysis.motifs.discovery import Motifs, discover
from app.analysis.motifs.length import other_lengths
from app.analysis.motifs.scan import is_sampled
from app.analysis.motifs.shapes import MOST_GROUPED
from app.analysis.motifs.survey import SHORTEST, Survey, make_survey
from app.analysis.motifs.taming import tamed
from app.analysis.objects import Objects
from app.analysis.parameters import Finding, Recipe, given_k, takes_k, with_k
from app.analysis.pipeline.outcome import Outcome, assemble
from app.analysis.progress import Progress, portion
from app.analysis.recordings import Recordings, stuck_steps
from app.analysis.verdict import wording
from app.analysis.verdict.chance_shapes import chance_shapes
from app.analysis.verdict.recurrence import RecurrenceTest, cluster_scores, run_recurrence_test
from app.analysis.verdict.verdict import Judgement, Verdict
from app.analysis.windows import Windows, make_windows

# With less than this, a test that finds nothing would miss all but the plainest shapes too.
_ENOUGH_STEPS = 200
_ENOUGH_WINDOWS = 8
_NEAR_MISS = 0.1


def cluster_motifs(data: Recordings, recipe: Recipe, progress: Progress) -> Outcome:
    surveying, judging, fitting = np.random.default_rng(recipe.seed).spawn(3)
    asked_length, k = recipe.windows.length, given_k(recipe.algorithm)
    enough = data.random_window_count(asked_length or 1) >= (
        _ENOUGH_WINDOWS if asked_length else _ENOUGH_STEPS
    )
    survey, test, recurs = _search(
        data, recipe, surveying, judging, portion(progress, 0.02, 0.75 if recipe.verdict else 0.2)
    )
    overall = test.judge(survey.scores, enough) if test else Judgement()
    motifs = discover(
        data, survey, asked_length, k, recurs, portion(progress, 0.75 if test else 0.2, 0.9)
    )

    windows = make_windows(
        data.values, motifs.starts, motifs.length or SHORTEST, recipe.normalization or "z"
    )
    metric = make_metric(recipe.distance, windows)
    found = _sort(windows, motifs, recipe, metric, fitting)
    details: dict[str, Any] = {"period": motifs.period}
    if asked_length is None and recurs and motifs.length:
        details["other_lengths"] = other_lengths(survey, motifs.length)
    stuck = stuck_steps(data, max(windows.length, 30))
    objects = Objects(
        motifs.starts, windows.length, windows, None, _notes(data, survey, motifs, stuck)
    )
    verdict = None
    if recipe.verdict:
        verdict = _verdict(test, overall, enough, motifs, found, stuck)
        if test and len(found.centers):
            shapes = chance_shapes(survey, windows.length, found.sizes, recipe.normalization or "z")
            verdict = replace(verdict, surrogate_centers=shapes)
    options = recipe.windows.model_copy(update={"length": motifs.length})
    return assemble(
        data,
        recipe,
        options,
        objects,
        replace(found, details=found.details | details),
        metric,
        verdict,
    )


class _Look(NamedTuple):
    survey: Survey
    surrogates: int  # per family
    weight: float  # its share of alpha


def _looks(data: Recordings, length: int | None, rng: np.random.Generator) -> list[_Look]:
    """A series with extremes is looked at both with and without them."""
    calmer = tamed(data)
    if calmer is None:
        return [_Look(make_survey(data, length, rng), 29, 1)]
    # Without them the length shows more clearly, so that look leads when one is sought.
    first, second = (
        make_survey(data, length, rng, one)
        for one in ((None, calmer) if length else (calmer, None))
    )
    looks = [_Look(first, 30, 2 / 3), _Look(second, 60, 1 / 3)]
    if length or not first.lengths:
        return looks
    without, with_extremes = ((one.scores - one.bars).max() for one in (first, second))
    return looks[::-1] if with_extremes > 8 * max(without, 0) else looks  # they are the shape


def _search(
    data: Recordings,
    recipe: Recipe,
    surveying: np.random.Generator,
    judging: np.random.Generator,
    progress: Progress,
) -> tuple[Survey, RecurrenceTest | None, bool]:
    """The survey to go on with, its test, and whether anything recurs."""
    looks, results = _looks(data, recipe.windows.length, surveying), []
    for index, (survey, count, weight) in enumerate(looks):
        test = None
        if recipe.verdict and survey.lengths:
            stage = portion(progress, index / len(looks), (index + 1) / len(looks))
            test = run_recurrence_test(survey, count, weight, judging, stage)
        recurs = (
            test.judge(survey.scores, True).meaningful
            if test
            else (survey.scores > survey.bars).any()
        )
        results.append((survey, test, bool(recurs)))
        if recurs:
            return results[-1]
    if recipe.windows.length and recipe.verdict:
        # A user who names a length expects something there, so a near miss is shown, as not meaningful.
        for survey, test, _ in reversed(results):
            if test and (test.judge(survey.scores, True).p_value or 1) * test.weight <= _NEAR_MISS:
                return survey, test, True
    return results[0]


def _sort(
    windows: Windows, motifs: Motifs, recipe: Recipe, metric: Metric, rng: np.random.Generator
) -> Partition:
    """The search has sorted the occurrences by shape. Any other way of comparing them starts over."""
    options, k = recipe.algorithm, given_k(recipe.algorithm)
    shapes, open_k = (
        int(motifs.labels.max(initial=-1)) + 1,
        ["k"] if takes_k(options) and k is None else [],
    )
    if not windows.size:
        return replace(from_labels(windows, motifs.labels, metric), chosen=open_k)
    if (
        options.name == "auto"
        and recipe.distance is None
        and recipe.normalization in ("z", "minmax")
    ):
        found = from_labels(windows, motifs.labels, metric).largest_first()
        short = f"There are {shapes} clusters, not {k}: too few distinct occurrences were found."
        return replace(
            found, settings={"k": k or shapes}, chosen=open_k, notes=[short] * (shapes < (k or 0))
        )
    found = registry.fit(windows, with_k(options, k or shapes), metric, rng)
    return replace(found, chosen=found.chosen + open_k)


def _notes(data: Recordings, survey: Survey, motifs: Motifs, stuck: int) -> list[str]:
    notes = []
    if gaps := int(np.isnan(data.values).any(axis=0).sum()):
        lost = (
            f" {data.windows_lost_to_gaps(motifs.length)} windows hold one."
            if motifs.length
            else ""
        )
        notes.append(f"{gaps} steps are gaps, which no occurrence spans.{lost}")
    if stuck:
        notes.append(
            f"{stuck} steps lie in flat stretches, as from a stuck sensor. Those have no shape."
        )
    if sampled := [length for length in survey.lengths if is_sampled(data.values.shape[1], length)]:
        notes.append(
            f"At lengths up to {max(sampled)}, a sample of the windows was compared with the whole "
            "series: evenly spaced ones, and the closest pairs that hashing found."
        )
    if len(motifs.starts) > MOST_GROUPED:
        notes.append(f"The shapes were told apart on a sample of {MOST_GROUPED} occurrences.")
    return notes


def _verdict(
    test: RecurrenceTest | None,
    overall: Judgement,
    enough: bool,
    motifs: Motifs,
    found: Partition,
    stuck: int,
) -> Verdict:
    clusters = [overall] * len(found.centers)
    is_the_cycle = motifs.period and len(clusters) == 1  # then all of the evidence is its own
    if test and motifs.length and clusters and not is_the_cycle:
        scores = cluster_scores(test.survey, motifs.steps, found.labels, motifs.length)
        each = (test.judge(one, enough) for one in scores)
        clusters = [
            Judgement.of(max(one.p_value or 1, overall.p_value or 1), one.effect_size or 0, enough)
            for one in each
        ]
    named: list[Finding] = ["periodic"] if motifs.period else []
    explanation = wording.explain_motifs(
        overall, clusters, len(motifs.starts), motifs.length, motifs.period
    )
    surrogates = test.surrogates if test else 0
    return Verdict(
        overall, clusters, surrogates, explanation, [*named, "stuck_sensor"] if stuck else named
    )
