"""What a search returns, and what it may be asked for."""

from typing import Any, NamedTuple

import numpy as np

from sineless.kernels.arrays import Ints

FEWEST_OCCURRENCES = 2


class Motif(NamedTuple):
    """A shape's occurrences. They ascend, and count steps of the `separated` series."""

    starts: Ints
    lengths: Ints
    channels: Ints  # that carry it
    season: float | None = None  # the period of a cycle that has to be removed to see it

    @property
    def length(self) -> int:
        """The typical one."""
        return round(float(np.median(self.lengths)))

    @property
    def ends(self) -> Ints:
        return self.starts + self.lengths

    def take(self, which: Any) -> Motif:
        return self._replace(starts=self.starts[which], lengths=self.lengths[which])


class LengthRange(NamedTuple):
    """The steps that an occurrence may have."""

    least: int
    most: int
