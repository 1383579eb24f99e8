"""The dendrogram of a hierarchical clustering."""

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from sineless.clustering.result import Dendrogram, Merge
from sineless.report.chart import Chart, make_chart
from sineless.report.palette import CHANCE, color_of


def dendrogram_chart(tree: Dendrogram | None) -> Chart | None:
    if not tree or not tree.merges:
        return None
    count, merges = len(tree.sizes), tree.merges
    order = _leaves_in_order(count, merges)
    places = [float(order.index(leaf)) for leaf in range(count)]
    heights, colors = [0.0] * count, [color_of(cluster) for cluster in tree.clusters]
    lines, line_colors = [], []
    for merge in merges:
        left, right, height = merge.left, merge.right, merge.height
        places.append((places[left] + places[right]) / 2)
        heights.append(height)
        colors.append(colors[left] if colors[left] == colors[right] else CHANCE)
        for child in (left, right):
            lines.append(
                [(places[child], heights[child]), (places[child], height), (places[-1], height)]
            )
            line_colors.append(colors[child])

    def draw(axes: Axes) -> None:
        axes.add_collection(LineCollection(lines, colors=line_colors, linewidths=1.6))
        axes.set(xlim=(-1, count), ylim=(0, 1.05 * max(heights) or 1))

    return make_chart("tree", draw, 3, x_ticks=[])


def _leaves_in_order(count: int, merges: list[Merge]) -> list[int]:
    below = [[leaf] for leaf in range(count)]
    for merge in merges:
        below.append(below[merge.left] + below[merge.right])
    return below[-1]
