"""The JSON forms of data."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from sineless.limits import MOST_VALUES_IN_SERIES
from sineless.options import MOST_STEPS, Number, Seed, Strict

NOT_EMPTY = Field(min_length=1, fail_fast=True)
Text = Annotated[str, Field(max_length=1000)]
_Steps = Annotated[list[Number | None], NOT_EMPTY, Field(max_length=MOST_VALUES_IN_SERIES)]


def _nesting(value: Any) -> str:
    return (
        "<channels>"
        if isinstance(value, list) and value and isinstance(value[0], list)
        else "<steps>"
    )


def _type_name(value: Any) -> str:
    return "<text>" if isinstance(value, str) else "<whole>" if type(value) is int else "<number>"


OneSeries = Annotated[
    Annotated[_Steps, Tag("<steps>")] | Annotated[list[_Steps], NOT_EMPTY, Tag("<channels>")],
    Discriminator(_nesting),
]
_Scalar = Annotated[
    Annotated[Text, Tag("<text>")]
    | Annotated[int, Field(ge=-(2**63), lt=2**63), Tag("<whole>")]
    | Annotated[Number, Tag("<number>")],
    Discriminator(_type_name),
]
Names = Annotated[list[Text], NOT_EMPTY]
_TimeList = Annotated[list[_Scalar], NOT_EMPTY]
_Column = Annotated[list[_Scalar | None], NOT_EMPTY]
_TIMES_HELP = "One rising time per step: all ISO 8601 text, or all numbers."


class Values(Strict):
    """One long series."""

    values: OneSeries = Field(
        description="Numbers, with null for a gap. For several channels, one such list per channel."
    )
    name: Text = Field("0", description="The series' name.")
    times: _TimeList | None = Field(None, description=_TIMES_HELP)


class _Described(Strict):
    names: Names | None = Field(None, description='One distinct name each. Default "0", "1", ...')
    labels: _Column | None = Field(None, description="One known class each.")
    attributes: dict[Text, _Column] = Field(
        {}, description="Columns with one value each, such as `lat` and `lon`."
    )


class Series(_Described):
    """A collection of series, of any lengths."""

    series: Annotated[list[OneSeries], NOT_EMPTY] = Field(
        description="Each is a list of numbers with null for a gap, or one such list per channel."
    )
    times: _TimeList | None = Field(None, description=f"{_TIMES_HELP} All series share them.")


class Points(_Described):
    """Plain vectors, which are not normalised unless asked."""

    points: Annotated[list[Annotated[list[Number], NOT_EMPTY]], NOT_EMPTY] = Field(
        description="Equally long lists of numbers."
    )


class Distances(_Described):
    """Distances that were measured elsewhere, between objects of any kind."""

    distances: Annotated[list[Annotated[list[Number], NOT_EMPTY]], NOT_EMPTY] = Field(
        description="A square, symmetric matrix with a zero diagonal. For an assignment, a row for "
        "each new object, with its distances to the clustered objects in their order."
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
    select: Names | None = Field(None, description="Names of the series to use. Default: all.")


def by_key(*keys: str) -> Discriminator:
    def form(value: Any) -> str | None:
        given = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        present = [key for key in keys if key in given]
        return f"<{present[0]}>" if len(present) == 1 else None

    message = f"Give an object with exactly one of {', '.join(f'`{key}`' for key in keys)}"
    return Discriminator(form, custom_error_type="data_form", custom_error_message=message)


Inline = (
    Annotated[Values, Tag("<values>")]
    | Annotated[Series, Tag("<series>")]
    | Annotated[Points, Tag("<points>")]
    | Annotated[Distances, Tag("<distances>")]
    | Annotated[Generate, Tag("<generate>")]
)
InlineData = Annotated[Inline, by_key("values", "series", "points", "distances", "generate")]
