"""From what a method found in the prepared data to the result, in the user's names and times."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sineless.anomalies.differences import Contrast
from sineless.anomalies.result import (
    MOST_TRACED,
    MOST_TRACED_CHANNELS,
    MOST_TRACED_STEPS,
    AnomaliesResult,
    AnomaliesVerdict,
    Anomaly,
    Trace,
)
from sineless.anomalies.task import Plan
from sineless.data.dataset import Scalar
from sineless.data.preparation.options import Fill
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import means_by_cell
from sineless.data.time.times import Times
from sineless.kernels.arrays import Floats, Ints
from sineless.significance.verdict import ALPHA
from sineless.task import Outcome


class Found(NamedTuple):
    """An anomaly in the series and steps of the prepared data."""

    series: int
    start: int
    length: int
    score: float
    p_value: float | None  # None with too little data
    channels: list[int]
    contrast: Contrast
    observed: Floats  # (its channels, steps)
    expected: Floats


def outcome_of(
    plan: Plan,
    found: Sequence[Found],
    notes: Sequence[str],
    cycle: float | None = None,
    has_enough: bool = True,
) -> Outcome[AnomaliesResult]:
    """`found` is ranked. Descriptions and the explanation are still to be written."""
    prepared, is_tested = plan.prepared, plan.parameters.verdict
    anomalies = [_anomaly(plan, one, rank < MOST_TRACED) for rank, one in enumerate(found)]
    p_values = [one.p_value for one in anomalies if one.p_value is not None]
    p_value = min(p_values, default=1.0 if has_enough and not anomalies else None)
    result = AnomaliesResult(
        anomalies=anomalies,
        verdict=AnomaliesVerdict(meaningful=_passes(p_value), p_value=p_value)
        if is_tested
        else None,
        cycle=cycle,
        cycle_duration=prepared.in_words(cycle),
        parameters=plan.parameters,
        chosen=plan.chosen,
        notes=[*prepared.given.warnings, *prepared.notes, *notes],
    )
    return Outcome(result)


def has_own_times(prepared: Prepared, fill: Fill | None) -> bool:
    """Filled zeros have no given times, so the prepared ones serve if they are on the same clock."""
    own, given = prepared.dataset.times, prepared.given.times
    return bool(fill in ("zero", "zero_between") and own and given and own.utc == given.utc)


def _passes(p_value: float | None) -> bool | None:
    return None if p_value is None else p_value <= ALPHA


def _anomaly(plan: Plan, found: Found, is_traced: bool) -> Anomaly:
    prepared, given = plan.prepared, plan.prepared.given
    own = {name: np.array([getattr(found, name)]) for name in ("series", "start", "length")}
    placed = prepared.given_members(own, are_whole=False)
    series, start, length = (int(placed[name][0]) for name in own)
    if has_own_times(prepared, plan.parameters.fill):
        times = _ends(prepared.dataset.times, found.series, found.start, found.length)
    else:
        times = _ends(given.times, series, start, length)
    p_value = found.p_value if plan.parameters.verdict else None
    shown = found.channels[: MOST_TRACED_CHANNELS * is_traced]
    return Anomaly(
        series=given.names[series],
        start=start,
        length=length,
        start_time=times[0] if times else None,
        end_time=times[1] if times else None,
        duration=prepared.in_words(found.length),
        score=found.score,
        p_value=p_value,
        meaningful=_passes(p_value),
        channels=found.channels,
        **found.contrast._asdict(),
        traces=[
            Trace(channel=channel, observed=_thinned(observed), expected=_thinned(expected))
            for channel, observed, expected in zip(
                shown, found.observed, found.expected, strict=False
            )
        ],
    )


def _ends(times: Times | None, series: int, start: int, length: int) -> list[Scalar] | None:
    steps: Ints = np.array([start, start + length - 1])
    return times.take(times.firsts[series] + steps, steps[:0]).as_json() if times else None


def _thinned(values: Floats) -> list[float | None]:
    count = min(len(values), MOST_TRACED_STEPS)
    means = means_by_cell(values[None], np.arange(len(values)) * count // len(values), count)[0]
    return [None if np.isnan(one) else one for one in means.tolist()]
