"""Series taken apart into level, size and shape, with their gaps filled from similar series."""

from typing import NamedTuple

import numpy as np

from sineless.data.windows import windows_of_rows
from sineless.distances.euclidean import Euclidean
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Flags, Floats, Ints

_FLAT = 1e-14  # of the level; less variation is rounding
_UNMOVED = 1e-3  # of the level, as the grain of a channel that never moves
_MOST_DONORS, _ROUNDS = 400, 3
_SLIGHT_MISMATCH = 0.1
_STEEPNESS = 8  # a donor at twice the distance has 1/256 of the weight


class Block(NamedTuple):
    """Series side by side."""

    values: Floats  # (series, channels, steps)
    is_stretched: Flags  # to these steps, which smooths a series

    def take(self, indices: Ints | slice) -> Block:
        return Block(self.values[indices], self.is_stretched[indices])


class Parts(NamedTuple):
    """A series is level + size * shape. Each is (series, channels, ...)."""

    level: Floats
    size: Floats  # 0 if it is flat
    shape: Floats
    known: Flags  # the steps that have a value of their own

    @classmethod
    def of(cls, series: Floats) -> Parts:
        """Each on its own steps. The shape keeps its gaps."""
        known = ~np.isnan(series)
        level = mean_where(series, known)
        size = np.sqrt(mean_where(np.square(series - level), known))
        size[size <= _FLAT * np.abs(level)] = 0
        return cls(level, size, (series - level) / np.where(size, size, np.inf), known)

    def coarsened(self, grain: Floats) -> Parts:
        """With a size of at least `grain`, so that a few counts are not blown up into a shape."""
        size = np.hypot(self.size, grain)
        return self._replace(size=size, shape=self.shape * (self.size / size))


def grain_of(series: Floats) -> Floats:
    """(channels, 1): half the resolution of the values, which matters for counts and states."""
    changes, largest = np.abs(np.diff(series)), np.fmax.reduce(np.abs(series), (0, 2), initial=0)
    least = changes.min(axis=(0, 2), where=changes > _FLAT * largest[:, None], initial=np.inf)
    return np.asarray(np.where(least < np.inf, least / 2, _UNMOVED * largest + 1e-12)[:, None])


def mean_where(values: Floats, known: Flags) -> Floats:
    """Over the steps, whose axis is kept."""
    counts = np.maximum(np.count_nonzero(known, axis=-1, keepdims=True), 1)
    return np.asarray(np.where(known, values, 0).sum(axis=-1, keepdims=True) / counts)


class Filler:
    """Gives a series the level, size and shape that it would have over all steps.

    Those of its own steps mislead: a shop that opened in winter is small and has no summer peak.
    """

    def __init__(self, series: Floats) -> None:
        self._donors = own = Parts.of(series[:: len(series) // _MOST_DONORS + 1])
        windows = windows_of_rows(own.shape, "z")
        self._metric = Shared(windows, Euclidean(windows), "z")
        by_shape, mismatches = self._likeness(own), self._mismatches(own)
        nearest = mismatches[:, np.arange(len(by_shape)), by_shape.argmax(axis=1)]
        self._usual = np.median(nearest, axis=1)[:, None, None] + _SLIGHT_MISMATCH
        self._shapes, weights = np.nan_to_num(own.shape), self._weights(by_shape, mismatches)
        for _ in range(_ROUNDS):
            self._shapes = self._filled(own, weights).shape

    def __call__(self, parts: Parts) -> Parts:
        return self._filled(parts, self._weights(self._likeness(parts), self._mismatches(parts)))

    def _likeness(self, parts: Parts) -> Floats:
        """(series, donors), by their shapes on the steps that they share."""
        rows = (one.shape.reshape(len(one.shape), -1) for one in (parts, self._donors))
        distances = self._metric.between(*rows)
        distances[~(distances > 1e-4)] = 1e4  # a series tells nothing new about itself
        return np.asarray((distances.min(axis=1, keepdims=True) / distances) ** _STEEPNESS)

    def _mismatches(self, parts: Parts) -> Floats:
        """In size, and in level by size. They tell whose flat part a stretch of noise could be."""
        own, theirs = _on_shared_steps(parts, self._donors), _on_shared_steps(self._donors, parts)
        return np.asarray(np.abs(own - theirs.swapaxes(2, 3)).mean(axis=1))

    def _weights(self, likeness: Floats, mismatches: Floats) -> Floats:
        return np.asarray(likeness / np.square(1 + np.square(mismatches / self._usual).sum(axis=0)))

    def _filled(self, parts: Parts, weights: Floats) -> Parts:
        def total(values: Floats) -> Floats:
            return np.tensordot(weights, values * self._donors.known, 1)

        present = total(np.ones(1)) + 1e-300
        usual, square = total(self._shapes) / present, total(self._shapes**2) / present
        shift = mean_where(usual, parts.known)
        scale = np.sqrt(np.maximum(mean_where(square, parts.known) - shift**2, 1e-4))
        is_whole = parts.known.all(axis=2, keepdims=True)
        shift, scale = np.where(is_whole, 0, shift), np.where(is_whole, 1, scale)
        shape = np.where(parts.known, shift + scale * parts.shape, usual) * (parts.size > 0)
        size = parts.size / scale
        return Parts(parts.level - shift * size, size, shape, parts.known)


def _on_shared_steps(parts: Parts, others: Parts) -> Floats:
    """(2, channels, series, others): a series' log size, and level by size, where both have values."""
    shared = others.known.transpose(1, 2, 0).astype(np.float64)
    shape = np.nan_to_num(parts.shape)
    count, total, squares = (one.swapaxes(0, 1) @ shared for one in (parts.known, shape, shape**2))
    mean, square = total / np.maximum(count, 1), squares / np.maximum(count, 1)
    level, scale = parts.level.swapaxes(0, 1), parts.size.swapaxes(0, 1)
    size = scale * np.sqrt(np.maximum(square - mean**2, 0)) + 1e-12
    return np.stack([np.log(size), np.arcsinh((level + scale * mean) / size)])
