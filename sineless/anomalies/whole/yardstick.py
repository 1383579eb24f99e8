"""Putting deviations of any kind in standard deviations above what ordinary objects have."""

import numpy as np
from scipy.special import ndtri

from sineless.anomalies.whole.neighborhood import Deviations, median_of
from sineless.kernels.arrays import Floats, unit_rows

_LEAST_ALLOWANCE = 0.1  # copies of one another do not prove that no deviation is usual
_LEAST_SPREAD = 0.025
_USUAL_SPREAD, _WORTH = 0.12, 4  # a prior for small collections, and the objects that it is worth


class Yardstick:
    """For one kind of deviation, fitted to the ordinary objects' own.

    As in the local outlier factor (Breunig et al.), a deviation is set against the neighbours' own,
    so that a loose group is allowed more. Their median is itself noisy, so it counts by half, and
    for more only as far as neighbours do predict each other's deviations.
    """

    def __init__(
        self, ordinary: Deviations, slight: float | Floats, is_trait: bool = False
    ) -> None:
        """`slight` is an amount that does not matter, however alike the ordinary objects are."""
        is_known = ~np.isnan(ordinary.amounts)
        self._is_usable = is_known.mean(axis=0) >= 0.5
        amounts = np.where(self._is_usable, ordinary.amounts, 0)
        share = float(np.clip(1 - 5 / len(amounts), 0.7, 0.9))  # which leaves out the odd ones
        middle, upper = _quantiles(amounts, share)
        # Unlike a distance, the difference in one trait is often near 0, and so a poor divisor.
        self._offset = slight + 1.5 * upper * is_trait
        self._typical = middle + self._offset
        own = np.where(is_known, amounts, middle) + self._offset
        logs = np.log(own / self._typical)
        power = np.maximum(_correlation(logs, median_of(logs, ordinary.neighbors)), 0.5)
        self._allowances = np.maximum(np.exp(power * logs), _LEAST_ALLOWANCE)
        ratios = self._ratios(Deviations(amounts, ordinary.neighbors))
        self._middle, upper = _quantiles(ratios, share)
        least = _LEAST_SPREAD * (1 + is_trait)
        spread = np.maximum((upper - self._middle) / ndtri(share), least)
        doubt = _WORTH / (_WORTH + len(amounts))
        self._spread = np.sqrt((1 - doubt) * spread**2 + doubt * _USUAL_SPREAD**2)

    def __call__(self, deviations: Deviations) -> Floats:
        """What is below the usual, or was not measured, gets 0."""
        scores = (self._ratios(deviations) - self._middle) / self._spread
        return np.where(self._is_usable, np.fmax(scores, 0), 0)

    def _ratios(self, deviations: Deviations) -> Floats:
        """Their root, which is less skewed."""
        usual = self._typical * median_of(self._allowances, deviations.neighbors)
        return np.asarray(np.sqrt((deviations.amounts + self._offset) / usual))


def _correlation(first: Floats, second: Floats) -> Floats:
    """For each column."""
    a, b = (unit_rows((one - one.mean(axis=0)).T) for one in (first, second))
    return np.asarray((a * b).sum(axis=1))


def _quantiles(values: Floats, share: float) -> Floats:
    """Each column's median, and its quantile at `share`. NumPy's way of skipping NaN is slow."""
    quantile = np.nanquantile if np.isnan(values).any() else np.quantile
    return np.asarray(quantile(values, [0.5, share], axis=0))
