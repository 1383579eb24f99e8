"""Holding series against ordinary ones, in each of the ways in which they may differ."""

from typing import NamedTuple

import numpy as np

from sineless.anomalies.whole.neighborhood import (
    FARTHEST,
    Deviations,
    Judged,
    Neighborhood,
    median_of,
)
from sineless.anomalies.whole.shapes import Block, Filler, Parts, grain_of, mean_where
from sineless.anomalies.whole.traits import LEVEL, ROUGHNESS, SIZE, Traits
from sineless.anomalies.whole.yardstick import Yardstick
from sineless.distances.filters import Scaler, responses
from sineless.kernels.arrays import Flags, Floats, Ints, Singles
from sineless.kernels.parallel import parallel_map, spans

_BANKS = 6  # of filters; more rank no better
_PLACING = [LEVEL, SIZE, ROUGHNESS]  # the traits that help to choose neighbours
_SLIGHT_TRAIT = 0.06
# In the residual's size and peak, and in the distances of spectra and filter responses.
_SLIGHT = [0.01, 0.1, 0.1, 0.1]
_PLAIN_TO_SEE = 1.4  # the weight of level and size, each of which shows in one view alone
_CLEARLY = 3  # standard deviations


class _Described(NamedTuple):
    parts: Parts
    traits: Floats
    is_plain: Flags  # neither coarse, nor made smoother than it is by filling or stretching
    spaces: list[Floats]  # in each of which it has neighbours. The first says what is expected


