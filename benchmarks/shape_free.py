"""Series in which no shape recurs."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import zoom
from scipy.signal import lfilter


def _autoregressive(noise, *weights):
    return lfilter([1], [1, *-np.array(weights)], noise)


def _pink(count, rng):
    spectrum = np.fft.rfft(rng.standard_normal(2 * count))
    return np.fft.irfft(spectrum / np.sqrt(np.arange(1, len(spectrum) + 1)))[:count]


def _garch(noise):
    out, variance = np.empty(len(noise)), 1.0
    for step, shock in enumerate(noise):
        out[step] = shock * np.sqrt(variance)
        variance = 0.02 + 0.1 * out[step] ** 2 + 0.88 * variance
    return out


def _resonant(noise, rng):
    radius, angle = rng.uniform(0.9, 0.99), 2 * np.pi / rng.uniform(10, 80)
    return _autoregressive(noise, 2 * radius * np.cos(angle), -(radius**2))


def _ramp(noise):
    return np.linspace(0, 1, len(noise))


def _switching(noise, rng, levels=2):
    """Memoryless: at every step, a new level is as likely as at any other."""
    spells = np.cumsum(rng.random(len(noise)) < 1 / rng.uniform(8, 80))
    return spells % 2.0 if levels == 2 else 1.0 * rng.integers(levels, size=len(noise))[spells]


def _two_regimes(noise, rng):
    cut = rng.integers(len(noise) // 4, 3 * len(noise) // 4)
    later = rng.uniform(0.3, 3) * _autoregressive(noise[cut:], rng.uniform(0.9, 0.99))
    return np.append(noise[:cut], rng.uniform(0, 10) + later)


def _upsampled(noise, rng):
    return np.interp(np.arange(len(noise)) / rng.uniform(2, 12), range(len(noise)), noise)


def _bridged(noise, rng):
    known = np.ones(len(noise), dtype=bool)
    for first in rng.integers(len(noise), size=len(noise) // 80):
        known[first : first + rng.integers(3, 40)] = False
    return np.interp(range(len(noise)), np.flatnonzero(known), noise[known]).round(4)


def _rolling(noise, rng, width=None):
    return sliding_window_view(noise, width or rng.integers(8, 60))


def _queue(noise):
    walk = (noise - 0.1).cumsum()
    return walk - np.minimum.accumulate(walk)


def _double_well(noise):
    out = np.ones(len(noise))
    for step in range(1, len(noise)):
        out[step] = out[step - 1] + 0.1 * (out[step - 1] - out[step - 1] ** 3) + 0.2 * noise[step]
    return out


def _with_resets(noise, rng):
    total = np.cumsum(abs(noise))
    return total - np.maximum.accumulate(total * (rng.random(len(noise)) < 0.02))


def _sparse(noise, rng):
    return (rng.random(len(noise)) < rng.uniform(0.02, 0.15)) * np.exp(noise).round()


def _smoothed(noise, width=30):
    return np.convolve(noise, np.hanning(width), "valid")


def _jittered(values, rng):
    return values + 0.02 * rng.standard_normal(len(values))


# Each makes a shape-free series from standard normal noise `e` and a generator.
SHAPE_FREE = {
    "white noise": lambda e, rng: e,
    "pink noise": lambda e, rng: _pink(len(e), rng),
    "random walk": lambda e, rng: e.cumsum(),
    "walk with drift": lambda e, rng: (e + rng.uniform(0.03, 0.3)).cumsum(),
    "heavy-tailed walk": lambda e, rng: rng.standard_t(rng.uniform(1.5, 3), len(e)).cumsum(),
    "heavy-tailed noise": lambda e, rng: rng.standard_t(2.5, len(e)),
    "walk under noise": lambda e, rng: e.cumsum() + 4 * rng.standard_normal(len(e)),
    "geometric walk": lambda e, rng: np.exp((0.02 * e + 0.001).cumsum()),
    "resonant AR": _resonant,
    "smoothed noise": lambda e, rng: np.convolve(e, np.hanning(rng.integers(10, 60)), "valid"),
    "GARCH": lambda e, rng: _garch(e),
    "GARCH walk": lambda e, rng: _garch(e).cumsum(),
    "skewed": lambda e, rng: np.exp(_autoregressive(e, 0.95) * rng.uniform(0.15, 0.4)),
    "skewed shocks": lambda e, rng: _autoregressive(rng.exponential(size=len(e)) ** 2, 0.9),
    "quantised": lambda e, rng: np.round(_autoregressive(e, 0.95) / rng.uniform(1, 5)),
    "quantised walk": lambda e, rng: np.round(e.cumsum() / rng.uniform(1, 5)),
    "counts": lambda e, rng: rng.poisson(rng.uniform(0.2, 3), len(e)).astype(float),
    "trending": lambda e, rng: _autoregressive(e, 0.6) + rng.uniform(5, 60) * _ramp(e),
    "curved trend": lambda e, rng: e + rng.uniform(5, 60) * _ramp(e) ** 3,
    "growing variance": lambda e, rng: _autoregressive(e * (0.2 + 3 * _ramp(e)), 0.8),
    "running total": lambda e, rng: 1.0 * rng.poisson(rng.uniform(0.1, 5), len(e)).cumsum(),
    "total of rare amounts": lambda e, rng: _sparse(e, rng).cumsum(),
    "total with resets": _with_resets,
    "sparse sales": _sparse,
    "on and off": _switching,
    "on and off, with noise": lambda e, rng: _switching(e, rng) + rng.uniform(0.01, 0.2) * e,
    "five levels": lambda e, rng: _switching(e, rng, 5) + 0.05 * e,
    "two regimes": _two_regimes,
    "upsampled": _upsampled,
    "upsampled by a spline": lambda e, rng: zoom(e[:600], rng.integers(3, 9)),
    "held": lambda e, rng: e[np.arange(len(e)) // rng.integers(2, 15)],
    "held counts": lambda e, rng: np.repeat(rng.poisson(1, 500) * 1.0, rng.integers(3, 9)),
    "bridged gaps": _bridged,
    "rolling quantile": lambda e, rng: np.quantile(_rolling(e, rng), rng.uniform(0.5, 0.95), 1),
    "rolling maximum": lambda e, rng: _rolling(e, rng).max(axis=1),
    "rolling deviation": lambda e, rng: _rolling(e, rng).std(axis=1),
    "21-day volatility": lambda e, rng: _rolling(rng.standard_t(3, len(e)), rng, 21).std(axis=1),
    "average of a heavy-tailed walk": lambda e, rng: _rolling(
        rng.standard_t(2, len(e)).cumsum(), rng
    ).mean(axis=1),
    "clipped": lambda e, rng: _autoregressive(e, 0.97).clip(0, rng.uniform(3, 9)),
    "queue": lambda e, rng: _queue(e),
    "double well": lambda e, rng: _double_well(e),
    "spikes on a walk": lambda e, rng: 0.1 * e.cumsum() + 20 * (rng.random(len(e)) < 0.01),
    "upsampled and rounded": lambda e, rng: _upsampled(e, rng).round(1),
    "upsampled with jitter": lambda e, rng: _jittered(_upsampled(e, rng), rng),
    "upsampled by pchip": lambda e, rng: PchipInterpolator(range(len(e)), e)(np.arange(len(e)) / 8),
    "drawdown": lambda e, rng: e.cumsum() - np.maximum.accumulate(e.cumsum()),
    "wind direction": lambda e, rng: 25 * e.cumsum() % 360,
    "weighted volatility": lambda e, rng: np.sqrt(
        _autoregressive(rng.standard_t(3, len(e)) ** 2, 0.9)
    ),
    "square of smoothed noise": lambda e, rng: _smoothed(e) ** 2,
    "on and off through a lag": lambda e, rng: _jittered(
        0.2 * _autoregressive(_switching(e, rng), 0.8), rng
    ),
}


def shuffled_increments(values):
    """The kind that has a real series' moves in random order."""
    return lambda e, rng: rng.permutation(np.diff(values))[: len(e)].cumsum()
