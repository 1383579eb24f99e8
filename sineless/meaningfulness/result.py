"""What the experiment gives."""

from pydantic import BaseModel, Field

from sineless.data.options import Mode
from sineless.task import TaskResult


class Cell(BaseModel):
    """One setting of the grid, averaged over the repeats."""

    mode: Mode = Field(description="How the objects were taken.")
    k: int = Field(description="Number of clusters.")
    window: int | None = Field(description="Window length; null for whole series.")
    within: float = Field(description="Mean distance between the data's own sets of centers.")
    between: float = Field(description="Mean distance from the data's sets to the reference's.")
    ratio: float | None = Field(description="The mean of within / between. The paper wants it low.")
    interval: tuple[float, float] | None = Field(description="The ratio's 95% interval.")
    baseline: float | None = Field(description="The ratio of a random walk in the data's place.")
    baseline_interval: tuple[float, float] | None = Field(
        description="The baseline's 95% interval."
    )


class MeaningfulnessResult(TaskResult):
    """The ratio over the grid."""

    method_version: int = Field(description="Rises when a release changes what a request gives.")
    cells: list[Cell] = Field(description="By mode, then k, then window.")
    explanation: str = Field(description="What the grid shows, in plain words.")
