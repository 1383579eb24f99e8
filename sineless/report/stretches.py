"""A stretch of a series, drawn with what comes before and after it."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from sineless.data.preparation.prepared import Prepared
from sineless.kernels.arrays import Floats
from sineless.report.chart import Chart, make_chart
from sineless.report.curves import limits_of
from sineless.report.dates import span_label, step_labels
from sineless.report.palette import CHANCE, EXPECTED
from sineless.report.thinning import spread, thin_line

_POINTS = 500  # of one line
_LEAST_CONTEXT = 24
_FEW = 12  # steps, which get a dot each


class Stretch(NamedTuple):
    """In the series and steps of the prepared data."""

    series: int
    start: int
    length: int

    @property
    def end(self) -> int:
        return self.start + self.length


def stretch_label(prepared: Prepared, stretch: Stretch) -> str:
    start = stretch.start + _lost_steps(prepared, stretch.series)
    return span_label(prepared.dataset, stretch.series, start, stretch.length)


def _lost_steps(prepared: Prepared, series: int) -> int:
    """Without times, steps are counted as in the given data, whose first a transform may take."""
    return 0 if prepared.dataset.times else prepared.ends[series] - prepared.data.lengths[series]


def draw_line(axes: Axes, values: Floats, start: int, length: int, **style: object) -> None:
    """Over `length` steps from `start`, however many values there are."""
    steps, shown = thin_line(values, _POINTS, length).T
    marker = "o" if length <= _FEW else None
    axes.plot(start + steps.clip(max=length - 1), shown, marker=marker, **style)  # type: ignore[arg-type]


def draw_expected(axes: Axes, values: Floats, start: int, length: int) -> None:
    draw_line(axes, values, start, length, color=EXPECTED, linewidth=1.8, dashes=(3, 1.5), zorder=3)


def stretch_chart(
    name: str,
    prepared: Prepared,
    stretch: Stretch,
    channel: int,
    color: str,
    expected: Floats | None = None,
) -> Chart:
    row, context = (
        prepared.data.series(stretch.series)[channel],
        max(stretch.length, _LEAST_CONTEXT),
    )
    first, end = max(stretch.start - context, 0), min(stretch.end + context, len(row))
    curves = [row[first:end]] if expected is None else [row[first:end], expected]
    low, high = limits_of([(values[None], color) for values in curves])

    def draw(axes: Axes) -> None:
        axes.axvspan(stretch.start - 0.5, stretch.end - 0.5, color=color, alpha=0.08, linewidth=0)
        # Each side reaches into the stretch, so that the line has no break.
        for start, stop in ((first, stretch.start + 1), (stretch.end - 1, end)):
            draw_line(axes, row[start:stop], start, stop - start, color=CHANCE, linewidth=1, ms=0)
        if expected is not None:
            draw_expected(axes, expected, stretch.start, stretch.length)
        own = row[stretch.start : stretch.end]
        draw_line(axes, own, stretch.start, stretch.length, color=color, linewidth=1.8)
        axes.set(xlim=(first - 0.5, end - 0.5), ylim=(low[0], high[0]))

    steps = first + spread(end - first, 3)
    shown = steps + _lost_steps(prepared, stretch.series)
    labels = step_labels(prepared.dataset, stretch.series, shown, coarse=True)
    return make_chart(name, draw, 2.6, zip(np.asarray(steps, float), labels, strict=True))
