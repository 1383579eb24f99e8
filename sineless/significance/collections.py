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

from sineless.kernels.arrays import Floats
from sineless.significance.surrogates import burg

DrawRows = Callable[[np.random.Generator], Floats]  # (objects, channels, length)
SHORTEST_SERIES = 12


def gaussian(rows: Floats) -> DrawRows:
    flat = rows.reshape(len(rows), -1)
    mean = flat.mean(axis=0)
    _, sizes, axes = np.linalg.svd(flat - mean, full_matrices=False)
    factors = axes * sizes[:, None] / np.sqrt(len(flat) - 1)
    return lambda rng: (mean + rng.standard_normal((len(flat), len(sizes))) @ factors).reshape(
        rows.shape
    )


def autoregressive(rows: Floats) -> DrawRows:
    mean = rows.mean(axis=0)
    channels = [_noise_like(rest) for rest in (rows - mean).transpose(1, 0, 2)]
    return lambda rng: mean + np.stack([draw(rng) for draw in channels], axis=1)


def _noise_like(rest: Floats) -> DrawRows:
    count, length = rest.shape
    levels = rest.mean(axis=1, keepdims=True)
    rest = rest - levels
    # Short pieces of a walk look stationary, so anything persistent is modelled by its steps.
    walks = np.sum(rest[:, 1:] * rest[:, :-1]) > 0.7 * np.sum(rest**2)
    modelled = np.diff(rest, axis=1) if walks else rest
    weights = np.append(1, -burg(modelled, min(length // 6, 12)))
    lead_in, size = min(4 * length, 200), rest.std()

    def draw(rng: np.random.Generator) -> Floats:
        noise = lfilter([1], weights, rng.standard_normal((count, lead_in + length)))[:, lead_in:]
        noise = noise.cumsum(axis=1) if walks else noise
        noise -= noise.mean(axis=1, keepdims=True)
        return np.asarray(
            noise * size / noise.std() + levels.std() * rng.standard_normal((count, 1))
        )

    return draw
