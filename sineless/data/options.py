"""Which pieces of the data are taken, and how each is normalised."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from sineless.data.time.durations import DURATION_HELP, Duration, StepsOrDuration
from sineless.options import MOST_STEPS, Strict, optional

Normalization = Literal["z", "minmax", "amplitude", "offset", "none"]
KEEP_LEVEL = ("none", "amplitude")
NORMALIZATION_HELP = (
    "Applied to each window or series, channel by channel: `z` (mean 0, deviation 1), `minmax` "
    "(0 to 1), `amplitude` (divide by the deviation), `offset` (subtract the mean) or `none`. "
    "Defaults to `z`, or to `none` for `points`."
)
Mode = Literal["motif", "sliding", "random", "whole"]
WindowLength = Annotated[int, Field(le=MOST_STEPS)]
BOUNDS = ("min_length", "max_length")
_MIN_HELP = "`motif` only: the shortest that an occurrence may be. Default: 4 steps."
_MAX_HELP = "`motif` only: the longest that an occurrence may be. Default: as long as two fit."


class WindowOptions(Strict):
    """Which pieces of the data are clustered. A window never spans two series or a long gap."""

    mode: Mode | None = Field(
        None,
        description="`motif`: only the shapes that recur, the default for one series or when "
        "a length is given. `sliding`: every `step`-th window. "
        "`random`: `count` windows drawn at random. "
        "`whole`: each series is one object, the default for a collection.",
    )
    length: WindowLength | None = Field(None, description="Steps in a window. Default: chosen.")
    min_length: WindowLength | None = optional(_MIN_HELP)
    max_length: WindowLength | None = optional(_MAX_HELP)
    step: int | None = Field(
        None, ge=1, le=MOST_STEPS, description="`sliding` only: steps between starts. Default 1."
    )
    count: int | None = Field(
        None,
        ge=1,
        le=MOST_STEPS,
        description="`random` only: windows to draw. Default: the data's length over the window's.",
    )

    period: Duration | None = optional(
        "The calendar's period at whose boundaries windows start, in the data's own clock. Default: "
        "`step` if that is a duration or, for motifs, a `length` of days, weeks, months or years."
    )
    origin: Duration | None = optional(
        "One such boundary: a time of day such as `06:00`, or a date such as `2024-01-07` for "
        "weeks from Sunday. Default: midnight, Monday and 1 January."
    )

    @property
    def has_range(self) -> bool:
        return self.min_length is not None or self.max_length is not None

    @model_validator(mode="after")
    def _options_fit_mode(self) -> WindowOptions:
        for option, mode in (("step", "sliding"), ("count", "random")):
            if getattr(self, option) is not None and self.mode != mode:
                raise ValueError(f"`{option}` needs mode '{mode}'. Set that mode, or leave it out")
        for bound in BOUNDS:
            if getattr(self, bound) is not None and self.mode not in (None, "motif"):
                raise ValueError(f"`{bound}` needs mode 'motif'. Set that mode, or leave it out")
        if self.mode == "whole" and self.length is not None:
            raise ValueError("mode 'whole' takes each series entire. Leave `length` out")
        if self.period is not None and self.mode in ("whole", "random"):
            raise ValueError("`period` needs mode 'sliding' or 'motif'. Set one, or leave it out")
        return self


class TimedWindows(WindowOptions):
    """Which pieces of the data are clustered. A window never spans two series or a long gap."""

    length: StepsOrDuration | None = Field(  # type: ignore[assignment]
        None, description=f"Of every member. {DURATION_HELP} Default: chosen."
    )
    min_length: StepsOrDuration | None = optional(f"{_MIN_HELP} {DURATION_HELP}")  # type: ignore[assignment]
    max_length: StepsOrDuration | None = optional(f"{_MAX_HELP} {DURATION_HELP}")  # type: ignore[assignment]
    step: StepsOrDuration | None = Field(  # type: ignore[assignment]
        None, description="`sliding` only: from one start to the next, like `length`. Default 1."
    )
