"""A line for each cluster that sets it apart from the others."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sineless.clustering.result import Cluster, ClusteringResult, Part
from sineless.clustering.traits import Extreme, Portrayed, Traits
from sineless.data.dataset import Dataset
from sineless.data.preparation.prepared import Prepared
from sineless.data.time.durations import steps_in_words
from sineless.data.time.weekdays import WEEKDAYS
from sineless.report.moments import Moments, moments_of_series, moments_of_windows
from sineless.report.phrases import figure, rough
from sineless.report.subject import channel_label, coordinate_names, lasting

_CLEAR = 0.75  # a separation
_GATHERED = 0.85  # of the members, on a run of weekdays
_ALIKE = 0.25  # levels within this share of their median are "about" that
_MOST_COORDINATES = 3
_PER_STEP = {"1 hour": "an hour", "24 hours": "a day", "7 days": "a week", "1 month": "a month"}
_CHANGES = {"difference": "changes", "returns": "returns"}


class _Line(NamedTuple):
    subject: str  # what the clauses are about, if that is not the values themselves
    shape: list[str]
    amounts: list[str]  # these differ by chance too, so they do not tell two shapes apart
    spare: list[str]  # for clusters whose shapes would read alike

    def __str__(self) -> str:
        clauses = "; ".join([*self.shape[:1], *self.amounts, *self.shape[1:]])
        return f"{self.subject}: {clauses}" if self.subject else clauses


def describe(prepared: Prepared, outcome: Portrayed) -> None:
    """Write each cluster's `description`, and the `when` of the part that sets it apart."""
    result, lines = outcome.result, []
    if result.parameters.is_precomputed:
        for cluster in result.clusters[: len(outcome.samples)]:
            cluster.description = _around_medoid(cluster)
        return
    clusters, windows = result.clusters[: len(outcome.traits)], result.parameters.windows
    for cluster, traits, sample in zip(clusters, outcome.traits, outcome.samples, strict=True):
        if prepared.dataset.kind == "points":
            lines.append(_of_points(cluster, prepared.dataset))
            continue
        if length := cluster.length or windows.length:
            moments = moments_of_windows(prepared, sample, length)
        else:
            moments = moments_of_series(prepared, cluster.steps)
        if part := cluster.distinctive:
            part.when = moments.span(part.start, part.end)
        lines.append(_of_series(cluster, traits, moments, result, prepared))
    while alike := [line for line in _alike(lines) if line.spare]:
        for line in alike:
            line.shape.extend(line.spare[:1])
            del line.spare[:1]
    uses = Counter(map(str, lines))
    for cluster, line in zip(clusters, lines, strict=True):
        if uses[str(line)] > 1:
            line.shape.append(_example(cluster, result, prepared.given))
        cluster.description = str(line)


def _around_medoid(cluster: Cluster) -> str:
    name, far = cluster.typical.series, cluster.least_typical
    medoid = f"{'object ' * name.isdigit()}{name}"
    return f"within {figure(far[0].distance)} of {medoid}" if far else f"around {medoid}"


def _alike(lines: list[_Line]) -> list[_Line]:
    uses = Counter((line.subject, *line.shape) for line in lines)
    return [one for one in lines if not one.shape or uses[one.subject, *one.shape] > 1]


def _of_series(
    cluster: Cluster, traits: Traits, moments: Moments, result: ClusteringResult, prepared: Prepared
) -> _Line:
    parameters, length = result.parameters, cluster.steps

    def told(verb: str, extreme: Extreme | None, end: int) -> list[str]:
        """That a rising series peaks at its `end` goes without saying."""
        if not extreme or (not extreme.cycle and end and _is_at(end, extreme, length)):
            return []
        return [f"{verb} {moments.of(extreme)}"]

    peak, trough = (
        told("peaks", traits.peak, traits.trend),
        told("lowest", traits.trough, -traits.trend),
    )
    is_on_cycle = any(one and one.cycle for one in (traits.peak, traits.trough))
    rhythm = (
        [f"repeats about every {lasting(round(traits.period), prepared)}"]
        if traits.period and not is_on_cycle
        else []
    )
    trend = ["rising" if traits.trend > 0 else "falling"] * abs(traits.trend)
    part = _part(cluster, parameters.normalization == "none", length)
    if rhythm or (traits.trough and not traits.trough.is_sharp and part):
        trough = []
    if rhythm:  # it has many peaks
        peak = []
    shape = [*peak, *rhythm, *([] if moments.is_cyclic else trend)] or trough
    if not shape or (peak and traits.peak and not (traits.peak.is_sharp or traits.peak.cycle)):
        shape = [*shape, *part]
    shape = [*shape, *_weekdays(cluster, result)]
    amounts = [_amount(cluster, traits, result, prepared)]
    if cluster.length:
        amounts.append(f"lasts about {lasting(cluster.length, prepared)}")
    subject = [channel_label(prepared.dataset, traits.channel)] * (prepared.data.channels > 1)
    subject += [_CHANGES[parameters.transform]] if parameters.transform in _CHANGES else []
    subject += ["without the seasonal cycle"] * bool(parameters.season or cluster.season)
    spare = [one for one in (*part, *trough, *trend) if one not in shape]
    return _Line(", ".join(subject), shape, amounts, spare)


