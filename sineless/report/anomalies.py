"""What a report on anomalies shows: where they lie, their list, and each beside what was expected."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sineless.anomalies.listing import has_own_times
from sineless.anomalies.result import AnomaliesResult, Anomaly, Trace
from sineless.anomalies.table import own_times
from sineless.clustering.fitted import Fitted
from sineless.clustering.other_data import prepare_new
from sineless.data.dataset import Dataset
from sineless.data.options import WindowOptions
from sineless.data.preparation.alignment import as_aligned
from sineless.data.preparation.cleaning import cleaned
from sineless.data.preparation.options import Fill
from sineless.data.preparation.prepared import Prepared
from sineless.kernels.arrays import Floats
from sineless.report.chart import Chart, Ticks, make_chart
from sineless.report.curves import curves_chart, limits_of, step_ticks
from sineless.report.dates import time_ticks
from sineless.report.explanations.anomalies import noun_of, whereabouts
from sineless.report.facts import Fact, settings_used
from sineless.report.palette import CHANCE, SMALLER, UNUSUAL
from sineless.report.phrases import counted, figure, shorten
from sineless.report.stretches import Stretch, draw_expected, draw_line, stretch_chart
from sineless.report.subject import channel_label, coordinate_names, lasting
from sineless.report.thinning import spread
from sineless.report.timeline import MOST_SERIES, draw_trace
from sineless.task import Finished

_MOST_ROWS, _MOST_CARDS, _LEAST_CARDS = 100, 12, 4
_MOST_FAINT, _MOST_DOTS = 60, 2000
_PIN_ROOM = 7.5  # per cent of the chart's width, which a pin takes on a phone


def anomaly_findings(finished: Finished[AnomaliesResult]) -> dict[str, Any]:
    result, dataset = finished.result, finished.dataset
    listed, is_whole = result.anomalies[:_MOST_ROWS], result.parameters.mode == "whole"
    passed = sum(bool(one.meaningful) for one in result.anomalies)
    prepared = _prepared(finished)
    stretches = (
        [] if is_whole else [_stretch(one, prepared, result.parameters.fill) for one in listed]
    )
    rows: list[dict[str, Any]] = [
        dict(one)
        | {"rank": rank, "place": whereabouts(one, result.parameters, dataset), "charts": []}
        | {"color": _color(one), "lasts": one.duration or counted(one.length, "step")}
        for rank, one in enumerate(listed, 1)
    ]
    # What may be chance is drawn too, so that the reader sees where the list turns ordinary.
    last = max((row["rank"] for row in rows if row["meaningful"]), default=0)
    for index, one in enumerate(listed[: int(np.clip(last + 2, _LEAST_CARDS, _MOST_CARDS))]):
        for trace in one.traces if not _is_planar(dataset) else ():
            name, expected = f"anomaly{index}-{trace.channel}", np.array(trace.expected, float)
            chart = (
                _series_chart(name, one, trace, prepared)
                if is_whole
                else stretch_chart(
                    name, prepared, stretches[index], trace.channel, _color(one), expected
                )
            )
            rows[index]["charts"].append((_channel(prepared, trace.channel), chart))
    return {
        "sections": ["anomalies.html"],
        "noun": noun_of(result.parameters, dataset),
        "is_whole": is_whole,
        "ranked": rows,
        "passed": passed,
        "overviews": _among_others(listed, prepared)
        if is_whole
        else _along_series(listed, stretches, prepared),
        "transform": result.parameters.transform,
        "season": finished.source and finished.source.result.parameters.season,
        "figures": _figures(result, passed, prepared),
        "settings": settings_used(result),
    }


def _prepared(finished: Finished[AnomaliesResult]) -> Prepared:
    """The data as it was searched."""
    if not (source := finished.source):
        parameters = finished.result.parameters
        return as_aligned(cleaned(finished.dataset, parameters, parameters.align), parameters.align)
    return prepare_new(
        finished.dataset, source.result, Fitted.of(source).prepared, finished.request
    )


def _stretch(anomaly: Anomaly, prepared: Prepared, fill: Fill | None) -> Stretch:
    series = prepared.dataset.names.index(anomaly.series)
    if (times := prepared.dataset.times) and has_own_times(prepared, fill):
        own = times.values[times.firsts[series] :][: prepared.data.lengths[series]]
        start, last = np.searchsorted(own, own_times([anomaly], times)[0]).tolist()
        return Stretch(series, start, last - start + 1)
    place = np.array([[prepared.series[series]], [anomaly.start], [anomaly.length]])
    given = dict(zip(Stretch._fields, place, strict=True))
    found = prepared.own_members(given, WindowOptions(), has_own_lengths=True)
    return Stretch(series, int(found["start"][0]), max(int(found["length"][0]), 1))


def _color(anomaly: Anomaly) -> str:
    return UNUSUAL if anomaly.meaningful else SMALLER


def _channel(prepared: Prepared, channel: int) -> str | None:
    return channel_label(prepared.given, channel) if prepared.data.channels > 1 else None


def _figures(result: AnomaliesResult, passed: int, prepared: Prepared) -> list[Fact]:
    facts: list[Fact] = []
    if result.verdict and result.verdict.meaningful is not None:
        facts.append(("Unusual", f"{passed:,}", f"of the {len(result.anomalies):,} listed"))
        facts.append(("p-value", figure(result.verdict.p_value, 2), "the least in the list"))
    if length := result.parameters.length:
        facts.append(("Length", lasting(length, prepared), "as asked for"))
    if cycle := result.cycle:
        facts.append(("Cycle", result.cycle_duration or f"{figure(cycle)} steps", "allowed for"))
    return facts


def _along_series(
    anomalies: list[Anomaly], stretches: list[Stretch], prepared: Prepared
) -> list[dict[str, Any]]:
    """A chart for each series and channel that leads an anomaly, those of the first ones first."""
    marks = list(zip(range(1, len(anomalies) + 1), anomalies, stretches, strict=True))
    leading = dict.fromkeys((stretch.series, one.channels[0]) for _, one, stretch in marks)
    return [
        _marked(prepared, series, channel, marks)
        for series, channel in list(leading)[:MOST_SERIES] or [(0, 0)]
    ]


def _marked(
    prepared: Prepared, series: int, channel: int, marks: list[tuple[int, Anomaly, Stretch]]
) -> dict[str, Any]:
    dataset, values = prepared.dataset, prepared.data.series(series)[channel]
    marks = [
        (rank, one, at)
        for rank, one, at in marks
        if at.series == series and channel in one.channels
    ]

    def draw(axes: Axes) -> None:
        draw_trace(axes, values, "#a3abb8")
        for _, one, (_, start, length) in reversed(marks):
            # An outline keeps its width on the screen, however short the stretch or narrow the page.
            edges = start - 0.5, start + length - 0.5
            fill, outline = (_color(one), 0.15), (_color(one), 0.4)
            axes.axvspan(*edges, facecolor=fill, edgecolor=outline, linewidth=1.5, clip_on=False)
            own = values[start : start + length]
            draw_line(axes, own, start, length, color=_color(one), linewidth=1.4, ms=0)

    pins: list[dict[str, Any]] = []
    for rank, one, (_, start, length) in marks:
        if rank <= _MOST_CARDS:
            place = round(100 * (start + (length - 1) / 2) / max(len(values) - 1, 1), 2)
            taken = {pin["row"] for pin in pins if abs(pin["place"] - place) < _PIN_ROOM}
            row = min(set(range(len(taken) + 1)) - taken)
            pins.append({"rank": rank, "place": place, "row": row, "meaningful": one.meaningful})
    ticks = time_ticks(dataset, series, 5) or step_ticks(len(values))
    name = [shorten(dataset.names[series])] * (prepared.given.recordings.count > 1)
    return {
        "caption": ", ".join(filter(None, [*name, _channel(prepared, channel)])),
        "chart": make_chart(f"overview{series}-{channel}", draw, 6, ticks),
        "pins": pins,
    }


def _among_others(anomalies: list[Anomaly], prepared: Prepared) -> list[dict[str, Any]]:
    """The meaningful series, or else the first, over a sample of all."""
    if not anomalies:
        return []
    data = prepared.aligned.data if prepared.aligned else prepared.data
    channel = anomalies[0].channels[0]
    numbers = {name: number for number, name in enumerate(prepared.dataset.names)}
    shown = [one for one in anomalies[:_MOST_CARDS] if one.meaningful] or anomalies[:1]

    if _is_planar(prepared.given):
        return [_on_a_plane(shown, [numbers[one.series] for one in shown], prepared.given)]

    def curve(series: int) -> Floats:
        return data.series(series)[[channel]]

    bold = [(curve(numbers[one.series]), _color(one)) for one in shown]
    faint = [(curve(series), CHANCE) for series in spread(data.count, _MOST_FAINT)]
    ticks = _ticks(prepared, numbers[shown[0].series], bold[0][0].shape[1])
    chart = curves_chart("overview", bold, faint, times=ticks)
    return [{"caption": _channel(prepared, channel), "chart": chart, "pins": []}]


def _is_planar(dataset: Dataset) -> bool:
    return dataset.kind == "points" and dataset.recordings.common_length == 2


def _on_a_plane(shown: list[Anomaly], rows: list[int], dataset: Dataset) -> dict[str, Any]:
    points = dataset.recordings.values.reshape(-1, 2)

    def draw(axes: Axes) -> None:
        axes.plot(
            *points[spread(len(points), _MOST_DOTS)].T, "o", color=CHANCE, ms=3, alpha=0.5, mew=0
        )
        axes.plot(*points[rows].T, "o", color=_color(shown[0]), ms=8)

    across, up = coordinate_names(dataset)
    return {
        "caption": f"{up} against {across}",
        "chart": make_chart("overview", draw),
        "pins": [],
        "are_dots": True,
    }


def _ticks(prepared: Prepared, series: int, width: int) -> Ticks:
    """For a whole series that is drawn over so many steps."""
    if prepared.given.kind == "points" and width <= 6:
        return [(i, shorten(name, 14)) for i, name in enumerate(coordinate_names(prepared.given))]
    dataset = prepared.dataset
    if aligned := prepared.aligned:
        dataset, series = replace(dataset, recordings=aligned.data, times=aligned.times), 0
    length = int(dataset.recordings.lengths[series])
    ticks = time_ticks(dataset, series, 3) or step_ticks(length)
    return [(step * (width - 1) / max(length - 1, 1), label) for step, label in ticks]


def _series_chart(name: str, anomaly: Anomaly, trace: Trace, prepared: Prepared) -> Chart:
    observed, expected = (np.array(one, float) for one in (trace.observed, trace.expected))
    low, high = limits_of([(observed[None], ""), (expected[None], "")])
    width = len(observed)

    def draw(axes: Axes) -> None:
        draw_expected(axes, expected, 0, width)
        draw_line(axes, observed, 0, width, color=_color(anomaly), linewidth=1.8)
        axes.set(xlim=(-0.01 * width, 1.01 * width - 1), ylim=(low[0], high[0]))

    ticks = _ticks(prepared, prepared.dataset.names.index(anomaly.series), width)
    return make_chart(name, draw, 2.6, ticks)
