"""How often each series is sampled."""

import numpy as np

from sineless.data.time.times import DAY, MONTH, Ticks
from sineless.kernels.arrays import Floats, Ints

_SAMPLE, _FEWEST_STEPS = 15, 8
_JITTER = 0.15  # months differ by a tenth
_REGULAR = 0.6  # the share of usual steps; trading days have 0.8
SAME_RATE = 1.3


def own_steps(ticks: Ticks, offsets: Ints) -> Floats:
    """For series laid end to end: the usual step of each, or NaN if it keeps to none."""
    counts = np.diff(offsets) - 1
    steps, enough = np.full(len(counts), np.nan), np.flatnonzero(counts >= _FEWEST_STEPS)
    # Multiples of the golden ratio spread evenly, yet cannot fall in with a week or a day.
    shares = np.arange(_SAMPLE) * 0.618034 % 1
    at = offsets[enough, None] + (counts[enough, None] * shares).astype(np.int64)
    some = np.sort(ticks[at + 1] - ticks[at], axis=1)
    middle = some[:, _SAMPLE // 2]
    is_usual = np.abs(some - middle[:, None]) <= _JITTER * middle[:, None]
    steps[enough] = np.where((is_usual.mean(axis=1) >= _REGULAR) & (middle > 0), middle, np.nan)
    return steps


def rate_classes(steps: Floats, usual: float) -> Ints:
    """0 for series at about the `usual` step or at none, and further from 0 for the others."""
    classes = np.trunc(np.log(steps / usual) / np.log(SAME_RATE))
    return np.asarray(np.nan_to_num(classes), dtype=np.int64)


def median_step(steps: Ticks) -> float:
    """Of the steps forward. It is one of them; 0 if there is none."""
    forward = steps[steps > 0]
    return np.quantile(forward, 0.5, method="lower").item() if len(forward) else 0


def in_months(step: float) -> int:
    """A step of dates as whole months, or 0 if it is not that."""
    months = round(step / MONTH)
    return months if step > 28 * DAY and abs(step - months * MONTH) <= 3 * DAY else 0
