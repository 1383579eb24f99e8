"""From a few occurrences of a shape to all of them, each with its own start and length."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats, Singles
from sineless.motifs.coherence import width_for
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif, counterparts, evenly
from sineless.motifs.pyramid import Pyramid, standardized
from sineless.motifs.scheduling import apart, is_clear_of
from sineless.motifs.surprise import CLOSEST, NullModel, fit_null_model
from sineless.motifs.sweep import climb, sweep

_STRETCHES: Floats = np.geomspace(1 / 1.5, 1.5, 13)
_USUAL_STRETCH = 0.1  # the scale of a prior with heavy tails, so that a clear match may stretch far
_MOST_SIZE_COST = 4  # nats: a weak match of another size is likely chance, but a clear one counts
_TRIES = 4  # independent chances of a match in one length of series
_PLAIN = 4  # swings up or down, to which those chances hold
_NULL_WINDOWS = 400
FAIR = 0.5  # of the typical correlation; nothing below it is a match
_CLEAR = 0.4  # of the second best match's surprise
_HOPELESS = 0.5  # nats at a rough place, from which no climb leads to a match
MOST_AVERAGED = 16
_EXACT_WIDTH = 192


class Likely(NamedTuple):
    """Places where a shape matches."""

    motif: Motif
    likeness: Floats  # each one's correlation, as a share of what is typical of the shape
    surprises: Floats  # less the cost of its stretch and size

    @property
    def clear(self) -> Likely:
        """Those that are plainly of this shape, rather than of a relative."""
        second = np.sort(self.surprises)[-2]
        return self.take(self.surprises >= min(_CLEAR * second, second))

    @property
    def core(self) -> Motif:
        clear = self.clear
        return clear.motif.take(
            np.sort(np.argsort(-clear.surprises, kind="stable")[:MOST_AVERAGED])
        )

    def take(self, which: Any) -> Likely:
        return Likely(self.motif.take(which), self.likeness[which], self.surprises[which])


@dataclass(frozen=True)
class Ground:
    """A series, and what is sought in it."""

    pyramid: Pyramid
    allowed: LengthRange
    taken: list[Motif] = field(default_factory=list)
    _null_models: dict[tuple[int, int], tuple[NullModel, Floats]] = field(default_factory=dict)

    def null_model(self, length: int) -> tuple[NullModel, Floats]:
        """Of each channel, and the squared correlations between channels. Near lengths share one."""
        width, steps = width_for(length), self.pyramid.steps
        near = max(round(2 ** (round(2 * np.log2(length)) / 2)), width) if length > width else width
        if (near, width) not in self._null_models:
            starts = np.unique(np.linspace(0, max(steps - near, 0), _NULL_WINDOWS, dtype=np.int64))
            windows = Motif(
                starts, np.full(len(starts), near), np.arange(len(self.pyramid.samples))
            )
            rows = standardized(self.pyramid.read(windows, width))
            rows = np.ascontiguousarray(rows.swapaxes(0, 1))
            joined = standardized(rows.reshape(len(rows), -1))
            self._null_models[near, width] = (
                fit_null_model(rows.astype(np.float32)),
                np.square(joined @ joined.T),
            )
        return self._null_models[near, width]

    def price(self, length: int, count: Any) -> Any:
        """The surprise that it takes to believe in an occurrence. The commoner a shape, the less."""
        return np.log(_TRIES * np.maximum(self.pyramid.steps / length / count, 1))


def likely_places(ground: Ground, core: Motif, least: float = _HOPELESS) -> Likely:
    """A member of the `core` is matched with the average of the others, or it would vouch for itself."""
    pyramid, length, channels = ground.pyramid, core.length, core.channels
    rows = standardized(pyramid.read(core, width_for(length)))
    shapes = standardized(np.append(rows.sum(axis=0) - rows, [rows.sum(axis=0)], axis=0))
    typical = max(np.median(np.einsum("ncw,ncw->n", rows, shapes[:-1])) / len(channels), 1e-3)

    surprise = _surprise_of(ground, core, shapes[-1])

    stretched = (length * _STRETCHES).clip(*ground.allowed)
    found, rough = sweep(pyramid, shapes[-1], channels, stretched, FAIR * typical)
    found = found.take(surprise(rough) >= least)
    found = found.take(pyramid.holds(found) & is_clear_of(found, ground.taken))
    nearest = counterparts(found, core)[1]
    is_own = abs(core.middles[nearest] - found.middles) < length / 2
    found, correlations, sizes = climb(
        pyramid, found, shapes, np.where(is_own, nearest, -1), ground.allowed, exact=False
    )
    surprises = surprise(correlations) - 1.5 * np.log1p(
        (np.log(found.lengths / length) / _USUAL_STRETCH) ** 2
    )
    # The more a shape wiggles, the more shifts and stretches of it chance can try.
    swings = rows.shape[2] / np.pi * np.sqrt(np.square(np.diff(shapes[-1])).sum() / len(channels))
    surprises -= 1.5 * np.log(max(swings / _PLAIN, 1))
    if is_own.any():
        ratios = np.log(sizes + 1e-300) - np.median(np.log(sizes[is_own] + 1e-300))
        surprises -= np.minimum(8 * ratios**2, _MOST_SIZE_COST)
    return Likely(found, correlations / typical, surprises).take(pyramid.holds(found))


def _surprise_of(
    ground: Ground, core: Motif, shape: Floats
) -> Callable[[Floats | Singles], Floats]:
    """From correlations with the shape to their surprises."""
    (null_model, alike), channels = ground.null_model(core.length), core.channels
    independent = len(channels) ** 2 / max(alike[np.ix_(channels, channels)].sum(), len(channels))
    weights = np.full((len(channels), 1), 1 / len(channels), np.float32)
    curves = null_model.channel(channels).curves(
        shape[:, None].astype(np.float32), weights, np.array([independent])
    )
    levels, values = curves.levels[0], curves.surprises[0]
    return lambda found: np.interp(found.clip(0, CLOSEST**0.5) ** 2, levels, values, left=0)


def believed(ground: Ground, likely: Likely) -> Likely:
    """The best that do not overlap, down to the last that is worth its price. They ascend."""
    likely = likely.take(apart(likely.motif, likely.surprises))
    if len(likely.surprises) <= FEWEST_OCCURRENCES:
        return likely
    ranked, counts = np.sort(likely.surprises)[::-1], np.arange(1, len(likely.surprises) + 1)
    prices = ground.price(likely.motif.length, counts)
    price = prices[max(int((ranked.cumsum() - counts * prices).argmax()), 1)]
    return likely.take(likely.surprises >= min(price, ranked[FEWEST_OCCURRENCES - 1]))


def aligned(ground: Ground, motif: Motif) -> Motif:
    """Lined up with their own average, step for step, as far as the gaps allow."""
    pyramid, width = ground.pyramid, min(motif.length, _EXACT_WIDTH)
    shape = standardized(
        standardized(pyramid.read(evenly(motif, 4 * MOST_AVERAGED), width)).sum(axis=0)
    )
    moved = climb(pyramid, motif, shape[None], 0 * motif.starts, ground.allowed, exact=True)[0]
    # One that has run off was pulled by its surroundings.
    is_kept = pyramid.holds(moved) & (
        abs(np.array([moved.starts - motif.starts, moved.ends - motif.ends])).max(axis=0)
        <= motif.lengths / 16 + 1
    )
    starts, lengths = np.where(is_kept, moved[:2], motif[:2])
    return motif._replace(starts=starts, lengths=lengths)
