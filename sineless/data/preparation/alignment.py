"""Laying whole series side by side: by date, from their starts, or as they stand."""

from dataclasses import replace

import numpy as np

from sineless.data.gaps import known_spans
from sineless.data.preparation.options import Align
from sineless.data.preparation.prepared import Aligned, Prepared
from sineless.data.preparation.regridding import check_swelling
from sineless.data.recordings import Recordings, offsets_of, ranges
from sineless.data.time.times import Ticks
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Ints

_FEW = 0.1
_NOTES = {
    "dates": "The series were compared date by date",
    "start": "The series were compared step by step from their starts",
    "position": "The series were compared step by step",
}


def fewest_shared(lengths: Ints) -> int:
    """The steps that two series must share to be compared. `lengths` count steps with a value."""
    usual = float(np.median(lengths))
    return int(max(min(np.clip(usual / 5, 8, 60), np.ceil(usual / 2)), min(usual, 3)))


def main_cohort(first: Ticks, last: Ticks) -> Flags:
    """The most series that overlap, each with the next. Just touching does not count."""
    margin = _FEW / 2 * np.minimum(last - first, np.median(last - first))
    order = np.argsort(first + margin)
    is_after_all = (first + margin)[order][1:] > np.maximum.accumulate((last - margin)[order])[:-1]
    cohorts = np.empty(len(first), np.int64)
    cohorts[order] = np.append(0, np.cumsum(is_after_all))
    return np.asarray(cohorts == np.bincount(cohorts).argmax())


def as_aligned(prepared: Prepared, align: Align | None) -> Prepared:
    """Side by side, unless the series are to be stretched or are not compared whole."""
    return prepared if align in (None, "stretch") else side_by_side(prepared, align)


def side_by_side(prepared: Prepared, align: Align) -> Prepared:
    """For `dates`, the series must be on one calendar."""
    data, times = prepared.data, prepared.dataset.times if align == "dates" else None
    if data.count > 1 and (
        data.has_gaps or np.ptp(data.lengths) or (times and np.ptp(times.firsts))
    ):
        prepared, columns = _with_enough_shared(prepared, align)
    else:
        columns = np.arange(data.lengths[0]) + (times.firsts[0] if times else 0)
    block = laid_out(prepared.data, _starts(prepared, align), columns)
    shared = times and times.take(columns, np.zeros(block.count, np.int64))
    aligned = Aligned(block, shared, columns)
    which = ", on the steps that each pair shares" * aligned.has_real_gaps
    return replace(prepared, aligned=aligned).noting(f"{_NOTES[align]}{which}.")


def _starts(prepared: Prepared, align: Align) -> Ints:
    times = prepared.dataset.times
    return times.firsts if times and align == "dates" else np.zeros_like(prepared.ends)


def _with_enough_shared(prepared: Prepared, align: Align) -> tuple[Prepared, Ints]:
    """The series that can be compared with the rest, and the steps at which that can be done."""
    data, starts = prepared.data, _starts(prepared, align)
    first, end = (starts + one for one in known_spans(data))
    is_main = main_cohort(first, end - 1)
    columns, known = ranges(starts, data.lengths), ~np.isnan(data.values).any(axis=0)
    own = np.add.reduceat(known, data.offsets[:-1], dtype=np.int64)
    known &= np.repeat(is_main, data.lengths)
    present = np.bincount(columns[known], minlength=columns.max() + 1)
    is_common = present > max(_FEW * present.max(), 1)
    shared = np.add.reduceat(known & is_common[columns], data.offsets[:-1], dtype=np.int64)
    needed = fewest_shared(shared[is_main]) or 1
    if np.count_nonzero(shared >= needed) < 2:
        raise InvalidError(
            "align",
            f"is '{align}', but no two series have values at the same steps. Compare them from "
            "their 'start', `resample` them to a coarser step, or 'stretch' them.",
        )
    why = f"share fewer than {needed} steps with the rest, too few to compare"
    prepared = prepared.without(shared < needed, "shares_too_little", why)
    if alone := int((own - shared)[shared >= needed].sum()):
        prepared = prepared.noting(
            f"{alone:,} values at steps that few series have were not compared."
        )
    check_swelling(
        prepared.data.count * int(is_common.sum()), prepared, "align", "Use 'start' or 'stretch'"
    )
    return prepared, np.flatnonzero(is_common)


def laid_out(data: Recordings, starts: Ints, columns: Ints) -> Recordings:
    """Series that start at these steps of one calendar, at its `columns` alone."""
    is_unbroken = np.ptp(columns) + 1 == len(columns)
    is_laid = is_unbroken and (starts == columns[0]).all() and (data.lengths == len(columns)).all()
    if is_laid and (data.channels == 1 or not data.has_gaps):
        return data
    places = np.full(max((starts + data.lengths).max(), columns[-1] + 1), -1)
    places[columns] = np.arange(len(columns))
    own = places[ranges(starts, data.lengths)]
    cells = own + np.repeat(np.arange(data.count) * len(columns), data.lengths)
    values, is_used = np.full((data.channels, data.count * len(columns)), np.nan), own >= 0
    values[:, cells[is_used]] = data.values[:, is_used]
    if data.channels > 1:
        values[:, np.isnan(values).any(axis=0)] = np.nan  # a step counts with all its channels
    return Recordings(values, offsets_of(np.full(data.count, len(columns))))
