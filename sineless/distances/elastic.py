"""What the distances that fill a table of alignments share: a band, float32 lanes and a barycenter."""

from abc import abstractmethod

import numpy as np

from sineless.data.windows import Windows
from sineless.distances.barycenter import without_spikes
from sineless.distances.metric import Metric
from sineless.distances.options import band_steps
from sineless.kernels.arrays import Floats, Singles
from sineless.kernels.compiled import inlined

_MOST_AVERAGED = 100


class Elastic(Metric):
    def __init__(self, windows: Windows, band: float) -> None:
        super().__init__(windows)
        self.band = band_steps(band, self.length)
        self.cost *= min(2 * self.band + 1, self.length)

    @abstractmethod
    def between_singles(self, first: Singles, second: Singles) -> Singles:
        """As `between`, with the second side in the lanes."""

    @abstractmethod
    def align(self, first: Floats, second: Floats, totals: Floats) -> Floats:
        """As `paired`. If `totals` has room, it gathers for each value of a row what the second
        side aligns to it, and how often."""

    def between(self, first: Floats, second: Floats) -> Floats:
        if len(first) > len(second):  # the second side fills the lanes
            return np.ascontiguousarray(self.between(second, first).T)
        middle = np.median(second[:, 0])
        a, b = (first - middle).astype(np.float32), (second - middle).astype(np.float32)
        out = self.between_singles(a, b).astype(np.float64)
        # Rows that are close beside their size have lost their differences to float32.
        sizes = np.linalg.norm(first - middle, self.traits.error_power, axis=1)[:, None]
        i, j = np.nonzero(out < np.maximum(1e-4 * sizes, 1e-15))
        unequal = (first[i] != second[j]).any(axis=1)
        out[i[unequal], j[unequal]] = self.paired(first[i[unequal]], second[j[unequal]])
        return out

    def paired(self, first: Floats, second: Floats) -> Floats:
        return self.align(first, second, np.empty((0, 0)))

    def center(self, rows: Floats, start: Floats) -> Floats:
        """Barycenter averaging: each step of the center becomes the mean of the steps aligned to it."""
        rows, center = rows[:: len(rows) // _MOST_AVERAGED + 1].copy(), start
        for _ in range(3):
            totals = np.zeros((2, len(start)))
            self.align(np.tile(center, (len(rows), 1)), rows, totals)
            center = totals[0] / totals[1]
        return without_spikes(center, rows, start, self.channels, self.band)


@inlined
def gather(row: Floats, step: int, onto: int, length: int, totals: Floats) -> None:
    """Count a step of each of the row's channels as aligned `onto` another."""
    for first in range(0, len(row), length):
        totals[0, first + onto] += row[first + step]
        totals[1, first + onto] += 1


@inlined
def side_by_side(rows: Singles, start: int, out: Singles) -> None:
    """The rows from `start` on become the columns of `out`. The last row repeats."""
    for column in range(len(out)):
        for lane in range(out.shape[1]):
            out[column, lane] = rows[min(start + lane, len(rows) - 1), column]
