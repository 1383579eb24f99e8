"""Whether a collection's series share a calendar, or are separate recordings that carry dates."""

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.preparation.alignment import main_cohort
from sineless.data.preparation.options import Align
from sineless.data.preparation.regridding import first_and_last
from sineless.data.recordings import Recordings
from sineless.data.time.times import Ticks
from sineless.kernels.arrays import Floats

# The share of the other series that run at a typical series' times.
_PLAINLY_TOGETHER, _PLAINLY_APART = 0.5, 0.03
_MAIN_COHORT = 0.75
_BLANK, _COHORT = 0.2, 0.15  # of a series' steps, and of the series
_PAIRS, _STEPS = 150, 200
_MARGIN = 1.15


def choose_alignment(dataset: Dataset) -> Align:
    data, times = dataset.recordings, dataset.times
    if times is None:
        return "position" if _have_blanks(data) else "stretch"
    first, last = first_and_last(dataset)
    are_years = first.min() >= 1500 and last.max() <= 2200
    # Other numbers that all start alike may be the weeks of one table, or each series' own steps.
    if not times.is_dated and not np.ptp(first) and not are_years:
        if not np.ptp(last):
            return "dates" if _have_blanks(data) else "stretch"
        by_date, stretched = _likeness(dataset, first, last)
        return "dates" if by_date > _MARGIN * stretched else "stretch"
    if data.count == 1 or not (np.ptp(first) or np.ptp(last)):
        return "dates"
    company = np.median(_company(first, last))
    if company < _PLAINLY_APART or main_cohort(first, last).mean() < _MAIN_COHORT:
        return "stretch"
    if company >= _PLAINLY_TOGETHER:
        return "dates"
    by_date, stretched = _likeness(dataset, first, last)
    return "stretch" if stretched > _MARGIN * by_date else "dates"


def _have_blanks(data: Recordings) -> bool:
    """Whether enough equally long series lack enough steps for that to make a cluster."""
    if not data.has_gaps or np.ptp(data.lengths):
        return False
    lacking = np.isnan(data.values).any(axis=0).reshape(data.count, -1).mean(axis=1)
    return bool(np.count_nonzero(lacking > _BLANK) >= max(3, _COHORT * data.count))


def _company(first: Ticks, last: Ticks) -> Floats:
    """For each series, the share of the others that run at its times, on average."""
    moments = np.concatenate([first, last]) - first.min()
    order = np.argsort(moments, kind="stable")
    running = np.cumsum(np.where(order < len(first), 1.0, -1.0))
    totals = np.empty(len(order))
    totals[order] = np.append(0, np.cumsum(running[:-1] * np.diff(moments[order])))
    mean = (totals[len(first) :] - totals[: len(first)]) / np.where(last > first, last - first, 1)
    return np.asarray((mean - 1) / (len(first) - 1))


def _likeness(dataset: Dataset, first: Ticks, last: Ticks) -> tuple[float, float]:
    """How closely series that overlap move together: date by date, and stretched over each other.

    Both look at the same share of the shorter series, since short pieces agree more by chance.
    """
    rng, order, found = np.random.default_rng(0), np.argsort(first, kind="stable"), []
    starts = first[order]
    for one in rng.choice(len(first), _PAIRS):
        later = np.searchsorted(starts, [first[one], (first[one] + last[one]) / 2], "left")
        other = order[rng.integers(later[0], max(later[1], later[0] + 1))]
        if (first[one], last[one]) != (first[other], last[other]):
            found.append(
                _correlations(*sorted([_known(dataset, one), _known(dataset, other)], key=_span))
            )
    # A high power counts the pairs that clearly agree, whichever way.
    by_date, stretched = np.power(found or [[0.0, 0.0]], 4).mean(axis=0)
    return float(by_date), float(stretched)


def _known(dataset: Dataset, index: int) -> tuple[Floats, Floats]:
    assert dataset.times
    values = dataset.recordings.series(index)[0]
    steps = np.flatnonzero(~np.isnan(values))
    return dataset.times.ticks[dataset.times.firsts[index] + steps].astype(float), values[steps]


def _span(series: tuple[Floats, Floats]) -> float:
    return float(np.ptp(series[0]))


def _correlations(short: tuple[Floats, Floats], long: tuple[Floats, Floats]) -> list[float]:
    (ticks, values), theirs = short, long[0]
    shared = np.flatnonzero((ticks >= theirs[0]) & (ticks <= theirs[-1]))
    shared = shared[:: len(shared) // _STEPS + 1]
    if len(shared) < 4 or not np.ptp(ticks):
        return [0, 0]
    stretched = np.interp(ticks[shared], ticks[[0, -1]], theirs[[0, -1]])
    rows = np.array([values[shared], *(np.interp(at, *long) for at in (ticks[shared], stretched))])
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.abs(rows).max(axis=1, keepdims=True) + 1e-300
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300
    return list(rows[1:] @ rows[0])
