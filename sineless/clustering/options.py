"""What decides a clustering."""

from pydantic import Field

from sineless.clustering.algorithms import Algorithm, Auto
from sineless.data.options import NORMALIZATION_HELP, Normalization, TimedWindows, WindowOptions
from sineless.data.preparation.options import ALIGN_HELP, Align, Preparation
from sineless.data.time.durations import Season
from sineless.distances.options import Distance
from sineless.options import Seed, Strict, optional


class Comparison(Strict):
    """How objects are made comparable, and compared."""

    normalization: Normalization | None = Field(None, description=NORMALIZATION_HELP)
    distance: Distance | None = Field(
        None, description="Default: the one that suits the algorithm."
    )
    seed: Seed = 0

    @property
    def is_precomputed(self) -> bool:
        return bool(self.distance and self.distance.traits.is_given)


class Parameters(Preparation, Comparison):
    """Everything that decides a clustering, apart from the data."""

    windows: WindowOptions = Field(default_factory=WindowOptions, description="What to cluster.")
    algorithm: Algorithm = Field(default_factory=Auto, description="How objects are grouped.")
    season: Season | None = Field(
        None,
        description="Remove a cycle from each series first: so many steps, such as 12 for months, "
        "or a duration such as `1y`.",
    )
    align: Align | None = optional(f"{ALIGN_HELP} Default: chosen.")
    verdict: bool = Field(True, description="Test the clusters against shape-free surrogates.")


class ClusteringOptions(Parameters):
    """Cluster whole series, or windows of long ones. What is left out is chosen from the data."""

    windows: TimedWindows = Field(default_factory=TimedWindows, description="What to cluster.")
