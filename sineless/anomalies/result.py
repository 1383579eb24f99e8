"""Anomalies as users get them."""

from typing import Literal

from pydantic import BaseModel, Field

from sineless.anomalies.options import AnomaliesParameters
from sineless.data.dataset import Scalar
from sineless.options import optional
from sineless.significance.verdict import ALPHA
from sineless.task import TaskResult

Difference = Literal["higher", "lower", "noisier", "quieter", "shape", "missing_cycle"]
MOST_TRACED, MOST_TRACED_CHANNELS, MOST_TRACED_STEPS = 20, 4, 256


class Trace(BaseModel):
    """One channel of an anomaly, in the data's units after any `transform`."""

    channel: int = Field(description="Its number, from 0.")
    observed: list[float | None] = Field(
        description=f"A value a step or, past {MOST_TRACED_STEPS} steps, means over equal parts."
    )
    expected: list[float | None] = Field(description="What the rest of the data has in its place.")


class Anomaly(BaseModel):
    """An unusual stretch, or an unusual series of a collection."""

    series: str = Field(description="The name of its series.")
    start: int = Field(description="Its first step in that series, from 0.")
    length: int = Field(description="Its number of steps.")
    start_time: Scalar = optional("Of its first step, if there are times.")
    end_time: Scalar = optional("Of its last step, if there are times.")
    duration: str | None = optional("Its length in words, if the data has dates.")
    score: float = Field(description="How far it stands out. It ranks those of one result.")
    p_value: float | None = Field(
        description="How often data with nothing unusual has something that stands out as far, "
        "anywhere in it. Null with no verdict, or too little data for one."
    )
    meaningful: bool | None = Field(description=f"Whether the p-value is at most {ALPHA}.")
    channels: list[int] = Field(description="Those involved, from 0, the most unusual first.")
    difference: Difference = Field(description="The main way in which the first of them differs.")
    value: float = Field(
        description="Of that channel: its mean if it is `higher` or `lower`, its mean change from "
        "step to step if `noisier` or `quieter`, and otherwise its standard deviation."
    )
    expected_value: float = Field(description="The same figure of what was expected.")
    description: str = Field("", description="How it differs, in plain words.")
    traces: list[Trace] = Field(
        [],
        description=f"For the first {MOST_TRACED} anomalies, up to {MOST_TRACED_CHANNELS} "
        "channels.",
    )


class AnomaliesVerdict(BaseModel):
    """Whether anything is unusual."""

    meaningful: bool | None = Field(
        description="Whether any anomaly is. Null with too little data to tell."
    )
    p_value: float | None = Field(description="The least of the anomalies'.")
    alpha: float = Field(ALPHA, description="The largest p-value that counts as meaningful.")
    explanation: str = Field("", description="What it means, in plain words.")


class AnomaliesResult(TaskResult):
    """What is most unusual, and whether chance explains it."""

    anomalies: list[Anomaly] = Field(description="The most unusual first. They do not overlap.")
    verdict: AnomaliesVerdict | None = Field(description="Null if it was turned off.")
    cycle: float | None = optional("Steps in the cycle that was allowed for, if there is one.")
    cycle_duration: str | None = optional("That cycle in words, if the data has dates.")
    parameters: AnomaliesParameters = Field(description="The options as they were used.")
    chosen: list[str] = Field(description="The options of the preparation that the data settled.")
    notes: list[str] = Field(description="What was left out, filled in or sampled, in plain words.")
