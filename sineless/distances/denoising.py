"""A Wiener filter that is fitted to a whole collection, which shows its noise better than one series."""

import numpy as np
from scipy.fft import dct, idct
from scipy.ndimage import uniform_filter1d

from sineless.kernels.arrays import Floats

_LEAST_GAIN = 0.1  # nothing is removed outright, since spikes have as flat a spectrum as noise


class Denoiser:
    """Of (series, channels, steps). White noise is as strong as the median fast frequency."""

    def __init__(self, series: Floats) -> None:
        power = np.square(dct(series, norm="ortho")).mean(axis=0)
        smooth = uniform_filter1d(power, 3, mode="nearest") + 1e-300
        floor = np.median(smooth[:, smooth.shape[1] // 2 :], axis=1, keepdims=True)
        self._gains = np.maximum(1 - floor / smooth, _LEAST_GAIN)
        self.noise_share = float(min(floor.mean() / smooth.mean(), 1))

    def __call__(self, series: Floats) -> Floats:
        return np.asarray(idct(dct(series, norm="ortho") * self._gains, norm="ortho"))
