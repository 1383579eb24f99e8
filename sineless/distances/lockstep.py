"""What `auto` compares by when the series' steps meet, as they do date by date."""

import numpy as np

from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.euclidean import Euclidean
from sineless.distances.metric import Metric
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Floats

_NEARLY_ALL = 0.99  # any more that go against the shape are a group, which removing it would hide


class Lockstep(Euclidean):
    """The Euclidean distance of z-normalised series, which ranks them as their correlation does."""


def is_lockstep(metric: Metric) -> bool:
    return isinstance(metric.base if isinstance(metric, Shared) else metric, Lockstep)


def without_common_shape(rows: Floats, metric: Metric) -> tuple[Windows, Metric] | None:
    """What is left of each row by a shape that nearly all follow, such as the market's moves.

    The rows that follow it most closely are otherwise everyone's neighbours, whatever their group.
    """
    values = rows.reshape(len(rows), metric.channels, metric.length)
    known = ~np.isnan(values)
    common = np.where(known, metric.center(rows, rows[0]).reshape(values.shape[1:]), 0)
    common = (common - common.sum(axis=2, keepdims=True) / known.sum(axis=2, keepdims=True)) * known
    weights = np.nansum(values * common, axis=(1, 2)) / (
        np.square(common).sum(axis=(1, 2)) + 1e-300
    )
    rest = values - weights[:, None, None] * common
    # Rounding is all that is left of a row that is the common shape itself.
    if np.mean(weights > 0) < _NEARLY_ALL or np.nanstd(rest, axis=2).max(axis=1).min() < 1e-6:
        return None
    windows = windows_of_rows(rest, "z")
    plain = Euclidean(windows)
    return windows, Shared(windows, plain, "z") if windows.has_gaps else plain
