"""Any distance between series with gaps: on the steps that each pair shares, normalised there."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sineless.data.options import Normalization
from sineless.data.preparation.alignment import fewest_shared
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel, unsigned
from sineless.kernels.parallel import spans

_LANDMARKS = 200
_DIMENSIONS = 20
_ROUNDS = 12
_FLAT = 1e-12  # of a row's mean square: variance this small on the shared steps is rounding


class Shared(Metric):
    """Distances are scaled up to the full length, so that sharing little brings no pair closer.

    A pair that shares too few steps, or none on which both vary, gets the mean distance.
    """

    def __init__(self, windows: Windows, base: Metric, normalization: Normalization) -> None:
        self.traits = base.traits._replace(is_plain=False, minkowski=None)
        super().__init__(windows)
        self._base, self._normalization = base, normalization
        self._by_sums = base.traits.is_plain and normalization != "minmax"
        self.cost = base.cost * 6 if self._by_sums else base.cost + 200 * windows.width
        self._level = np.repeat(windows.level, windows.length)
        self._landmarks = windows.rows(np.arange(0, windows.size, windows.size // _LANDMARKS + 1))
        self._fewest = fewest_shared(self._count_known(self._landmarks))

    def between(self, first: Floats, second: Floats) -> Floats:
        return self._or_usual(self.measured(first, second))

    def paired(self, first: Floats, second: Floats) -> Floats:
        return self._or_usual(self._of_pairs(first, second))

    def center(self, rows: Floats, start: Floats) -> Floats:
        """It has a gap where none of the rows has a value."""
        rows = self.on_one_scale(rows)
        counts = np.count_nonzero(~np.isnan(rows), axis=0)
        return np.asarray(np.nansum(rows, axis=0) / np.where(counts, counts, np.nan))

    def measured(self, first: Floats, second: Floats) -> Floats:
        """Like `between`, with NaN for the pairs that cannot be compared."""
        if self._by_sums:
            a, b = (np.ascontiguousarray(self._split(rows)) for rows in (first, second))
            is_centered = self._normalization in ("z", "offset")
            is_scaled = self._normalization in ("z", "amplitude")
            return _euclidean(*_masked(a), *_masked(b), is_centered, is_scaled, self._fewest)
        down, across = np.divmod(np.arange(len(first) * len(second)), len(second))
        pieces = [
            self._of_pairs(first[down[slice(*span)]], second[across[slice(*span)]])
            for span in spans(len(down), (1 << 17) // first.shape[1] + 1)
        ]
        return np.concatenate([[], *pieces]).reshape(len(first), len(second))

    def on_one_scale(self, rows: Floats) -> Floats:
        """Each was normalised on its own steps. Now it has the mean and spread that all have there."""
        if self._normalization not in ("z", "offset") or not np.isnan(rows).any():
            return rows
        channels = self._split(rows).transpose(1, 0, 2)
        scaled = [_on_one_scale(one, self._normalization == "z") for one in channels]
        return np.stack(scaled, axis=1).reshape(rows.shape)

    def as_points(self, windows: Windows) -> Windows:
        """Vectors with about these distances, by landmark scaling, for methods that take no others."""
        squares = np.square(self.between(self._landmarks, self._landmarks))
        np.fill_diagonal(squares, 0)
        means = squares.mean(axis=0)
        sizes, axes = np.linalg.eigh((means + means[:, None] - squares - means.mean()) / 2)
        kept = np.flatnonzero(sizes >= max(1e-9 * sizes[-1], -sizes[0], min(sizes[-1], 0)))[
            -_DIMENSIONS:
        ]
        projection = axes[:, kept] / np.sqrt(np.maximum(sizes[kept], 1e-300))
        points = [
            (means - np.square(self.between(windows.rows(np.arange(*span)), self._landmarks)))
            / 2
            @ projection
            for span in spans(windows.size, 4096)
        ]
        return windows_of_rows(np.concatenate(points)[:, None], "none")

    @cached_property
    def _usual(self) -> float:
        some = self._landmarks[::4] if len(self._landmarks) > 50 else self._landmarks
        known = self.measured(some, some)[np.triu_indices(len(some), 1)]
        return float(np.nansum(known) / max(int((~np.isnan(known)).sum()), 1)) or 1.0

    def _or_usual(self, distances: Floats) -> Floats:
        if (is_unknown := np.isnan(distances)).any():
            distances[is_unknown] = self._usual
        return distances

    def _split(self, rows: NDArray[Any]) -> NDArray[Any]:
        return rows.reshape(len(rows), self.channels, self.length)

    def _count_known(self, rows: Floats) -> Ints:
        return np.asarray(np.count_nonzero(~np.isnan(rows[:, : self.length]), axis=1))

    def _of_pairs(self, first: Floats, second: Floats) -> Floats:
        """The steps that a pair does not share are zero in both, where they add to no distance."""
        lacking = np.isnan(first) | np.isnan(second)
        counts = self.length - np.count_nonzero(lacking[:, : self.length], axis=1)
        pair, is_known = [], counts >= self._fewest
        for rows in (first, second):
            shared, varies = self._normalized(np.where(lacking, 0, rows), lacking, counts)
            pair.append(np.where(lacking, -self._level, shared))
            is_known &= varies
        distances, traits = self._base.paired(*pair), self._base.traits
        if traits.has_units:
            distances *= (self.length / np.maximum(counts, 1)) ** (1 / (traits.minkowski or 2))
        return np.where(is_known, distances, np.nan)

    def _normalized(self, rows: Floats, lacking: Flags, counts: Ints) -> tuple[Floats, Flags]:
        how, varies = self._normalization, np.ones(len(rows), bool)
        if how == "none":
            return rows, varies
        values, known = self._split(rows), ~self._split(lacking)
        steps = np.maximum(counts, 1)[:, None, None]
        mean = values.sum(axis=2, keepdims=True) / steps
        if how == "offset":
            return (values - mean).reshape(rows.shape), varies
        variance = np.square((values - mean) * known).sum(axis=2, keepdims=True) / steps
        is_flat = variance <= _FLAT * (variance + mean**2)
        shift, size = mean * (how == "z"), np.sqrt(variance)
        if how == "minmax":
            shift = values.min(axis=2, keepdims=True, where=known, initial=1e300)
            size = values.max(axis=2, keepdims=True, where=known, initial=-1e300) - shift
        scaled = (values - shift) / np.where(is_flat, np.inf, size)
        return scaled.reshape(rows.shape), ~is_flat.all(axis=(1, 2))


def _masked(rows: Floats) -> tuple[Floats, Floats, Ints]:
    """The values with 0 for a gap; 1 where there is a value; where each row's values start and end."""
    known = ~np.isnan(rows[:, 0])
    bounds = np.column_stack([known.argmax(axis=1), rows.shape[2] - known[:, ::-1].argmax(axis=1)])
    return np.where(known[:, None], rows, 0), known.astype(np.float64), bounds


