"""Dated collections whose series lack values in many ways. Each is (series, weeks)."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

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


def complete(_rng, count):
    return np.ones((count, WEEKS), bool), np.arange(count) % 7


GROUPED = (seasons, curves, clean_curves, sectors, growth)
ONE_GROUP = (white, walks, counts, seasons, clean_curves, growth)
PATTERNS = (complete, launches, half_late, in_and_out, lifetimes, dropouts, outages)
