"""Shape-based distance: one less the best normalised cross-correlation over all shifts."""

from typing import Any

import numpy as np
from scipy import fft

from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats
from sineless.kernels.parallel import spans

_MOST_AVERAGED = 2000


class ShapeBased(Metric):
    traits = DISTANCES["sbd"]

    def __init__(self, windows: Windows) -> None:
        super().__init__(windows)
        self._level = np.repeat(windows.level, windows.length)
        self._padded = fft.next_fast_len(2 * self.length - 1, real=True)

    def _spectra(self, rows: Floats, precision: Any) -> Any:
        rows = rows + self._level
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300
        return fft.rfft(
            rows.astype(precision).reshape(-1, self.channels, self.length), self._padded
        )

    def _correlations(self, first: Any, conjugates: Any) -> Any:
        product = first[..., 0, :] * conjugates[..., 0, :]
        for channel in range(1, self.channels):
            product += first[..., channel, :] * conjugates[..., channel, :]
        return fft.irfft(product, self._padded, overwrite_x=True)

    def between(self, first: Floats, second: Floats) -> Floats:
        a, b = self._spectra(first, np.float32), self._spectra(second, np.float32).conj()
        out = np.empty((len(first), len(second)))
        for start, end in spans(len(first), (1 << 16) // (len(second) * self._padded) + 1):
            out[start:end] = self._correlations(a[start:end, None], b).max(axis=2)
        return np.where(out > 1 - 1e-6, 0, 1 - out)  # float32 resolves no finer

    def paired(self, first: Floats, second: Floats) -> Floats:
        a, b = self._spectra(first, np.float64), self._spectra(second, np.float64)
        return np.asarray(np.maximum(1 - self._correlations(a, b.conj()).max(axis=1), 0))

    def center(self, rows: Floats, start: Floats) -> Floats:
        """k-Shape's extraction: the direction that correlates best with the rows, aligned to `start`."""
        rows = rows[:: len(rows) // _MOST_AVERAGED + 1]
        a, b = self._spectra(rows, np.float32), self._spectra(start[None], np.float32)
        lags = self._correlations(a, b.conj()).argmax(axis=1)
        steps = (np.arange(self.length) + lags[:, None]) % self._padded
        whole = (rows + self._level).reshape(len(rows), self.channels, self.length)
        # What is shifted in from beyond the ends is zero.
        shifted = np.take_along_axis(whole, np.minimum(steps, self.length - 1)[:, None], axis=2)
        aligned = (shifted * (steps < self.length)[:, None]).reshape(len(rows), -1)
        if np.abs(whole.mean(axis=2)).max() < 1e-9:  # z-normalised rows have such a center too
            split = aligned.reshape(whole.shape)
            split -= split.mean(axis=2, keepdims=True)
        shape = aligned.mean(axis=0)
        for _ in range(10):  # power iteration, from a start that is already close
            shape = (aligned @ shape) @ aligned
            shape /= np.linalg.norm(shape) + 1e-300
        return np.asarray(
            shape * np.linalg.norm(whole.reshape(len(rows), -1), axis=1).mean() - self._level
        )
