"""The mean of rows that are first warped onto it, smoothly.

An elastic distance's own barycenter lets one of its steps stand for a member's whole excursion, and
shows that as a spike which no member has. Here each step takes one value of each member, and no
member is run through at much more than twice its own pace.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from sineless.kernels.arrays import Floats
from sineless.kernels.compiled import kernel

_MOST_AVERAGED = 100
_ROUNDS = 3
_MOST_EXCESS = 0.5


def without_spikes(center: Floats, rows: Floats, start: Floats, channels: int, band: int) -> Floats:
    """A distance's own barycenter, which fits best, unless it takes a larger step than any row.

    It gives way to the smooth one by degrees, so that k-means does not flip between the two.
    """
    steps = (np.diff(one.reshape(len(one), channels, -1)) for one in (center[None], rows))
    own, theirs = (np.abs(one).max(axis=(0, 2), initial=0) for one in steps)
    excess = (own / np.where(theirs > 0, theirs, np.inf)).max() - 1
    if (share := min(excess / _MOST_EXCESS, 1)) < 1e-9:
        return center
    smooth = smooth_barycenter(rows, start, channels, min(band, len(start) // channels // 10))
    return np.asarray(center + share * (smooth - center))


def smooth_barycenter(rows: Floats, start: Floats, channels: int, band: int) -> Floats:
    """A step may move by up to `band` steps."""
    series = rows[:: len(rows) // _MOST_AVERAGED + 1].reshape(-1, channels, len(start) // channels)
    series, center = np.ascontiguousarray(series), start.reshape(channels, -1).copy()
    steps = np.arange(series.shape[2])
    for _ in range(_ROUNDS):
        shifts = best_shifts(center, series, band)
        # The center gets the members' mean timing, and a path does not get to pick among noise.
        shifts = uniform_filter1d(shifts - shifts.mean(axis=0), band // 4 * 2 + 1, axis=1)
        at = (steps + shifts).clip(0, steps[-1])[:, None]
        before, after = (
            np.take_along_axis(series, end(at).astype(np.int64), 2) for end in (np.floor, np.ceil)
        )
        center = (before + at % 1 * (after - before)).mean(axis=0)
    return center.ravel()


@kernel
def best_shifts(center: Floats, series: Floats, band: int) -> Floats:
    """(series, steps): how far on each series' match for each of the center's steps lies.

    From step to step a shift changes by at most one, and the squared differences are the least.
    """
    length, width = center.shape[1], 2 * band + 1
    table, shifts = np.full((length + 1, width + 2), np.inf), np.empty((len(series), length))
    table[0] = 0
    for row in range(len(series)):
        for step in range(length):
            low, high = max(band - step, 0), min(band + length - step, width)
            above, own = table[step, low:], table[step + 1, low + 1 : high + 1]
            for i in range(len(own)):
                own[i] = min(above[i], above[i + 1], above[i + 2])
            for channel in range(len(center)):
                value, values = center[channel, step], series[row, channel, step + low - band :]
                for i in range(len(own)):
                    own[i] += (value - values[i]) ** 2
        column = int(table[length].argmin())
        if table[length, band + 1] == table[length, column]:  # of equals, the smallest shift
            column = band + 1
        for step in range(length - 1, -1, -1):
            shifts[row, step], best = column - band - 1, column
            for other in (column - 1, column + 1):
                if table[step, other] < table[step, best]:
                    best = other
            column = best
    return shifts
