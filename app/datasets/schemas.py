"""Stored datasets in requests and answers."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field, Tag

from sineless.data.dataset import Kind, Scalar
from sineless.data.forms import Inline, Stored, by_key
from sineless.data.reading.schemas import Choices, Reading

Data = Annotated[
    Inline | Annotated[Stored, Tag("<dataset_id>")],
    by_key("values", "series", "points", "distances", "generate", "dataset_id"),
]


class DatasetInfo(BaseModel):
    """A stored dataset. It never changes."""

    id: str = Field(description="Use it as a job's `data.dataset_id`.")
    created_at: datetime = Field(description="When it was stored.")
    kind: Kind = Field(description="`series`, `points`, `distances`, or `columns` of a table.")
    inline: bool = Field(description="It came inside a job's request, and goes with its last job.")
    series_count: int = Field(description="Number of series or points.")
    channel_count: int = Field(description="Channels in each series.")
    value_count: int = Field(description="Values in all, gaps included.")
    gap_count: int = Field(description="Missing values.")
    min_length: int = Field(description="Steps in the shortest series.")
    max_length: int = Field(description="Steps in the longest series.")
    has_times: bool = Field(description="Whether the steps have times.")
    has_labels: bool = Field(description="Whether the series have known classes.")
    reading: Reading | None = Field(description="How a file was understood; null for JSON.")


class SeriesItem(BaseModel):
    """One series of a dataset."""

    name: str = Field(description="Its name.")
    values: list[float | None] | list[list[float | None]] = Field(
        description="A flat list for one channel, otherwise a list per channel. Null is a gap."
    )
    times: list[str] | list[int | float] | None = Field(description="Each step's time, if known.")
    utc_offsets: list[int] | None = Field(
        None,
        description="For times that came with offsets: the minutes that each one was ahead of UTC.",
    )
    label: Scalar = Field(description="Its known class, if any.")
    attributes: dict[str, Scalar] = Field(description="Such as `lat` and `lon`.")


class UploadQuery(Choices):
    inline: bool = Field(
        False, description="Delete it with the last job that uses it, like data inside a request."
    )
