"""Missing steps that stand for zero, as in a table of sales with no row for a week without any."""

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.gaps import known_spans
from sineless.data.preparation.options import Fill
from sineless.data.preparation.prepared import Prepared
from sineless.data.preparation.regridding import first_and_last, most_steps, on_one_calendar
from sineless.data.recordings import Recordings
from sineless.data.time.sampling import Sampling, sampling_of
from sineless.kernels.arrays import Floats

_FEWEST_CASES = 5
_FEW_UNITS = 3  # where so few are sold, none is likely too
_LEAST_COVER = 0.1  # series that each cover less of the whole span are separate recordings


def may_hide_zeros(data: Recordings) -> bool:
    """No value is zero or less."""
    return not (data.values[:, :1000] <= 0).any() and not (data.values <= 0).any()


def choose_fill(prepared: Prepared) -> Fill:
    """Zero, where counts run right down to 1 and the steps beside the smallest ones are missing."""
    data = prepared.data
    if data.channels > 1 or not may_hide_zeros(data):
        return "gap"
    some = Prepared.of(prepared.dataset.take(np.arange(0, data.count, data.count // 2000 + 1)))
    some = some.trimmed()
    if not _are_counts(some.data):
        return "gap"
    sampling, (first, last) = sampling_of(some.dataset, True), first_and_last(some.dataset)
    if (last.max() - first.min()) / sampling.step.ticks > most_steps(some.data) / some.data.count:
        return "gap"
    spread = on_one_calendar(some, sampling, every_step=True)
    units, is_missing = _in_units(spread.data), np.isnan(spread.data.values[0])
    beside = units[~is_missing & (np.roll(is_missing, 1) | np.roll(is_missing, -1))]
    if np.count_nonzero(is_missing) < _FEWEST_CASES or np.median(beside) > _FEW_UNITS:
        return "gap"
    return "zero_between" if _have_lifetimes(spread) else "zero"


def _in_units(data: Recordings) -> Floats:
    """Whole numbers are counts. Amounts are counted in each series' smallest, such as its price."""
    values: Floats = data.values[0]
    if np.nanmin(values) == 1 and not (values % 1 > 0).any():
        return values
    smallest: Floats = np.fmin.reduceat(values, data.offsets[:-1])
    return values / np.repeat(smallest, data.lengths)


def _are_counts(data: Recordings) -> bool:
    """Ratings start at 1 too, but their top is not rare."""
    units = _in_units(data)
    units = units[~np.isnan(units)]
    ones, tops = np.count_nonzero(units == 1), np.count_nonzero(units == units.max())
    are_whole = np.mean(np.abs(units - np.round(units)) < 0.02) > 0.95
    return bool(are_whole and ones >= _FEWEST_CASES and ones > 3 * tops)


def _have_lifetimes(spread: Prepared) -> bool:
    """Whether many series are absent at an end for far longer than their own gaps explain."""
    data, times = spread.data, spread.dataset.times
    assert times
    missing = np.add.reduceat(np.isnan(data.values[0]), data.offsets[:-1], dtype=np.int64)
    absence = np.maximum(times.firsts, len(times.values) - times.firsts - data.lengths)
    chance = ((missing + 1) / (data.lengths + 2)) ** absence
    return bool(np.mean(chance < 1e-4) > 0.1)


def share_a_span(dataset: Dataset) -> bool:
    first, last = first_and_last(dataset)
    return bool(np.mean(last - first) >= _LEAST_COVER * (last.max() - first.min()))


def with_zeros(
    prepared: Prepared, fill: Fill, are_one_table: bool | None, step: Sampling | None
) -> Prepared:
    """Series that `are_one_table` get zeros over all of its span. If that is open, their times tell."""
    if fill == "zero_between":
        prepared, are_one_table = prepared.trimmed(), False
    if prepared.dataset.times:
        if are_one_table is None:
            are_one_table = share_a_span(prepared.dataset)
        prepared = prepared if are_one_table else prepared.trimmed()
        sampling = step or sampling_of(prepared.dataset, is_sparse=True)
        sampling = sampling._replace(is_mixed=False, is_regular=True)
        prepared = on_one_calendar(prepared, sampling, every_step=True, whole_span=are_one_table)
    data = prepared.data
    if not data.has_gaps:
        return prepared
    where = " between a series' first value and its last" * (fill == "zero_between")
    return prepared.with_values(Recordings(np.nan_to_num(data.values), data.offsets)).noting(
        f"{np.count_nonzero(np.isnan(data.values)):,} missing steps{where} were taken for zeros."
    )


def notes_on_zeros(prepared: Prepared, chosen: Fill | None) -> list[str]:
    """Where the user has not said what a missing step is."""
    if chosen in ("zero", "zero_between"):
        return [
            "The values are counts with no zero among them, and the missing steps lie beside the "
            "smallest. If those steps are unknown instead, set `fill` to 'gap'."
        ]
    if chosen and may_hide_zeros(prepared.given.recordings) and _has_inner_gaps(prepared.data):
        return ["If a missing step means zero, as in a table of sales, set `fill` to 'zero'."]
    return []


def _has_inner_gaps(data: Recordings) -> bool:
    firsts, ends = known_spans(data)
    return data.has_gaps and (ends - firsts).sum() > np.count_nonzero(~np.isnan(data.values[0]))
