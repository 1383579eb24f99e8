"""What can be said of a cluster. Each trait is measured on every member, and most must have it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from sineless.clustering.result import ClusteringResult
from sineless.data.members import Members
from sineless.data.time.times import DAY, HOUR, MONTH, WEEK, Ticks, months_of, weekdays
from sineless.kernels.arrays import Flags, Floats, Ints, unit_rows
from sineless.task import Outcome

MOST = 2 / 3  # of the members
_WIDEST_PEAK = 1 / 3  # of the steps
_SMOOTHING = (0, 1 / 48, 1 / 16)  # of the steps, to either side
_NEAR_TOP = 0.8
_TREND = 0.45  # a correlation with time
_RHYTHM = 0.3  # of a member's variance about its trend
_FEWEST_CYCLES = 3

Cycle = Literal["year", "week", "day"]


class Extreme(NamedTuple):
    """Where members are highest, or lowest: in steps, or in the months, days or hours of a cycle."""

    first: int
    middle: int
    last: int
    is_sharp: bool  # the middle will do for all of them
    cycle: Cycle | None = None


class Traits(NamedTuple):
    """Of one channel. Amounts are in the units of the profile."""

    channel: int
    peak: Extreme | None
    trough: Extreme | None
    trend: int  # -1, 0 or 1
    period: float | None  # in steps
    levels: tuple[
        float, float, float
    ]  # of the members' means: the median, and most of them around it
    swing: tuple[float, float]  # a typical member's least and greatest value
    are_counts: bool


@dataclass(frozen=True)
class Portrayed(Outcome[ClusteringResult]):
    """A clustering, with what its descriptions are to be written from."""

    traits: list[Traits] = field(default_factory=list)  # of the clusters that have a profile
    samples: list[Members] = field(default_factory=list)  # of their members, in the prepared data


def cycles_of(ticks: Ticks) -> dict[Cycle, Ints]:
    """Each step's month, weekday and hour, for the cycles that these dates run through twice."""
    if len(ticks) < 2:
        return {}
    step = np.median(np.diff(ticks))
    cycles: dict[Cycle, tuple[int, Ints]] = {
        "year": (12 * MONTH, months_of(ticks) % 12),
        "week": (WEEK, weekdays(ticks)),
        "day": (DAY, ticks % DAY // HOUR),
    }
    return {
        name: phases
        for name, (lasts, phases) in cycles.items()
        if 3.5 * step < lasts < (np.ptp(ticks) + step) / 1.9
    }


def traits_of(rows: Floats, channel: int, cycles: dict[Cycle, Ints]) -> Traits:
    """`rows` are the members' values in one channel, with their gaps."""
    known = ~np.isnan(rows)
    counts = known.sum(axis=1, keepdims=True)
    means = np.where(known, rows, 0).sum(axis=1, keepdims=True) / counts
    lows, highs = np.fmin.reduce(rows, axis=1), np.fmax.reduce(rows, axis=1)
    ranges = np.where(highs > lows, highs - lows, np.inf)[:, None]
    shapes = np.where(known, rows - means, 0) / ranges
    steps = np.arange(rows.shape[1])
    ramps = unit_rows((steps - (known @ steps)[:, None] / counts) * known)
    slopes = ((shapes := unit_rows(shapes)) * ramps).sum(axis=1)
    rest = shapes - slopes[:, None] * ramps
    is_straight = np.abs(slopes) > 0.99  # and so the rest is too small to speak of
    rest = unit_rows(rest * ~is_straight[:, None])
    peak, trough = (
        _in_a_cycle(sign * rest, known, cycles) or _extreme(sign * shapes, known)
        for sign in (1, -1)
    )
    low, high = middle_most(means).ravel().tolist()
    values = rows[known]
    return Traits(
        channel,
        peak,
        trough,
        _trend(shapes, known, slopes),
        _period(rest),
        (low, float(np.median(means)), high),
        (float(np.median(lows)), float(np.median(highs))),
        # Unlike amounts in stock, such as a population, counts vary much beside their size.
        bool(lows.min() >= 0 and (values == values.round()).all() and _most(lows < highs / 2)),
    )


def middle_most(values: Floats) -> Floats:
    """The least and the greatest of the middle two thirds, along the first axis."""
    outside = len(values) // 6
    return np.sort(values, axis=0)[[outside, -1 - outside]]


def _most(flags: Flags) -> bool:
    return bool(flags.mean() >= MOST)


def _trend(shapes: Floats, known: Flags, slopes: Floats) -> int:
    """A hump late in the series also correlates with time, but it does not end near its top."""
    sign = 1 if np.median(slopes) > 0 else -1
    if not _most(is_steep := sign * slopes > _TREND):
        return 0
    counts, rows = known.sum(axis=1, keepdims=True), np.arange(len(shapes))[:, None]
    parts = min(int(counts.min()), 8)  # of each member's own steps
    cells = ((known.cumsum(axis=1) - 1) * parts // counts + rows * parts)[known]
    means = (np.bincount(cells, sign * shapes[known]) / np.bincount(cells)).reshape(-1, parts)
    leeway = np.ptp(means, axis=1) / 4
    starts_low = means[:, 0] <= means.min(axis=1) + leeway
    return sign * _most(is_steep & starts_low & (means[:, -1] >= means.max(axis=1) - leeway))


def _extreme(shapes: Floats, known: Flags) -> Extreme | None:
    """Where the members peak as they are or, failing that, once their noise is smoothed away."""
    length, mean = shapes.shape[1], shapes.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    for reach in sorted({round(share * length) for share in _SMOOTHING}):
        found = _agreed_peak(np.where(known, _running_sums(shapes, reach), -np.inf))
        # Smoothing can also wipe out the real peak.
        if found and mean[found.first : found.last + 1].max() >= _NEAR_TOP * mean.max():
            return found
    return None


def _running_sums(rows: Floats, reach: int) -> Floats:
    if not reach:
        return rows
    totals = np.pad(rows, ((0, 0), (reach + 1, reach))).cumsum(axis=1)
    return totals[:, 2 * reach + 1 :] - totals[:, : -2 * reach - 1]


def _agreed_peak(rows: Floats) -> Extreme | None:
    """The fewest steps that hold the whole top of most rows, if they are few."""
    length, needed = rows.shape[1], int(np.ceil(MOST * len(rows)))
    is_top = rows >= rows.max(axis=1, keepdims=True) - 1e-9
    firsts, lasts = is_top.argmax(axis=1), length - 1 - is_top[:, ::-1].argmax(axis=1)
    order = np.argsort(middles := (firsts + lasts) // 2)
    widths = middles[order[needed - 1 :]] - middles[order[: len(rows) - needed + 1]]
    agreeing = order[widths.argmin() :][:needed]
    first, last = int(firsts[agreeing].min()), int(lasts[agreeing].max())
    if last - first + 1 > _WIDEST_PEAK * length:
        return None
    return Extreme(first, int(middles[agreeing[needed // 2]]), last, last - first < length / 8)


def _in_a_cycle(rest: Floats, known: Flags, cycles: dict[Cycle, Ints]) -> Extreme | None:
    """The peak of the calendar's cycle that explains most, if it explains much."""
    found: list[tuple[float, Extreme]] = []
    for name, phases in cycles.items():
        order = np.argsort(phases, kind="stable")
        present, firsts = np.unique(phases[order], return_index=True)
        sums, counts = (np.add.reduceat(one[:, order], firsts, 1, float) for one in (rest, known))
        means = sums / np.maximum(counts, 1)
        chance = (counts > 0).sum(axis=1) / counts.sum(axis=1)
        explained = (sums * means).sum(axis=1) - chance
        # The highest phase goes to the middle, so that a peak may run over the cycle's end.
        turned = np.roll(np.arange(len(present)), len(present) // 2 - means.sum(axis=0).argmax())
        peak = _agreed_peak(np.where(counts > 0, means, -np.inf)[:, turned])
        if peak and _most(explained > _RHYTHM):
            first, middle, last = present[turned[list(peak[:3])]].tolist()
            found.append((explained.mean(), Extreme(first, middle, last, peak.is_sharp, name)))
    return max(found)[1] if found else None


def _period(rest: Floats) -> float | None:
    """At which most members repeat, whatever their phase. `rest` are unit vectors."""
    length = rest.shape[1]
    power = np.square(np.abs(np.fft.rfft(rest))) * (2 / length)
    best = int(power.sum(axis=0).argmax())
    near = np.arange(best - 1, min(best + 2, power.shape[1]))
    if best < _FEWEST_CYCLES:
        return None
    period = float(length / np.average(near, weights=power[:, near].sum(axis=0)))
    # Two pulses also have a strongest frequency, but are not alike one such period on.
    lag = round(period)
    likeness = (rest[:, lag:] * rest[:, :-lag]).sum(axis=1) * length / (length - lag)
    is_steady = power[:, near].sum(axis=1) > 0.5 + 3 / length
    return period if _most(is_steady & (likeness > _RHYTHM)) else None
