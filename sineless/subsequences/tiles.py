"""Telling windows that are a collection, such as days, from windows at arbitrary offsets."""

import numpy as np

from sineless.data.options import WindowOptions
from sineless.data.recordings import Recordings
from sineless.data.time.periods import parse_period
from sineless.data.time.times import DAY
from sineless.data.windows import Windows, make_windows
from sineless.kernels.arrays import Floats, Ints, sample_indices

_MOST_COMPARED = 500
_LEAST_IN_STEP = 0.4  # days that differ on weekends reach 0.5 or more


def are_a_collection(data: Recordings, options: WindowOptions, windows: Windows) -> bool:
    """They do not overlap, and start on the calendar's days or in step with the series' own cycle."""
    if options.mode != "sliding" or (options.step or 1) < windows.length or windows.size < 2:
        return False
    if options.period and parse_period(options.period, "windows.period").ticks % DAY == 0:
        return True
    rng, everywhere = np.random.default_rng(0), data.window_starts(windows.length)

    def shapes(starts: Ints) -> Floats:
        return make_windows(data.values, starts, windows.length, "z").rows()

    firsts = sample_indices(windows.size - 1, _MOST_COMPARED, rng)
    with_next = np.mean(shapes(windows.starts[firsts]) * shapes(windows.starts[firsts + 1]))
    # A trend makes windows correlate too, but does so wherever they start.
    common = shapes(everywhere[sample_indices(len(everywhere), _MOST_COMPARED, rng)]).mean(axis=0)
    return bool(with_next - np.square(common).mean() >= _LEAST_IN_STEP)
