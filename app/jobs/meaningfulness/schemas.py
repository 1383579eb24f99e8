"""The meaningfulness job's request and result."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from app.analysis.parameters import Experiment, Mode
from app.datasets.schemas import Data
from app.jobs.durations import SPAN_HELP, Span
from app.jobs.schemas import REQUEST_HELP, RESULT_HELP, JobBase, JobRequest


class MeaningfulnessRequest(JobRequest, Experiment):
    """Keogh and Lin's experiment. The defaults are the paper's protocol."""

    is_checked_by_value = True

    window: list[Span] = Field(  # type: ignore[assignment]
        [8, 16, 32], min_length=1, max_length=50, description=f"Window lengths. {SPAN_HELP}"
    )
    data: Data = Field(description="Inline data, a generator or a stored dataset.")
    reference: Data | None = Field(
        None,
        description="The unrelated data to compare with. Default: a fresh random walk of the "
        "data's length in each repeat.",
    )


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


class MeaningfulnessResult(BaseModel):
    """The ratio over the grid."""

    method_version: int = Field(description="Rises when a release changes what a request gives.")
    cells: list[Cell] = Field(description="By mode, then k, then window.")
    explanation: str = Field(description="What the grid shows, in plain words.")


class MeaningfulnessJob(JobBase):
    """A meaningfulness job."""

    kind: Literal["meaningfulness"] = Field(description="The kind of job.")
    request: MeaningfulnessRequest = Field(description=REQUEST_HELP)
    result: MeaningfulnessResult | None = Field(None, description=RESULT_HELP)


EXAMPLES: dict[str, Any] = {
    "walk": {
        "summary": "A random walk against other random walks, on a small grid",
        "value": {
            "data": {"generate": {"kind": "random_walk", "length": 2000}},
            "k": [3, 5],
            "window": [16, 32],
            "repeats": 10,
        },
    }
}
