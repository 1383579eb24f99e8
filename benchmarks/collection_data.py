"""Collections that are a single group."""

import numpy as np
from scipy.signal import lfilter
from scipy.stats import zscore


def _noise(rng, count, length):
    return rng.standard_normal((count, length))


def _walks(rng, count, length):
    return _noise(rng, count, length).cumsum(axis=1)


def _one_shape(rng, count, length):
    shape = zscore(np.convolve(rng.standard_normal(length), np.hanning(length // 4), "same"))
    return shape + rng.uniform(0.1, 1) * _noise(rng, count, length)


ONE_GROUP = {
    "white noise": _noise,
    "random walks": _walks,
    "normalised walks": lambda *size: zscore(_walks(*size), axis=1),
    "walks with drift": lambda *size: (_noise(*size) + 0.2).cumsum(axis=1),
    "autoregressive": lambda *size: lfilter([1], [1, -0.7], _noise(*size)),
    "one shape plus noise": _one_shape,
    "one shape plus walks": lambda *size: _one_shape(*size) + 0.1 * _walks(*size),
}
