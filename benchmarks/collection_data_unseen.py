"""Kinds of one-group collection that were written after the method was frozen."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit


def _autoregressive(rng, count, length, memory):
    """Stationary noise of unit variance."""
    shocks = rng.standard_normal((count, length + 100))
    return np.sqrt(1 - memory**2) * lfilter([1], [1, -memory], shocks)[:, 100:]


def _bump(time, centre, width):
    return np.exp(-0.5 * ((time - centre) / width) ** 2)


# Continua: a trait varies smoothly between series.


def _cohort_retention(rng, count, length):
    """The share of each cohort still subscribed, with Weibull lifetimes."""
    scale = length * rng.lognormal(-0.7, 0.4, (count, 1))
    power = rng.uniform(0.5, 1.1, (count, 1))
    churn = 1 - np.exp(-np.diff((np.arange(length) / scale) ** power))
    left = [rng.integers(150, 1500, count)]
    for chance in churn.T:
        left.append(rng.binomial(left[-1], 1 - chance))
    return (np.array(left) / left[0]).T


def _drug_levels(rng, count, length):
    """Concentration over the day after one oral dose."""
    hours = np.linspace(0.25, 24, length)
    out = rng.lognormal(np.log(0.15), 0.35, (count, 1))
    into = out + rng.lognormal(0, 0.5, (count, 1))
    level = into / (into - out) * (np.exp(-out * hours) - np.exp(-into * hours))
    level *= rng.lognormal(2, 0.3, (count, 1))
    return level * rng.lognormal(0, 0.12, level.shape) + rng.gamma(2, 0.04, level.shape)


def _product_adoption(rng, count, length):
    """Active users along an S-curve of each product's own midpoint and speed."""
    midpoint = rng.normal(0.5, 0.12, (count, 1))
    speed = rng.lognormal(np.log(11), 0.3, (count, 1))
    users = rng.lognormal(7, 0.8, (count, 1)) * expit(
        speed * (np.linspace(0, 1, length) - midpoint)
    )
    return rng.poisson(users * np.exp(0.05 * _autoregressive(rng, count, length, 0.6))) * 1.0


def _household_meters(rng, count, length):
    """An average day, with morning and evening peaks that follow each home's routine."""
    hours = np.arange(length) * 24 / length
    shift = rng.normal(0, 0.7, (count, 1))
    morning = rng.lognormal(-0.7, 0.4, (count, 1)) * _bump(hours, 7.5 + shift, 1.2)
    supper = 19 + shift + rng.normal(0, 0.6, (count, 1))
    evening = rng.lognormal(0, 0.3, (count, 1)) * _bump(hours, supper, 2)
    load = rng.lognormal(0, 0.4, (count, 1)) * (0.3 + morning + evening)
    return load * np.exp(0.18 * _autoregressive(rng, count, length, 0.4))


def _weekend_shops(rng, count, length):
    """Daily sales in shops that depend more or less on the weekend."""
    days = (np.arange(length) + rng.integers(7)) % 7
    weekend = np.array([-0.4, -0.4, -0.3, -0.2, 0.3, 1, 0.6])[days]
    mean = np.exp(rng.normal(4.5, 0.6, (count, 1)) + rng.normal(0.35, 0.25, (count, 1)) * weekend)
    return rng.poisson(mean * rng.gamma(40, 1 / 40, mean.shape)) * 1.0


def _heating_demand(rng, count, length):
    """Buildings in one town over a year, each heating below a temperature of its own."""
    season = 11 - 10 * np.cos(2 * np.pi * np.arange(length) / length)
    weather = season + 2.5 * _autoregressive(rng, 1, length, 0.5)
    cold = np.maximum(rng.normal(15, 2.5, (count, 1)) - weather, 0)
    demand = rng.lognormal(1.3, 0.4, (count, 1)) + rng.lognormal(0, 0.4, (count, 1)) * cold
    return demand * rng.lognormal(0, 0.12, demand.shape)


def _battery_fade(rng, count, length):
    """Capacity that falls slowly, then faster after a knee."""
    age = np.linspace(0, 1, length)
    knee = rng.normal(0.7, 0.13, (count, 1))
    early = rng.lognormal(np.log(6), 0.25, (count, 1)) * np.sqrt(age)
    late = rng.lognormal(np.log(35), 0.3, (count, 1)) * np.logaddexp(0, 15 * (age - knee)) / 15
    start = rng.normal(100, 1, (count, 1))
    return start - early - late + 0.4 * _autoregressive(rng, count, length, 0.5)


