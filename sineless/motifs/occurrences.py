"""From a few occurrences of a shape to all of them, each with its own start and length."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats, Ints
from sineless.motifs.coherence import width_for
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif
from sineless.motifs.pyramid import Pyramid, climb, standardized, sweep
from sineless.motifs.scheduling import apart
from sineless.motifs.stretching import is_clear_of
from sineless.motifs.surprise import CLOSEST, NullModel, fit_null_model

_STRETCHES: Floats = np.geomspace(1 / 1.5, 1.5, 13)
_USUAL_STRETCH = 0.1  # the scale of a prior with heavy tails, so that a clear match may stretch far
_MOST_SIZE_COST = 4  # nats: a weak match of another size is likely chance, but a clear one counts
_TRIES = 4  # independent chances of a match in one length of series
_NULL_WINDOWS = 400
_FAIR = 0.5  # of the typical correlation; nothing below it is a match
_CLEAR = 0.4  # of the second best match's surprise
_MOST_AVERAGED = 16


class Likely(NamedTuple):
    """Places where a shape matches, which may overlap."""

    motif: Motif
    likeness: Floats  # each one's correlation, as a share of what is typical of the shape
    surprises: Floats  # less the cost of its stretch and size

    def take(self, which: Any) -> Likely:
        return Likely(self.motif.take(which), self.likeness[which], self.surprises[which])


@dataclass(frozen=True)
class Ground:
    """A series, and what is sought in it."""

    pyramid: Pyramid
    allowed: LengthRange
    taken: list[Motif] = field(default_factory=list)
    _null_models: dict[int, tuple[NullModel, Floats]] = field(default_factory=dict)

    def null_model(self, length: int) -> tuple[NullModel, Floats]:
        """Of each channel, and the squared correlations between channels. Near lengths share one."""
        width, steps = width_for(length), self.pyramid.steps
        near = max(round(2 ** (round(2 * np.log2(length)) / 2)), width) if length > width else width
        if near not in self._null_models:
            starts = np.unique(np.linspace(0, max(steps - near, 0), _NULL_WINDOWS).round())
            every = np.arange(len(self.pyramid.samples))
            rows = standardized(self.pyramid.read(starts, np.full(len(starts), near), every, width))
            rows = rows.swapaxes(0, 1).astype(np.float32)
            joined = standardized(rows.reshape(len(every), -1))
            self._null_models[near] = fit_null_model(rows), np.square(joined @ joined.T)
        return self._null_models[near]

    def price(self, length: int, count: Any) -> Any:
        """The surprise that it takes to believe in an occurrence. The commoner a shape, the less."""
        return np.log(_TRIES * np.maximum(self.pyramid.steps / length / count, 1))


def likely_places(ground: Ground, core: Motif) -> Likely:
    """A member of the `core` is matched with the average of the others, or it would vouch for itself."""
    pyramid, length, channels = ground.pyramid, core.length, core.channels
    rows = standardized(pyramid.read(core.starts, core.lengths, channels, width_for(length)))
    shapes = standardized(np.append(rows.sum(axis=0) - rows, [rows.sum(axis=0)], axis=0))
    typical = max(np.median(np.einsum("ncw,ncw->n", rows, shapes[:-1])) / len(channels), 1e-3)

    stretched = (length * _STRETCHES).clip(*ground.allowed)
    starts, lengths, _ = sweep(pyramid, shapes[-1], channels, stretched, _FAIR * typical)
    lengths = lengths.clip(*ground.allowed)
    found = core._replace(starts=np.minimum(starts, pyramid.steps - lengths), lengths=lengths)
    found = found.take(pyramid.holds(found.starts, found.lengths, length) & is_clear_of(found, ground.taken))

    middles, own = (core.starts + core.ends) / 2, (found.starts + found.ends) / 2
    nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, own)
    is_own = abs(middles[nearest] - own) < length / 2
    found, correlations, sizes = climb(pyramid, found, shapes, np.where(is_own, nearest, -1), ground.allowed)
    surprises = _surprises(ground, core, shapes[-1], correlations) - _stretch_costs(found.lengths, length)
    if is_own.any():
        ratios = np.log(sizes + 1e-300) - np.median(np.log(sizes[is_own] + 1e-300))
        surprises -= np.minimum(8 * ratios**2, _MOST_SIZE_COST)
    likely = Likely(found, correlations / typical, surprises)
    return likely.take(pyramid.holds(found.starts, found.lengths, length))


def _stretch_costs(lengths: Ints | Floats, length: int) -> Floats:
    return 1.5 * np.log1p((np.log(lengths / length) / _USUAL_STRETCH) ** 2)


def _surprises(ground: Ground, core: Motif, shape: Floats, correlations: Floats) -> Floats:
    (null_model, alike), channels = ground.null_model(core.length), core.channels
    independent = len(channels) ** 2 / max(alike[np.ix_(channels, channels)].sum(), len(channels))
    weights = np.full((len(channels), 1), 1 / len(channels), np.float32)
    levels, values = null_model.channel(channels).curves(shape[:, None], weights, np.array([independent]))
    return np.interp(np.minimum(np.maximum(correlations, 0) ** 2, CLOSEST), levels[0], values[0], left=0)


def believed(ground: Ground, likely: Likely, fewest: int = FEWEST_OCCURRENCES) -> Likely:
    """The best that do not overlap, down to the last that is worth its price. It ascends."""
    likely = likely.take(apart(likely.motif, likely.surprises + 2 * _MOST_SIZE_COST * (fewest > 2)))
    if len(likely.surprises) <= fewest:
        return likely
    ranked, counts = np.sort(likely.surprises)[::-1], np.arange(1, len(likely.surprises) + 1)
    prices = ground.price(likely.motif.length, counts)
    price = prices[max(int((ranked.cumsum() - counts * prices).argmax()), 1)]
    return likely.take(likely.surprises >= min(price, ranked[fewest - 1]))


def is_clear(found: Likely) -> Any:
    """Which occurrences are plainly of this shape, rather than of a relative."""
    second = np.sort(found.surprises)[-2:][0]
    return found.surprises >= min(_CLEAR * second, second)


def core_of(found: Likely) -> Motif:
    clear = found.take(is_clear(found))
    return clear.motif.take(np.sort(np.argsort(-clear.surprises, kind="stable")[:_MOST_AVERAGED]))
