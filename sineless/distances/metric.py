"""What every distance offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from sineless.data.windows import Windows, squared_distances
from sineless.distances.options import DISTANCES, Distance, Traits
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.progress import Progress, silent, tracked_map

Span = tuple[int, int]


class Metric(ABC):
    """A distance between rows of some windows. Its methods run in the caller's thread."""

    traits: Traits
    # How much farther off new rows lie than the own, if the distance was fitted to those.
    inflation = 1.0

    def __init__(self, windows: Windows) -> None:
        self.channels, self.length = len(windows.values), windows.length
        self.cost = float(self.traits.cost * windows.width)

    def embed(self, rows: Floats) -> Floats:
        return rows

    @abstractmethod
    def between(self, first: Floats, second: Floats) -> Floats:
        """From every row of `first` to every row of `second`."""

    @abstractmethod
    def paired(self, first: Floats, second: Floats) -> Floats:
        """From each row of `first` to the same row of `second`, in full precision."""

    def center(self, rows: Floats, start: Floats) -> Floats:
        """A shape that stands for these rows. Distances that align improve on `start`."""
        return np.asarray(rows.mean(axis=0))

    @property
    def suits_ward(self) -> bool:
        return self.traits.has_sum_of_squares

    @property
    def tile(self) -> int:
        """Rows per side of a block of distances that takes some milliseconds."""
        return int(np.clip(np.sqrt(3e8 / self.cost) // 32 * 32, 32, 768))


def make_metric(distance: Distance | None, windows: Windows) -> Metric:
    """Euclidean, unless a distance is given."""
    traits = distance.traits if distance else DISTANCES["euclidean"]
    kind: Callable[..., Metric] = traits.load_metric()
    return kind(windows, **(distance.settings if distance else {}))


def tiles(count: int, size: int) -> Iterator[tuple[Span, Span]]:
    """The blocks on and above the diagonal of a square."""
    pieces = spans(count, size)
    return ((rows, columns) for index, rows in enumerate(pieces) for columns in pieces[index:])


def all_pairs(rows: Floats, metric: Metric, progress: Progress = silent) -> Floats:
    out = np.empty((len(rows), len(rows)))

    def fill(tile: tuple[Span, Span]) -> None:
        down, across = slice(*tile[0]), slice(*tile[1])
        block = metric.between(rows[down], rows[across])
        if down == across:
            block = np.triu(block, 1)
            block += block.T
        out[down, across], out[across, down] = block, block.T

    tracked_map(fill, list(tiles(len(rows), min(metric.tile, 256))), progress)
    return out


def nearest(
    windows: Windows, targets: Floats, metric: Metric, progress: Progress = silent
) -> tuple[Ints, Floats]:
    """Each window's nearest target, and its distance."""

    def search(span: Span) -> tuple[Ints, Floats]:
        distances = metric.between(windows.rows(np.arange(*span)), targets)
        return distances.argmin(axis=1), distances.min(axis=1)

    size = int(np.clip(metric.tile**2 // len(targets), 32, (1 << 19) // windows.width + 1))
    found = tracked_map(search, spans(windows.size, size) or [(0, 0)], progress)
    return np.concatenate([one[0] for one in found]), np.concatenate([one[1] for one in found])


def to_centers(windows: Windows, centers: Floats, labels: Ints, metric: Metric) -> Floats:
    """From each window to its own center; NaN for noise."""
    if not (len(centers) and windows.size):
        return np.full(windows.size, np.nan)
    if metric.traits.is_plain:
        out = squared_distances(windows, centers, labels)
        np.sqrt(out, out=out)
    else:
        pieces = spans(
            windows.size, int(np.clip(2e7 // metric.cost, 8, (1 << 18) // windows.width + 1))
        )
        out = np.concatenate(
            parallel_map(
                lambda s: metric.paired(windows.rows(np.arange(*s)), centers[labels[slice(*s)]]),
                pieces,
            )
        )
    out[labels < 0] = np.nan
    return out
