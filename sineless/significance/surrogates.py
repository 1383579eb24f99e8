"""Shape-free series with a real one's ordinary statistics.

A surrogate keeps the trend, the spectrum (through an autoregression), the size and skew of the
innovations, and slow changes in their spread. Only the order of nearby innovations is lost. No one
model suits all data, so there are two families, and a result has to beat both:

- `linear` models the values as they are, which suits walks and rare large innovations;
- `amplitude_adjusted` models their normal scores and hands the original values back out, which
  suits skewed and saturated series.

Both would reproduce jumps between levels. Where levels are what the user clusters, the null is
`gaussian`: the same autoregression with normal innovations, about a straight trend.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Legendre
from scipy.special import ndtri

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Floats
from sineless.kernels.compiled import kernel, unsigned

FAMILIES = ("linear", "amplitude_adjusted")
_MOST_LAGS = 32
_SHUFFLE_REACH = 150  # steps; volatility that changes more slowly than this is kept
_FIT_STEPS = 200_000

Draw = Callable[[np.random.Generator], Recordings]


class _Model(NamedTuple):
    trend: Floats
    weights: Floats  # of the lags, nearest first
    lead_in: Floats
    innovations: Floats
    ordered: Floats | None  # the original values, sorted, for amplitude adjustment


def fit_family(data: Recordings, family: str) -> Draw:
    """Each series has its own model. Gaps stay where they are, and channels are shuffled alike."""
    known = np.asarray(~np.isnan(data.values).any(axis=0))
    places = [
        first + np.flatnonzero(known[first:end])
        for first, end in zip(data.offsets[:-1], data.offsets[1:], strict=True)
    ]
    places = [one for one in places if len(one)]
    models = [[_fit(row[one], family) for row in data.values] for one in places]

    def draw(rng: np.random.Generator) -> Recordings:
        values = np.full(data.values.shape, np.nan)
        for one, channels in zip(places, models, strict=True):
            order = np.argsort(np.arange(len(one)) + _SHUFFLE_REACH * rng.standard_normal(len(one)))
            innovations = np.array([model.innovations for model in channels])[:, order]
            if family == "gaussian":
                innovations = _normal_like(innovations, rng)
            for channel, model in enumerate(channels):
                values[channel, one] = _simulate(model, innovations[channel])
        return Recordings(values, data.offsets)

    return draw


def _fit(values: Floats, family: str) -> _Model:
    ordered = None
    if family == "amplitude_adjusted":
        ordered = np.sort(values)
        ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")
        values = ndtri((ranks + 1) / (2 * len(values) + 2))
    steps, every = np.arange(len(values)), len(values) // 5000 + 1
    level = np.median(values[::every])
    trend = np.full(len(values), level)
    if degree := min(1 if family == "gaussian" else 3, len(values) // 100):
        trend += Legendre.fit(steps[::every], values[::every] - level, degree)(steps)
    else:
        trend += (values - level).mean()
    rest = values - trend
    weights = burg(rest[:_FIT_STEPS], min(_MOST_LAGS, len(rest) // 10 + 1, len(rest) - 1))
    # The past is taken as the start's mirror image, which keeps its level and slope.
    lead_in = 2 * rest[0] - rest[len(weights) : 0 : -1]
    innovations = np.convolve(np.concatenate([lead_in, rest]), np.append(1, -weights), "valid")
    return _Model(trend, weights, lead_in, innovations, ordered)


def _normal_like(innovations: Floats, rng: np.random.Generator) -> Floats:
    covariance = innovations @ innovations.T / innovations.shape[1]
    return rng.multivariate_normal(
        np.zeros(len(innovations)), covariance, innovations.shape[1], "ignore"
    ).T


def _simulate(model: _Model, innovations: Floats) -> Floats:
    values = (
        _autoregress(model.weights[::-1].copy(), model.lead_in, innovations.copy()) + model.trend
    )
    if model.ordered is not None:
        values[np.argsort(values)] = model.ordered
    return values


def burg(values: Floats, most_lags: int) -> Floats:
    """Weights of a stable autoregression, with the number of lags that AIC prefers. Rows are pooled."""
    forward = backward = values / (np.abs(values).max() or 1)
    weights = best = np.empty(0)
    criterion = lowest = 0.0
    for _ in range(most_lags):
        forward, backward = forward[..., 1:], backward[..., :-1]
        energy = np.sum(forward * forward) + np.sum(backward * backward)
        reflection = 2 * np.sum(forward * backward) / energy if energy > 1e-20 else 1.0
        if abs(reflection) >= 1:  # nothing is left to predict
            break
        forward, backward = forward - reflection * backward, backward - reflection * forward
        weights = np.append(weights - reflection * weights[::-1], reflection)
        criterion += values.size * np.log1p(-(reflection**2)) + 2
        if criterion < lowest:
            best, lowest = weights, criterion
    return best


@kernel
def _autoregress(farthest_first: Floats, lead_in: Floats, innovations: Floats) -> Floats:
    lags = len(farthest_first)
    out = np.concatenate((lead_in, innovations))
    for step in range(len(innovations)):
        total = 0.0
        for lag in range(lags):
            total += farthest_first[lag] * out[unsigned(step + lag)]
        out[step + lags] += total
    return out[lags:]


def dither(data: Recordings, rng: np.random.Generator) -> Recordings:
    """Undo coarse rounding with noise of one rounding step.

    Rounded values make exact copies of tiny patterns by chance, which no smooth model would.
    """
    values = data.values.copy()
    for row in values:
        known = row[~np.isnan(row)]
        levels = np.unique(known)
        if 1 < len(levels) < len(known) / 4 and np.mean(known[1:] == known[:-1]) > 0.02:
            row += np.diff(levels).min() * (rng.random(len(row)) - 0.5)
    return Recordings(values, data.offsets)
