"""A cycle that keeps its time, and what the cycles around a step have in its place."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from sineless.anomalies.differences import mean_size
from sineless.anomalies.stretches.track import Track, despiked
from sineless.data.recordings import Recordings
from sineless.data.time.times import DAY, MONTH, WEEK
from sineless.kernels.arrays import Floats
from sineless.kernels.parallel import parallel_map, spans
from sineless.motifs.cycles import find_line, periods_of
from sineless.motifs.pyramid import make_pyramid

_AROUND = 4  # cycles on each side
_FEWEST_CYCLES = 4
_FEWEST_STEPS = 4  # in a cycle
_BETTER = 0.9  # of the error without it, or with a shorter one, for a cycle to be used
_STEADY = 0.1  # of what the next cycle explains, which the fourth may fail to
_JITTER = 0.025  # of a cycle that no clock keeps on time
_EXAMINED = 100_000  # steps, or as many as hold the cycles that are compared


class Season(NamedTuple):
    steps: float
    ticks: float | None = None  # if it follows the calendar
    slack: int = 1  # steps that it may come early or late
    growth: float = 0  # from one cycle to the next
    one_sided: float = 1  # times the error, where all cycles that are compared lie on one side

    def times(self, count: int) -> Season:
        """So many cycles, as one."""
        return self._replace(
            steps=count * self.steps,
            ticks=self.ticks and count * self.ticks,
            growth=count * self.growth,
        )


class Cycles(NamedTuple):
    season: Season | None = None
    week: float | None = None  # its steps, even in data that is too short for a weekly season


def find_cycles(track: Track, channel: int) -> Cycles:
    """Of the day, the week, the year and the spectrum's lines, the one that predicts best."""
    first, end = track.span_of(track.data.offsets[track.data.lengths.argmax()])
    row, best, gain = track.values[channel, first:end], None, 1.0
    if np.count_nonzero(~np.isnan(row)) < _FEWEST_CYCLES * _FEWEST_STEPS:
        return Cycles()
    row = despiked(row)
    line = find_line(Recordings.of([row]), 0.01, _FEWEST_CYCLES)
    periods = sorted(set((line and periods_of(make_pyramid(row[None]), line)) or ()))
    for tried in [*_of_calendar(track, first, end), *_steady(row, periods)]:
        part = row[: max(_EXAMINED, int(2 * _AROUND * tried.steps))]
        clock = _clock(track, tried, first, first + len(part))
        season = tried._replace(growth=_growth(part, round(tried.steps)))
        rest = _left_by(season, part, clock, 0)
        error, plain = mean_size(rest), mean_size(part - drift(part, season))
        # A lone cycle that leaves more than noise changes its pace, which neighbours allow for.
        is_trusted = season.ticks or season.steps > 1.5 * periods[0] or _is_noise(rest)
        if is_trusted and error < _BETTER * gain * plain:
            worse = mean_size(_left_by(season, part, clock, -_AROUND)) / (error + 1e-9)
            best, gain = season._replace(one_sided=max(worse, 1)), error / plain
    if track.clock is not None:
        return Cycles(best, WEEK * (end - first - 1) / (np.ptp(track.clock[first:end]) + 1))
    return Cycles(best, 7 * periods[0] if periods else None)


def _left_by(season: Season, row: Floats, clock: Floats, later: int) -> Floats:
    """Beyond the cycles around each step, or those around a step so many cycles `later`."""
    rest = row - median_of(_cycles_around(clock, clock, row, season, True, later))
    return rest - drift(rest, season)


def _is_noise(values: Floats) -> bool:
    """Whether most lie nearer to 0 than to the one before."""
    moves = np.diff(values)
    return bool(
        np.count_nonzero(np.abs(values[1:]) <= np.abs(moves)) >= np.isfinite(moves).sum() / 2
    )


def _of_calendar(track: Track, first: int, end: int) -> list[Season]:
    if track.clock is None:
        return []
    cycles = np.ptp(track.clock[first:end]) / np.array(lasting := [DAY, WEEK, 12 * MONTH])
    return [
        Season(round((end - first - 1) / count), ticks)
        for count, ticks in zip(cycles, lasting, strict=True)
        if _FEWEST_CYCLES - 0.5 <= count <= (end - first) / _FEWEST_STEPS
    ]


