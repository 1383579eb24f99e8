"""Ranking the unusual stretches of recordings, against themselves or against stored clusters."""

from itertools import islice

import numpy as np

from sineless.anomalies.differences import contrast
from sineless.anomalies.listing import Found, outcome_of
from sineless.anomalies.result import MOST_TRACED_CHANNELS, AnomaliesResult
from sineless.anomalies.stretches.expectation import expectation
from sineless.anomalies.stretches.incidents import Incident, incidents
from sineless.anomalies.stretches.search import Search, search_against, search_within
from sineless.anomalies.task import Plan
from sineless.kernels.progress import Progress, portion
from sineless.task import Inputs, Outcome

_USUALLY_LISTED = 10
_MOST_LISTED = 100


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AnomaliesResult]:
    options, dataset, searching = plan.parameters, plan.prepared.dataset, portion(progress, 0, 0.9)
    if plan.normal:
        search = search_against(dataset, plan.normal, options.length, options.seed, searching)
    else:
        search = search_within(dataset, options.length, options.seed, searching)
    ranked = incidents(search, options.length, options.count or _USUALLY_LISTED)
    found = list(islice(ranked, options.count or _MOST_LISTED))
    season = next((one.season for one in search.channels if one.season), None)
    return outcome_of(
        plan,
        [_found(one, search) for one in found],
        search.notes,
        season and season.steps,
        has_enough=search.tests > 0,
    )


def _found(incident: Incident, search: Search) -> Found:
    score, evidence, start, end, involved, first = incident
    track, shown = search.channels[0].track, involved[:MOST_TRACED_CHANNELS]
    usual = [first, *(expectation(search.channels[one], start, end) for one in shown[1:])]
    (series,), (step,) = track.data.locate(np.array([start]))
    levels, spreads = (one[shown, series] for one in track.units[:2])
    observed = track.data.values[shown, start:end]
    expected = np.array([one.expected for one in usual]) * spreads[:, None] + levels[:, None]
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
