"""The distances that `auto` combines for whole series. On its own it acts as DTW."""

import numpy as np

from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.barycenter import smooth_barycenter
from sineless.distances.dtw import DynamicTimeWarping
from sineless.distances.euclidean import Euclidean
from sineless.distances.metric import Metric
from sineless.distances.sbd import ShapeBased
from sineless.kernels.arrays import Floats

_LONGEST = 128
_MOST_CELLS = 50_000  # half of one warping table; very long series get a narrower band


class Blend(DynamicTimeWarping):
    def __init__(self, windows: Windows, band: float, by_shape: bool) -> None:
        """Unless `by_shape`, level or size matters to the user, and only distances that see it count."""
        super().__init__(windows, min(band, _MOST_CELLS / windows.length**2))
        self._by_shape = by_shape
        self.cost *= 4

    def center(self, rows: Floats, start: Floats) -> Floats:
        return smooth_barycenter(rows, start, self.channels, self.band)

    def views(self, rows: Floats) -> list[tuple[Windows, Metric]]:
        """The same objects in several forms, each with its distance."""
        series = _shrink(rows.reshape(len(rows), self.channels, self.length))
        plain = windows_of_rows(series, "z" if self._by_shape else "none")
        if not self._by_shape:
            return [(plain, DynamicTimeWarping(plain, 0.1)), (plain, Euclidean(plain))]
        slopes = windows_of_rows(np.diff(series), "z")
        return [
            (plain, DynamicTimeWarping(plain, 0.25)),
            (plain, ShapeBased(plain)),
            (slopes, DynamicTimeWarping(slopes, 0.1)),
            (slopes, ShapeBased(slopes)),
        ]


def _shrink(series: Floats) -> Floats:
    """Means over equal parts, which may begin and end between steps."""
    length = series.shape[2]
    if length <= _LONGEST:
        return series
    edges = np.linspace(0, length, _LONGEST + 1)
    whole = np.minimum(edges.astype(int), length - 1)
    totals = series.cumsum(axis=2)[..., whole] - series[..., whole] * (whole + 1 - edges)
    return np.asarray(np.diff(totals) * (_LONGEST / length))
