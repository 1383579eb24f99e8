"""The paper's cure: cluster only what recurs, and leave the rest of the series out."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.algorithms import given_k, takes_k, with_k
from sineless.clustering.assembly import Found, assemble
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition, from_labels
from sineless.clustering.result import ClusteringResult
from sineless.clustering.task import Plan
from sineless.data.gaps import with_bridges
from sineless.data.objects import Objects
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import Recordings, stuck_steps
from sineless.data.windows import Windows, make_windows
from sineless.distances.metric import Metric, make_metric
from sineless.kernels.progress import Progress, portion
from sineless.motifs.calendar import keep_time, on_the_calendar
from sineless.motifs.despiking import despiked
from sineless.motifs.discovery import Motifs, discover
from sineless.motifs.length import other_lengths
from sineless.motifs.scan import is_sampled
from sineless.motifs.search import SHORTEST, LengthSearch, make_search
from sineless.motifs.shapes import MOST_GROUPED
from sineless.motifs.verdict import (
    RecurrenceTest,
    assess,
    chance_shapes,
    run_recurrence_test,
)
from sineless.significance.monte_carlo import Judgement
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
    search, test, recurs = _test_recurrence(
        data,
        parameters,
        searching,
        judging,
        portion(progress, 0.02, 0.75 if parameters.verdict else 0.2),
    )
    overall = test.judge(search.scores, enough) if test else Judgement()
    motifs = discover(
        data, search, asked_length, k, recurs, portion(progress, 0.75 if test else 0.2, 0.9)
    )
    length = motifs.length or SHORTEST
    whole = with_bridges(data, length)
    periods = plan.prepared.periods
    if periods and (plan.is_on_calendar or keep_time(whole, motifs, periods.steps)):
        motifs = on_the_calendar(whole, motifs, periods.steps, k)

    windows = make_windows(whole.values, motifs.starts, length, parameters.normalization or "z")
    metric = make_metric(parameters.distance, windows)
    found = _sort(windows, motifs, parameters, metric, sorting)
    details: dict[str, Any] = {"period": motifs.period}
    if asked_length is None and recurs and motifs.length:
        details["other_lengths"] = other_lengths(search, motifs.length)
    stuck = stuck_steps(data, max(windows.length, 30))
    notes = _notes_on_gaps(plan.prepared, motifs.length) + _notes(data, search, motifs, stuck)
    objects = Objects(motifs.starts, windows.length, windows, None, notes)
    verdict = None
    if parameters.verdict:
        verdict = assess(test, overall, enough, motifs, found, stuck)
        if test and len(found.centers):
            shapes = chance_shapes(
                search, windows.length, found.sizes, parameters.normalization or "z"
            )
            verdict = replace(verdict, surrogate_centers=shapes)
    options = parameters.windows.model_copy(update={"length": motifs.length})
    used = parameters.model_copy(update={"windows": options})
    found = replace(found, details=found.details | details)
    return assemble(plan, Found(used, objects, found, metric, verdict))


class _Version(NamedTuple):
    """The series with its spikes or without them, and the test that it gets."""

    search: LengthSearch
    surrogates: int  # per family
    weight: float  # its share of alpha


def _versions(data: Recordings, length: int | None, rng: np.random.Generator) -> list[_Version]:
    """A series with extremes is looked at both with and without them."""
    without_spikes = despiked(data)
    if without_spikes is None:
        return [_Version(make_search(data, length, rng), 29, 1)]
    # Without them the length shows more clearly, so that version leads when one is sought.
    first, second = (
        make_search(data, length, rng, one)
        for one in ((None, without_spikes) if length else (without_spikes, None))
    )
    versions = [_Version(first, 30, 2 / 3), _Version(second, 60, 1 / 3)]
    if length or not first.lengths:
        return versions
    without, with_extremes = ((one.scores - one.thresholds).max() for one in (first, second))
    return versions[::-1] if with_extremes > 8 * max(without, 0) else versions  # they are the shape


def _test_recurrence(
    data: Recordings,
    parameters: Parameters,
    searching: np.random.Generator,
    judging: np.random.Generator,
    progress: Progress,
) -> tuple[LengthSearch, RecurrenceTest | None, bool]:
    """The search to go on with, its test, and whether anything recurs."""
    versions, results = _versions(data, parameters.windows.length, searching), []
    for index, (search, count, weight) in enumerate(versions):
        test = None
        if parameters.verdict and search.lengths:
            stage = portion(progress, index / len(versions), (index + 1) / len(versions))
            test = run_recurrence_test(search, count, weight, judging, stage)
        recurs = (
            test.judge(search.scores, True).meaningful
            if test
            else (search.scores > search.thresholds).any()
        )
        results.append((search, test, bool(recurs)))
        if recurs:
            return results[-1]
    if parameters.windows.length and parameters.verdict:
        # A user who names a length expects something there, so a near miss is shown, as not meaningful.
        for search, test, _ in reversed(results):
            if test and (test.judge(search.scores, True).p_value or 1) * test.weight <= _NEAR_MISS:
                return search, test, True
    return results[0]


def _sort(
    windows: Windows,
    motifs: Motifs,
    parameters: Parameters,
    metric: Metric,
    rng: np.random.Generator,
) -> Partition:
    """The search has sorted the occurrences by shape. Any other way of comparing them starts over."""
    options, k = parameters.algorithm, given_k(parameters.algorithm)
    shapes, open_k = (
        int(motifs.labels.max(initial=-1)) + 1,
        ["k"] if takes_k(options) and k is None else [],
    )
    if not windows.size:
        return replace(from_labels(windows, motifs.labels, metric), chosen=open_k)
    if (
        options.name == "auto"
        and parameters.distance is None
        and parameters.normalization in ("z", "minmax")
    ):
        found = from_labels(windows, motifs.labels, metric).largest_first()
        short = f"There are {shapes} clusters, not {k}: too few distinct occurrences were found."
        return replace(
            found, settings={"k": k or shapes}, chosen=open_k, notes=[short] * (shapes < (k or 0))
        )
    found = fitting.fit(windows, with_k(options, k or shapes), metric, rng)
    return replace(found, chosen=found.chosen + open_k)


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
