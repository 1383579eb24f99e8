"""A chart: marks that matplotlib draws as SVG, and labels that the template sets in HTML.

With no text in the SVG, labels stay readable at any width and users' text never meets matplotlib.
"""

import io
import re
import threading
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from sineless.report.phrases import figure

Ticks = Iterable[tuple[float, str]]

_WIDTH = 720  # in the SVG's own units, of which an inch has 72
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_drawing = threading.Lock()  # matplotlib does not promise to be safe from threads


@dataclass(frozen=True)
class Chart:
    svg: Markup
    aspect: float
    x_ticks: list[tuple[float, str]]  # per cent of the way along, and the label
    y_ticks: list[tuple[float, str]]


def make_chart(
    name: str,
    draw: Callable[[Axes], object],
    aspect: float = 1.9,
    x_ticks: Ticks | None = None,
    y_ticks: Ticks | None = None,
) -> Chart:
    """`name` is unique in the page. Ticks that are left out fall on round numbers."""
    # The caller's own style, such as tight boxes, would move the marks away from their labels.
    with _drawing, style.context("default"):
        canvas = Figure((_WIDTH / 72, _WIDTH / 72 / aspect))
        axes = canvas.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        draw(axes)
        text = io.StringIO()
        canvas.savefig(text, format="svg", dpi=100, facecolor="none", metadata=_NO_METADATA)
    return Chart(
        _inline(text.getvalue(), name, aspect),
        aspect,
        _place(x_ticks, *axes.get_xlim()),
        _place(y_ticks, *axes.get_ylim()),
    )


def _place(ticks: Ticks | None, start: float, end: float) -> list[tuple[float, str]]:
    if ticks is None:
        values = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(start, end)
        ticks = zip(values, _labels(values), strict=True)
    placed = ((round(100 * (value - start) / (end - start), 2), label) for value, label in ticks)
    return [(place, label) for place, label in placed if 0 <= place <= 100]


def _labels(values: Sequence[float]) -> list[str]:
    """With the digits that it takes to tell them apart. Large ones are in thousands and so on."""
    step, peak = abs(values[1] - values[0]), max(map(abs, values))
    digits = max(int(np.log10(peak / step)) + 2, 4)
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size / 10 <= step and 10_000 <= peak < 1e13 and size <= peak:
            return [f"{value / size:g}{suffix}" if value else "0" for value in values]
    return [figure(round(value / step) * step, digits) for value in values]


def _inline(document: str, name: str, aspect: float) -> Markup:
    body = document[document.index("</defs>") + len("</defs>") :]  # after a page-wide style rule
    body = re.sub(r'<g id="[^"]+"', "<g", body).replace("xlink:href", "href")
    for index, old in enumerate(re.findall(r' id="([^"]+)"', body)):
        body = body.replace(old, f"{name}-{index}")
    body = re.sub(r' d="[^"]+"', lambda path: re.sub(r"(?<=\.\d)\d+|\n", "", path[0]), body)
    body = re.sub(r'(?<=base64,)[^"]{50000,}', lambda png: _in_fewer_colors(png[0]), body)
    box = f"0 0 {_WIDTH} {_WIDTH / aspect:.2f}"
    return Markup(f'<svg viewBox="{box}" preserveAspectRatio="none" aria-hidden="true">{body}')


def _in_fewer_colors(png: str) -> str:
    """A picture of ten thousand dots looks the same in a quarter of the bytes."""
    smaller = io.BytesIO()
    Image.open(io.BytesIO(b64decode(png))).quantize(128).save(smaller, "png")
    return b64encode(smaller.getvalue()).decode()
