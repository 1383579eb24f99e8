"""Removing a seasonal cycle."""

import numpy as np

from sineless.data.recordings import Recordings, ranges


def without_season(data: Recordings, season: int | None) -> Recordings:
    """Subtract from each step its own series' mean at that point of the cycle."""
    if season is None:
        return data
    steps = ranges(np.zeros(data.count, dtype=np.int64), data.lengths)
    first_of_kind = np.repeat(data.offsets[:-1], data.lengths) + steps % season
    values = data.values.copy()
    for row in values:
        known = ~np.isnan(row)
        totals, counts = (
            np.bincount(first_of_kind, weights) for weights in (np.where(known, row, 0), known)
        )
        row -= (totals / np.maximum(counts, 1))[first_of_kind]
        # What is left of an exactly seasonal series is rounding, which is no shape.
        row[np.abs(row) <= 1e-13 * np.abs(totals / np.maximum(counts, 1))[first_of_kind]] = 0
    return Recordings(values, data.offsets)
