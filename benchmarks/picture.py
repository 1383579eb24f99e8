"""python -m benchmarks.picture: draws the README's picture from two jobs on one series."""

from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import sineless
from sineless.report.curves import draw_curves, limits_of
from sineless.report.palette import CHANCE, INK, NOISE
from sineless.report.shapes import center_curves
from sineless.report.timeline import draw_trace

PICTURE = Path(__file__).parents[1] / "docs/images/sines-and-shapes.png"
SLIDING = {"windows": {"mode": "sliding", "length": 128}, "algorithm": {"name": "kmeans", "k": 3}}
SHOWN_STEPS = 1536


def title(axes, text, remark):
    axes.set_title(text, loc="left", color=INK, weight="bold", pad=20)
    axes.annotate(remark, (0, 1), (0, 6), "axes fraction", "offset points", color=CHANCE)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_color(NOISE)


def verdict_of(result):
    verdict = result.verdict
    word = "meaningful" if verdict.meaningful else "not meaningful"
    return f"Verdict: {word} (p = {verdict.p_value:.2g})"


def main():
    values = sineless.read({"generate": {"kind": "cbf", "joined": True}}).recordings.values[0]
    results = {
        "Sliding windows give sine waves": sineless.cluster(values, **SLIDING),
        "Sineless finds the shapes": sineless.cluster(values),
    }
    figure = Figure((9, 4.6), layout="constrained")
    figure.get_layout_engine().set(w_pad=0.12, h_pad=0.1)
    top, *panels = figure.subplot_mosaic("aa;bc", height_ratios=(1, 2.8)).values()
    draw_trace(top, values[:SHOWN_STEPS])
    title(top, "One series", f"The first {SHOWN_STEPS:,} of its {len(values):,} steps")
    limits = limits_of([curve for result in results.values() for curve in center_curves(result)])
    for axes, (text, result) in zip(panels, results.items(), strict=True):
        draw_curves(axes, center_curves(result), limits=limits)
        title(axes, text, verdict_of(result))
    figure.savefig(PICTURE, dpi=130)
    Image.open(PICTURE).quantize(96).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
