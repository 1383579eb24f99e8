"""A distance measured on just the steps that two rows share, with both normalised there."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sineless.data.options import Normalization
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel, unsigned
from sineless.kernels.parallel import spans

_FLAT = 1e-12  # of a row's mean square: variance this small on the shared steps is rounding


class Overlap:
    """NaN for a pair that shares under `fewest` steps, or of which one is flat on them.

    Distances are scaled up to the full length, so that sharing little brings no pair closer. A
    center varies less than its members do, and is scaled as they would be, so that where it is flat
    its remains of noise are not blown up to a shape.
    """

    def __init__(
        self, windows: Windows, base: Metric, normalization: Normalization, fewest: int
    ) -> None:
        self.channels, self.length = base.channels, base.length
        self._base, self._normalization, self._fewest = base, normalization, fewest
        self._by_sums = base.traits.is_plain and normalization != "minmax"
        self._level = np.repeat(windows.level, windows.length)
        self.cost = base.cost * 6 if self._by_sums else base.cost + 200 * windows.width

    def between(self, first: Floats, second: Floats) -> Floats:
        if self._by_sums:
            a, b = (_masked(self._split(rows), self._scatter(rows)) for rows in (first, second))
            is_centered = self._normalization in ("z", "offset")
            is_scaled = self._normalization in ("z", "amplitude")
            return _euclidean(a, b, is_centered, is_scaled, self._fewest)
        down, across = np.divmod(np.arange(len(first) * len(second)), len(second))
        pieces = [
            self.paired(first[down[slice(*span)]], second[across[slice(*span)]])
            for span in spans(len(down), (1 << 17) // first.shape[1] + 1)
        ]
        return np.concatenate([[], *pieces]).reshape(len(first), len(second))

    def paired(self, first: Floats, second: Floats) -> Floats:
        """The steps that a pair does not share are zero in both, where they add to no distance."""
        lacking = np.isnan(first) | np.isnan(second)
        counts = self.length - np.count_nonzero(lacking[:, : self.length], axis=1)
        pair, is_known = [], counts >= self._fewest
        for rows in (first, second):
            shared, varies = self._normalized(rows, lacking, counts)
            pair.append(np.where(lacking, -self._level, shared))
            is_known &= varies
        distances, traits = self._base.paired(*pair), self._base.traits
        if traits.has_units:
            distances *= (self.length / np.maximum(counts, 1)) ** (
                1 / (traits.minkowski or traits.error_power)
            )
        return np.where(is_known, distances, np.nan)

    def _normalized(self, rows: Floats, lacking: Flags, counts: Ints) -> tuple[Floats, Flags]:
        how, varies = self._normalization, np.ones(len(rows), bool)
        if how == "none":
            return rows, varies
        values, known = self._split(np.where(lacking, 0, rows)), ~self._split(lacking)
        steps = np.maximum(counts, 1)[:, None, None]
        mean = values.sum(axis=2, keepdims=True) / steps
        if how == "offset":
            return (values - mean).reshape(rows.shape), varies
        variance = np.square((values - mean) * known).sum(axis=2, keepdims=True) / steps
        variance += self._scatter(rows)[..., None]
        is_flat = variance <= _FLAT * (variance + mean**2)
        shift, size = mean * (how == "z"), np.sqrt(variance)
        if how == "minmax":
            shift = values.min(axis=2, keepdims=True, where=known, initial=1e300)
            size = values.max(axis=2, keepdims=True, where=known, initial=-1e300) - shift
        scaled = (values - shift) / np.where(is_flat, np.inf, size)
        return scaled.reshape(rows.shape), ~is_flat.all(axis=(1, 2))

    def _scatter(self, rows: Floats) -> Floats:
        """(rows, channels): the variance that a center lacks, which its members have around it."""
        if self._normalization not in ("z", "amplitude"):
            return np.zeros((len(rows), self.channels))
        values = self._split(rows)
        counts = np.maximum(np.count_nonzero(~np.isnan(values), axis=2), 1)
        mean, square = (np.nansum(one, axis=2) / counts for one in (values, values**2))
        lacking = 1 - (square - mean**2)
        return np.where((lacking > 1e-9) & (lacking < 1), lacking, 0)

    def _split(self, rows: NDArray[Any]) -> NDArray[Any]:
        return rows.reshape(len(rows), self.channels, self.length)


class _Masked(NamedTuple):
    values: Floats  # (rows, channels, steps), with 0 for a gap
    known: Floats  # (rows, steps): 1 where there is a value
    bounds: Ints  # (rows, 2): where the values start and end
    scatter: Floats


def _masked(rows: Floats, scatter: Floats) -> _Masked:
    known = ~np.isnan(rows[:, 0])
    bounds = np.column_stack([known.argmax(axis=1), rows.shape[2] - known[:, ::-1].argmax(axis=1)])
    values = np.ascontiguousarray(np.where(known[:, None], rows, 0))
    return _Masked(values, np.ascontiguousarray(known, dtype=np.float64), bounds, scatter)


@kernel
def _euclidean(
    down: _Masked, across: _Masked, is_centered: bool, is_scaled: bool, fewest: int
) -> Floats:
    (a, a_known, a_bounds, a_scatter), (b, b_known, b_bounds, b_scatter) = down, across
    out = np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            first, end = max(a_bounds[i, 0], b_bounds[j, 0]), min(a_bounds[i, 1], b_bounds[j, 1])
            total, count, a_varies, b_varies = 0.0, 0.0, not is_scaled, not is_scaled
            for channel in range(a.shape[1]):
                count = x = y = xx = yy = apart = 0.0
                for step in range(unsigned(first), unsigned(max(first, end))):
                    both = a_known[i, step] * b_known[j, step]
                    u, v = a[i, channel, step] * both, b[j, channel, step] * both
                    count, x, y = count + both, x + u, y + v
                    xx, yy, apart = xx + u * u, yy + v * v, apart + (u - v) * (u - v)
                x, y, xx, yy, apart = x / count, y / count, xx / count, yy / count, apart / count
                if not is_scaled:
                    total += apart - is_centered * (x - y) ** 2
                    continue
                p, q = xx - x * x + a_scatter[i, channel], yy - y * y + b_scatter[j, channel]
                p = 1 / np.sqrt(p) if p > _FLAT * xx else 0.0
                q = 1 / np.sqrt(q) if q > _FLAT * yy else 0.0
                a_varies, b_varies = a_varies or p > 0, b_varies or q > 0
                # Written around `apart`, so that copies come out at exactly 0.
                total += p * q * apart + (p - q) * (p * xx - q * yy)
                total -= is_centered * (p * x - q * y) ** 2
            is_known = count >= fewest and a_varies and b_varies
            out[i, j] = np.sqrt(max(total, 0.0) * a.shape[2]) if is_known else np.nan
    return out
