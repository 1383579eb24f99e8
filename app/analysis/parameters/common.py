"""The types and limits that parameters share."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

LARGEST_VALUE = 1e100  # its square, summed over any window, is still a finite float
MOST_STEPS = 2**31 - 1
MOST_CLUSTERS = 1000


class Strict(BaseModel):
    """Refuses unknown fields, and text or booleans where a number belongs."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


Number = Annotated[float, Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]
Vector = Annotated[list[Number], Field(min_length=1, fail_fast=True)]
ClusterCount = Annotated[int, Field(ge=1, le=MOST_CLUSTERS)]
WindowLength = Annotated[int, Field(le=MOST_STEPS)]
Seed = Annotated[int, Field(ge=0, le=2**63 - 1, description="The same seed gives the same result.")]
Normalization = Literal["z", "minmax", "amplitude", "offset", "none"]
NORMALIZATION_HELP = (
    "Applied to each window or series, channel by channel: `z` (mean 0, deviation 1), `minmax` "
    "(0 to 1), `amplitude` (divide by the deviation), `offset` (subtract the mean) or `none`. "
    "Defaults to `z`, or to `none` for `points`."
)
Mode = Literal["motif", "sliding", "random", "whole"]
ALPHA = 0.05
Finding = Literal[
    "sinusoidal_centers",
    "flat_centers",
    "time_intervals",
    "trivial_matches",
    "periodic",
    "stuck_sensor",
    "too_little_data",
]
Matching = Literal["nearest", "pairwise", "minimum", "maximum"]


DistanceName = Literal["euclidean", "manhattan", "chebyshev", "mahalanobis", "dtw", "cosine", "sbd"]
EUCLIDEAN_DISTANCES = ("euclidean", "mahalanobis")  # they have the sums of squares that Ward needs
DEFAULT_BAND = 0.1


def distance_cost(name: str, width: int, band: int = 0) -> float:
    """Of one distance between rows of `width` values, in multiplications of a matrix product."""
    each = {"dtw": 2 * (2 * band + 1), "sbd": 120, "manhattan": 10, "chebyshev": 10}
    return float(width * each.get(name, 1))
