"""The paper's cure: cluster only what recurs, and leave the rest of the series out."""

from collections.abc import Iterator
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
from sineless.motifs.calendar import with_calendar
from sineless.motifs.chance_shapes import chance_shapes
from sineless.motifs.discovery import Discovery, discover
from sineless.motifs.incidents import find_incidents
from sineless.motifs.judging import Trial, judge_clusters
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
from sineless.motifs.sorting import Sorted, own_shapes, sort
from sineless.motifs.splitting import MOST_COMPARED
from sineless.motifs.stretching import Reader
from sineless.motifs.task import allowed_lengths
from sineless.significance.kinds import kind_of_series
from sineless.significance.monte_carlo import Assessment, Judgement
from sineless.significance.verdict import ALPHA, Finding
from sineless.task import Inputs, Outcome

# With less than this, a test that finds nothing would miss all but the plainest shapes too.
_ENOUGH_STEPS = 200
_ENOUGH_WINDOWS = 8
_NEAR_MISS = 0.1
_WIDESPREAD = 0.25  # of the steps


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[ClusteringResult]:
    parameters, data = plan.parameters, plan.prepared.data
    searching, judging, sorting = np.random.default_rng(parameters.seed).spawn(3)
    asked, k = parameters.windows, given_k(parameters.algorithm)
    allowed, reader = allowed_lengths(data, asked), Reader(data, parameters.normalization or "z")
    enough = _is_enough(data, asked.length or asked.min_length)
    search = make_search(data, _lengths(data, parameters, allowed), searching)
    recurs, overall = bool((search.scores > NOTABLE).any()), Judgement()
    trials: dict[float | None, Trial] = {}
    if parameters.verdict and search.lengths:
        trials[None] = Trial.of(search, enough, judging, portion(progress, 0.15, 0.6))
        overall = trials[None].searched
        # A user who names a length expects something there, so a near miss is shown, as not meaningful.
        recurs = (overall.p_value or 1) <= (_NEAR_MISS if asked.length else ALPHA)
    # The best shapes are also shown where a range was asked for, or the test could miss anything.
    recurs = recurs or asked.has_range or not enough

    def find(lengths: LengthRange, k: int | None, stage: Progress) -> tuple[Discovery, bool]:
        discovery = discover(data, search, lengths, k, recurs, stage)
        return with_calendar(plan, reader, discovery, allowed, k)

    def second_tries(first: Discovery) -> Iterator[tuple[Discovery, bool]]:
        if motifs := list(first.second_choice):
            yield with_calendar(plan, reader, first._replace(motifs=motifs), allowed, k)
        near = _near(search.lengths[search.scores.argmax()], allowed)  # where the evidence is
        yield find(near, k or 1, portion(progress, 0.9, 0.98))

    discovery, is_on_calendar = find(allowed, k, portion(progress, 0.6 if trials else 0.2, 0.9))
    if k is None and (incidents := find_incidents(data, search, discovery, allowed, searching)):
        motifs, beneath = incidents
        if trials and motifs:
            trial = trials[discovery.season] = Trial.of(beneath, enough, judging, silent)
            motifs *= bool(trial.searched.meaningful)
        discovery = discovery._replace(motifs=discovery.motifs + motifs)
    progress(0.9)
    if not trials:
        found = sort(reader, discovery.motifs, parameters, sorting)
        untested = Assessment(overall, [overall] * len(found.partition.centers), 0)
        return _outcome(plan, reader, search, discovery, found, untested)
    judged = partial(judge_clusters, parameters, reader, trials, enough, sorting)
    found, verdict = judged(discovery, is_on_calendar)
    if overall.meaningful and not verdict.overall.meaningful:
        # Something recurs, but the shapes that were built miss it.
        for other, is_on_calendar in second_tries(discovery):
            theirs, assessment = judged(other, is_on_calendar)
            if assessment.overall.meaningful:
                return _outcome(plan, reader, search, other, theirs, assessment)
        if not (k or asked.length or asked.has_range or not enough):
            discovery = Discovery([])
            found, verdict = judged(discovery, False)
    return _outcome(plan, reader, search, discovery, found, verdict)


def _is_enough(data: Recordings, shortest: int | None) -> bool:
    length, needed = (shortest, _ENOUGH_WINDOWS) if shortest else (1, _ENOUGH_STEPS)
    return with_bridges(data, length).random_window_count(length) >= needed


def _lengths(data: Recordings, parameters: Parameters, allowed: LengthRange) -> list[int]:
    asked = parameters.windows
    if asked.length and not parameters.verdict:
        return [asked.length]
    return around(data, allowed) if asked.length or asked.has_range else ladder(data)


def _near(length: int, allowed: LengthRange) -> LengthRange:
    """As far as the next length of the search on either side."""
    least, most = np.clip([round(length / 2**0.5), round(length * 2**0.5)], *allowed).tolist()
    return LengthRange(least, most)


def _outcome(
    plan: Plan,
    reader: Reader,
    search: LengthSearch,
    discovery: Discovery,
    found: Sorted,
    assessment: Assessment,
) -> Outcome[ClusteringResult]:
    parameters, data = plan.parameters, plan.prepared.data
    pool, windows, metric, partition = found
    shapes, asked = own_shapes(reader, found, parameters), parameters.windows
    # An algorithm may put every occurrence in no cluster.
    typical = next((one.length for one in [*found.clusters, *pool.motifs]), None)
    length = asked.length or typical
    stuck, verdict = stuck_steps(data, max(length or 0, 30)), None
    # A rhythm that only a small part of the series keeps is not the series' period.
    kept = (discovery.period or 0) * len(pool.starts) / data.values.shape[1]
    period = discovery.period if discovery.line or kept > _WIDESPREAD else None
    details: dict[str, Any] = {"period": period}
    if asked.length is None:
        details["other_lengths"] = discovery.other_lengths
    if parameters.verdict:
        findings = _findings(data, period, assessment.overall, stuck)
        verdict = replace(assessment, findings=findings)
    if verdict and verdict.clusters and length and search.lengths:
        chance = chance_shapes(search, length, partition.sizes, reader.normalization)
        verdict = replace(verdict, surrogate_centers=chance)
    notes = _notes_on_gaps(plan.prepared, length) + _notes(data, search, windows.size, stuck)
    objects = Objects(unseparated(data, pool.starts), pool.lengths, windows, None, notes)
    used = parameters.model_copy(update={"windows": asked.model_copy(update={"length": length})})
    partition = replace(partition, details=partition.details | details)
    return assemble(plan, Found(used, objects, partition, metric, verdict, shapes))


def _findings(
    data: Recordings, period: float | None, overall: Judgement, stuck: int
) -> list[Finding]:
    named: list[Finding] = ["periodic"] if period else []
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


def _notes(data: Recordings, search: LengthSearch, members: int, stuck: int) -> list[str]:
    notes = []
    if stuck:
        notes.append(
            f"{stuck} steps lie in flat stretches, as from a stuck sensor. Those have no shape."
        )
    if sampled := [
        length
        for length in search.lengths
        if is_sampled(data.values.shape[1], length, data.channels)
    ]:
        notes.append(
            f"At lengths up to {max(sampled)}, a sample of the windows was compared with the whole "
            "series: evenly spaced ones, and the closest pairs that hashing found."
        )
    if members > MOST_COMPARED:
        notes.append(f"The shapes were told apart on a sample of {MOST_COMPARED} occurrences.")
    return notes
