"""What a search for anomalies is asked, and what that is settled to."""

from typing import Literal

from pydantic import Field

from sineless.data.preparation.options import ALIGN_HELP, Align, Preparation
from sineless.data.time.durations import DURATION_HELP, StepsOrDuration
from sineless.options import Seed, optional

Scope = Literal["stretches", "whole"]
MOST_LISTED = 10_000


class AnomaliesOptions(Preparation):
    """Rank the most unusual stretches of a recording, or the most unusual series of many."""

    mode: Scope | None = optional(
        "What is ranked: `stretches`, the default for one series, a few columns or a given `length`, "
        "or `whole` series, the default for a collection. With a `job_id`, as in that clustering."
    )
    length: StepsOrDuration | None = optional(
        f"Of every stretch. {DURATION_HELP} Default: each gets its own."
    )
    count: int | None = Field(
        None,
        ge=1,
        le=MOST_LISTED,
        description="The most to list. Default: ten stretches and any more that are meaningful, "
        "up to 100; up to 1,000 whole series.",
    )
    align: Align | None = optional(f"{ALIGN_HELP} Default: chosen.")
    verdict: bool = Field(True, description="Whether to test each against chance.")
    seed: Seed = 0


class AnomaliesParameters(AnomaliesOptions):
    """The options as they were used, with what the data settled."""

    mode: Scope = Field(description="What was ranked.")
    length: int | None = optional("Steps in every stretch, if that was given.")
