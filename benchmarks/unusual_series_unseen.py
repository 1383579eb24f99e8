"""Kinds of collection without an odd member, which played no part in the verdict's design."""

import numpy as np
from scipy.signal import lfilter


def _rain_gauges(rng, count, length):
    """Stations that share their wet days, more or less."""
    wetness = rng.standard_normal(length) + 0.6 * rng.standard_normal((count, length))
    return np.round(np.maximum(wetness - 0.3, 0) ** 1.5 * rng.lognormal(2, 0.3, (count, 1)), 1)


def _call_centre_days(rng, count, length):
    hours = np.linspace(0, 1, length)
    busy = 0.05 + np.sin(np.pi * hours) ** 2 * (1 + 0.3 * np.cos(6 * np.pi * hours))
    weekday = np.array([1.3, 1.1, 1, 1, 0.9, 0.4, 0.3])[np.arange(count) % 7, None]
    return rng.poisson(60 * busy * weekday * rng.lognormal(0, 0.08, (count, 1))) * 1.0


def _article_views(rng, count, length):
    fading = (1 + np.arange(length)) ** -rng.normal(1, 0.2, (count, 1))
    mean = rng.lognormal(7, 1.2, (count, 1)) * fading
    return rng.poisson(mean * rng.gamma(10, 0.1, mean.shape)) * 1.0


def _hammer_tests(rng, count, length):
    """Parts that ring, each at nearly the same pitch."""
    time = np.linspace(0, 1, length)
    pitch, damping, force = rng.lognormal([3.3, 1, 0], [0.04, 0.2, 0.25], (count, 3)).T[..., None]
    return force * np.exp(-damping * time) * np.sin(pitch * time) + rng.normal(
        0, 0.02, (count, length)
    )


def _response_times(rng, count, length):
    load = lfilter([0.2], [1, -0.8], rng.standard_normal((count, length)))
    return np.round(
        rng.lognormal(4, 0.5, (count, 1)) * np.exp(load + rng.gumbel(0, 0.2, load.shape))
    )


def _bank_balances(rng, count, length):
    pay = 15 * ((np.arange(length) + rng.integers(15, size=(count, 1))) % 15 == 0)
    balance = rng.gamma(3, 8, (count, 1)) + (pay - rng.exponential(1, pay.shape)).cumsum(axis=1)
    return balance * rng.lognormal(4, 0.5, (count, 1))


def _fridges(rng, count, length):
    cycles = np.arange(length) / rng.normal(12, 1.5, (count, 1)) + rng.random((count, 1))
    degrees = rng.normal(3, 0.7, (count, 1)) + 2 * (cycles % 1) + rng.normal(0, 0.15, cycles.shape)
    return np.round(degrees, 1)


def _outbreaks(rng, count, length):
    time = (np.linspace(0, 1, length) - rng.normal(0.45, 0.08, (count, 1))) / 0.08
    mean = rng.lognormal(4, 1, (count, 1)) / np.cosh(time * rng.lognormal(0, 0.2, (count, 1)))
    return rng.negative_binomial(15, 15 / (15.5 + mean)) * 1.0


NEVER_TUNED = {
    "rain gauges": _rain_gauges,
    "call centre days": _call_centre_days,
    "article views": _article_views,
    "hammer tests": _hammer_tests,
    "response times": _response_times,
    "bank balances": _bank_balances,
    "fridges": _fridges,
    "outbreaks": _outbreaks,
}
