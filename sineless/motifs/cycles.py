"""Plain cycles. Their surrogates repeat too, so the search for surprising shapes passes them by."""

from typing import NamedTuple

import numpy as np

from sineless.data.objects import resample
from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Floats
from sineless.motifs.pyramid import Pyramid
from sineless.significance.monte_carlo import LEAST_P_VALUE

_FAST = 4  # steps in a period
_NEAR_BINS = np.array([-9, -7, -5, -3, 3, 5, 7, 9])  # the taper ties each bin to the next
_EXAMINED = 200_000
_STRETCHES = 9
_MOST_MULTIPLES = 16  # a week holds 14 half days
# Likeness is the share of the mismatch that a lag removes.
_THROUGHOUT, _CLEARLY = 0.1, 0.6  # the least that shows a cycle; that tells its multiples apart
_REPEATS = 0.6  # of the best likeness at any multiple
_CLOSER = 1.25  # times the least mismatch, which a shorter multiple may have and still be the best
_STRICTNESS = 10  # this test runs beside the one for shapes, so it gets a tenth of the level


class Line(NamedTuple):
    """A line in the spectrum: a cycle that keeps its time."""

    period: float
    p_value: float  # of so sharp a peak at any frequency, in a spectrum that is locally flat
    share: float  # of the power around it


def find_line(data: Recordings, least_share: float, fewest_cycles: int) -> Line | None:
    """The strongest in the longest series' spectrum, if there is one."""
    series = data.series(int(data.lengths.argmax()))
    count = series.shape[1]
    if count < _FAST * fewest_cycles:
        return None
    filled = resample(series, count)
    filled = filled - filled.mean(axis=1, keepdims=True)
    filled /= np.abs(filled).max(axis=1, keepdims=True) + 1e-300
    ramp = np.linspace(-1, 1, count)
    filled -= np.outer(filled @ ramp / (ramp @ ramp), ramp)
    if np.abs(filled).max() < 1e-9:  # only rounding is left of a straight line
        return None
    power = np.square(np.abs(np.fft.rfft(filled * np.hanning(count)))).sum(axis=0)
    least_power = least_share * power.sum()
    power = np.append(power, power[count % 2 - 2 :: -1])  # mirrored, for a cycle of two steps
    bins = np.arange(fewest_cycles, count // 2 + 1)
    peaks = bins[(power[bins] > power[bins - 1]) & (power[bins] >= power[bins + 1])]
    peaks = peaks[np.argsort(-power[peaks])]
    # A fast line may be only an overtone of a sharp cycle, so it comes last.
    is_fast = peaks > count // _FAST
    for peak in [*peaks[~is_fast][:10], *peaks[is_fast][:1]]:
        width, around = max(2, peak // 300), max(8, peak // 3)
        line = np.arange(peak - width, peak + width + 1)
        band = power[max(peak - around, 1) : peak + around + 1]
        stands_out = power[peak] > 3 * (np.log(count) + 10) * np.median(band)
        # A resonance is broad; a cycle keeps its time, and so its power in a narrow line.
        # Many cycles resolve neighbouring lines, as in tides, so one need not hold as much.
        needed = np.interp(np.log10(peak), [1.5, 2.5], [0.7, 0.45])
        if stands_out and power[line].sum() > max(needed * band.sum(), least_power):
            period = float(count / np.average(line, weights=power[line]))
            return Line(
                period,
                _line_p_value(power[: count // 2 + 1], peak),
                float(power[line].sum() / band.sum()),
            )
    return None


def _line_p_value(power: Floats, peak: int) -> float:
    """An F test against its nearest bins, among which a resonance does not stand out."""
    beside = peak + _NEAR_BINS
    beside = beside[(beside > 0) & (beside < len(power))]
    anywhere = len(power) * (1 + power[peak] / (power[beside].sum() + 1e-300)) ** -len(beside)
    return float(np.clip(_STRICTNESS * anywhere, LEAST_P_VALUE, 1))


def periods_of(pyramid: Pyramid, line: Line) -> tuple[float, float] | None:
    """After how many steps the series repeats, and after how many it repeats best: a day, a week.

    The strongest line may be only an overtone of either. None if most of the series lacks the cycle.
    """
    known = pyramid.samples[:, : min(pyramid.steps, _EXAMINED)]
    count = int(np.clip(known.shape[1] / line.period / 4, 1, _MOST_MULTIPLES))
    lags = np.rint(np.arange(1, 2 * count + 2) * line.period / 2).astype(np.int64)
    # Stretch by stretch, so that no loud part decides alone.
    count = known.shape[1] - lags[-1]
    edges = np.linspace(0, count, _STRETCHES, endpoint=False).astype(np.int64)
    squares = (
        np.sum(np.square(known[:, lag : lag + count] - known[:, :count]), axis=0) for lag in lags
    )
    misses = np.array([np.add.reduceat(one, edges) for one in squares])
    # Against the lags half a period off, so that a drift counts for nothing.
    beside = (misses[:-1:2] + misses[2::2]) / 2
    mostly, likeness = np.quantile((beside - misses[1::2]) / (beside + 1e-300), [0.25, 0.5], axis=1)
    if mostly.max() < _THROUGHOUT:
        return None
    if likeness.max() < _CLEARLY:
        return line.period, line.period
    first = int(np.argmax(likeness >= _REPEATS * likeness.max()))
    best = int(np.argmax(1 - likeness <= _CLOSER * (1 - likeness).min() + 0.01))
    return (first + 1) * line.period, (max(best, first) + 1) * line.period
