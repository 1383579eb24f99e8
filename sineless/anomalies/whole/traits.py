"""Single numbers that describe a series, on scales where equal differences are equally odd."""

import numpy as np
from scipy.special import ndtri

from sineless.anomalies.whole.shapes import Parts, mean_where
from sineless.kernels.arrays import Floats

LEVEL, SIZE, ROUGHNESS, SHARPEST_BEND, LONGEST_STILL, LEVEL_BY_SIZE = range(6)
_NEGLIGIBLE = 1e-3  # of a series' size
_BRIEF = 8  # steps; rounded values stand still for a few by chance


class Traits:
    """Its scales are fitted to the ordinary series."""

    def __init__(self, ordinary: Parts) -> None:
        least = np.where(ordinary.size, ordinary.size, np.inf).min(axis=0)
        all_flat = _NEGLIGIBLE * np.abs(ordinary.level).max(axis=0) + 1e-12
        self._least = np.where(least < np.inf, least, all_flat)
        self._knee, self._size = np.quantile(np.maximum(ordinary.size, self._least), [0.1, 0.5], 0)
        self._slope = np.hypot(np.median(np.abs(ordinary.level), axis=0), self._knee)
        self._is_long_tailed = _normality(self._logged(ordinary.level)) > _normality(ordinary.level)

    def __call__(self, parts: Parts) -> Floats:
        """(series, channels, traits). A flat series has NaN for those that need a size."""
        level = np.where(self._is_long_tailed, self._logged(parts.level), parts.level)
        size, live = np.where(parts.size, parts.size, self._least), np.where(parts.size, 1, np.nan)
        changes = np.diff(np.where(parts.known, parts.shape, np.nan))
        bends, steps = np.abs(np.diff(changes)), np.arange(changes.shape[2])
        still = steps - np.maximum.accumulate(np.where(changes == 0, -1, steps), axis=2)
        columns = [
            level / self._size,
            np.log(size),
            live * np.log(mean_where(bends, ~np.isnan(bends)) + _NEGLIGIBLE),
            live * np.log(np.fmax.reduce(bends, axis=2, keepdims=True) + _NEGLIGIBLE),
            np.log(still.max(axis=2, keepdims=True) + _BRIEF) / 2,
            live * np.arcsinh(parts.level / size),
        ]
        return np.concatenate(columns, axis=2)

    def apart(self, traits: Floats, usual: Floats) -> Floats:
        """A series that swings widely may also lie further from the usual level."""
        apart = np.abs(traits - usual)
        apart[..., LEVEL] /= np.maximum(np.exp(traits[..., SIZE]) / self._size[:, 0], 1)
        return np.asarray(apart)

    def _logged(self, level: Floats) -> Floats:
        """Like a logarithm, but for either sign, and in the same units at the median level."""
        return np.asarray(np.arcsinh(level / self._knee) * self._slope)


def _normality(values: Floats) -> Floats:
    """How straight their normal probability plot is, without its ends."""
    shares = np.linspace(0.08, 0.92, 15)
    quantiles = np.quantile(values, shares, axis=0)
    quantiles -= quantiles.mean(axis=0)
    lengths = np.linalg.norm(quantiles, axis=0) + 1e-300
    return np.asarray(np.tensordot(ndtri(shares), quantiles, 1) / lengths)
