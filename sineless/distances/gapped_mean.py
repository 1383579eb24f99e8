"""The mean of rows that have gaps, which does not jump where a row begins, ends or misses a step.

A row that lay above the others just before a gap most likely lies above them in it too. So the
rows' deviations from the mean are taken for a first-order autoregression.
"""

import numpy as np
from scipy.linalg import solveh_banded

from sineless.kernels.arrays import Floats

_ROUNDS = 3
_MOST_PERSISTENT = 0.9999  # at 1, the mean's level would be undetermined


def gapped_mean(rows: Floats) -> Floats:
    """By generalised least squares, which without gaps is the plain mean. NaN where no row is."""
    known = ~np.isnan(rows)
    counts = known.sum(axis=0)
    plain = np.where(known, rows, 0).sum(axis=0) / np.where(counts, counts, np.nan)
    if np.isin(counts, (0, len(rows))).all():
        return np.asarray(plain)
    kept, level = _persistence(rows - plain), np.nanmean(plain)
    deviations = np.where(known, rows - level, 0)
    # A value that follows another is weighed by its innovation, and any other by itself.
    follows = np.pad(known[:, 1:] & known[:, :-1], ((0, 0), (1, 0)))
    weights = np.where(follows, 1, (1 - kept**2) * known)
    innovations = (deviations - kept * np.roll(deviations, 1, axis=1)) * follows
    totals = np.where(follows, innovations, weights * deviations).sum(axis=0)
    totals -= kept * np.roll(innovations.sum(axis=0), -1)
    links = follows.sum(axis=0)
    diagonal = weights.sum(axis=0) + kept**2 * np.roll(links, -1) + (counts == 0)
    return np.where(counts, level + solveh_banded([-kept * links, diagonal], totals), np.nan)


def completed(rows: Floats) -> Floats:
    """In its gaps each row follows the mean, at its own level. Steps that no row has stay gaps."""
    gaps, length = np.isnan(rows), rows.shape[1]
    if not gaps.any():
        return rows
    levels = np.zeros((len(rows), 1))
    for _ in range(_ROUNDS):
        mean = gapped_mean(rows - levels)
        levels = np.nanmean(rows - mean, axis=1, keepdims=True)
    expected = levels + mean
    deviations, steps = rows - expected, np.arange(length)
    kept, (row, step) = _persistence(deviations), np.nonzero(gaps)
    before = np.maximum.accumulate(np.where(gaps, -1, steps), axis=1)[gaps]
    after = np.minimum.accumulate(np.where(gaps, length, steps)[:, ::-1], axis=1)[:, ::-1][gaps]
    # What is left in the gap of the deviations on either side of it.
    left, right = kept ** (step - before) * (before >= 0), kept ** (after - step) * (after < length)
    deviations[gaps] = 0
    carried = left * (1 - right**2) * deviations[row, before]
    carried += right * (1 - left**2) * deviations[row, after % length]
    expected[gaps] += carried / (1 - (left * right) ** 2)
    return np.where(gaps, expected, rows)


def _persistence(deviations: Floats) -> float:
    """The share of a deviation that is left a step later."""
    deviations = deviations / (np.nanmax(np.abs(deviations)) or 1)
    changes = np.diff(deviations)
    sizes = (np.square(deviations[:, 1:]) + np.square(deviations[:, :-1]))[~np.isnan(changes)].sum()
    return float(np.clip(1 - np.nansum(changes**2) / sizes, 0, _MOST_PERSISTENT)) if sizes else 0.0
