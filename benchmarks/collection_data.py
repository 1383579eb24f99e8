"""Collections that are a single group, and collections with planted groups."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from scipy.stats import zscore


def _noise(rng, count, length):
    return rng.standard_normal((count, length))


def _walks(rng, count, length):
    return _noise(rng, count, length).cumsum(axis=1)


def _shape(rng, length):
    return zscore(np.convolve(rng.standard_normal(length), np.hanning(length // 4), "same"))


def _one_shape(rng, count, length):
    return _shape(rng, length) + rng.uniform(0.1, 1) * _noise(rng, count, length)


def _sparse_sales(rng, count, length):
    sells = rng.random((count, length)) < rng.uniform(2, 6) / length
    return sells * np.ceil(rng.gamma(2, 6, sells.shape))


def _counts(rng, count, length):
    return rng.poisson(rng.lognormal(-0.5, 1, (count, 1)), (count, length)) * 1.0


def _on_off(rng, count, length):
    switches = rng.random((count, length)) < rng.uniform(2, 8) / length
    return (switches.cumsum(axis=1) + rng.integers(2, size=(count, 1))) % 2 * 1.0


def _shuffled_returns(rng, count, length):
    """Prices whose returns have heavy tails and a volatility of each series' own."""
    returns = rng.standard_t(3, (count, length)) * rng.lognormal(-4, 0.5, (count, 1))
    return np.exp(returns.cumsum(axis=1))


def _continuum(shape):
    """`shape` is given the time, and two numbers for each series. All run from 0 to 1."""

    def make(rng, count, length):
        rows = shape(np.arange(length) / length, *rng.random((2, count, 1)))
        return rows + rng.uniform(0.03, 0.4) * rows.std() * _noise(rng, count, length)

    return make


def _peak(offset, width):
    return np.exp(-0.5 * (offset / width) ** 2)


def _whole_hours(rng, count, _length):
    offset = np.arange(24) - rng.integers(24, size=(count, 1))
    return _peak(offset, 2) + 0.15 * _noise(rng, count, 24)


def _mix(rng, count, length):
    first, second = _shape(rng, length), _shape(rng, length)
    return _continuum(lambda _t, u, _v: u * first + (1 - u) * second)(rng, count, length)


ONE_GROUP = {
    "white noise": _noise,
    "random walks": _walks,
    "normalised walks": lambda *size: zscore(_walks(*size), axis=1),
    "walks with drift": lambda *size: (_noise(*size) + 0.2).cumsum(axis=1),
    "autoregressive": lambda *size: lfilter([1], [1, -0.7], _noise(*size)),
    "one shape plus noise": _one_shape,
    "one shape plus walks": lambda *size: _one_shape(*size) + 0.1 * _walks(*size),
    "smoothed noise": lambda *size: gaussian_filter1d(_noise(*size), size[2] / 10, axis=1),
    "skewed noise": lambda *size: np.exp(_noise(*size)),
    "heavy-tailed noise": lambda rng, *size: rng.standard_t(2, size),
    "sparse sales": _sparse_sales,
    "counts at many rates": _counts,
    "counters": lambda *size: _counts(*size).cumsum(axis=1),
    "on and off": _on_off,
    "heavy-tailed prices": _shuffled_returns,
    "a peak at any time": _continuum(lambda t, u, _: _peak(t - 0.1 - 0.8 * u, 0.04)),
    "a peak at any time, wrapped": _continuum(lambda t, u, _: _peak((t - u) % 1 - 0.5, 0.08)),
    "a peak at any whole hour": _whole_hours,
    "a sine at any phase": _continuum(lambda t, u, _: np.sin(2 * np.pi * (2 * t + u))),
    "a sine of any frequency": _continuum(lambda t, u, _: np.sin(2 * np.pi * t * (1 + 3 * u))),
    "a step at any time": _continuum(lambda t, u, _: 1.0 * (t > 0.1 + 0.8 * u)),
    "a peak of any width": _continuum(lambda t, u, _: _peak(t - 0.5, 0.03 + 0.2 * u)),
    "any slope": _continuum(lambda t, u, _: (2 * u - 1) * (t - 0.5)),
    "any mix of two shapes": _mix,
    "a peak of any time and width": _continuum(
        lambda t, u, v: _peak(t - 0.2 - 0.6 * u, 0.03 + 0.1 * v)
    ),
    "a decay at any rate": _continuum(lambda t, u, _: np.exp(-t * 30**u)),
    "two peaks in any ratio": _continuum(
        lambda t, u, _: u * _peak(t - 0.3, 0.06) + (1 - u) * _peak(t - 0.75, 0.06)
    ),
    "on for any time": _continuum(lambda t, u, v: 1.0 * (abs(t - 0.4 - 0.2 * v) < 0.05 + 0.3 * u)),
    "a dip of skewed depth": _continuum(lambda t, u, _: t + np.log(u) / 3 * _peak(t - 0.7, 0.1)),
}


def planted_groups(rng, count, length, k, noise):
    """Smooth random shapes of unit variance, plus white noise. With each series' group."""
    labels = np.arange(count) % k
    shapes = np.array([_shape(rng, length) for _ in range(k)])
    return shapes[labels] + noise * _noise(rng, count, length), labels
