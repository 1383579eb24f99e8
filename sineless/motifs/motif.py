"""What a search returns, and what it may be asked for."""

from statistics import median
from typing import Any, NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats, Ints

FEWEST_OCCURRENCES = 2


class Motif(NamedTuple):
    """A shape's occurrences. They ascend, and count steps of the `separated` series."""

    starts: Ints
    lengths: Ints
    channels: Ints  # that carry it
    season: float | None = None  # the period of a cycle that has to be removed to see it

    @property
    def length(self) -> int:
        """The typical one. It is asked for often, and NumPy is slow to start."""
        return round(
            median(self.lengths.tolist()) if len(self.lengths) < 200 else np.median(self.lengths)
        )

    @property
    def ends(self) -> Ints:
        return self.starts + self.lengths

    @property
    def middles(self) -> Floats:
        return self.starts + self.lengths / 2

    def centered_on(self, middles: Floats, lengths: Floats | Ints) -> Motif:
        starts, rounded = np.rint([middles - np.rint(lengths) / 2, lengths]).astype(np.int64)
        return self._replace(starts=starts, lengths=rounded)

    def resized(self, length: float) -> Motif:
        return self.centered_on(self.middles, np.full(len(self.starts), length))

    def joined(self, other: Motif) -> Motif:
        starts, lengths = np.hstack([self[:2], other[:2]])
        return self._replace(starts=starts, lengths=lengths).take(starts.argsort(kind="stable"))

    def take(self, which: Any) -> Motif:
        return self._replace(starts=self.starts[which], lengths=self.lengths[which])


def counterparts(motif: Motif, other: Motif) -> tuple[Floats, Ints]:
    """Each occurrence's intersection over union with the other's nearest, and which that is."""
    nearest = np.searchsorted((other.middles[1:] + other.middles[:-1]) / 2, motif.middles)
    theirs = other.take(nearest)
    shared = np.minimum(motif.ends, theirs.ends) - np.maximum(motif.starts, theirs.starts)
    return shared / (motif.lengths + theirs.lengths - shared), nearest


def evenly(motif: Motif, most: int) -> Motif:
    return motif.take(spread_out(np.arange(len(motif.starts)), most))


def spread_out(items: Ints, most: int) -> Ints:
    """By the golden ratio, which keeps step with no cycle of kinds."""
    if len(items) <= most:
        return items
    shares = np.arange(most) * (5**0.5 - 1) / 2 % 1
    return np.unique(items[(shares * len(items)).astype(np.int64)])


class LengthRange(NamedTuple):
    """The steps that an occurrence may have."""

    least: int
    most: int
