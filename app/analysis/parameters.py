"""What a user can set. Each parameter is declared here once, for validation and documentation.

This module imports no kernel, so the API process can use it.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator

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
Mode = Literal["sliding", "random", "whole"]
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


class WindowOptions(Strict):
    """Which pieces of the data are clustered. A window never spans two series or a gap."""

    mode: Literal["motif", Mode] | None = Field(
        None,
        description="`motif`: only the shapes that recur, the default for one series or when `length` is given. `sliding`: every `step`-th window. `random`: `count` windows drawn at random. "
        "`whole`: each series is one object, the default for a collection.",
    )
    length: WindowLength | None = Field(None, description="Steps in a window. Default: chosen.")
    step: int | None = Field(
        None, ge=1, le=MOST_STEPS, description="`sliding` only: steps between starts. Default 1."
    )
    count: int | None = Field(
        None,
        ge=1,
        le=MOST_STEPS,
        description="`random` only: windows to draw. Default: the data's length over the window's.",
    )

    @model_validator(mode="after")
    def _options_fit_mode(self) -> "WindowOptions":
        for option, mode in (("step", "sliding"), ("count", "random")):
            if getattr(self, option) is not None and self.mode != mode:
                raise ValueError(f"`{option}` needs mode '{mode}'. Set that mode, or leave it out")
        if self.mode == "whole" and self.length is not None:
            raise ValueError("mode 'whole' takes each series entire. Leave `length` out")
        return self


class Distance(Strict):
    """How two objects are compared."""

    name: Literal["euclidean"] = Field("euclidean", description="The distance.")


def _init_form(value: Any) -> str:
    return "<centers>" if isinstance(value, list) else "<method>"


class KMeans(Strict):
    """Lloyd's k-means. Of several restarts, the one with the least squared error is kept."""

    name: Literal["kmeans"] = Field(description="The algorithm.")
    k: ClusterCount | None = Field(None, description="Number of clusters. Default: chosen.")
    restarts: int | None = Field(
        None, ge=1, le=1000, description="Runs from fresh starts. Default 3; 1 from given centers."
    )
    max_iterations: int = Field(300, ge=1, le=100_000, description="Most passes in one run.")
    tolerance: float = Field(
        1e-4,
        ge=0,
        le=1,
        description="A run stops when the centers' squared movement is at most this share of the "
        "objects' mean variance. With 0 it stops only when no object changes cluster.",
    )
    init: (
        Annotated[
            Annotated[Literal["k-means++", "random"], Tag("<method>")]
            | Annotated[
                list[Vector], Field(min_length=1, max_length=MOST_CLUSTERS), Tag("<centers>")
            ],
            Discriminator(_init_form),
        ]
        | None
    ) = Field(
        None,
        description="`k-means++` (the default), `random` objects (the default in a meaningfulness "
        "job), or a list of centers in normalised units, several channels end to end.",
    )

    @model_validator(mode="after")
    def _given_centers_agree(self) -> "KMeans":
        if isinstance(self.init, list):
            if self.k not in (None, len(self.init)):
                raise ValueError(
                    f"`k` is {self.k} but `init` has {len(self.init)} centers. Drop `k`"
                )
            if self.restarts not in (None, 1):
                raise ValueError("every restart from given centers is the same. Drop `restarts`")
            self.k = len(self.init)
        return self


class Auto(Strict):
    """The best general choice for the mode."""

    name: Literal["auto"] = Field("auto", description="The algorithm.")
    k: ClusterCount | None = Field(None, description="Number of clusters. Default: chosen.")


Algorithm = Annotated[Auto | KMeans, Field(discriminator="name")]


class Recipe(Strict):
    """Everything that decides a clustering, apart from the data."""

    windows: WindowOptions = Field(default_factory=WindowOptions, description="What to cluster.")
    normalization: Normalization | None = Field(None, description=NORMALIZATION_HELP)
    distance: Distance = Field(default_factory=Distance, description="How objects are compared.")
    algorithm: Algorithm = Field(default_factory=Auto, description="How objects are grouped.")
    verdict: bool = Field(True, description="Test the clusters against shape-free surrogates.")
    seed: Seed = 0


class Experiment(Strict):
    """The grid of the meaningfulness experiment. The defaults are the paper's protocol."""

    algorithm: KMeans = Field(
        default_factory=lambda: KMeans(name="kmeans"),
        description="The algorithm under test, without `k` or `restarts`.",
    )
    modes: list[Mode] = Field(
        ["sliding", "random"],
        min_length=1,
        description="`random` is the paper's control. `whole` needs a collection.",
    )
    k: list[ClusterCount] = Field(
        [3, 5, 7, 11], min_length=1, max_length=50, description="Numbers of clusters."
    )
    window: list[WindowLength] = Field(
        [8, 16, 32], min_length=1, max_length=50, description="Window lengths."
    )
    count: int | None = Field(
        None,
        ge=1,
        le=MOST_STEPS,
        description="Windows drawn in `random` mode. Default: the data's length over the window's.",
    )
    restarts: int = Field(3, ge=2, le=100, description="Runs on each dataset in one repeat.")
    repeats: int = Field(100, ge=1, le=10_000, description="Times that each cell is measured.")
    matching: Matching = Field(
        "nearest",
        description="The distance between two sets of centers. `nearest` sums each center's "
        "distance to the nearest in the other set; `minimum` and `maximum` take the least and the "
        "greatest of those; `pairwise` is the cheapest one-to-one pairing.",
    )
    normalization: Normalization | None = Field(None, description=NORMALIZATION_HELP)
    distance: Distance = Field(default_factory=Distance, description="The algorithm's distance.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _grid_is_sound(self) -> "Experiment":
        for name in ("k", "restarts"):
            if getattr(self.algorithm, name, None) is not None:
                raise ValueError(
                    f"`algorithm.{name}` is refused here, as are given centers. "
                    f"Set `{name}` at the top level"
                )
        for name in ("modes", "k", "window"):
            if len(set(values := getattr(self, name))) < len(values):
                raise ValueError(f"`{name}` repeats a value. List each once")
        if self.count is not None and "random" not in self.modes:
            raise ValueError("`count` needs 'random' among the `modes`. Add it, or drop `count`")
        return self

    def rows(self) -> list[tuple[Mode, int | None]]:
        """The grid's pairs of mode and window. Whole series have no window."""
        return [
            (mode, window)
            for mode in self.modes
            for window in ([None] if mode == "whole" else self.window)
        ]
