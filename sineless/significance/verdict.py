"""A verdict as users get it."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

ALPHA = 0.05
Shape = list[float | None] | list[list[float | None]]
Finding = Literal[
    "sinusoidal_centers",
    "flat_centers",
    "time_intervals",
    "trivial_matches",
    "periodic",
    "counter",
    "filled_in",
    "rolling_statistic",
    "sparse_events",
    "switching",
    "random_walk",
    "smoothed_noise",
    "noise",
    "stuck_sensor",
    "too_little_data",
    "continuum",
    "one_shape",
    "unrelated",
]


class Judged(BaseModel):
    meaningful: bool | None = Field(
        None, description="Whether it is real. Null with too little data to tell, or no verdict."
    )
    p_value: float | None = Field(
        None,
        description="How often shape-free data does as well, allowing for all that was tried. Where "
        "no surrogate did, it comes from a tail fitted to their best, down to 0.000001.",
    )
    effect_size: float | None = Field(
        None, description="From 0 to 1: the share of its strength that shape-free data lacks."
    )
    findings: list[Finding] = Field([], description="Known artifacts and traits that explain it.")


class Verdict(Judged):
    """Whether the clusters are real."""

    alpha: float = Field(ALPHA, description="The largest p-value that counts as meaningful.")
    surrogates: int = Field(description="Shape-free datasets that the result was set against.")
    explanation: str = Field(description="What it means and what to try next, in plain words.")
    surrogate_centers: list[Shape] = Field(
        [],
        description="Up to twelve centers that one shape-free dataset gave, in the form of a "
        "cluster's `center`. For motifs, its best-recurring shapes of the same length.",
    )


class Grounds(NamedTuple):
    """How a partition passed or failed. Only the explanation tells it."""

    stands_apart: bool
    likeness: float  # of the centers to the nearest that surrogates gave
