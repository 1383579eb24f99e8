"""Dated collections whose series lack values in many ways. Each is (series, weeks)."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

WEEKS = 156


def _smooth(rng, count):
    curves = gaussian_filter1d(rng.standard_normal((count, WEEKS)), 4, axis=1)
    return curves / curves.std(axis=1, keepdims=True)


def _bumps(peaks):
    apart = (np.arange(WEEKS) - np.asarray(peaks)[:, None] + 26) % 52 - 26
    return np.exp(-0.5 * (apart / 4) ** 2)


def _noise(rng, labels):
    return rng.standard_normal((len(labels), WEEKS))


def seasons(rng, labels):
    peaks = rng.uniform(0, 52) + np.arange(labels.max() + 1) * 52 / (labels.max() + 1)
    return rng.poisson(rng.uniform(8, 40, (len(labels), 1)) * (1 + 3 * _bumps(peaks)[labels])) * 1.0


def curves(rng, labels):
    return _smooth(rng, labels.max() + 1)[labels] + 0.5 * _noise(rng, labels)


def clean_curves(rng, labels):
    return _smooth(rng, labels.max() + 1)[labels] + 0.1 * _noise(rng, labels)


def sectors(rng, labels):
    market, *own = rng.standard_normal((labels.max() + 2, WEEKS))
    return 0.7 * market + np.array(own)[labels] + _noise(rng, labels)


def growth(rng, labels):
    return 3 * np.linspace(0, 1, WEEKS) ** 2 + 0.8 * curves(rng, labels)


def white(rng, labels):
    return _noise(rng, labels)


def walks(rng, labels):
    return _noise(rng, labels).cumsum(axis=1)


def counts(rng, labels):
    return rng.poisson(rng.uniform(3, 30, (len(labels), 1)), (len(labels), WEEKS)) * 1.0


def _between(first, end):
    return (np.arange(WEEKS) >= first[:, None]) & (np.arange(WEEKS) < end[:, None])


def launches(rng, count):
    cohort = rng.integers(4, size=count)
    return _between(26 * cohort, np.full(count, WEEKS)), cohort


def half_late(rng, count):
    cohort = rng.integers(2, size=count)
    return _between(100 * cohort, np.full(count, WEEKS)), cohort


def in_and_out(rng, count):
    """A third ends before another third begins."""
    cohort = rng.integers(3, size=count)
    return _between(np.array([0, 0, 84])[cohort], np.array([WEEKS, 72, WEEKS])[cohort]), cohort


def lifetimes(rng, count):
    first = rng.integers(0, 96, count)
    return _between(first, first + 60), first // 32


def dropouts(rng, count):
    cohort = rng.integers(2, size=count)
    return rng.random((count, WEEKS)) >= 0.4 * cohort[:, None], cohort


def outages(rng, count):
    cohort = rng.integers(3, size=count)
    return ~_between(20 + 40 * cohort, 55 + 40 * cohort), cohort


# These were written after the method was frozen.


def promotions(rng, labels):
    weeks = rng.random((labels.max() + 1, WEEKS)) < 0.08
    return rng.gamma(8, rng.uniform(1, 20, (len(labels), 1)) * (1 + 2 * weeks[labels]))


def regions(rng, labels):
    shocks = rng.standard_t(4, (labels.max() + 1, WEEKS))[labels] + 0.8 * _noise(rng, labels)
    return lfilter([1], [1, -0.7], shocks) * rng.uniform(0.1, 10, (len(labels), 1))


def turning_points(rng, labels):
    turns = np.linspace(30, 125, labels.max() + 1)[labels] + rng.normal(0, 3, len(labels))
    return -np.abs(np.arange(WEEKS) - turns[:, None]) + 4 * _noise(rng, labels)


def heavy_tails(rng, labels):
    return rng.standard_t(2.5, (len(labels), WEEKS))


def persistent(rng, labels):
    return lfilter([1], [1, -0.9], _noise(rng, labels))


def one_market(rng, labels):
    betas, noise = rng.uniform(0.4, 1.6, (2, len(labels), 1))
    return betas * rng.standard_normal(WEEKS) + noise * _noise(rng, labels)


def any_span(rng, count):
    first = rng.integers(0, 90, count)
    return _between(first, rng.integers(first + 50, WEEKS + 25)), first // 30


def closed_seasons(rng, count):
    cohort = rng.integers(4, size=count)
    return np.arange(WEEKS) % 52 // 13 != cohort[:, None], cohort


def late_and_patchy(rng, count):
    cohort = rng.integers(2, size=count)
    known = rng.random((count, WEEKS)) >= 0.25 * cohort[:, None]
    return known & _between(70 * cohort, np.full(count, WEEKS)), cohort


# Kinds with groups, kinds without, and ways of lacking values.
SUITES = {
    "Written after the method was frozen": (
        (promotions, regions, turning_points),
        (heavy_tails, persistent, one_market, promotions),
        (any_span, closed_seasons, late_and_patchy),
    ),
    "Used in development": (
        (seasons, curves, clean_curves, sectors, growth),
        (white, walks, counts, seasons, clean_curves, growth),
        (launches, half_late, in_and_out, lifetimes, dropouts, outages),
    ),
}