def _is_at(end: int, extreme: Extreme, length: int) -> bool:
    return extreme.last >= 0.9 * (length - 1) if end > 0 else extreme.first <= 0.1 * length


def _part(cluster: Cluster, keeps_units: bool, length: int) -> list[str]:
    if not (part := cluster.distinctive) or part.separation < _CLEAR:
        return []
    when = "throughout" if part.end - part.start + 1 == length else part.when
    return [f"{standing(part, keeps_units)} {when}"]


def standing(part: Part, keeps_units: bool) -> str:
    """Normalised series are high or low only beside the rest of themselves."""
    if keeps_units:
        return f"{part.direction} than most others"
    return f"relatively {part.direction.removesuffix('er')}"


def _amount(cluster: Cluster, traits: Traits, result: ClusteringResult, prepared: Prepared) -> str:
    (low, middle, high), (least, most) = traits.levels, traits.swing
    transform = result.parameters.transform
    if transform == "returns":
        return f"typically ranges from {rough(100 * least)}% to {rough(100 * most)}%"
    # A mean near zero, as of series that came normalised, says nothing.
    if cluster.length or (least < 0 and max(-low, high) < 0.05 * (most - least)):
        return f"typically ranges from {_between(least, most)}"
    is_alike = max(high - middle, middle - low) <= _ALIKE * abs(middle)
    level = (
        f"about {rough(middle, (most - least) / 10)}"
        if is_alike
        else f"mostly {_between(low, high)}"
    )
    step = _PER_STEP.get(steps_in_words(1, prepared.dataset) or "")
    if step and (traits.are_counts or transform == "difference"):
        return f"{level} {step}"
    return f"averages {level}"


def _between(low: float, high: float) -> str:
    # What is only rounding error beside the other end is zero.
    ends = (one * (abs(one) > 1e-9 * (high - low)) for one in (low, high))
    return " to ".join(rough(one, high - low) for one in ends)


def _weekdays(cluster: Cluster, result: ClusteringResult) -> list[str]:
    """The days on which it gathers, unless all clusters do."""
    if not cluster.weekdays or cluster.size < 3:
        return []
    own = np.array(list(cluster.weekdays.values()))
    every = np.sum([list(one.weekdays.values()) for one in result.clusters if one.weekdays], axis=0)
    for count in range(1, 6):
        runs = (np.arange(7)[:, None] + np.arange(count)) % 7
        days = runs[own[runs].sum(axis=1).argmax()]
        share, usual = own[days].sum() / own.sum(), every[days].sum() / every.sum()
        if usual < 0.9 and share >= max(_GATHERED, (1 + usual) / 2):
            return [f"{'mostly ' * int(share < 1)}on {_days(days.tolist())}"]
    return []


def _days(days: list[int]) -> str:
    if days in ([5, 6], [0, 1, 2, 3, 4]):
        return "weekends" if days[0] else "weekdays"
    names = [f"{WEEKDAYS[day]}s" for day in days]
    return " and ".join(names) if len(days) < 3 else f"{names[0]} to {names[-1]}"


def _of_points(cluster: Cluster, dataset: Dataset) -> _Line:
    """Where it lies in the coordinate that sets it apart, and in the first others."""
    low, high = (
        np.atleast_2d(np.array(one, float)) for one in (cluster.profile_low, cluster.profile_high)
    )
    names, part = coordinate_names(dataset), cluster.distinctive
    if part:
        part.when = f"in {names[part.start]}"
    order = dict.fromkeys([*([part.start] if part else []), *range(len(names))])
    clauses = [
        f"{names[i]} "
        + (
            f"mostly {_between(low[0, i], high[0, i])}"
            if high[0, i] > low[0, i]
            else f"at {figure(low[0, i], 6)}"
        )
        for i in sorted(list(order)[:_MOST_COORDINATES])
    ]
    return _Line("", clauses, [], [])


def _example(cluster: Cluster, result: ClusteringResult, dataset: Dataset) -> str:
    """No two clusters have the same typical member."""
    name = cluster.typical.series
    if result.parameters.windows.mode == "whole":
        noun = "point " if dataset.kind == "points" else "series "
        return f"typified by {noun * name.isdigit()}{name}"
    where = f" of {name}" * (dataset.recordings.count > 1)
    return f"typified by the one at step {cluster.typical.start:,}{where}"
