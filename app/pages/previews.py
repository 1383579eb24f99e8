"""A look at data before it is clustered. Importing this loads matplotlib."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from app.pages.examples import EXAMPLES
from sineless.data.building import build
from sineless.data.dataset import Dataset
from sineless.data.preparation.regridding import shared_times
from sineless.limits import current_limits
from sineless.report.chart import Chart, make_chart
from sineless.report.curves import curves_chart, draw_curves
from sineless.report.dates import span_label, step_labels, time_ticks
from sineless.report.palette import CLUSTERS
from sineless.report.places import dots_chart, holds_pairs
from sineless.report.timeline import trace_chart

_MOST_TRACES, _MOST_OVERLAID = 4, 30
_ROWS, _COLUMNS = 5, 12
_COLOR = CLUSTERS[0]
_CORNERS = {"points": "Coordinate", "distances": "To object"}


def preview(dataset: Dataset) -> dict[str, Any]:
    data, traces, together = dataset.recordings, [], None
    shares_times = shared_times(dataset) is not None
    if dataset.kind == "distances":
        drawn = data.count  # as curves, its rows would only show the order of the columns
    elif holds_pairs(dataset):
        colors = np.repeat(to_rgba_array(_COLOR), data.count, axis=0)
        together, drawn = dots_chart("dots", data.values.reshape(-1, 2), colors), data.count
    elif dataset.kind == "columns" or data.count < 10:
        drawn = min(data.count, _MOST_TRACES)
        traces = [
            (dataset.names[i], trace_chart(f"trace{i}", dataset, i, _COLOR)) for i in range(drawn)
        ]
    else:
        drawn = min(data.count, _MOST_OVERLAID)
        curves = [(data.series(i)[:1], _COLOR) for i in range(drawn)]
        together = curves_chart(
            "all", [], curves, times=time_ticks(dataset, 0, 2) if shares_times else None
        )
    return {
        "traces": traces,
        "together": together,
        "are_dots": holds_pairs(dataset),
        "drawn": drawn,
        "attributes": list(dataset.attributes),
        "span": span_label(dataset, 0, 0, int(data.offsets[1])) if shares_times else None,
        "table": _first_values(dataset),
    }


def _first_values(dataset: Dataset) -> dict[str, Any]:
    """Of the first series, and of those after it that have the same times."""
    data, times = dataset.recordings, dataset.times
    steps = np.arange(min(data.offsets[1], _ROWS))
    labels = step_labels(dataset, 0, steps)
    shown = [
        index
        for index in range(min(data.count, _COLUMNS))
        if data.series(index).shape[1] >= len(steps)
        and step_labels(dataset, index, steps) == labels
    ]
    columns = [data.series(index)[0, steps] for index in shown]
    return {
        "corner": "Time" if times else _CORNERS.get(dataset.kind, "Step"),
        "names": [dataset.names[index] for index in shown],
        "rows": [
            (label, ["gap" if np.isnan(value) else f"{value:.10g}" for value in row])
            for label, row in zip(labels, np.transpose(columns), strict=True)
        ],
    }


@cache
def thumbnail(example: str) -> Chart:
    data = build(EXAMPLES[example].form, current_limits()).recordings
    curves = [(data.series(i)[:, :700], CLUSTERS[i]) for i in range(min(data.count, 3))]
    return make_chart(example, lambda axes: draw_curves(axes, curves), 4, [], [])
