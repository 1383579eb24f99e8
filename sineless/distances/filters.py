"""Series as features: quantiles of their responses to random dilated filters, after ROCKET.

They tell what a series is made of, such as its edges, rhythms and noise, wherever in it that lies.
"""

import numpy as np

from sineless.kernels.arrays import Floats, Singles
from sineless.kernels.parallel import parallel_map, spans

_BANKS, _FILTERS, _TAPS = 16, 8, 9  # the filters of a bank share their dilation and channels
_MOST_CHANNELS = 3  # in one bank; among more, the few that matter would be drowned
_QUANTILES = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])
_LEAST_SPREAD = 1e-3  # of the mean spread; a feature that varies less is rounding


def responses(series: Floats, sees_level: bool, banks: int = _BANKS) -> Singles:
    """From (series, channels, steps). The same filters serve any series of those channels and steps."""
    count, channels, length = series.shape
    rng, used = np.random.default_rng(0), min(channels, _MOST_CHANNELS)
    weights = rng.standard_normal((banks, _FILTERS, used, _TAPS), dtype=np.float32)
    if not sees_level:
        weights -= weights.mean(axis=3, keepdims=True)
    read = np.resize(rng.permutation(channels), (banks, used))
    dilations = np.geomspace(1, max((length - 1) / (_TAPS - 1), 1), banks).astype(np.int64)
    picked = np.rint(_QUANTILES * (length - 1)).astype(np.int64)

    def respond(span: tuple[int, int]) -> Singles:
        own, found = series[slice(*span)].astype(np.float32), []
        for bank, theirs, dilation in zip(weights, read, dilations, strict=True):
            steps = np.arange(length) + dilation * (np.arange(_TAPS)[:, None] - _TAPS // 2)
            taps = own[:, theirs].take(steps, axis=2, mode="clip").reshape(len(own), -1, length)
            filtered = bank.reshape(_FILTERS, -1) @ taps
            filtered.sort()
            found.append(filtered[..., picked].reshape(len(own), -1))
        return np.hstack(found)

    return np.concatenate(parallel_map(respond, spans(count, 16_384 // length + 1)))


class Scaler:
    """Brings features to one scale, on which no outlier counts for much."""

    def __init__(self, features: Singles) -> None:
        self._middle = np.median(features[:: len(features) // 200 + 1], axis=0)
        spread = 2 * np.abs(features - self._middle).mean(axis=0)
        self._spread = spread + _LEAST_SPREAD * spread.mean() + 1e-30

    def __call__(self, features: Singles) -> Floats:
        return np.asarray(np.tanh((features - self._middle) / self._spread), dtype=np.float64)
