"""Windows that were asked for as durations: their period on the calendar, and their steps."""

from sineless.data.options import BOUNDS, Mode, TimedWindows, WindowOptions
from sineless.data.preparation.prepared import Prepared
from sineless.data.time.durations import in_steps, period_in
from sineless.data.time.periods import parse_period
from sineless.data.time.times import DAY, WEEK
from sineless.errors import InvalidError


def settle_period(asked: TimedWindows, mode: Mode, prepared: Prepared) -> WindowOptions:
    """The lengths are in the data's steps as they are, before any cutting."""
    step = in_steps(asked.step, prepared.dataset, "windows.step")
    if step is not None and step < 1:
        raise InvalidError("windows.step", f"is {step}. Use at least 1.")
    length = in_steps(asked.length, prepared.dataset, "windows.length")
    if asked.period:
        in_steps(asked.period, prepared.dataset, "windows.period")
    period = asked.period or _implied_period(asked, mode, prepared, length, step)
    if (asked.origin or asked.period) and (mode == "whole" or not (period and length)):
        raise InvalidError(
            "windows.period" if asked.period else "windows.origin",
            "needs windows that start on the calendar. Give `length` and, in mode 'sliding', "
            "`step` as durations such as '1d'.",
        )
    least, most = _bounds(asked, prepared, length)
    return WindowOptions(
        mode=mode,
        length=length,
        min_length=least,
        max_length=most,
        step=step,
        count=asked.count,
        period=period,
        origin=asked.origin,
    )


def _bounds(
    asked: TimedWindows, prepared: Prepared, length: int | None
) -> tuple[int | None, int | None]:
    """A length within them takes their place, so that a result's parameters are a request too."""
    least, most = (in_steps(getattr(asked, b), prepared.dataset, f"windows.{b}") for b in BOUNDS)
    if least is not None and most is not None and least > most:
        raise InvalidError(
            "windows.min_length", f"is {least} steps, but `max_length` is {most}. Swap them."
        )
    if length is None:
        return least, most
    if (least is not None and length < least) or (most is not None and length > most):
        raise InvalidError(
            "windows.length",
            f"is {length} steps, which `min_length` or `max_length` rules out. Give either one "
            "length or a range.",
        )
    return None, None


def _implied_period(
    asked: TimedWindows, mode: Mode, prepared: Prepared, length: int | None, step: int | None
) -> str | None:
    if mode == "motif" and isinstance(asked.length, str):
        own = parse_period(asked.length, "windows.length")
        unit = "1w" if own.ticks % WEEK == 0 else "1d" if own.ticks % DAY == 0 else None
        span = asked.length if own.months else unit
    else:
        given = (asked.step, asked.length if step == length else None)
        span = next((one for one in given if isinstance(one, str)), None)
    if span is None or prepared.sampling is None:
        return None
    period, own_step = period_in(span, prepared.dataset, "windows"), prepared.sampling.step.ticks
    fits = period.ticks >= DAY or period.ticks % own_step == 0
    return span if fits and period.ticks > 1.5 * own_step else None


def in_period_steps(windows: WindowOptions, asked: TimedWindows, cut: Prepared) -> WindowOptions:
    """A length of whole periods has just their steps, and windows are a period apart."""
    if not (windows.period and cut.periods):
        return windows
    period, steps, update = parse_period(windows.period, "windows"), cut.periods.steps, {}
    if isinstance(asked.length, str):
        count, rest = divmod(parse_period(asked.length, "windows").ticks, period.ticks)
        update["length"] = windows.length if rest else int(count) * steps
    if windows.mode == "sliding":
        periods = max(round((windows.step or 0) / steps), 1) if asked.period else 1
        update["step"] = periods * steps
    return windows.model_copy(update=update)
