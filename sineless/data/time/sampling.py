"""The step at which the series of a dataset can be laid side by side."""

from typing import NamedTuple

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.recordings import offsets_of, ranges
from sineless.data.time.durations import step_in_words
from sineless.data.time.periods import Period
from sineless.data.time.rates import SAME_RATE, median_step, own_steps, rate_classes
from sineless.data.time.times import DAY, Ticks, Times
from sineless.kernels.arrays import Ints

_MOST_SERIES, _MOST_ROWS = 500, 1_000_000  # that are looked at
_FEW = 0.1  # a smaller share of slow series does not slow all the others down


class Sampling(NamedTuple):
    step: Period
    is_dated: bool
    lead: float = 0  # a row this little before a step's start belongs to that step
    is_mixed: bool = False  # some series are sampled faster
    is_regular: bool = True  # or else the step is only typical

    @property
    def in_words(self) -> str:
        return step_in_words(self.step.ticks) if self.is_dated else f"{self.step.ticks:g}"

    def is_slower_than(self, other: Sampling) -> bool:
        is_alike = self.is_dated == other.is_dated and self.is_regular
        return is_alike and self.step.ticks > SAME_RATE * other.step.ticks

    def clock(self, times: Times) -> Ticks:
        """Hours are compared at the same instant, and days on the same local date."""
        return times.local if self.step.ticks >= DAY else times.ticks

    def slots(self, ticks: Ticks) -> Ints:
        return self.step.number(ticks + self.lead if self.lead else ticks)


def sampling_of(dataset: Dataset, is_sparse: bool = False) -> Sampling:
    """In sparse data, the steps that have no row are real, so the step is the commonest one."""
    times, data = dataset.times, dataset.recordings
    assert times
    if not data.has_gaps and not np.ptp(times.firsts) and (step := _even_step(times)):
        return Sampling(step, times.is_dated)
    rows, offsets = _some_rows(dataset)
    ticks, owners = times.ticks[rows], np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    steps = np.diff(ticks) * (np.diff(owners) == 0)
    on_grid = _commonest(steps) if is_sparse else 0
    if not (usual := on_grid or median_step(steps)):
        step = Period.of_step(median_step(np.diff(np.unique(ticks))) or 1, times.is_dated)
        return Sampling(step, times.is_dated, is_regular=False)
    own = own_steps(ticks, offsets)
    classes = np.where(np.isnan(own), np.nan, rate_classes(own, usual))
    rates, counts = np.unique(classes[~np.isnan(classes)], return_counts=True)
    is_mixed = False
    if len(common := rates[counts >= _FEW * len(own)]):
        is_slowest, is_mixed = classes == common[-1], common[-1] > rates[0]
        usual, rows, owners = (
            median_step(own[is_slowest]),
            *(one[is_slowest[owners]] for one in (rows, owners)),
        )
    jitters = (
        times.is_dated and np.count_nonzero(np.diff(times.ticks[rows]) == usual) < len(rows) / 4
    )
    step = Period.of_step(_rounded(usual) if jitters else usual, times.is_dated)
    is_regular = bool(on_grid or len(common) or np.ptp(steps[steps > 0]) <= 0.15 * usual)
    sampling = Sampling(step, times.is_dated, 0, bool(is_mixed), is_regular)
    return _with_lead(sampling, times, rows, owners)


def _even_step(times: Times) -> Period | None:
    """Most data has one list of times with one exact step, and needs no closer look."""
    steps = np.diff(times.local[:_MOST_ROWS])
    if not len(steps) or steps.dtype.kind != "i" or steps[0] <= 0 or np.ptp(steps):
        return None
    return Period.of_step(int(steps[0]), times.is_dated)


def _some_rows(dataset: Dataset) -> tuple[Ints, Ints]:
    """Among the times: the rows of some series that hold a value. And where each series begins."""
    assert dataset.times
    data = dataset.recordings
    series = np.unique(np.linspace(0, data.count - 1, min(data.count, _MOST_SERIES)).astype(int))
    lengths = np.minimum(data.lengths[series], max(_MOST_ROWS // len(series), 20_000))
    known = ~np.isnan(data.values[:, ranges(data.offsets[series], lengths)]).all(axis=0)
    counts = np.add.reduceat(known, offsets_of(lengths)[:-1], dtype=np.int64)
    return ranges(dataset.times.firsts[series], lengths)[known], offsets_of(counts)


def _commonest(steps: Ticks) -> float:
    """The shortest of the common steps; 0 if the times are on no grid."""
    sizes, counts = np.unique(steps[steps > 0], return_counts=True)
    is_on_a_grid = len(sizes) and counts.max() >= 0.05 * counts.sum()
    return sizes[counts >= counts.max() / 2][0].item() if is_on_a_grid else 0


def _rounded(step: float) -> int:
    """A clock that jitters still aims at a round step."""
    for unit in (DAY, DAY // 24, DAY // 1440, DAY // 86_400):
        if (count := round(step / unit)) and abs(step / unit - count) <= 0.02:
            return count * unit
    return round(step)


def _with_lead(sampling: Sampling, times: Times, rows: Ints, owners: Ints) -> Sampling:
    """Steps begin where no series' readings fall on both sides."""
    ticks, step = sampling.clock(times.take(rows, rows[:0])), sampling.step.ticks
    leads = (0, step // 8, step // 2) if ticks.dtype.kind == "i" else (step / 2, step / 8, 0)

    def shared_steps(one: Sampling) -> int:
        return int(np.sum((np.diff(one.slots(ticks)) == 0) & (np.diff(owners) == 0)))

    tried = [sampling._replace(lead=lead) for lead in leads]
    return tried[0] if shared_steps(tried[0]) == 0 else min(tried, key=shared_steps)
