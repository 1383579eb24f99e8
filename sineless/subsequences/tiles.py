"""Telling windows that are a collection, such as days, from windows at arbitrary offsets."""

import numpy as np

from sineless.data.options import WindowOptions
from sineless.data.recordings import Recordings
from sineless.data.time.periods import parse_period
from sineless.data.time.times import DAY
from sineless.data.windows import Windows, make_windows
from sineless.kernels.arrays import Floats, Ints, sample_indices

_MOST_COMPARED = 500
# Days with unlike weekends pass both. Half days fail the first, and a day and an hour the second.
_LIKE_THE_NEXT, _LIKE_ALL = 0.4, 0.25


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

    def with_all(starts: Ints) -> float:
        some = starts[sample_indices(len(starts), _MOST_COMPARED, rng)]
        return float(np.square(shapes(some).mean(axis=0)).mean())

    anywhere = with_all(everywhere)  # a trend makes windows correlate wherever they start
    return bool(
        with_next - anywhere >= _LIKE_THE_NEXT and with_all(windows.starts) - anywhere >= _LIKE_ALL
    )
