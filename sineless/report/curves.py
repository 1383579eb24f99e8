"""Charts of centers and members as curves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from sineless.kernels.arrays import Floats
from sineless.report.chart import Chart, Ticks, make_chart
from sineless.report.palette import INK, darker
from sineless.report.thinning import bin_firsts, envelope, thin_line

MOST_CHANNELS = 4
_MEMBER_POINTS, _LINE_POINTS = 160, 520

Curve = tuple[Floats, str]  # (channels, steps), and a color
Bounds = tuple[Floats, Floats]  # the least and greatest value to show of each channel


def limits_of(curves: Sequence[Curve]) -> Bounds:
    low = np.fmin.reduce([np.fmin.reduce(values, axis=1) for values, _ in curves])
    high = np.fmax.reduce([np.fmax.reduce(values, axis=1) for values, _ in curves])
    low, high = np.nan_to_num(low), np.nan_to_num(high)  # a channel may be all gaps
    varies = high - low > 1e-12 * np.abs(high)
    margin = 0.06 * np.where(varies, high - low, np.where(high == 0, 1, np.abs(high)))
    return low - margin, high + margin


def draw_curves(
    axes: Axes, bold: Sequence[Curve], faint: Sequence[Curve] = (), limits: Bounds | None = None
) -> None:
    """Several channels are stacked, the first on top. All curves are stretched to the first bold one."""
    low, high = limits or limits_of([*bold, *faint])
    channels, width = len(low), _shape_of(bold, faint)[1]
    for curves, most, thickness, opacity in (
        (faint, _MEMBER_POINTS, 1, 0.16) if bold else (faint, _LINE_POINTS, 1, 0.4),
        (bold, max(_LINE_POINTS // channels, _MEMBER_POINTS), 2.2, 1),
    ):
        lines, colors = [], []
        for values, color in curves:
            for channel, row in enumerate(values):
                line = thin_line(row, most, width)
                if channels > 1:
                    line[:, 1] = (line[:, 1] - low[channel]) / (high - low)[channel] - channel
                lines.append(line)
                colors.append(color)
        axes.add_collection(
            LineCollection(lines, colors=colors, linewidths=thickness, alpha=opacity)
        )
    axes.set_xlim(0, max(width - 1, 1))
    axes.set_ylim((low[0], high[0]) if channels == 1 else (1 - channels, 1))


def curves_chart(
    name: str,
    bold: Sequence[Curve],
    faint: Sequence[Curve] = (),
    limits: Bounds | None = None,
    times: Ticks | None = None,
    labels: Sequence[str] = (),
) -> Chart:
    channels, width = _shape_of(bold, faint)
    bands = [(0.5 - row, label) for row, label in enumerate(labels)]
    return make_chart(
        name,
        lambda axes: draw_curves(axes, bold, faint, limits),
        1.9 if channels < 3 else 1.3,
        times or step_ticks(width),
        bands if channels > 1 else None,
    )


def profile_chart(
    name: str,
    profile: Curve,
    band: Bounds,
    marked: tuple[int, int] | None,
    times: Ticks | None,
) -> Chart:
    """Of one channel, whose units the axis can then show. The `marked` steps are shaded."""
    (values, color), width = profile, profile[0].shape[1]
    limits = limits_of([profile, *((edge, color) for edge in band)])

    def draw(axes: Axes) -> None:
        if marked:
            margin = max(0.5, width / 200)  # so that a few steps of many still show
            axes.axvspan(marked[0] - margin, marked[1] + margin, color=INK, alpha=0.1, linewidth=0)
        firsts = bin_firsts(width, _MEMBER_POINTS)
        low, high = envelope(band[0][0], firsts)[0], envelope(band[1][0], firsts)[1]
        steps = np.linspace(0, width - 1, len(firsts))
        axes.fill_between(steps, low, high, color=color, alpha=0.22, linewidth=0)
        draw_curves(axes, [(values, darker(color))], limits=limits)

    return make_chart(name, draw, 2.4, times or step_ticks(width))


def _shape_of(bold: Sequence[Curve], faint: Sequence[Curve]) -> tuple[int, ...]:
    return bold[0][0].shape if bold else max(values.shape for values, _ in faint)


def step_ticks(length: int) -> Ticks:
    steps = MaxNLocator(5, steps=[1, 2, 5, 10], integer=True).tick_values(0, max(length - 1, 1))
    return [(step, f"{step:,.0f}") for step in steps]