def _steady(row: Floats, periods: list[float]) -> list[Season]:
    steady = []
    for rough in periods:
        # Over several cycles, a whole number of steps gives the period to a fraction of one.
        cycles = int(np.clip(len(row) / rough / 2, 1, 2 * _AROUND))
        reach = int(np.clip(0.02 * rough * cycles, 1, 50))
        lags = round(cycles * rough) + np.arange(-reach, reach + 1)
        period = float(lags[np.argmin([_change(row, lag) for lag in lags.tolist()])] / cycles)
        later = round(min(cycles, _AROUND) * period)
        near, opposite = _change(row, round(period)), _change(row, max(round(min(periods) / 2), 1))
        if _change(row, later) - near <= _STEADY * (opposite - near):
            steady.append(Season(period, slack=round(1 + _JITTER * min(periods))))
    return steady


def _change(row: Floats, lag: int) -> float:
    """How far steps lie from those so much later, apart from a trend."""
    part = row[: _EXAMINED + lag]
    moves = part[lag:] - part[:-lag]
    moves = moves[~np.isnan(moves)]
    return mean_size(moves - moves.mean()) if len(moves) else np.inf


def _growth(row: Floats, steps: int) -> float:
    """From means over whole cycles, which an error in their length hardly changes. A step is no trend."""
    cycles = np.ma.masked_invalid(row[: len(row) // steps * steps]).reshape(-1, steps)
    means = cycles.mean(axis=1).filled(np.nan)
    return float(np.nan_to_num(median_of(np.diff(means, prepend=np.nan)[:, None], 1)[0]))


def usual_values(track: Track, normal: Track, channel: int, season: Season) -> Floats:
    """For each position, the median of the nearest cycles. NaN where there are too few."""

    def of_part(span: tuple[int, int]) -> Floats:
        return median_of(same_phase(track, normal, channel, season, *span))

    offsets = track.data.offsets
    parts = [
        (first + start, first + end)
        for first, length in zip(offsets, track.data.lengths, strict=False)
        for start, end in spans(length, 1 << 16)
    ]
    return np.concatenate(parallel_map(of_part, parts))


def doubts(track: Track, normal: Track, season: Season) -> Floats:
    """How much less sure `usual_values` are near a series' ends, and for new data."""
    series, steps = track.data.locate(np.arange(track.size))
    to_end = np.minimum(steps, track.data.lengths[series] - steps) * (track is normal)
    return np.asarray(np.interp(to_end / season.steps, [1, _AROUND], [season.one_sided, 1]))


def same_phase(
    track: Track, normal: Track, channel: int, season: Season, first: int, end: int
) -> Floats:
    """Rows of what the nearest other cycles have at these positions, which lie in one series."""
    is_own = track is normal
    if not is_own and not (season.ticks and track.clock is not None):
        return np.full((1, end - first), np.nan)  # nothing says at which phase the new data starts
    start, stop = normal.span_of(first if is_own else track.partner_of(first))
    if is_own:  # the rest is out of reach
        reach = int(4 * _AROUND * season.steps)
        start, stop = max(start, first - reach), min(stop, end + reach)
    clocks = _clock(track, season, first, end), _clock(normal, season, start, stop)
    return _cycles_around(*clocks, normal.values[channel, start:stop], season, is_own)


def _clock(track: Track, season: Season, first: int, end: int) -> Floats:
    """It stands still for the hour that is repeated when summer time ends."""
    if season.ticks and track.clock is not None:
        return np.maximum.accumulate(track.clock[first:end])
    return np.arange(first, end, dtype=np.float64)


def _cycles_around(
    at: Floats, clock: Floats, known: Floats, season: Season, is_own: bool, later: int = 0
) -> Floats:
    period = season.ticks or season.steps
    middle = np.minimum(np.maximum(at, clock[0] + _AROUND * period), clock[-1] - _AROUND * period)
    shifts = np.rint((middle - at) / period) + later + np.arange(-_AROUND, _AROUND + 1)[:, None]
    rows = np.interp(at + shifts * period, clock, known, np.nan, np.nan)
    # Near an end all cycles lie on one side, where a trend would not cancel out.
    rows -= season.growth * shifts.clip(-2 * _AROUND, 2 * _AROUND)
    return np.where(is_own & (shifts == 0), np.nan, rows)


def median_of(rows: Floats, fewest: int = 2) -> Floats:
    """Of each column's known values. This is several times as fast as `np.nanmedian`."""
    ranked, counts = np.sort(rows.T, axis=1), np.count_nonzero(~np.isnan(rows), axis=0)
    middle = np.take_along_axis(ranked, np.column_stack([(counts - 1) // 2, counts // 2]), axis=1)
    return np.where(counts >= fewest, middle.mean(axis=1), np.nan)


def drift(values: Floats, season: Season) -> Floats:
    """The level over two cycles. A median follows a step, and is not moved by an incident."""
    known, level = ~np.isnan(values), np.full(len(values), np.nan)
    level[known] = median_filter(values[known], int(2 * season.steps) | 1, mode="reflect")
    return level
