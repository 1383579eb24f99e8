"""Shape-based distance: one less the best normalised cross-correlation over all shifts."""

from typing import Any

import numpy as np
from scipy import fft

from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats, Singles
from sineless.kernels.compiled import kernel
from sineless.kernels.lanes import LANES, lesser, load, load_one, splat, store
from sineless.kernels.parallel import spans

_MOST_AVERAGED = 2000
_MOST_DIRECT = 256  # values in a row, up to which plain sums beat the Fourier transform
_BLOCK = 4 * LANES  # rows that are compared side by side


class ShapeBased(Metric):
    traits = DISTANCES["sbd"]

    def __init__(self, windows: Windows) -> None:
        super().__init__(windows)
        self._level = np.repeat(windows.level, windows.length)
        self._padded = fft.next_fast_len(2 * self.length - 1, real=True)

    def _spectra(self, rows: Floats, precision: Any) -> Any:
        return fft.rfft(self._unit(rows, precision), self._padded)

    def _unit(self, rows: Floats, precision: Any) -> Any:
        rows = rows + self._level
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300
        return rows.astype(precision).reshape(-1, self.channels, self.length)

    def _correlations(self, first: Any, conjugates: Any) -> Any:
        product = first[..., 0, :] * conjugates[..., 0, :]
        for channel in range(1, self.channels):
            product += first[..., channel, :] * conjugates[..., channel, :]
        return fft.irfft(product, self._padded, overwrite_x=True)

    def between(self, first: Floats, second: Floats) -> Floats:
        out = np.empty((len(first), len(second)))
        if self.channels * self.length <= _MOST_DIRECT and len(second) >= _BLOCK // 2:
            _best_correlations(self._unit(first, np.float32), self._unit(second, np.float32), out)
        else:
            a, b = self._spectra(first, np.float32), self._spectra(second, np.float32).conj()
            for start, end in spans(len(first), (1 << 16) // (len(second) * self._padded) + 1):
                out[start:end] = self._correlations(a[start:end, None], b).max(axis=2, initial=0)
        return np.where(out > 1 - 1e-6, 0, 1 - out)  # float32 resolves no finer

    def paired(self, first: Floats, second: Floats) -> Floats:
        a, b = self._spectra(first, np.float64), self._spectra(second, np.float64)
        return np.asarray(np.maximum(1 - self._correlations(a, b.conj()).max(axis=1, initial=0), 0))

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


@kernel
def _best_correlations(first: Singles, second: Singles, out: Floats) -> None:
    """Of (rows, channels, steps). Two shifts at a time share each load, and fill the registers."""
    channels, length = first.shape[1:]
    block = np.empty((channels, length, _BLOCK), dtype=np.float32)
    # Negated, so that the least sum is the best, and with a zero on each side for the odd shift.
    own, best = np.zeros((channels, length + 2), dtype=np.float32), np.empty(_BLOCK, np.float32)
    for start in range(0, len(second), _BLOCK):
        for lane in range(_BLOCK):
            block[:, :, lane] = second[min(start + lane, len(second) - 1)]
        for row in range(len(first)):
            own[:, 1:-1], best[:] = -first[row], np.inf
            for shift in range(1 - length, length, 2):
                a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = splat(0)
                for channel in range(channels):
                    for step in range(max(-shift - 1, 0), min(length - shift, length)):
                        here = channel * (length + 2) + step + shift + 1
                        there = (channel * length + step) * _BLOCK
                        a, b = load_one(own, here), load_one(own, here + 1)
                        x0, x1 = load(block, there), load(block, there + 8)
                        x2, x3 = load(block, there + 16), load(block, there + 24)
                        a0, a1, a2, a3 = a0 + a * x0, a1 + a * x1, a2 + a * x2, a3 + a * x3
                        b0, b1, b2, b3 = b0 + b * x0, b1 + b * x1, b2 + b * x2, b3 + b * x3
                store(best, 0, lesser(load(best, 0), lesser(a0, b0)))
                store(best, 8, lesser(load(best, 8), lesser(a1, b1)))
                store(best, 16, lesser(load(best, 16), lesser(a2, b2)))
                store(best, 24, lesser(load(best, 24), lesser(a3, b3)))
            for lane in range(min(_BLOCK, len(second) - start)):
                out[row, start + lane] = -best[lane]
