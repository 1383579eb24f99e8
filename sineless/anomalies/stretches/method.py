"""Ranking the unusual stretches of recordings, against themselves or against stored clusters."""

from collections.abc import Iterable, Iterator

import numpy as np

from sineless.anomalies.differences import contrast
from sineless.anomalies.listing import Found, outcome_of
from sineless.anomalies.result import MOST_TRACED_CHANNELS, AnomaliesResult
from sineless.anomalies.stretches.expectation import expectation
from sineless.anomalies.stretches.incidents import Incident, incidents
from sineless.anomalies.stretches.search import Search, search_against, search_within
from sineless.anomalies.task import Plan
from sineless.kernels.progress import Progress, portion
from sineless.significance.verdict import ALPHA
from sineless.task import Inputs, Outcome

_USUALLY_LISTED, _MOST_MEANINGFUL = 10, 100
_SPARE = 15  # incidents with less evidence, whose size may yet put them on the list
_LEAST_SIZE = 1e-9


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AnomaliesResult]:
    options, dataset, searching = plan.parameters, plan.prepared.dataset, portion(progress, 0, 0.9)
    if plan.normal:
        search = search_against(dataset, plan.normal, options.length, options.seed, searching)
    else:
        search = search_within(dataset, options.length, options.seed, searching)
    found = incidents(search.candidates, search.channels, options.length)
    scored = [(_score(one, search), one) for one in _leading(found, search, options.count)]
    ranked = sorted((one for one in scored if one[0] > 0), key=lambda one: -one[0])
    passed = [i for i, (_, one) in enumerate(ranked) if search.p_value(one.evidence) <= ALPHA]
    count = options.count or int(
        np.clip(max(passed, default=0) + 1, _USUALLY_LISTED, _MOST_MEANINGFUL)
    )
    season = next((one.season for one in search.channels if one.season), None)
    return outcome_of(
        plan,
        [_found(one, score, search) for score, one in ranked[:count]],
        search.notes,
        season and season.steps,
        has_enough=search.tests > 0,
    )


def _leading(found: Iterable[Incident], search: Search, count: int | None) -> Iterator[Incident]:
    """Enough to fill the list. They come by falling evidence."""
    for index, one in enumerate(found):
        is_meaningful = search.p_value(one.evidence) <= ALPHA
        wanted = max(count or 0, _MOST_MEANINGFUL if is_meaningful else _USUALLY_LISTED)
        if index >= wanted + _SPARE:
            return
        yield one


def _score(incident: Incident, search: Search) -> float:
    """How much differs, discounted by how far the evidence falls short of a verdict.

    Beyond that, more evidence says only that the data is quiet around it, not that it matters more.
    """
    observed, expected, _ = incident.expectation
    size = np.nansum(np.square(observed - expected))
    sureness = min(incident.evidence / search.needed, 1)
    return float(sureness * size**0.25) if size > _LEAST_SIZE else 0


def _found(incident: Incident, score: float, search: Search) -> Found:
    evidence, start, end, involved, first = incident
    track, shown = search.channels[0].track, involved[:MOST_TRACED_CHANNELS]
    usual = [first, *(expectation(search.channels[one], start, end) for one in shown[1:])]
    levels, spreads = track.units.level[shown], track.units.spread[shown]
    observed = track.data.values[shown, start:end]
    expected = np.array([one.expected for one in usual]) * spreads[:, None] + levels[:, None]
    (series,), (step,) = track.data.locate(np.array([start]))
    return Found(
        int(series),
        int(step),
        end - start,
        score,
        search.p_value(evidence),
        involved,
        contrast(observed[0], expected[0], first.examples * spreads[0] + levels[0], cycles=True),
        observed,
        expected,
    )
