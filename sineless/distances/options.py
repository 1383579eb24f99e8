"""The distances by name, with the traits that callers go by. This module loads no kernel."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import Field, model_validator

from sineless.kernels.forks import import_late
from sineless.options import Strict

DEFAULT_BAND = 0.1
TREE_WIDTH = 10  # the most values in an object at which a tree finds neighbours faster


class Traits(NamedTuple):
    metric: str  # its class, as `module:name` in this package
    cost: float = 1  # for each value compared, in multiplications of a matrix product
    minkowski: float | None = None  # the norm that ranks embedded rows alike: trees need one
    is_plain: bool = False  # the Euclidean distance of the rows themselves, which has fast paths
    has_sum_of_squares: bool = False  # which Ward's linkage and Calinski-Harabasz split
    has_units: bool = True  # it grows with the values
    aligns: bool = False  # it shifts or warps, so that a plain mean would blur
    takes_gaps: bool = True  # it can be measured on the steps that two series share
    has_band: bool = False  # each step is compared with a band of others
    error_power: int = 2  # its centers lower the sum of this power of the distances
    most_values: float = math.inf  # in one object
    algorithm: str = "kmedoids"  # the one to suggest for it

    def load_metric(self) -> Any:
        return import_late(f"sineless.distances.{self.metric}")


DISTANCES = {
    "euclidean": Traits("euclidean:Euclidean", minkowski=2, is_plain=True, has_sum_of_squares=True),
    "manhattan": Traits("minkowski:Manhattan", cost=10, minkowski=1, error_power=1),
    "chebyshev": Traits("minkowski:Chebyshev", cost=10, minkowski=math.inf),
    "mahalanobis": Traits(
        "mahalanobis:Mahalanobis",
        minkowski=2,
        has_sum_of_squares=True,
        has_units=False,
        takes_gaps=False,
        most_values=5000,
    ),
    "dtw": Traits("dtw:DynamicTimeWarping", cost=2, aligns=True, has_band=True),
    "cosine": Traits("cosine:Cosine", minkowski=2, has_units=False, error_power=1),
    "sbd": Traits(
        "sbd:ShapeBased", cost=120, has_units=False, aligns=True, error_power=1, algorithm="kshape"
    ),
}

if TYPE_CHECKING:
    DistanceName = str
else:
    DistanceName = Literal[*DISTANCES]


def distances_that(suits: Callable[[Traits], bool]) -> tuple[str, ...]:
    return tuple(name for name, traits in DISTANCES.items() if suits(traits))


class Distance(Strict):
    """How two objects are compared."""

    name: DistanceName = Field(
        description="`sbd` allows for a shift, and `dtw` for uneven stretching."
    )
    band: float | None = Field(
        None,
        ge=0,
        le=1,
        description="`dtw` only: the largest shift, as a share of the length. Default 0.1.",
    )

    @model_validator(mode="after")
    def _band_is_for_warping(self) -> Distance:
        if self.band is not None and not self.traits.has_band:
            raise ValueError("`band` needs the distance 'dtw'. Use that, or leave it out")
        return self

    @property
    def traits(self) -> Traits:
        return DISTANCES[self.name]

    def cost(self, length: int, channels: int) -> float:
        """Of one distance, in multiplications of a matrix product."""
        return self.traits.cost * length * channels * (2 * int((self.band or 0) * length) + 1)