@kernel
def _euclidean(
    a: Floats,
    a_known: Floats,
    a_bounds: Ints,
    b: Floats,
    b_known: Floats,
    b_bounds: Ints,
    is_centered: bool,
    is_scaled: bool,
    fewest: int,
) -> Floats:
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
                p = 1 / np.sqrt(xx - x * x) if xx - x * x > _FLAT * xx else 0.0
                q = 1 / np.sqrt(yy - y * y) if yy - y * y > _FLAT * yy else 0.0
                a_varies, b_varies = a_varies or p > 0, b_varies or q > 0
                # Written around `apart`, so that copies come out at exactly 0.
                total += p * q * apart + (p - q) * (p * xx - q * yy)
                total -= is_centered * (p * x - q * y) ** 2
            is_known = count >= fewest and a_varies and b_varies
            out[i, j] = np.sqrt(max(total, 0.0) * a.shape[2]) if is_known else np.nan
    return out


def _on_one_scale(rows: Floats, rescales: bool) -> Floats:
    """Alternately: each step's mean and mean square, and each row's over its own steps."""
    known = (~np.isnan(rows)).astype(np.float64)
    values, own, present = np.nan_to_num(rows), known.sum(axis=1), np.maximum(known.sum(axis=0), 1)
    values = (values - (values.sum(axis=1) / own)[:, None]) * known
    squares, used = np.square(values), known.any(axis=0)
    shift, scale = np.zeros(len(rows)), np.ones(len(rows))
    for _ in range(_ROUNDS):
        mean = (shift @ known + scale @ values) / present
        square = (shift**2 @ known + 2 * (shift * scale) @ values + scale**2 @ squares) / present
        level, shift = mean[used].mean(), known @ mean / own
        if rescales:
            size = np.sqrt(max(square[used].mean() - level**2, 1e-300))
            scale = np.sqrt(np.maximum(known @ square / own - shift**2, 0)) / size
            shift, level = shift / size, level / size
        shift -= level
    return np.where(known > 0, shift[:, None] + scale[:, None] * values, np.nan)
