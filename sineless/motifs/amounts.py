"""Parting occurrences of one shape by their size or level, where few lie between two crowds."""

import numpy as np
from scipy.special import bdtr

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.motifs.motif import FEWEST_OCCURRENCES

_CROWD = 0.25  # the width of one: sizes or levels within a quarter of a size are the same
_CHANCE = 0.01  # well under 1 in 20, since many valleys are tried
_PLACES = 32  # at which a valley may begin or end


def split_by_amount(windows: Floats) -> Ints:
    """Labels from 0 for (occurrences, channels, samples), which are in the order of time."""
    labels = np.zeros(len(windows), dtype=np.int64)
    sizes, levels = windows.std(axis=2).T, windows.mean(axis=2).T
    sizes = np.maximum(sizes, 1e-12 * np.abs(levels) + 1e-300)  # any less is rounding
    pending = [np.arange(len(windows))]
    while pending:
        members = pending.pop()
        is_high = _high_side(sizes[:, members], levels[:, members])
        if is_high is not None:
            labels[members[is_high]] = labels.max() + 1
            pending += [members[is_high], members[~is_high]]
    return labels


def _high_side(sizes: Floats, levels: Floats) -> Flags | None:
    """Of the first valley in any channel."""
    chance = _CHANCE / len(sizes)
    for size in np.log(sizes):
        if valley := _valley(size, chance):
            return np.asarray(size > np.mean(valley))
    for level in levels / sizes.mean(axis=1, keepdims=True).clip(1e-100):
        if (valley := _valley(level, chance)) and _take_turns(level, *valley):
            return np.asarray(level > np.mean(valley))
    return None


def _take_turns(amounts: Floats, low: float, high: float) -> bool:
    """What wanders also lingers at some values, but it passes through the valley, or seldom leaps."""
    sides = (amounts >= high).astype(np.int64) - (amounts <= low)
    leaps = np.count_nonzero(np.abs(np.diff(sides)) == 2)
    return bool(leaps > FEWEST_OCCURRENCES + 1 + np.count_nonzero(sides == 0))


def _valley(amounts: Floats, chance: float) -> tuple[float, float] | None:
    """The ends of the stretch that is most surely emptier than the crowds on both its sides.

    Amounts that vary continuously are at least as dense in a stretch as on one of its sides.
    """
    if np.ptp(amounts) <= 2 * _CROWD:
        return None
    ordered = np.sort(amounts)
    places = np.searchsorted(ordered, np.linspace(ordered[0], ordered[-1], _PLACES)[1:-1])
    lows, highs = np.unique(ordered[np.maximum(places - 1, 0)])[:, None], np.unique(ordered[places])
    after, before = np.searchsorted(ordered, lows, "right"), np.searchsorted(ordered, highs)
    crowd = np.minimum(
        after - np.searchsorted(ordered, lows - _CROWD),
        np.searchsorted(ordered, highs + _CROWD, "right") - before,
    )
    inside, widths = before - after, (highs - lows) / _CROWD
    # Two equal amounts are too often luck, and a narrow or shallow dip parts nothing.
    is_deep = (crowd > FEWEST_OCCURRENCES) & (widths > 2) & (2 * inside < crowd * widths)
    chances = np.ones(crowd.shape)
    chances[is_deep] = bdtr(
        inside[is_deep], (inside + crowd)[is_deep], 1 - 1 / (1 + widths[is_deep])
    )
    low, high = np.unravel_index(chances.argmin(), chances.shape)
    return (lows[low, 0], highs[high]) if chances.min() < chance else None
