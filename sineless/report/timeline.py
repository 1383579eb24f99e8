"""A series from end to end, and where each cluster's members lie along it."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from sineless.data.dataset import Dataset
from sineless.kernels.arrays import Floats, Ints
from sineless.report.chart import Chart, make_chart
from sineless.report.curves import limits_of, step_ticks
from sineless.report.dates import time_ticks
from sineless.report.palette import CHANCE, CLUSTERS, MOST_SHOWN
from sineless.report.subject import Subject
from sineless.report.thinning import bin_firsts, thin_line

MOST_SERIES = 4
_POINTS, _BINS = 2400, 1000


def draw_trace(axes: Axes, values: Floats, color: str = CHANCE) -> None:
    axes.plot(*thin_line(values, _POINTS, len(values)).T, color=color, linewidth=1)
    low, high = limits_of([(values[None], color)])
    axes.set(xlim=(0, max(len(values) - 1, 1)), ylim=(low[0], high[0]))


def trace_chart(
    name: str, dataset: Dataset, series: int, color: str = CHANCE, channel: int = 0
) -> Chart:
    values = dataset.recordings.series(series)[channel]
    ticks = time_ticks(dataset, series, 5) or step_ticks(len(values))
    return make_chart(name, lambda axes: draw_trace(axes, values, color), 6, ticks)


def timelines(subject: Subject) -> list[dict[str, Any]]:
    """Of the series that have the most members."""
    dataset, members = subject.prepared.dataset, subject.own_members
    owners = members["series"][members["cluster"] >= 0]
    counts = np.bincount(owners, minlength=dataset.recordings.count)
    lines = []
    for series in np.sort(np.argsort(-counts, kind="stable")[:MOST_SERIES]):
        channel = subject.leading_channels[0]
        trace, lanes = trace_chart(f"trace{series}", dataset, series, channel=channel), None
        if counts[series]:
            lanes = replace(_lanes_chart(subject, series), x_ticks=trace.x_ticks)
            trace = replace(trace, x_ticks=[])
        lines.append(
            {"name": dataset.names[series], "count": counts[series], "trace": trace, "lanes": lanes}
        )
    return lines


def _lanes_chart(subject: Subject, series: int) -> Chart:
    members, windows = subject.own_members, subject.clustering.parameters.windows
    length = subject.prepared.data.series(series).shape[1]
    rows = slice(*np.searchsorted(members["series"], [series, series + 1]))
    starts, labels = members["start"][rows], members["cluster"][rows]
    # Sliding windows overlap, so each marks only the steps up to the next one.
    reaches = members["length"][rows].clip(max=windows.step or length)
    edges = np.append(bin_firsts(length, _BINS), length)
    lanes = min(len(subject.clustering.clusters), MOST_SHOWN)
    image = np.repeat(to_rgba_array(CLUSTERS[:lanes])[:, None], len(edges) - 1, axis=1)
    for lane in range(lanes):
        share = cover(starts[labels == lane], reaches[labels == lane], edges).clip(max=1)
        image[lane, :, 3] = np.where(share > 0, 0.3 + 0.7 * share / (share.max() or 1), 0.05)

    def draw(axes: Axes) -> None:
        axes.imshow(image, aspect="auto", interpolation="none", extent=(0, 1, lanes - 0.5, -0.5))
        axes.hlines(np.arange(lanes + 1) - 0.5, 0, 1, colors="white", linewidths=4)

    ticks = [(lane, f"{subject.word} {lane}") for lane in range(lanes)]
    return make_chart(f"lanes{series}", draw, 40 / lanes, [], ticks)


def cover(starts: Ints, reach: Ints | int, edges: Ints) -> Floats:
    """Per bin, the mean number of members over a step. `starts` ascend."""

    def steps_before_edges(firsts: Ints) -> Ints:
        count = np.searchsorted(firsts, edges)
        return np.asarray(count * edges - np.append(0, np.cumsum(firsts))[count])

    covered = steps_before_edges(starts) - steps_before_edges(np.sort(starts + reach))
    return np.asarray(np.diff(covered) / np.diff(edges))
