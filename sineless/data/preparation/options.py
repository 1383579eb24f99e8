"""What is done to the data before any task sees it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from sineless.data.time.durations import Duration
from sineless.data.time.times import is_zone
from sineless.options import Number, Strict, optional

Align = Literal["dates", "start", "position", "stretch"]
Fill = Literal["gap", "zero", "zero_between"]
Transform = Literal["difference", "returns", "log", "none"]
ALIGN_HELP = (
    "How whole series are laid side by side: by their `dates`, by the steps since each one's "
    "`start`, by `position` with gaps at the ends counted, or each `stretch`ed to one length."
)

ZONE_HELP = "The clock that days follow, such as `Europe/Berlin`, for times that have an offset."


def _known_zone(name: str) -> str:
    if not is_zone(name):
        raise ValueError(f"is {name!r}. Name a zone such as 'Europe/Berlin' or 'UTC'")
    return name


Zone = Annotated[str, Field(max_length=100), AfterValidator(_known_zone)]


class Preparation(Strict):
    """Applied in this order."""

    time_zone: Zone | None = optional(f"{ZONE_HELP} Default: the offsets themselves.")
    since: Duration | int | Number | None = optional(
        "Leave out what is before this time, such as `2024-03` or `2024-03-01T06:00`."
    )
    until: Duration | int | Number | None = optional(
        "Leave out what is after this time. A year, a month or a day is included whole."
    )
    fill: Fill | None = optional(
        "What a missing step is: a `gap`, or `zero`. `zero_between` leaves out the time before a "
        "series was launched and after it ended. Default: chosen."
    )
    transform: Transform | None = optional(
        "Analyse each step's `difference` from the one before, its `returns` (that difference as "
        "a share) or its `log`. Default: `difference` for a running total, otherwise `none`."
    )
    resample: Duration | None = optional(
        "Average the values over coarser steps, such as `1h`. "
        "With zeros for `fill`, rows at any times, such as single sales, are added up."
    )
