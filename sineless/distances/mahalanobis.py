"""Mahalanobis distance: Euclidean, after whitening."""

import numpy as np

from sineless.data.windows import Windows
from sineless.distances.euclidean import Euclidean
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats


class Mahalanobis(Euclidean):
    """Under the objects' own covariance. Directions in which they do not vary are ignored."""

    traits = DISTANCES["mahalanobis"]

    def __init__(self, windows: Windows) -> None:
        super().__init__(windows)
        rows = windows.rows(
            np.arange(0, windows.size, windows.size * windows.width // 20_000_000 + 1)
        )
        self._whitening = np.zeros((windows.width, 1))
        if len(rows) > 1 and (spread := np.ptp(rows, axis=0)).any():
            # Columns in unlike units must not look like noise to each other.
            spread[spread == 0] = 1
            _, sizes, axes = np.linalg.svd((rows - rows.mean(axis=0)) / spread, full_matrices=False)
            kept = sizes > 1e-7 * sizes[0]
            self._whitening = (axes[kept] / spread).T / sizes[kept] * np.sqrt(len(rows) - 1)
            if (freedom := len(rows) - kept.sum() - 2) > 0:  # from the inverse Wishart's mean
                self.inflation = float(np.sqrt((len(rows) - 1) / freedom))

    def embed(self, rows: Floats) -> Floats:
        return rows @ self._whitening
