"""The distances by name, with the traits that callers go by. This module loads no kernel."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import Field, model_validator

from sineless.kernels.forks import import_late
from sineless.options import LARGEST_VALUE, Strict, optional

DEFAULT_BAND = 0.1
TREE_WIDTH = 10  # the most values in an object at which a tree finds neighbours faster


class Traits(NamedTuple):
    metric: str  # its class, as `module:name` in this package
    cost: float = 1  # for each value compared, in multiplications of a matrix product
    minkowski: float | None = None  # the norm that ranks embedded rows alike: trees need one
    is_plain: bool = False  # the Euclidean distance of the rows themselves, which has fast paths
    has_sum_of_squares: bool = False  # which Ward's linkage and Calinski-Harabasz split
    has_units: bool = True  # it grows with the values
    is_given: bool = False  # rows are distances themselves, and have no shape or mean
    aligns: bool = False  # it shifts or warps, so that a plain mean would blur
    takes_gaps: bool = True  # it can be measured on the steps that two series share
    defaults: Mapping[str, float] = {}  # of its parameters
    error_power: int = 2  # its centers lower the sum of this power of the distances
    most_values: float = math.inf  # in one object
    algorithm: str = "kmedoids"  # the one to suggest for it

    @property
    def has_band(self) -> bool:
        """Each step is compared with a band of others."""
        return "band" in self.defaults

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
    "dtw": Traits("dtw:DynamicTimeWarping", cost=2, aligns=True, defaults={"band": DEFAULT_BAND}),
    "msm": Traits(
        "msm:MoveSplitMerge", cost=3, aligns=True, error_power=1, defaults={"band": 1.0, "c": 1.0}
    ),
    "twe": Traits(
        "twe:TimeWarpEdit",
        cost=3,
        aligns=True,
        error_power=1,
        defaults={"band": 1.0, "nu": 0.001, "lmbda": 1.0},
    ),
    "cosine": Traits("cosine:Cosine", minkowski=2, has_units=False, error_power=1),
    "sbd": Traits(
        "sbd:ShapeBased", cost=120, has_units=False, aligns=True, error_power=1, algorithm="kshape"
    ),
    "precomputed": Traits("precomputed:Precomputed", cost=30, is_given=True),
}

if TYPE_CHECKING:
    DistanceName = str
else:
    DistanceName = Literal[*DISTANCES]


def distances_that(suits: Callable[[Traits], bool]) -> tuple[str, ...]:
    return tuple(name for name, traits in DISTANCES.items() if suits(traits))


def band_steps(band: float, length: int) -> int:
    return min(int(band * length + 1e-9), length - 1)


def _cost(description: str) -> Any:
    return optional(f"{description} In the units of the normalised values.", ge=0, le=LARGEST_VALUE)


class Distance(Strict):
    """How two objects are compared."""

    name: DistanceName = Field(
        description="`sbd` allows for a shift, and `dtw` for uneven stretching. `msm` and `twe` "
        "allow for stretching too, but charge for it. "
        "`precomputed`: the data is a square matrix of distances."
    )
    band: float | None = Field(
        None,
        ge=0,
        le=1,
        description="`dtw`, `msm` and `twe` only: the largest shift, as a share of the length. "
        "Default 0.1 for `dtw`, and otherwise 1.",
    )
    c: float | None = _cost("`msm` only: the cost of a split or a merge, by default 1.")
    nu: float | None = _cost(
        "`twe` only: the stiffness, or cost of a step's shift, by default 0.001."
    )
    lmbda: float | None = _cost("`twe` only: the cost of a deletion, by default 1.")

    @model_validator(mode="after")
    def _parameters_are_its_own(self) -> Distance:
        for name in sorted(self.settings.keys() - self.traits.defaults.keys()):
            takers = " or ".join(repr(one) for one in DISTANCES if name in DISTANCES[one].defaults)
            raise ValueError(f"`{name}` needs the distance {takers}. Use that, or leave it out")
        return self

    @property
    def settings(self) -> dict[str, float]:
        """Its parameters, with the defaults of those that were left out."""
        return {**self.traits.defaults, **self.model_dump(exclude={"name"}, exclude_none=True)}

    @property
    def traits(self) -> Traits:
        return DISTANCES[self.name]

    def cost(self, length: int, channels: int) -> float:
        """Of one distance, in multiplications of a matrix product."""
        if self.traits.is_given:
            return self.traits.cost
        compared = min(2 * band_steps(self.band or 0, length) + 1, length)
        return self.traits.cost * length * channels * compared
