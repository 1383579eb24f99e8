"""The experiment's ratios against their baseline: a panel for each mode and window."""

from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sineless.meaningfulness.result import Cell
from sineless.report.chart import make_chart
from sineless.report.palette import CHANCE, CLUSTERS
from sineless.report.thinning import spread

_MOST_PANELS = 12


def ratio_panels(cells: list[Cell]) -> dict[str, list[dict[str, Any]]]:
    """By mode. Of a large grid, windows are taken evenly."""
    modes = {mode: list(own) for mode, own in groupby(cells, lambda cell: cell.mode)}
    top = 1.05 * max(1, *(one or 0 for cell in cells for one in (cell.ratio, cell.baseline)))
    panels: dict[str, list[dict[str, Any]]] = {mode: [] for mode in modes}
    for mode, own in modes.items():
        windows = sorted({cell.window or 0 for cell in own})
        for index in spread(len(windows), _MOST_PANELS // len(modes)):
            row = sorted((c for c in own if (c.window or 0) == windows[index]), key=lambda c: c.k)
            ticks = [(place, f"k = {row[place].k}") for place in spread(len(row), 4)]
            chart = make_chart(f"{mode}{index}", partial(_draw_row, row, top), x_ticks=ticks)
            panels[mode].append({"window": windows[index], "chart": chart})
    return panels


def _draw_row(row: list[Cell], top: float, axes: Axes) -> None:
    places = np.arange(len(row))
    for name, interval, color, style in (
        ("baseline", "baseline_interval", CHANCE, "s--"),
        ("ratio", "interval", CLUSTERS[0], "o-"),
    ):
        values = np.array([getattr(cell, name) for cell in row], dtype=np.float64)
        low, high = np.array(
            [getattr(cell, interval) or (None, None) for cell in row], dtype=np.float64
        ).T
        axes.vlines(places, low, high, colors=color, linewidths=7, alpha=0.3)
        size = 16 if len(row) <= 12 else 0
        axes.plot(places, values, style, color=color, markersize=size, markeredgewidth=0)
    axes.set(xlim=(-0.5, len(row) - 0.5), ylim=(-0.03 * top, top))
