"""What a series without shapes is instead. This explains a verdict, and never decides it."""

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Floats
from sineless.significance.processing import find_filling, reading_interval, rolling_width
from sineless.significance.verdict import Finding

_EXAMINED = 100_000


def kind_of_series(data: Recordings) -> Finding | None:
    """Of the longest series, if all of its channels that vary are of one kind."""
    rows = data.series(int(data.lengths.argmax()))[:, :_EXAMINED]
    known = (row[~np.isnan(row)] for row in rows)
    kinds = {_kind(row) for row in known if len(row) > 20 and np.ptp(row) > 0}
    return kinds.pop() if len(kinds) == 1 else None


def _kind(values: Floats) -> Finding:
    series, moves = Recordings.of([values]), np.diff(values)
    rises, falls = np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)
    if rises > 10 and falls < rises / 20:
        return "counter"
    filled = len(find_filling(series).steps) / len(values)
    interval = reading_interval(series)
    # Readings that are filled in between have an echo too, at their distance from each other.
    if rolling_width(series) > 1.5 * interval:
        return "rolling_statistic"
    if filled > 0.1 or interval > 1:
        return "filled_in"
    scaled = (values - values.mean()) / np.ptp(values)
    scaled /= scaled.std()
    # Independent values give 2 at any lag.
    near, far = (np.mean(np.square(scaled[lag:] - scaled[:-lag])) for lag in (1, len(values) // 20))
    if near > 1.4:
        return "sparse_events" if np.mean(values == np.median(values)) > 0.7 else "noise"
    if _is_two_level(scaled):
        return "switching"
    return "random_walk" if far < 1 else "smoothed_noise"


def _is_two_level(scaled: Floats) -> bool:
    """Whether it crosses its mean often, and yet is hardly ever halfway between the two sides."""
    is_high = scaled > 0
    low, high = np.median(scaled[~is_high]), np.median(scaled[is_high])
    is_between = abs(scaled - (low + high) / 2) < (high - low) / 6
    return bool(is_between.mean() < 0.05 and np.count_nonzero(np.diff(is_high)) >= 4)
