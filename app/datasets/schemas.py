"""The JSON forms of data, going in and coming out."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Discriminator, Field, Tag

from app.analysis.parameters import MOST_STEPS, Number, Seed, Strict
from app.datasets.dataset import Kind, Scalar
from app.datasets.reading.schemas import Reading

# A block holds whole series, and both databases cap a single value at about a gigabyte.
MOST_VALUES_IN_SERIES = 50_000_000
_NOT_EMPTY = Field(min_length=1, fail_fast=True)
_Text = Annotated[str, Field(max_length=1000)]
_Steps = Annotated[list[Number | None], _NOT_EMPTY, Field(max_length=MOST_VALUES_IN_SERIES)]


def _nesting(value: Any) -> str:
    return (
        "<channels>"
        if isinstance(value, list) and value and isinstance(value[0], list)
        else "<steps>"
    )


def _type_name(value: Any) -> str:
    return "<text>" if isinstance(value, str) else "<whole>" if type(value) is int else "<number>"


OneSeries = Annotated[
    Annotated[_Steps, Tag("<steps>")] | Annotated[list[_Steps], _NOT_EMPTY, Tag("<channels>")],
    Discriminator(_nesting),
]
_Scalar = Annotated[
    Annotated[_Text, Tag("<text>")]
    | Annotated[int, Field(ge=-(2**63), lt=2**63), Tag("<whole>")]
    | Annotated[Number, Tag("<number>")],
    Discriminator(_type_name),
]
_TimeList = Annotated[list[_Scalar], _NOT_EMPTY]
_Column = Annotated[list[_Scalar | None], _NOT_EMPTY]
_TIMES_HELP = "One rising time per step: all ISO 8601 text, or all numbers."


class Values(Strict):
    """One long series."""

    values: OneSeries = Field(
        description="Numbers, with null for a gap. For several channels, one such list per channel."
    )
    name: _Text = Field("0", description="The series' name.")
    times: _TimeList | None = Field(None, description=_TIMES_HELP)


class _Described(Strict):
    names: Annotated[list[_Text], _NOT_EMPTY] | None = Field(
        None, description='One distinct name each. Default "0", "1", ...'
    )
    labels: _Column | None = Field(None, description="One known class each.")
    attributes: dict[_Text, _Column] = Field(
        {}, description="Columns with one value each, such as `lat` and `lon`."
    )


class Series(_Described):
    """A collection of series, of any lengths."""

    series: Annotated[list[OneSeries], _NOT_EMPTY] = Field(
        description="Each is a list of numbers with null for a gap, or one such list per channel."
    )
    times: _TimeList | None = Field(None, description=f"{_TIMES_HELP} All series share them.")


class Points(_Described):
    """Plain vectors, which are not normalised unless asked."""

    points: Annotated[list[Annotated[list[Number], _NOT_EMPTY]], _NOT_EMPTY] = Field(
        description="Equally long lists of numbers."
    )


class CylinderBellFunnel(Strict):
    """The paper's three noisy shapes, 128 steps each, in random order."""

    kind: Literal["cbf"] = Field(description="The generator.")
    per_class: int = Field(30, ge=1, le=MOST_STEPS, description="Instances of each shape.")
    joined: bool = Field(False, description="One long series instead of a labelled collection.")
    seed: Seed = 0


class RandomWalk(Strict):
    """Sums of standard normal steps."""

    kind: Literal["random_walk"] = Field(description="The generator.")
    length: int = Field(5000, ge=1, le=MOST_STEPS, description="Steps in each walk.")
    count: int = Field(1, ge=1, le=MOST_STEPS, description="Number of walks.")
    seed: Seed = 0


class Generate(Strict):
    """Synthetic data."""

    generate: CylinderBellFunnel | RandomWalk = Field(
        discriminator="kind", description="What to make."
    )


class Stored(Strict):
    """A dataset that was stored before."""

    dataset_id: str = Field(max_length=100, description="The dataset's id.")
    select: Annotated[list[_Text], _NOT_EMPTY] | None = Field(
        None, description="Names of the series to use. Default: all."
    )


def _by_key(*keys: str) -> Discriminator:
    def form(value: Any) -> str | None:
        given = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        present = [key for key in keys if key in given]
        return f"<{present[0]}>" if len(present) == 1 else None

    message = f"Give an object with exactly one of {', '.join(f'`{key}`' for key in keys)}"
    return Discriminator(form, custom_error_type="data_form", custom_error_message=message)


_Inline = (
    Annotated[Values, Tag("<values>")]
    | Annotated[Series, Tag("<series>")]
    | Annotated[Points, Tag("<points>")]
    | Annotated[Generate, Tag("<generate>")]
)
InlineData = Annotated[_Inline, _by_key("values", "series", "points", "generate")]
Data = Annotated[
    _Inline | Annotated[Stored, Tag("<dataset_id>")],
    _by_key("values", "series", "points", "generate", "dataset_id"),
]


class DatasetInfo(BaseModel):
    """A stored dataset. It never changes."""

    id: str = Field(description="Use it as a job's `data.dataset_id`.")
    created_at: datetime = Field(description="When it was stored.")
    kind: Kind = Field(description="`series`, `points`, or `columns` of a table.")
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
    label: Scalar = Field(description="Its known class, if any.")
    attributes: dict[str, Scalar] = Field(description="Such as `lat` and `lon`.")
