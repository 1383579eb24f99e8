"""Generated data to try the page with."""

from typing import NamedTuple

from sineless.data.forms import CylinderBellFunnel, Generate, RandomWalk


class Example(NamedTuple):
    title: str
    description: str
    form: Generate


EXAMPLES = {
    "shapes": Example(
        "Hidden shapes",
        "One long series in which three noisy shapes recur.",
        Generate(generate=CylinderBellFunnel(kind="cbf", joined=True)),
    ),
    "walk": Example(
        "A random walk",
        "It seems full of patterns, yet nothing in it recurs.",
        Generate(generate=RandomWalk(kind="random_walk", length=3000)),
    ),
    "collection": Example(
        "A collection",
        "Ninety short series that fall into three groups.",
        Generate(generate=CylinderBellFunnel(kind="cbf")),
    ),
}
