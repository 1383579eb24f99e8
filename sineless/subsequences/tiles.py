"""Telling windows that are a collection, such as days, from windows at arbitrary offsets."""

import numpy as np

from sineless.data.options import WindowOptions
from sineless.data.recordings import Recordings
from sineless.data.time.periods import parse_period
from sineless.data.time.times import DAY
from sineless.data.windows import Windows, make_windows
from sineless.kernels.arrays import Ints, sample_indices

_MOST_COMPARED = 500
_LEAST_IN_STEP = 0.5


def are_a_collection(data: Recordings, options: WindowOptions, windows: Windows) -> bool:
    """They do not overlap, and start on the calendar's days or in step with the series' own cycle."""
    if options.mode != "sliding" or (options.step or 1) < windows.length or windows.size < 2:
        return False
    if options.period and parse_period(options.period, "windows.period").ticks % DAY == 0:
        return True
    # A trend gives windows a common shape too, but does so wherever they start.
    anywhere = _common_share(data, data.window_starts(windows.length), windows.length)
    return _common_share(data, windows.starts, windows.length) - anywhere >= _LEAST_IN_STEP


def _common_share(data: Recordings, starts: Ints, length: int) -> float:
    """Of the windows' variance, what their mean shape holds."""
    some = sample_indices(len(starts), _MOST_COMPARED, np.random.default_rng(0))
    rows = make_windows(data.values, starts[some], length, "z").rows()
    return float(np.square(rows.mean(axis=0)).mean() / (np.square(rows).mean() + 1e-300))
