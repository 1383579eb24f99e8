"""What decides the paper's experiment."""

from typing import Literal

from pydantic import Field, model_validator

from sineless.clustering.algorithms import Algorithm, KMeans
from sineless.clustering.options import Comparison
from sineless.data.options import Mode, WindowLength
from sineless.data.preparation.options import Preparation
from sineless.data.time.durations import DURATION_HELP, StepsOrDuration
from sineless.options import MOST_STEPS, NumberOfClusters

Matching = Literal["nearest", "pairwise", "minimum", "maximum"]


class Experiment(Comparison):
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
    k: list[NumberOfClusters] = Field(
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
    def _grid_is_sound(self) -> Experiment:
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


class ExperimentOptions(Preparation, Experiment):
    """Keogh and Lin's experiment. The defaults are the paper's protocol."""

    window: list[StepsOrDuration] = Field(  # type: ignore[assignment]
        [8, 16, 32], min_length=1, max_length=50, description=f"Window lengths. {DURATION_HELP}"
    )
