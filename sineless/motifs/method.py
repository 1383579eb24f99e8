"""The paper's cure: cluster only what recurs, and leave the rest of the series out."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sineless.clustering.algorithms import given_k
from sineless.clustering.assembly import Found, assemble
from sineless.clustering.options import Parameters
from sineless.clustering.result import ClusteringResult
from sineless.clustering.task import Plan
from sineless.data.gaps import with_bridges
from sineless.data.objects import Objects
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import Recordings, stuck_steps
from sineless.kernels.progress import Progress, portion, silent
from sineless.motifs.calendar import Motifs, keep_time, on_the_calendar
from sineless.motifs.chance_shapes import chance_shapes
from sineless.motifs.discovery import discover
from sineless.motifs.judging import judge_clusters
from sineless.motifs.length import other_lengths
from sineless.motifs.motif import LengthRange
from sineless.motifs.scan import is_sampled
from sineless.motifs.search import (
    NOTABLE,
    SHORTEST,
    LengthSearch,
    around,
    ladder,
    make_search,
    unseparated,
)
from sineless.motifs.shapes import MOST_GROUPED
from sineless.motifs.sorting import Sorted, sort
from sineless.motifs.verdict import Claim, RecurrenceTest
from sineless.significance.kinds import kind_of_series
from sineless.significance.monte_carlo import Assessment, Judgement
from sineless.significance.verdict import ALPHA, Finding
from sineless.task import Inputs, Outcome

# With less than this, a test that finds nothing would miss all but the plainest shapes too.
_ENOUGH_STEPS = 200
_ENOUGH_WINDOWS = 8
_NEAR_MISS = 0.1


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[ClusteringResult]:
    parameters, data = plan.parameters, plan.prepared.data
    searching, judging, sorting = np.random.default_rng(parameters.seed).spawn(3)
    asked_length, k = parameters.windows.length, given_k(parameters.algorithm)
    enough = with_bridges(data, asked_length or 1).random_window_count(asked_length or 1) >= (
        _ENOUGH_WINDOWS if asked_length else _ENOUGH_STEPS
    )
    search = make_search(data, _lengths(data, parameters), searching)
    recurs, test, overall = bool((search.scores > NOTABLE).any()), None, Judgement()
    if parameters.verdict and search.lengths:
        claim = Claim(search.scores)
        test = RecurrenceTest(search, judging, []).settled([claim], portion(progress, 0.15, 0.7))
        overall = test.judge(claim, enough)
        # A user who names a length expects something there, so a near miss is shown, as not meaningful.
        recurs = (overall.p_value or 1) <= (_NEAR_MISS if asked_length else ALPHA)

    def find(length: int | None, k: int | None) -> Sorted:
        allowed = LengthRange(length or 4, length or data.values.shape[1])
        shapes, period, line, _ = discover(data, search, allowed, k, recurs, silent)
        steps = np.concatenate([np.empty(0, np.int64), *(one.starts for one in shapes)])
        labels = np.repeat(np.arange(len(shapes)), [len(one.starts) for one in shapes])[
            steps.argsort()
        ]
        steps.sort()
        motifs = Motifs(
            shapes[0].length if shapes else length,
            steps,
            unseparated(data, steps),
            labels,
            period,
            line,
        )
        whole, periods = with_bridges(data, motifs.length or SHORTEST), plan.prepared.periods
        if periods and (plan.is_on_calendar or keep_time(whole, motifs, periods.steps)):
            motifs = on_the_calendar(whole, motifs, periods.steps, k)
        return sort(whole.values, motifs, parameters, sorting)

    progress(0.7 if test else 0.2)
    found, verdict = find(asked_length, k), None
    progress(0.9)
    if test:
        judged = partial(judge_clusters, parameters, test, overall, enough, sorting)
        found, verdict = judged(found)
        if overall.meaningful and not verdict.overall.meaningful:
            # Something recurs, but the shapes that were built miss it. Go where the evidence is.
            strongest = asked_length or search.lengths[search.scores.argmax()]
            found, verdict = judged(find(strongest, k or 1))
    elif parameters.verdict:
        verdict = Assessment(overall, [], 0)
    motifs, windows, metric, partition = found
    stuck = stuck_steps(data, max(windows.length, 30))
    details: dict[str, Any] = {"period": motifs.period}
    if asked_length is None and recurs and motifs.length:
        details["other_lengths"] = other_lengths(search, motifs.length)
    if verdict:
        verdict = replace(verdict, findings=_findings(data, motifs, verdict.overall, stuck))
    if verdict and verdict.clusters:
        shapes = chance_shapes(
            search, windows.length, partition.sizes, parameters.normalization or "z"
        )
        verdict = replace(verdict, surrogate_centers=shapes)
    notes = _notes_on_gaps(plan.prepared, motifs.length) + _notes(data, search, motifs, stuck)
    objects = Objects(motifs.starts, windows.length, windows, None, notes)
    options = parameters.windows.model_copy(update={"length": motifs.length})
    used = parameters.model_copy(update={"windows": options})
    partition = replace(partition, details=partition.details | details)
    return assemble(plan, Found(used, objects, partition, metric, verdict))


def _lengths(data: Recordings, parameters: Parameters) -> list[int]:
    if not (length := parameters.windows.length):
        return ladder(data)
    return around(data, LengthRange(length, length)) if parameters.verdict else [length]


def _findings(data: Recordings, motifs: Motifs, overall: Judgement, stuck: int) -> list[Finding]:
    named: list[Finding] = ["periodic"] if motifs.period else []
    if overall.meaningful is False and (kind := kind_of_series(data)):
        named.append(kind)
    return [*named, "stuck_sensor"] if stuck else named


def _notes_on_gaps(prepared: Prepared, length: int | None) -> list[str]:
    # Cutting on the calendar pads a series' ends, which the user's data has no gaps in.
    data = (prepared.trimmed() if prepared.periods else prepared).data
    whole, notes = with_bridges(data, length or SHORTEST), []
    before, gaps = (int(np.isnan(one.values).any(axis=0).sum()) for one in (data, whole))
    if before > gaps:
        notes.append(
            f"{before - gaps} steps lie in gaps of at most an eighth of a shape's length. They were "
            "bridged with straight lines, which count as no evidence."
        )
    if gaps:
        lost = f" {whole.windows_lost_to_gaps(length)} windows hold one." if length else ""
        notes.append(f"{gaps} steps are gaps, which no occurrence spans.{lost}")
    return notes


def _notes(data: Recordings, search: LengthSearch, motifs: Motifs, stuck: int) -> list[str]:
    notes = []
    if stuck:
        notes.append(
            f"{stuck} steps lie in flat stretches, as from a stuck sensor. Those have no shape."
        )
    if sampled := [length for length in search.lengths if is_sampled(data.values.shape[1], length)]:
        notes.append(
            f"At lengths up to {max(sampled)}, a sample of the windows was compared with the whole "
            "series: evenly spaced ones, and the closest pairs that hashing found."
        )
    if len(motifs.starts) > MOST_GROUPED:
        notes.append(f"The shapes were told apart on a sample of {MOST_GROUPED} occurrences.")
    return notes