class OrdinarySeries:
    """What the ordinary series are like, and how they are `judged` among themselves."""

    def __init__(self, series: Block, cluster_sizes: Ints, meets_gaps: bool) -> None:
        self._filler = Filler(series.values) if meets_gaps else None
        self._are_stretched = series.is_stretched.mean() > 0.5
        self._grain = grain_of(series.values)
        parts = self._parts(series.values)
        self._traits = Traits(parts, self._grain)
        traits, is_plain = self._measured(parts, series)
        filtered = responses(parts.shape, False, _BANKS)
        self._scaler = Scaler(filtered)
        self._middle, self._weights = _placing(parts.shape, traits[..., _PLACING])
        self._own = own = _Described(parts, traits, is_plain, self._spaces(parts, traits, filtered))
        self._neighborhoods = parallel_map(lambda one: Neighborhood(one, cluster_sizes), own.spaces)
        neighbors = [one.own for one in self._neighborhoods]
        residuals = self._residuals(parts, neighbors[0])
        self._power = _size_power(traits[..., SIZE], _spread(residuals, parts))
        # More is allowed at the steps where ordinary series vary more.
        by_step = np.abs(residuals).sum(axis=0) / np.maximum(parts.known.sum(axis=0), 1)
        self._leeway = by_step + by_step.mean(axis=1, keepdims=True) / 2 + _SLIGHT[0]
        deviations = self._deviations(own, neighbors, residuals)
        rounding = np.median(self._grain / parts.size, axis=0)[:, 0] / 2
        # Neighbours are chosen for their roughness, which hides how much it varies by chance.
        by_chance = [rounding, rounding, 4 / np.sqrt(residuals.shape[2]), 0]
        slight = [_SLIGHT_TRAIT + one for one in by_chance] + _SLIGHT
        self._yardsticks = [
            Yardstick(one, slight[view], is_trait=view < traits.shape[2])
            for view, one in enumerate(deviations)
        ]
        self.judged = self._judged(parts, deviations)

    def judge(self, series: Block) -> Judged:
        """Series that are not among the ordinary ones."""
        parts = self._parts(series.values)
        traits, is_plain = self._measured(parts, series)
        spaces = self._spaces(parts, traits, responses(parts.shape, False, _BANKS))
        neighbors = [one.of(rows) for one, rows in zip(self._neighborhoods, spaces, strict=True)]
        residuals = self._residuals(parts, neighbors[0])
        described = _Described(parts, traits, is_plain, spaces)
        return self._judged(parts, self._deviations(described, neighbors, residuals))

    def examples(self, series: Floats, neighbors: Ints) -> Floats:
        """(series, neighbours, ...): their shapes at its level and size, unless those are odd."""
        parts, ordinary = self._parts(series), self._own.parts
        apart = self._traits.apart(self._traits(parts), median_of(self._own.traits, neighbors))

        def usual(trait: int, own: Floats, theirs: Floats) -> Floats:
            scores = self._yardsticks[trait](Deviations(apart[..., trait], neighbors))
            is_odd = (scores[..., None] > _CLEARLY) | (parts.size <= self._grain)
            return np.where(is_odd, median_of(theirs, neighbors), own)[:, None]

        size = usual(SIZE, parts.size, ordinary.size)
        return usual(LEVEL, parts.level, ordinary.level) + size * ordinary.shape[neighbors]

    def _parts(self, series: Floats) -> Parts:
        parts = Parts.of(series)
        return (self._filler(parts) if self._filler else parts).coarsened(self._grain)

    def _measured(self, parts: Parts, series: Block) -> tuple[Floats, Flags]:
        """Their traits, and which are plain. Where most are stretched, they are smoothed alike."""
        traits, is_smoothed = self._traits(parts), series.is_stretched & (not self._are_stretched)
        is_coarse = parts.size[..., 0] < 2 * self._grain[:, 0]  # flat, or hardly more than rounding
        traits[is_smoothed[:, None] | is_coarse, ROUGHNESS:] = np.nan
        return traits, ~is_smoothed & ~is_coarse.all(axis=1) & parts.known.all(axis=(1, 2))

    def _spaces(self, parts: Parts, traits: Floats, filtered: Singles) -> list[Floats]:
        """Step by step; and by filter responses and spectrum, which ignore when things happen."""
        places = np.nan_to_num(traits[..., _PLACING] - self._middle) * self._weights
        places = places.clip(-FARTHEST, FARTHEST)
        amplitudes = np.abs(np.fft.rfft(parts.shape, norm="ortho"))
        spectra = np.sqrt(np.hypot(amplitudes, self._grain / parts.size))
        spaces = np.concatenate([parts.shape, places], axis=2), self._scaler(filtered), spectra
        return [one.reshape(len(one), -1) for one in spaces]

    def _residuals(self, parts: Parts, neighbors: Ints) -> Floats:
        shapes = self._own.parts.shape
        pieces = spans(len(neighbors), (1 << 17) // shapes[0].size + 1)
        usual = parallel_map(lambda span: median_of(shapes, neighbors[slice(*span)]), pieces)
        return np.asarray((parts.shape - np.concatenate(usual)) * parts.known)

    def _deviations(
        self, described: _Described, neighbors: list[Ints], residuals: Floats
    ) -> list[Deviations]:
        parts, traits, is_plain, spaces = described
        usual = median_of(self._own.traits, neighbors[0])
        log_size = np.maximum(traits, usual)[..., SIZE] - self._middle[:, SIZE]
        residuals = residuals * np.exp(self._power * log_size)[..., None]
        by_channel = [
            *np.moveaxis(self._traits.apart(traits, usual), 2, 0),
            _spread(residuals, parts),
            (np.hypot(residuals, self._grain / parts.size) / self._leeway).max(axis=2),
        ]
        filtered, spectral = (
            self._neighborhoods[i].distances(spaces[i], neighbors[i]) for i in (1, 2)
        )
        for one in (filtered, spectral):
            one.amounts[~is_plain] = np.nan
        # A noisy spectrum lies nearest to clean ones, which say nothing of how much it may vary.
        amounts = *by_channel, spectral.amounts
        return [*(Deviations(one, neighbors[0]) for one in amounts), filtered]

    def _judged(self, parts: Parts, deviations: list[Deviations]) -> Judged:
        """By the 4-norm: nearly the largest deviation, but several count for more than one."""
        views = [one(own) for one, own in zip(self._yardsticks, deviations, strict=True)]
        stillness = self._traits.stillness(parts)
        by_view = np.transpose([np.linalg.norm(one, 4, axis=1) for one in (*views, stillness)])
        for trait in (LEVEL, SIZE):
            views[trait] *= _PLAIN_TO_SEE
        by_channel = np.linalg.norm([*views[:-2], stillness], 4, axis=0)
        scores = np.linalg.norm(np.hstack([by_channel, *views[-2:]]), 4, axis=1)
        return Judged(scores, by_view, by_channel, deviations[0].neighbors)


def _spread(residuals: Floats, parts: Parts) -> Floats:
    return np.sqrt(mean_where(residuals**2, parts.known))[..., 0]


def _size_power(log_sizes: Floats, spreads: Floats) -> Floats:
    """For each channel, the power of a series' size that makes the residuals of shapes comparable.

    It is 0 where noise grows with the series, and 1 where all have the same noise.
    """
    order, third = np.argsort(log_sizes, axis=0), max(len(log_sizes) // 3, 1)

    def rise(values: Floats) -> Floats:
        values = np.take_along_axis(values, order, axis=0)
        return np.asarray(np.median(values[-third:], axis=0) - np.median(values[:third], axis=0))

    return np.clip(-rise(np.log(spreads + _SLIGHT[0])) / (rise(log_sizes) + _SLIGHT_TRAIT), 0, 1)


def _placing(shapes: Floats, traits: Floats) -> tuple[Floats, Floats]:
    """The traits' middles, and weights that make them count for less than a usual shape's distance.

    So the largest of many shops still has neighbours of its own shape.
    """
    rows = shapes[:: len(shapes) // 200 + 1].reshape(-1, shapes[0].size)
    some = Neighborhood(rows, np.full(len(rows), len(rows)))
    usual = np.median(some.distances(rows, some.own).amounts) / np.sqrt(shapes.shape[1])
    middle = np.ma.median(np.ma.masked_invalid(traits), axis=0).filled(0)
    spread = np.median(np.nan_to_num(np.abs(traits - middle)), axis=0)
    return middle, 0.3 * (usual + 0.02 * np.sqrt(shapes.shape[2])) / np.maximum(spread, 0.02)
