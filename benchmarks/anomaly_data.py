"""Series with nothing unusual in them, and incidents to plant."""

import numpy as np
from scipy.signal import lfilter


def _phases(e, rng, jitter=0.0):
    """With a period that is seldom a whole number of steps."""
    period = np.exp(rng.uniform(np.log(12), np.log(len(e) / 8)))
    period = round(period) if rng.random() < 0.3 else period
    lasts = period * (1 + jitter * rng.standard_normal(int(len(e) / period) + 20))
    return np.interp(np.arange(len(e)), lasts.cumsum() - lasts[0], range(len(lasts))) + rng.random()


def _cycles(shape, jitter=0.0):
    return lambda e, rng: shape(_phases(e, rng, jitter) % 1) + rng.choice([0, 0.02, 0.1, 0.3]) * e


def _sine(phase):
    return np.sin(2 * np.pi * phase)


def _bump(phase, middle, width):
    return np.exp(-(((phase - middle) / width) ** 2))


def _heartbeat(phase):
    return 0.2 * _bump(phase, 0.2, 0.05) + 2 * _bump(phase, 0.4, 0.02) + _bump(phase, 0.7, 0.08) / 2


def _weeks(e, rng):
    hours = np.arange(len(e))
    busy = _bump(hours % 24, 13, 5) * np.where(hours // 24 % 7 < 5, 1, rng.uniform(0.2, 0.7))
    return (0.3 + busy) * (1 + 0.05 * e)


def _harmonics(e, rng):
    phases = _phases(e, rng)
    return sum(rng.normal() / k * _sine(k * phases + rng.random()) for k in range(1, 6)) + 0.1 * e


# Each makes a series from standard normal noise `e` and a generator.
ORDINARY = {
    "white noise": lambda e, rng: e,
    "uniform noise": lambda e, rng: rng.random(len(e)),
    "skewed noise": lambda e, rng: rng.exponential(size=len(e)),
    "counts": lambda e, rng: 1.0 * rng.poisson(rng.choice([0.05, 0.5, 5]), len(e)),
    "autoregression": lambda e, rng: lfilter([1], [1, -rng.uniform(0.5, 0.99)], e),
    "random walk": lambda e, rng: e.cumsum(),
    "walk with drift": lambda e, rng: (e + rng.uniform(0.03, 0.3)).cumsum(),
    "sine": _cycles(_sine),
    "sawtooth": _cycles(lambda phase: phase),
    "square wave": _cycles(lambda phase: 1.0 * (phase < 0.4)),
    "pulses": _cycles(lambda phase: _bump(phase, 0.5, 0.03)),
    "uneven heartbeat": _cycles(_heartbeat, 0.03),
    "days and weeks": _weeks,
    "sine on a trend": lambda e, rng: _cycles(_sine)(e, rng) + np.linspace(0, 10, len(e)),
    "Laplace noise": lambda e, rng: rng.laplace(size=len(e)),
    "coin flips": lambda e, rng: 1.0 * (e > rng.uniform(0, 1.5)),
    "moving average": lambda e, rng: np.convolve(e, np.ones(rng.integers(3, 30)), "valid"),
    "walk of unit steps": lambda e, rng: np.sign(e).cumsum(),
    "walk under noise": lambda e, rng: e.cumsum() + 2 * rng.standard_normal(len(e)),
    "triangle wave": _cycles(lambda phase: abs(phase - 0.5) * 4),
    "five harmonics": _harmonics,
    "two sines": lambda e, rng: _sine(_phases(e, rng)) + _cycles(_sine)(e, rng) / 2,
    "uneven sine": _cycles(_sine, 0.05),
    "charging and discharging": _cycles(
        lambda phase: np.exp(-8 * (phase % 0.5)) * np.sign(phase - 0.5)
    ),
    "rounded sine": lambda e, rng: np.round(10 * _cycles(_sine)(e, rng)),
    "periodic counts": lambda e, rng: 1.0 * rng.poisson(20 + 15 * _sine(_phases(e, rng))),
}
# These were first run after the method was frozen.
ORDINARY_UNSEEN = {
    "binomial counts": lambda e, rng: 1.0 * rng.binomial(20, rng.uniform(0.1, 0.5), len(e)),
    "gamma noise": lambda e, rng: rng.gamma(3, size=len(e)),
    "second-order autoregression": lambda e, rng: lfilter([1], [1, -1.2, 0.5], e),
    "walk of uniform steps": lambda e, rng: rng.uniform(-1, 1, len(e)).cumsum(),
    "prices": lambda e, rng: (100 * np.exp(0.01 * e.cumsum())).round(2),
    "sine on a walk": lambda e, rng: _sine(_phases(e, rng)) + 0.05 * e.cumsum(),
    "sine in slow noise": lambda e, rng: _sine(_phases(e, rng)) + lfilter([0.1], [1, -0.8], e),
    "rectified sine": _cycles(lambda phase: np.maximum(_sine(phase), 0)),
    "staircase": _cycles(lambda phase: np.floor(4 * phase)),
    "two humps": _cycles(lambda phase: _bump(phase, 0.3, 0.07) + _bump(phase, 0.7, 0.12), 0.02),
    "swelling sine": lambda e, rng: _sine(_phases(e, rng)) * np.linspace(1, 2, len(e)) + 0.1 * e,
    "damped ringing": _cycles(lambda phase: np.exp(-5 * phase) * _sine(3 * phase)),
}


def _along(cycle):
    return np.linspace(0, 1, len(cycle))


def _joined(new, cycle):
    """Tilted to meet its neighbours, so that no jump gives it away."""
    return new + np.linspace(cycle[0] - new[0], cycle[-1] - new[-1], len(cycle))


# Each distorts one cycle of a series with this standard deviation.
DISTORTIONS = {
    "reversed": lambda cycle, spread, rng: _joined(cycle[::-1], cycle),
    "flattened": lambda cycle, spread, rng: _joined(0 * cycle, cycle),
    "halved": lambda cycle, spread, rng: (cycle + cycle.mean()) / 2,
    "noisy": lambda cycle, spread, rng: cycle + rng.normal(0, 0.3 * spread, len(cycle)),
    "warped": lambda cycle, spread, rng: np.interp(_along(cycle) ** 2, _along(cycle), cycle),
    "with a bump": lambda cycle, spread, rng: cycle + 1.2 * spread * _bump(_along(cycle), 0.5, 0.1),
}
DISTORTIONS_UNSEEN = {
    "inverted": lambda cycle, spread, rng: _joined(-cycle, cycle),
    "enlarged": lambda cycle, spread, rng: 1.8 * cycle - 0.8 * cycle.mean(),
    "twice as fast": lambda cycle, spread, rng: np.tile(cycle, 2)[::2],
    "shifted": lambda cycle, spread, rng: _joined(np.roll(cycle, len(cycle) // 3), cycle),
    "raised": lambda cycle, spread, rng: cycle + spread * np.sin(np.pi * _along(cycle)) ** 0.5,
    "clipped": lambda cycle, spread, rng: np.minimum(cycle, np.median(cycle)),
}
