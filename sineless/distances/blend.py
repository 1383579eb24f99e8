"""The distances that `auto` combines for whole series. On its own it acts as DTW."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.barycenter import smooth_barycenter
from sineless.distances.denoising import Denoiser
from sineless.distances.dtw import DynamicTimeWarping
from sineless.distances.euclidean import Euclidean
from sineless.distances.filters import Scaler, responses
from sineless.distances.metric import Metric
from sineless.distances.sbd import ShapeBased
from sineless.kernels.arrays import Floats

_COARSE, _FINE, _FILTERED = 64, 128, 512  # the most steps that each kind of view keeps
_MOST_CELLS = 50_000  # half of one warping table; very long series get a narrower band

_Form = Callable[[Floats], Windows]


class View(NamedTuple):
    """Some objects in one form, and the distance that suits it."""

    rows: Floats
    metric: Metric
    form: Callable[[Floats], Floats]  # makes such rows of other objects
    weight: float = 1  # of its neighbours, beside those of other views
    is_features: bool = False  # its distances say who is near, but are no lengths between series

    @classmethod
    def plain(cls, rows: Floats, metric: Metric) -> View:
        return cls(rows, metric, np.asarray)


class Blend(DynamicTimeWarping):
    def __init__(self, windows: Windows, band: float, by_shape: bool) -> None:
        """Unless `by_shape`, level or size matters to the user, and only distances that see it count."""
        super().__init__(windows, min(band, _MOST_CELLS / windows.length**2))
        self.by_shape = by_shape
        self.cost *= 4

    def center(self, rows: Floats, start: Floats) -> Floats:
        return smooth_barycenter(rows, start, self.channels, self.band)

    def views(self, rows: Floats, with_shifts: bool = True) -> list[View]:
        """The first is step by step, and so the only one that minds when things happen."""
        denoiser = Denoiser(fine := self._fine(rows))
        clean = denoiser(fine)

        def denoised(series: Floats) -> Floats:
            return clean if series is fine else denoiser(series)

        def view(form: _Form, metric: Callable[[Windows], Metric], weight: float = 1) -> View:
            def of_others(others: Floats) -> Floats:
                return form(self._fine(others)).in_units_of(own).rows()

            own = form(fine)
            return View(own.rows(), metric(own), of_others, weight)

        def smooth(series: Floats, most: int = _FINE) -> Windows:
            return _values(_shrink(denoised(series), most))

        def slopes(series: Floats) -> Windows:
            return windows_of_rows(np.diff(denoised(series)), "z")

        def warping(band: float) -> Callable[[Windows], Metric]:
            return partial(DynamicTimeWarping, band=band)

        # Values are warped with their noise: filtered, an edge could be warped onto a ramp.
        if not self.by_shape:
            return [view(smooth, Euclidean), view(_values, warping(0.1)), self._features(rows)]
        shifted = (partial(smooth, most=_COARSE), slopes) if with_shifts else ()
        return [
            view(smooth, Euclidean, 3 * denoiser.noise_share**2),  # the others would align noise
            view(_values, warping(0.25)),
            view(slopes, warping(0.1)),
            *(view(form, ShapeBased, 0.5) for form in shifted),
            self._features(rows),
        ]

    def _shrunk(self, most: int, rows: Floats) -> Floats:
        return _shrink(rows.reshape(len(rows), self.channels, self.length), most)

    def _fine(self, rows: Floats) -> Floats:
        series = self._shrunk(_FINE, rows)
        return (
            windows_of_rows(series, "z").rows().reshape(series.shape) if self.by_shape else series
        )

    def _features(self, rows: Floats) -> View:
        features = responses(self._shrunk(_FILTERED, rows), not self.by_shape)
        scaled = Scaler(features)

        def form(others: Floats) -> Floats:
            return scaled(responses(self._shrunk(_FILTERED, others), not self.by_shape))

        own = scaled(features)
        return View(own, Euclidean(windows_of_rows(own[:1, None], "none")), form, 2, True)


def _values(series: Floats) -> Windows:
    return windows_of_rows(series, "none")


def _shrink(series: Floats, most: int) -> Floats:
    """Means over equal parts, which may begin and end between steps."""
    length = series.shape[2]
    if length <= most:
        return series
    edges = np.linspace(0, length, most + 1)
    whole = np.minimum(edges.astype(int), length - 1)
    totals = series.cumsum(axis=2)[..., whole] - series[..., whole] * (whole + 1 - edges)
    return np.asarray(np.diff(totals) * (most / length))
