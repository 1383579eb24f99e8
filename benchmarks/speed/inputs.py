"""Inputs that no method was tuned on."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import zscore

from benchmarks import motif_data

K, LENGTH = 6, 128


def walk(steps, seed=41):
    return np.random.default_rng(seed).standard_normal(steps).cumsum()


def cycles(steps, seed=46):
    """A noisy shape of about 100 steps, whose pace wanders."""
    rng = np.random.default_rng(seed)
    phases = np.cumsum(1 + 0.2 * rng.standard_normal(steps)) / 100 % 1
    return np.sin(2 * np.pi * phases**2) + 0.1 * rng.standard_normal(steps)


def planted(steps, seed=42):
    return motif_data.planted(steps, 100, min(steps // 500, 30), seed)


def families(count, seed=43):
    """K families of noisy series that overlap a little, z-normalised, and each one's family."""
    shapes = zscore(np.random.default_rng(43).standard_normal((K, LENGTH)).cumsum(axis=1), axis=1)
    rng = np.random.default_rng(seed)
    labels, noise = rng.integers(K, size=count), rng.standard_normal((2, count, LENGTH))
    return zscore(shapes[labels] + 0.1 * noise[0].cumsum(axis=1) + 0.3 * noise[1], axis=1), labels


def blobs(count):
    """Points in the plane, at a density that does not depend on their number."""
    rng = np.random.default_rng(44)
    labels = rng.integers(K, size=count)
    places = 8 * np.column_stack(np.divmod(labels, 3)) + rng.standard_normal((count, 2))
    return places * np.sqrt(count / 1000), labels


def z_windows(series, length, dtype=np.float64):
    windows = sliding_window_view(series.astype(dtype), length)
    windows = windows - windows.mean(axis=1, keepdims=True)
    windows /= np.sqrt(np.einsum("ij,ij->i", windows, windows) / length)[:, None]
    return windows


def days(count):
    """Half-hourly load from a Monday on, a row a day. Weekends peak later."""
    rng, peaks = np.random.default_rng(0), np.where(np.arange(count) % 7 < 5, 17, 38)[:, None]
    return (
        1 + 3 * np.exp(-0.5 * ((np.arange(48) - peaks) / 4) ** 2) + rng.normal(0, 0.1, (count, 48))
    )


def half_hours(first_day, count):
    first = pd.Timestamp("2024-01-01") + pd.Timedelta(days=first_day)
    return pd.date_range(first, periods=count, freq="30min")
