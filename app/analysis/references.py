"""Comparing centers with reference series."""

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.objects import resample
from app.analysis.recordings import Recordings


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
