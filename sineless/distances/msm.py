"""Move-split-merge distance (Stefan, Athitsos and Das, 2013), summed over the channels.

To move a value costs the change. To split or merge one costs `c`, and its distance from the range
between its two neighbours. That distance from x to [a, b] is (|x - a| + |x - b| - |a - b|) / 2, and
along a path these terms cancel until what is left is half the time warp edit distance with nu = 0
and lmbda = 2c, and half the gap between the last values. So that distance's kernels serve both.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sineless.data.windows import Windows
from sineless.distances import twe
from sineless.distances.elastic import Elastic
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats, Singles


class MoveSplitMerge(Elastic):
    traits = DISTANCES["msm"]

    def __init__(self, windows: Windows, band: float, c: float) -> None:
        super().__init__(windows, band)
        self._costs = twe.Costs.of(1, self.band, 0, 2 * c, windows.unit)

    def between_singles(self, first: Singles, second: Singles) -> Singles:
        total = np.zeros((len(first), len(second)), np.float32)
        for a, b in zip(self._channels(first), self._channels(second), strict=True):
            total += twe.between_singles(a, b, self._costs) + np.abs(a[:, -1:] - b[:, -1])
        return total / np.float32(2)

    def align(self, first: Floats, second: Floats, totals: Floats) -> Floats:
        total, gathered = np.zeros(len(first)), self._channels(totals)
        for a, b, own in zip(self._channels(first), self._channels(second), gathered, strict=True):
            total += twe.align(a, b, self._costs, own) + np.abs(a[:, -1] - b[:, -1])
        totals[:] = np.hstack(gathered)
        return total / 2

    def _channels(self, rows: NDArray[Any]) -> list[NDArray[Any]]:
        return [np.ascontiguousarray(one) for one in np.hsplit(rows, self.channels)]
