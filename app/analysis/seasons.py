"""Removing a seasonal cycle, and comparing centers with reference series."""

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.objects import resample
from app.analysis.recordings import Recordings, ranges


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


def correlations(centers: Floats, references: Recordings) -> Floats:
    """(centers, references): Pearson's, over the steps where the reference is known. NaN if undefined."""
    out = np.full((len(centers), references.count), np.nan)
    for index in range(references.count):
        series = references.series(index)
        if series.shape[1] != centers.shape[2]:
            series = resample(series, centers.shape[2])
        known = ~np.isnan(series).any(axis=0)
        a, b = (
            x[..., known] - x[..., known].mean(axis=-1, keepdims=True) for x in (centers, series)
        )
        sizes = np.sqrt(np.square(a).sum(axis=(1, 2)) * np.square(b).sum())
        np.divide((a * b).sum(axis=(1, 2)), sizes, out=out[:, index], where=sizes > 0)
    return out
