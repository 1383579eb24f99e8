"""Kinds of shape-free series that were written after the method was frozen."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, ndtri


def _wander(noise, memory):
    """First-order autoregression whose variance settles at one."""
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise)


def _latent(e, rng, low=0.9, high=0.995):
    return _wander(rng.standard_normal(len(e)), rng.uniform(low, high))


def _spells(e, rng, mean):
    """The number of the spell each step is in; the lengths are geometric."""
    return np.cumsum(rng.random(len(e)) < 1 / mean)


def _tail_latency(e, rng):
    requests = rng.integers(1, 10) * 100
    rank = rng.beta(0.99 * requests, 0.01 * requests + 1, len(e))  # the 99th percentile
    load = np.exp(rng.uniform(0.05, 0.3) * _wander(e, rng.uniform(0.9, 0.99)))
    return rng.uniform(10, 200) * load * np.exp(rng.uniform(0.4, 1) * ndtri(rank))


def _cpu_load(e, rng):
    demand = rng.uniform(0.5, 1.2) * _wander(e, rng.uniform(0.8, 0.99))
    blips = rng.uniform(0.1, 0.5) * rng.standard_t(4, len(e))
    return (100 * expit(rng.uniform(-2.5, 0.5) + demand + blips)).round(1)


def _conversion_rate(e, rng):
    visits = 1 + rng.poisson(rng.uniform(20, 400) * np.exp(0.5 * _wander(e, 0.98)))
    return rng.binomial(visits, expit(rng.uniform(-4, -2) + 0.2 * _latent(e, rng))) / visits


def _open_sessions(e, rng):
    level, stay = rng.uniform(5, 200), rng.uniform(0.8, 0.98)
    out = rng.poisson(level * (1 - stay), len(e))
    out[0] = rng.poisson(level)
    for step in range(1, len(e)):
        out[step] += rng.binomial(out[step - 1], stay)
    return out.astype(float)


def _page_views(e, rng):
    interest = rng.uniform(0.2, 0.6) * _wander(e, 0.995) + 0.25 * _latent(e, rng, 0.4, 0.8)
    mean, dispersion = rng.uniform(20, 2000) * np.exp(interest), rng.uniform(4, 30)
    return 1.0 * rng.negative_binomial(dispersion, dispersion / (dispersion + mean))


def _rainfall(e, rng):
    wetness = np.maximum(_wander(e, rng.uniform(0.3, 0.8)) - rng.uniform(0.1, 0.9), 0)
    return (rng.uniform(3, 10) * wetness**1.3 * rng.gamma(3, 1 / 3, len(e))).round(1)


def _wind_speed(e, rng):
    memory = rng.uniform(0.85, 0.98)
    east = _wander(e, memory) + rng.uniform(0, 1)
    speed = rng.uniform(2, 5) * np.hypot(east, _latent(e, rng, memory, memory))
    return (speed * rng.lognormal(0, rng.uniform(0.03, 0.15), len(e))).round(1)


def _cloud_cover(e, rng):
    sky = _wander(e, rng.uniform(0.75, 0.96)) + 0.25 * rng.standard_normal(len(e))
    return (rng.uniform(3, 6) + rng.uniform(3, 5) * sky).round().clip(0, 8)


def _trade_prices(e, rng):
    middle = rng.uniform(2000, 20000) + rng.uniform(0.1, 0.8) * e.cumsum()
    buying = _latent(e, rng, 0.1, 0.6) > 0
    return (np.floor(middle) + buying) / 100


def _short_rate(e, rng):
    usual, pull, size = rng.uniform(1, 5), rng.uniform(0.001, 0.01), rng.uniform(0.02, 0.06)
    out = np.full(len(e), usual * rng.uniform(0.5, 1.5))
    for step in range(1, len(e)):
        last = out[step - 1]
        out[step] = abs(last + pull * (usual - last) + size * np.sqrt(last) * e[step])
    return out.round(3)


def _relative_strength(e, rng):
    moves = pd.Series(e * np.exp(0.3 * _latent(e, rng)))
    weight = 1 / rng.integers(7, 29)
    gains = moves.clip(lower=0).ewm(alpha=weight).mean()
    return (100 * gains / moves.abs().ewm(alpha=weight).mean()).to_numpy()[50:]


def _rolling_correlation(e, rng):
    link, width = rng.uniform(-0.3, 0.8), int(rng.integers(20, 120))
    other = link * e + np.sqrt(1 - link**2) * rng.standard_normal(len(e))
    return pd.Series(e).rolling(width).corr(pd.Series(other)).to_numpy()[width:]


def _running_average(e, rng):
    orders = rng.uniform(20, 100) * np.exp(rng.uniform(0.4, 1) * e + 0.1 * _latent(e, rng))
    return orders.cumsum() / np.arange(1, len(e) + 1)


def _sales_rank(e, rng):
    rivals = rng.normal(0, 1.5, rng.integers(50, 2000))
    score = rng.uniform(0, 2) + 0.6 * _wander(e, rng.uniform(0.95, 0.995))
    score += rng.uniform(0.05, 0.3) * rng.standard_normal(len(e))
    return 1.0 + len(rivals) - np.searchsorted(np.sort(rivals), score)


def _shelf_price(e, rng):
    changes = rng.random(len(e)) < 1 / rng.uniform(10, 60)
    moves = changes * (rng.uniform(0, 0.01) + rng.uniform(0.02, 0.07) * e)
    return (rng.uniform(5, 200) * np.exp(moves.cumsum())).round(2)


def _deadband(e, rng):
    out = rng.uniform(10, 80) + _wander(e, rng.uniform(0.97, 0.998))
    band = rng.uniform(0.1, 0.5)
    for step in range(1, len(e)):
        if abs(out[step] - out[step - 1]) < band:
            out[step] = out[step - 1]
    return out


def _zero_dropouts(e, rng):
    reading = rng.uniform(5, 30) + _wander(e, rng.uniform(0.9, 0.995))
    spells = _spells(e, rng, rng.uniform(2, 20))
    lost = rng.random(spells[-1] + 1) < rng.uniform(0.02, 0.12)
    return np.where(lost[spells], 0, reading).round(2)


def _signal_strength(e, rng):
    memory = rng.uniform(0.2, 0.9)
    fading = np.hypot(_wander(e, memory) + rng.uniform(0, 3), _latent(e, rng, memory, memory))
    shadow = rng.uniform(2, 7) * _latent(e, rng, 0.97, 0.998)
    return (rng.uniform(-90, -55) + shadow + 20 * np.log10(fading)).round()


def _gyro_heading(e, rng):
    bias = rng.uniform(0.1, 1) * _latent(e, rng, 0.99, 0.999)
    return 0.01 * (e + bias + rng.normal(0, 0.1)).cumsum()


def _disk_usage(e, rng):
    writes = rng.lognormal(0, rng.uniform(0.5, 1.2), len(e)) * np.exp(0.5 * _wander(e, 0.97))
    chance = rng.uniform(0.005, 0.05)
    freed = rng.lognormal(0, 1, len(e)) * rng.uniform(0.2, 0.7) / chance
    used = (writes - freed * (rng.random(len(e)) < chance)).cumsum()
    return used - used.min() + rng.uniform(1000, 20000)


def _subscribers(e, rng):
    spells = _spells(e, rng, rng.uniform(100, 500))
    growth = rng.normal(0.0005, 0.001, spells[-1] + 1)[spells]
    moves = growth + rng.uniform(0.0005, 0.003) * e
    return (rng.uniform(2e3, 1e5) * np.exp(moves.cumsum())).round()


def _meter_differences(e, rng):
    use = rng.uniform(0.5, 8) * np.exp(rng.uniform(0.1, 0.5) * _wander(e, rng.uniform(0.8, 0.99)))
    meter = np.floor(use.cumsum())
    fresh = rng.random(len(e)) > rng.uniform(0.01, 0.1)
    return np.diff(np.maximum.accumulate(meter * fresh))


def _percent_change(e, rng):
    level = rng.uniform(0.05, 0.3) * _wander(e, 0.98)
    sales = np.exp(level + rng.uniform(0.05, 0.4) * rng.standard_normal(len(e)))
    return 100 * (sales[1:] / sales[:-1] - 1)


def _interleaved_sensors(e, rng):
    count = rng.integers(2, 5)
    source = rng.choice(count, len(e), p=rng.dirichlet(np.full(count, 3)))
    offsets, errors = rng.normal(0, 1.5, count), rng.uniform(0.03, 0.3, count)
    truth = 20 + _wander(e, rng.uniform(0.97, 0.998))
    return truth + rng.normal(offsets[source], errors[source])


def _vibration(e, rng):
    spells = _spells(e, rng, rng.uniform(30, 250))
    strength = rng.lognormal(0, rng.uniform(0.4, 1.1), spells[-1] + 1)[spells]
    return 9.81 + 0.1 * strength * _wander(e, rng.uniform(-0.3, 0.6))


# Each makes a shape-free series from standard normal noise `e` and a generator.
UNSEEN = {
    "tail latency": _tail_latency,
    "cpu load": _cpu_load,
    "conversion rate": _conversion_rate,
    "open sessions": _open_sessions,
    "page views": _page_views,
    "rainfall": _rainfall,
    "wind speed": _wind_speed,
    "cloud cover": _cloud_cover,
    "trade prices": _trade_prices,
    "short rate": _short_rate,
    "relative strength": _relative_strength,
    "rolling correlation": _rolling_correlation,
    "running average": _running_average,
    "sales rank": _sales_rank,
    "shelf price": _shelf_price,
    "deadband": _deadband,
    "zero dropouts": _zero_dropouts,
    "signal strength": _signal_strength,
    "gyro heading": _gyro_heading,
    "disk usage": _disk_usage,
    "subscribers": _subscribers,
    "meter differences": _meter_differences,
    "percent change": _percent_change,
    "interleaved sensors": _interleaved_sensors,
    "vibration": _vibration,
}
