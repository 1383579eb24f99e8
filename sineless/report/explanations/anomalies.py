"""How each anomaly differs, and whether anything is unusual, in words."""

from dataclasses import replace
from typing import Literal

import numpy as np

from sineless.anomalies.options import AnomaliesParameters
from sineless.anomalies.result import AnomaliesResult, AnomaliesVerdict, Anomaly, Trace
from sineless.anomalies.table import own_times
from sineless.anomalies.task import Plan
from sineless.data.dataset import Dataset
from sineless.data.preparation.options import Transform
from sineless.report.dates import span_label
from sineless.report.explanations.verdicts import TOO_LITTLE
from sineless.report.phrases import counted, listed, rough, shorten
from sineless.report.subject import channel_label, coordinate_names
from sineless.task import Outcome

_MOST_CHANNELS = 4  # that a line names
_LONG_LIST = 100  # which may have been cut short
_ORDINARY = 2.5  # of a whole series' score, in standard deviations
_OF_TRANSFORM = {"difference": "changes", "returns": "returns"}
_PLACES = ("near its start", "around its middle", "near its end")


def noun_of(parameters: AnomaliesParameters, dataset: Dataset) -> str:
    """What one anomaly is called."""
    if parameters.mode == "stretches":
        return "stretch"
    return "point" if dataset.kind == "points" else "series"


def of_anomalies(plan: Plan, outcome: Outcome[AnomaliesResult]) -> AnomaliesResult:
    result, dataset = outcome.result, plan.prepared.given
    prefix = "without the seasonal cycle: " * bool(plan.normal and plan.normal.parameters.season)
    for anomaly in result.anomalies:
        anomaly.description = prefix + _description(anomaly, dataset, result.parameters.transform)
        if (
            result.parameters.mode == "whole"
            and anomaly.score < _ORDINARY
            and not anomaly.meaningful
        ):
            anomaly.description = "much as expected"
    if result.verdict:
        result.verdict.explanation = _explanation(result, result.verdict, plan)
    return result


def judge_anomalies(
    result: AnomaliesResult, dataset: Dataset
) -> tuple[Literal["yes", "no", "open"], str, str, str]:
    noun, verdict = noun_of(result.parameters, dataset), result.verdict
    if verdict is None:
        ranked = counted(len(result.anomalies), noun)
        detail = (
            f"The verdict was turned off. All data has a most unusual {noun}, even noise, so run "
            "the job again with the verdict on before acting on it."
        )
        return "open", "Not tested", f"Ranked {ranked}, untested: do not rely on that yet.", detail
    if verdict.meaningful is None:
        sentence = "There is too little data to tell what is unusual: collect more first."
        return "open", "Undecided", sentence, verdict.explanation
    if not verdict.meaningful:
        sentence = f"No {noun} stands out beyond chance: there is nothing here to look into."
        return "no", "Nothing unusual", sentence, verdict.explanation
    passed = sum(bool(one.meaningful) for one in result.anomalies)
    is_cut = len(result.anomalies) >= (result.parameters.count or _LONG_LIST)
    found = counted(passed, f"unusual {noun}")
    found = f"at least {found}" if is_cut and result.anomalies[-1].meaningful else found
    them = "it" if passed == 1 else "them"
    sentence = f"Found {found} that chance does not explain: look into {them}."
    return "yes", "Unusual", sentence, verdict.explanation


def whereabouts(anomaly: Anomaly, parameters: AnomaliesParameters, dataset: Dataset) -> str:
    name = f"{noun_of(parameters, dataset)} " if parameters.mode == "whole" else "series "
    name = name * anomaly.series.isdigit() + shorten(anomaly.series)
    if parameters.mode == "whole":
        return name
    series = dataset.names.index(anomaly.series)
    if times := dataset.times:
        ends = times.firsts[series] + anomaly.start + np.array([0, anomaly.length - 1])
        own = replace(times.take(ends, 0 * ends), values=own_times([anomaly], times)[0])
        span = span_label(replace(dataset, times=own), 0, 0, len(set(own.values)))
    else:
        span = span_label(dataset, series, anomaly.start, anomaly.length)
    return f"{name}, {span}" if dataset.recordings.count > 1 else span


