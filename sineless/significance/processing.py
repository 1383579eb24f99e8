"""Traces of what was done to a series before it came: filled-in steps, and a rolling window.

Both make tidy pieces that recur whatever was measured, so surrogates must have them too.
"""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import median_filter

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Flags, Floats, Ints

_EXAMINED = 200_000
_FEWEST_READINGS = 30
_LINE = 30  # over the median power, which noise reaches at one frequency in a million
_LEAST_RHYTHM = 0.01  # of the power; a weaker rhythm shapes few of the bends
_LEAST_FILLED = 0.02  # a smaller share of the steps leaves too few pieces to matter


class Filling(NamedTuple):
    """The steps that were made from others. Each lies a `share` of the way between two."""

    steps: Ints
    before: Ints
    after: Ints
    share: Floats

    def removed_from(self, data: Recordings) -> Recordings:
        if not len(self.steps):
            return data
        values = data.values.copy()
        values[:, self.steps] = np.nan
        return Recordings(values, data.offsets)

    def apply(self, values: Floats) -> Floats:
        """In place."""
        before = values[:, self.before]
        values[:, self.steps] = before + self.share * (values[:, self.after] - before)
        return values


def find_filling(data: Recordings) -> Filling:
    """Steps that lie on a line between their neighbours, or repeat a reading, in every channel."""
    is_inside = np.ones(data.values.shape[1], dtype=bool)
    is_inside[data.offsets[:-1]] = False
    is_held = is_inside & _held(data.values)
    is_inside[data.offsets[1:] - 1] = False
    is_filled = is_held | (is_inside & _interpolated(data.values))
    if is_filled.mean() < _LEAST_FILLED or np.count_nonzero(~is_filled) < 3:
        is_filled[:] = False
    steps, kept = np.flatnonzero(is_filled), np.flatnonzero(~is_filled)
    following = np.searchsorted(kept, steps)
    before = kept[following - 1]
    after = np.where(is_held[steps], before, kept[np.minimum(following, len(kept) - 1)])
    return Filling(steps, before, after, (steps - before) / np.maximum(after - before, 1))


def _held(values: Floats) -> Flags:
    """A machine that rests returns to its level, and for how long is data. A held reading is not."""
    repeats = np.append(False, (values[:, 1:] == values[:, :-1]).all(axis=0))
    firsts = np.flatnonzero(~repeats)
    if len(firsts) > 3 and np.gcd.reduce(np.diff(firsts[1:])) > 1:  # a slower clock
        return repeats
    if repeats.mean() < _LEAST_FILLED:
        return np.zeros_like(repeats)
    _, level, runs = np.unique(values[:, firsts].sum(0), return_inverse=True, return_counts=True)
    is_new = runs[level] == 1
    return np.asarray(repeats & is_new[np.cumsum(~repeats) - 1] & (is_new.mean() > 0.5))


def _interpolated(values: Floats) -> Flags:
    """Straight to within the rounding, where the rest of the series bends far more than that."""
    is_straight, moves = np.ones(values.shape[1], dtype=bool), np.diff(values)
    for row, bends in zip(values, np.abs(np.diff(moves)), strict=True):
        if rounding := 2.5 * _resolution(row):
            others = bends[bends > rounding]
            is_plain = len(others) > 0 and np.median(others) > 5 * rounding
            is_straight[1:-1] &= (bends <= rounding) & is_plain
        is_straight[1:-1] &= ~np.isnan(bends)
    is_straight[1:] &= (moves != 0).any(axis=0)
    return is_straight


def _resolution(values: Floats) -> float:
    """The step to which they were rounded, if any. They may have passed through single precision."""
    levels = np.unique(values[:_EXAMINED][~np.isnan(values[:_EXAMINED])])
    if len(levels) < 2:
        return 0
    return float(max(np.diff(levels).min(), 1e-7 * np.quantile(np.abs(levels), 0.99)))


def reading_interval(data: Recordings) -> float:
    """The steps between the readings that the series was upsampled from, by any method, or 1.

    It bends most at the readings, so its bends have a rhythm that it does not have itself.
    """
    rows = data.series(int(data.lengths.argmax()))[:, :_EXAMINED]
    return max(_rhythm_of_bends(row) for row in rows) if rows.shape[1] >= 100 else 1


def _rhythm_of_bends(values: Floats) -> float:
    bends = np.nan_to_num(np.diff(values, 2))
    # Rounding alone bends a straight line by a step or so.
    shares, sharpness = _spectrum(np.sqrt((np.abs(bends) - _resolution(values)).clip(0)))
    shares[:_FEWEST_READINGS] = 0
    shares *= (sharpness > _LINE) & (shares > _LEAST_RHYTHM)
    if not shares.any():
        return 1
    lowest = int(np.argmax(shares > shares.max() / 4))  # the others are its overtones
    # A cycle bends in rhythm too, once or twice in each turn.
    near = np.add.outer(lowest * np.array([1, 2, 4]) // 2, np.arange(-2, 4))
    is_cycle = _spectrum(bends)[1][near[near < len(shares)]].max() > _LINE
    interval = len(bends) / lowest
    return interval if _is_plain_within(values, interval) and not is_cycle else 1


def _is_plain_within(values: Floats, interval: float) -> bool:
    """Between readings a series only draws away from where it was. Regular bursts go to and fro."""
    short, long = max(round(interval / 4), 1), round(interval)
    near, far = (np.nansum(np.square(values[lag:] - values[:-lag])) for lag in (short, long))
    return bool(far / long > 0.7 * near / short)


def _spectrum(values: Floats) -> tuple[Floats, Floats]:
    """The share of the power at each frequency, and how many times that around it this is."""
    values = values - values.mean()
    power = np.square(np.abs(rfft(values / (np.abs(values).max() or 1) * np.hanning(len(values)))))
    shares = power / (power.sum() or 1)
    return shares, shares / (median_filter(shares, 41, mode="mirror") + 1e-4 / len(shares))


def rolling_width(data: Recordings) -> int:
    """The window of the rolling statistic that the series is, or 1.

    What enters such a window leaves it again, so each move is undone exactly that much later, and
    only then. Only the moves' signs count: in a shape with an echo, the small ones have none.
    """
    widths = [1]
    for row in data.values[:, :_EXAMINED]:
        for order in (1, 2):  # of a walk's rolling mean, it is the bends that are undone
            if len(row) >= 100 and (width := _echo(np.diff(row, order))):
                widths.append(width)
                break
    return max(widths)


def _echo(moves: Floats) -> int | None:
    signs = np.sign(np.nan_to_num(moves))
    signs -= signs.mean()
    size = next_fast_len(2 * len(signs))
    products = irfft(np.square(np.abs(rfft(signs, size))), size)[: len(signs) // 4]
    if products[0] <= 0:
        return None
    correlations = products / products[0]
    lags = np.arange(4, len(correlations) // 2 - 3)
    dips = correlations[lags] - np.minimum(correlations[lags - 2], correlations[lags + 2])
    lag = int(lags[dips.argmin()])
    depth = -max(dips.min(), correlations[lag])
    # Among few moves, a handful are equally far apart by chance.
    is_clear = depth > max(0.08, 4.5 / np.sqrt(len(signs)), 8 / products[0])
    # A cycle has echoes at every multiple, and a pulse with several edges has one for each pair.
    others = np.append(correlations[2 * lag - 1 :], dips[abs(lags - lag) > 3].clip(max=0))
    return lag if is_clear and np.abs(others).max() < 0.7 * depth else None
