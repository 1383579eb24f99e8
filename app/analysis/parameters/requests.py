"""What decides a clustering, and what decides the paper's experiment."""

from pydantic import Field, model_validator

from app.analysis.parameters.algorithms import Algorithm, Auto, KMeans
from app.analysis.parameters.common import (
    MOST_STEPS,
    NORMALIZATION_HELP,
    ClusterCount,
    DistanceName,
    Matching,
    Mode,
    Normalization,
    Seed,
    Strict,
    WindowLength,
    distance_cost,
)


class WindowOptions(Strict):
    """Which pieces of the data are clustered. A window never spans two series or a gap."""

    mode: Mode | None = Field(
        None,
        description="`motif`: only the shapes that recur, the default for one series or when "
        "`length` is given. `sliding`: every `step`-th window. "
        "`random`: `count` windows drawn at random. "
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
    def _band_is_for_warping(self) -> "Distance":
        if self.band is not None and self.name != "dtw":
            raise ValueError("`band` needs the distance 'dtw'. Use that, or leave it out")
        return self

    def cost(self, length: int, channels: int) -> float:
        return distance_cost(self.name, length * channels, int((self.band or 0) * length))


class _Method(Strict):
    normalization: Normalization | None = Field(None, description=NORMALIZATION_HELP)
    distance: Distance | None = Field(
        None, description="Default: the one that suits the algorithm."
    )
    seed: Seed = 0


class Recipe(_Method):
    """Everything that decides a clustering, apart from the data."""

    windows: WindowOptions = Field(default_factory=WindowOptions, description="What to cluster.")
    algorithm: Algorithm = Field(default_factory=Auto, description="How objects are grouped.")
    season: int | None = Field(
        None,
        ge=2,
        le=MOST_STEPS,
        description="Remove a cycle of this many steps from each series first, such as 12 for months.",
    )
    verdict: bool = Field(True, description="Test the clusters against shape-free surrogates.")


class Experiment(_Method):
    """The grid of the meaningfulness experiment. The defaults are the paper's protocol."""

    algorithm: Algorithm = Field(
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
        if getattr(self.algorithm, "linkage", None) or (
            self.algorithm.name == "hierarchical" and self.restarts != 3
        ):
            raise ValueError(
                "the three runs are complete, average and Ward linkage. Drop `linkage` and `restarts`"
            )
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