def _market_stocks(rng, count, length):
    """Prices that follow one market, each with a beta of its own."""
    market = rng.normal(0.0004, 0.011, length)
    own = rng.lognormal(np.log(0.011), 0.3, (count, 1)) * rng.standard_t(6, (count, length))
    returns = rng.normal(1, 0.35, (count, 1)) * market + own
    return rng.lognormal(3.5, 0.8, (count, 1)) * np.exp(returns.cumsum(axis=1))


# Others: noise processes, counts, and one shared shape.


def _server_load(rng, count, length):
    """Processor use in percent, with bursts that die away."""
    bursts = (rng.random((count, length)) < 0.04) * rng.exponential(25, (count, length))
    load = rng.uniform(15, 45, (count, 1)) + 4 * _autoregressive(rng, count, length, 0.6)
    return np.clip(load + lfilter([1], [1, -0.6], bursts), 0, 100)


def _queue_lengths(rng, count, length):
    """Jobs waiting at busy desks."""
    arrivals = rng.uniform(3.8, 4.7, count)
    waiting = [np.zeros(count)]
    for _ in range(length + 100):
        change = rng.poisson(arrivals) - rng.poisson(5, count)
        waiting.append(np.maximum(waiting[-1] + change, 0))
    return np.array(waiting[-length:]).T


def _stock_on_hand(rng, count, length):
    """Inventory that sells down, and is refilled when it runs low."""
    demand = rng.lognormal(np.log(8), 0.25, count)
    stock = [rng.integers(20, 121, count)]
    for _ in range(length - 1):
        refilled = stock[-1] + 100 * (stock[-1] < 20)
        stock.append(np.maximum(refilled - rng.negative_binomial(4, 4 / (4 + demand)), 0))
    return np.array(stock, dtype=float).T


def _pain_scores(rng, count, length):
    """Diaries of whole scores from 0 to 10, around each patient's usual level."""
    usual = rng.normal(5, 1.3, (count, 1))
    spells = rng.lognormal(0.1, 0.25, (count, 1)) * _autoregressive(rng, count, length, 0.8)
    return np.clip(np.round(usual + spells + rng.normal(0, 0.7, (count, length))), 0, 10)


def _conversion_rates(rng, count, length):
    """The share of visitors who buy, on pages with more or less traffic."""
    visits = 1 + rng.poisson(rng.lognormal(5, 0.8, (count, 1)), (count, length))
    odds = rng.normal(-3, 0.4, (count, 1)) + 0.15 * _autoregressive(rng, count, length, 0.7)
    return rng.binomial(visits, expit(odds)) / visits


def _chain_promotions(rng, count, length):
    """Stores of any size that share one season and one calendar of promotions."""
    season = 0.2 * np.sin(2 * np.pi * (np.arange(length) / 52 + rng.random()))
    lift = np.zeros(length)
    weeks = rng.choice(length, length // 10, replace=False)
    lift[weeks] = rng.uniform(0.3, 0.8, weeks.size)
    local = 0.12 * _autoregressive(rng, count, length, 0.4)
    return rng.poisson(np.exp(rng.normal(4, 0.7, (count, 1)) + season + lift + local)) * 1.0


def _solar_roofs(rng, count, length):
    """Three days of output from roofs in one town, with shared and local cloud."""
    sun = np.maximum(0.15 - np.cos(6 * np.pi * np.arange(length) / length), 0)
    shared = _autoregressive(rng, 1, length, 0.85)
    clear = expit(1 + shared + 0.7 * _autoregressive(rng, count, length, 0.5))
    return rng.lognormal(1.4, 0.35, (count, 1)) * sun * clear


UNSEEN = {
    "cohort retention": _cohort_retention,
    "drug levels": _drug_levels,
    "product adoption": _product_adoption,
    "household meters": _household_meters,
    "weekend shops": _weekend_shops,
    "heating demand": _heating_demand,
    "battery fade": _battery_fade,
    "market stocks": _market_stocks,
    "server load": _server_load,
    "queue lengths": _queue_lengths,
    "stock on hand": _stock_on_hand,
    "pain scores": _pain_scores,
    "conversion rates": _conversion_rates,
    "chain promotions": _chain_promotions,
    "solar roofs": _solar_roofs,
}