def _explanation(result: AnomaliesResult, verdict: AnomaliesVerdict, plan: Plan) -> str:
    dataset, anomalies = plan.prepared.given, result.anomalies
    noun = noun_of(result.parameters, dataset)
    is_whole = result.parameters.mode == "whole"
    if verdict.meaningful is None:
        advice = "send a larger collection" if is_whole else "send a longer series"
        if plan.normal:
            advice = "cluster more of the data that is normal"
        elif result.parameters.length:
            advice += ", or try a shorter `length`"
        shown = " The list only ranks what differs most." * bool(anomalies)
        return TOO_LITTLE.format("anything is unusual", advice) + shown
    normal = "the rest of the collection" if is_whole else "the rest of the data"
    compared = f"Each {noun} was compared with {'the clustered data' if plan.normal else normal}"
    if result.cycle:
        compared += (
            f", allowing for a cycle of {result.cycle_duration or f'{result.cycle:.4g} steps'}"
        )
    if not verdict.meaningful:
        shown = f" All data has a most unusual {noun}, so the list is no sign of a fault."
        return (
            f"{compared}. Not one differs by more than chance explains in data like this."
            f"{shown * bool(anomalies)}"
        )
    first = next(one for one in anomalies if one.meaningful)
    others = sum(not one.meaningful for one in anomalies)
    rest = f" Of the {len(anomalies):,} listed, {others:,} may be chance."
    return (
        f"{compared}. The most unusual is {whereabouts(first, result.parameters, dataset)} "
        f"({first.description}).{rest * bool(others)}"
    )


def _description(anomaly: Anomaly, dataset: Dataset, transform: Transform | None) -> str:
    """Such as "lower than expected, averaging 4,800 against 15,000"."""
    how = _how(anomaly, dataset, transform)
    about = [_OF_TRANSFORM[transform]] if transform in _OF_TRANSFORM else []
    if dataset.recordings.channels > 1 and anomaly.channels:
        first, *others = (channel_label(dataset, one) for one in anomaly.channels)
        about.insert(0, first)
        how += f"; also in {listed(others, _MOST_CHANNELS)}" if others else ""
    return f"{', '.join(about)}: {how}" if about else how


def _how(anomaly: Anomaly, dataset: Dataset, transform: Transform | None) -> str:
    difference, figures = anomaly.difference, (anomaly.value, anomaly.expected_value)
    needs_trace = anomaly.traces and (difference == "shape" or dataset.kind == "points")
    if needs_trace and (widest := _widest_gap(anomaly.traces[0], dataset, transform)):
        return widest
    if difference in ("higher", "lower"):
        verb = "at" if anomaly.length == 1 else "averaging"
        return f"{difference} than expected, {verb} {_against(*figures, transform)}"
    # A spread of logarithms has no value in the user's units.
    spread = _against(*figures, None if transform == "log" else transform)
    spread += " in logarithms" * (transform == "log")
    if difference in ("noisier", "quieter"):
        return f"{difference} than expected, with a mean change per step of {spread}"
    what = "another shape than expected" if difference == "shape" else "the usual cycle is missing"
    return f"{what}, with a standard deviation of {spread}"


def _widest_gap(trace: Trace, dataset: Dataset, transform: Transform | None) -> str | None:
    """Two shapes often have the same spread, so this says more."""
    observed, expected = (np.array(one, float) for one in (trace.observed, trace.expected))
    if np.isnan(gaps := np.abs(observed - expected)).all():
        return None
    step = int(np.nanargmax(gaps))
    figures = _against(observed[step], expected[step], transform)
    if dataset.kind == "points" and len(gaps) == dataset.recordings.common_length:
        return f"apart from the others, most of all in {coordinate_names(dataset)[step]}: {figures}"
    place = _PLACES[int((step + 0.5) / len(gaps) * len(_PLACES))]
    return f"another shape than expected, with {figures} {place}"


def _against(value: float, expected: float, transform: Transform | None) -> str:
    """In the user's units, with the digits that it takes to tell the two apart."""
    if transform == "log":
        value, expected = np.exp([value, expected])
    scale, unit = (100, "%") if transform == "returns" else (1, "")
    gap = abs(value - expected)
    # What is only rounding error beside the other figure is zero.
    shown = (scale * one * (abs(one) > 1e-9 * gap) for one in (value, expected))
    return " against ".join(rough(one, scale * gap) + unit for one in shown)
