"""Null models for whole series and points: collections that are one group.

There are two families of one-group collections, and a result has to beat both:

- `gaussian`: one cloud with the objects' mean and covariance;
- `autoregressive`: the mean shape plus noise with the series' own autocorrelation, normalised as
  the data is. It covers random walks, which normalising pushes into a rising and a falling half,
  whether we normalise them or they came that way.
"""

from collections.abc import Callable

import numpy as np
from scipy.signal import lfilter

from sineless.kernels.arrays import Floats, Ints
from sineless.significance.surrogates import burg

DrawRows = Callable[[np.random.Generator], Floats]  # (objects, channels, length)
SHORTEST_SERIES = 12


def gaussian(rows: Floats) -> DrawRows:
    flat = rows.reshape(len(rows), -1)
    mean, rest, present = _around_mean(flat)
    # A step that few series have would otherwise vary less than it does.
    rest *= np.sqrt((len(flat) - 1) / np.maximum(present - 1, 1))
    _, sizes, axes = np.linalg.svd(rest, full_matrices=False)
    factors = axes * sizes[:, None] / np.sqrt(len(flat) - 1)
    return lambda rng: (mean + rng.standard_normal((len(flat), len(sizes))) @ factors).reshape(
        rows.shape
    )


def autoregressive(rows: Floats) -> DrawRows:
    mean = _around_mean(rows)[0]
    channels = [_noise_like(rest) for rest in (rows - mean).transpose(1, 0, 2)]
    return lambda rng: mean + np.stack([draw(rng) for draw in channels], axis=1)


def _around_mean(rows: Floats) -> tuple[Floats, Floats, Ints]:
    """The mean row, each row's distance from it with 0 for a gap, and the rows that have each step."""
    present = np.count_nonzero(~np.isnan(rows), axis=0)
    mean = np.nansum(rows, axis=0) / np.maximum(present, 1)
    return mean, np.nan_to_num(rows - mean), present


def _noise_like(rest: Floats) -> DrawRows:
    count, length = rest.shape
    levels = np.nanmean(rest, axis=1, keepdims=True)
    rest = rest - levels
    # Short pieces of a walk look stationary, so anything persistent is modelled by its steps.
    beside_known = rest + 0 * np.roll(rest, 1, axis=1)
    walks = np.nansum(rest[:, 1:] * rest[:, :-1]) > 0.7 * np.nansum(beside_known**2)
    modelled = np.diff(rest, axis=1) if walks else rest
    weights = np.append(1, -burg(np.nan_to_num(modelled), min(length // 6, 12)))
    lead_in, size = min(4 * length, 200), np.nanstd(rest)

    def draw(rng: np.random.Generator) -> Floats:
        noise = lfilter([1], weights, rng.standard_normal((count, lead_in + length)))[:, lead_in:]
        noise = noise.cumsum(axis=1) if walks else noise
        noise[np.isnan(rest)] = np.nan
        noise -= np.nanmean(noise, axis=1, keepdims=True)
        return np.asarray(
            noise * size / np.nanstd(noise) + levels.std() * rng.standard_normal((count, 1))
        )

    return draw
