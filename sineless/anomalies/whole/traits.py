"""Single numbers that describe a series, on scales where equal differences are equally odd."""

import numpy as np
from scipy.special import ndtri

from sineless.anomalies.whole.shapes import Parts, mean_where
from sineless.kernels.arrays import Floats

LEVEL, SIZE, ROUGHNESS = range(3)  # and then the sharpest bend
_NEGLIGIBLE = 1e-3  # of a series' size


class Traits:
    """Its scales are fitted to the ordinary series."""

    def __init__(self, ordinary: Parts, grain: Floats) -> None:
        self._grain, self._ties = grain, (_changes(ordinary) == 0).mean(axis=0)
        sizes = np.where(ordinary.size > grain, ordinary.size, ordinary.size.max(axis=0))
        self._knee, self._size = np.quantile(sizes, [0.1, 0.5], axis=0)
        self._slope = np.hypot(np.median(np.abs(ordinary.level), axis=0), self._knee)
        self._is_long_tailed = _normality(self._logged(ordinary.level)) > _normality(ordinary.level)

    def __call__(self, parts: Parts) -> Floats:
        """(series, channels, traits)."""
        level = np.where(self._is_long_tailed, self._logged(parts.level), parts.level)
        bends, slight = np.abs(np.diff(_changes(parts))), self._grain / parts.size + _NEGLIGIBLE
        columns = [
            level / self._size,
            np.log(parts.size),
            np.log(mean_where(bends, ~np.isnan(bends)) + slight),
            np.log(np.fmax.reduce(bends, axis=2, keepdims=True) + slight),
        ]
        return np.concatenate(columns, axis=2)

    def apart(self, traits: Floats, usual: Floats) -> Floats:
        """A series that swings widely may also lie further from the usual level."""
        apart = np.abs(traits - usual)
        apart[..., LEVEL] /= np.maximum(np.exp(traits[..., SIZE]) / self._size[:, 0], 1)
        return np.asarray(apart)

    def stillness(self, parts: Parts) -> Floats:
        """How unlikely its least likely run of one value is, in standard deviations.

        A value repeats as often as elsewhere in the series, or as in other series at that step.
        """
        is_tie = _changes(parts) == 0
        steps, longest = is_tie.shape[2], _highest_run(is_tie * 1.0)
        elsewhere = (is_tie.sum(axis=2) - longest + 1) / (steps - longest + 1)
        surprise = _highest_run(is_tie * -np.log(np.maximum(elsewhere[..., None], self._ties)))
        return np.asarray(np.sqrt(2 * np.maximum(surprise - np.log(steps), 0)))

    def _logged(self, level: Floats) -> Floats:
        """Like a logarithm, but for either sign, and in the same units at the median level."""
        return np.asarray(np.arcsinh(level / self._knee) * self._slope)


def _changes(parts: Parts) -> Floats:
    return np.diff(np.where(parts.known, parts.shape, np.nan))


def _highest_run(amounts: Floats) -> Floats:
    """The highest total between zeros."""
    totals = amounts.cumsum(axis=2)
    return np.asarray((totals - np.maximum.accumulate(totals * (amounts == 0), axis=2)).max(axis=2))


def _normality(values: Floats) -> Floats:
    """How straight their normal probability plot is, without its ends."""
    shares = np.linspace(0.08, 0.92, 15)
    quantiles = np.quantile(values, shares, axis=0)
    quantiles -= quantiles.mean(axis=0)
    lengths = np.linalg.norm(quantiles, axis=0) + 1e-300
    return np.asarray(np.tensordot(ndtri(shares), quantiles, 1) / lengths)
