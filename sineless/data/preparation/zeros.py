"""Missing steps that stand for zero, as in a table of sales with no row for a week without any."""

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.gaps import known_spans
from sineless.data.preparation.options import Fill, Transform
from sineless.data.preparation.prepared import Prepared
from sineless.data.preparation.regridding import (
    first_and_last,
    most_steps,
    on_local_clock,
    on_one_calendar,
)
from sineless.data.recordings import Recordings, offsets_of
from sineless.data.time.periods import Period
from sineless.data.time.sampling import Sampling, sampling_of
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Floats, Ints

_FEWEST_CASES = 5
_RARE = 0.005
_UNLIKELY = 1e-4
_NEAR_END = 10  # steps
_FEW_UNITS = 3  # where so few are sold, none is likely too
_LEAST_COVER = 0.1  # series that each cover less of the whole span are separate recordings


def may_hide_zeros(data: Recordings) -> bool:
    """Hardly any value is zero or less, though a refund may be."""
    glance = data.values[:, :2000]
    if np.count_nonzero(glance <= 0) > 10 * _RARE * glance.size + 1:
        return False
    return bool(np.count_nonzero(data.values <= 0) <= _RARE * data.values.size + 1)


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
    steps = (last.max() - first.min()) / sampling.step.ticks * some.data.count
    if not sampling.is_regular or steps > most_steps(some.data):
        return "gap"
    spread = on_one_calendar(some, sampling, whole_span=True, for_zeros=True)
    inner = spread.trimmed().data
    units, is_missing = _in_units(inner), np.isnan(inner.values[0])
    beside = units[~is_missing & (np.roll(is_missing, 1) | np.roll(is_missing, -1))]
    if np.count_nonzero(is_missing) < _FEWEST_CASES or np.nanmedian(beside) > _FEW_UNITS:
        return "gap"
    firsts, ends = _lifetimes(spread.data)
    return "zero_between" if np.mean(ends - firsts < spread.data.lengths) > 4 * _RARE else "zero"


def _in_units(data: Recordings) -> Floats:
    """Whole numbers are counts. Amounts are counted in each series' smallest, such as its price."""
    values = np.where(data.values[0] > 0, data.values[0], np.nan)
    if np.fmin.reduce(values) == 1 and not (values % 1 > 0).any():
        return values
    smallest: Floats = np.fmin.reduceat(values, data.offsets[:-1])
    return values / np.repeat(smallest, data.lengths)


def _are_counts(data: Recordings) -> bool:
    """Ratings start at 1 too, but their top is not rare. A steady reading never doubles."""
    units = _in_units(data)
    if not len(units := units[~np.isnan(units)]):
        return False
    whole = np.round(units)
    ones, tops = np.count_nonzero(units == 1), np.count_nonzero(units == units.max())
    are_whole = np.mean(np.abs(units - whole) < 0.02) > 0.95 and ones > 0.9 * np.sum(whole == 1)
    fewest = max(_FEWEST_CASES - 1, 3 * int(tops), 10 * int(np.sum(data.values == 0)))
    return bool(are_whole and ones > fewest and (whole == 2).any())


def _lifetimes(data: Recordings) -> tuple[Ints, Ints]:
    """Each series' first step and its end. A wait that its own gaps explain is part of its life."""
    firsts, ends = known_spans(data)
    missing, starts = offsets_of(np.isnan(data.values[0]).astype(np.int64)), data.offsets[:-1]

    def share(first: Ints, end: Ints) -> Floats:
        return np.asarray((missing[starts + end] - missing[starts + first] + 1) / (end - first + 2))

    usual = share(firsts, ends)
    early = np.maximum(usual, share(firsts, np.minimum(firsts + _NEAR_END, ends)))
    late = np.maximum(usual, share(np.maximum(ends - _NEAR_END, firsts), ends))
    sold = np.add.reduceat(np.nan_to_num(_in_units(data)), starts)

    def is_unlikely(gap_share: Floats, wait: Ints) -> Flags:
        """A handful of sales can fall close together by chance, whatever the gaps between them."""
        by_chance = np.maximum(gap_share**wait, (1 - wait / data.lengths) ** (sold - 1).clip(0))
        return np.asarray(by_chance < _UNLIKELY)

    return (
        np.where(is_unlikely(early, firsts), firsts, 0),
        np.where(is_unlikely(late, data.lengths - ends), ends, data.lengths),
    )


def share_a_span(dataset: Dataset) -> bool:
    first, last = first_and_last(dataset)
    return bool(np.mean(last - first) >= _LEAST_COVER * (last.max() - first.min()))


def with_zeros(
    prepared: Prepared,
    fill: Fill,
    are_one_table: bool | None,
    step: Sampling | None,
    totalled: Period | None,
) -> Prepared:
    """Series that `are_one_table` get zeros over all of its span. If that is open, their times tell.

    Rows that keep to no step are added up over the periods that are to be `totalled`.
    """
    if prepared.dataset.times:
        if are_one_table is None:
            are_one_table = share_a_span(prepared.dataset)
        prepared = prepared if are_one_table else prepared.trimmed()
        sampling = step or sampling_of(prepared.dataset, is_sparse=True)
        if not (step or sampling.is_regular):
            if totalled is None:
                raise InvalidError(
                    "fill",
                    f"is '{fill}', but the times keep to no regular step. Name one with `resample`, "
                    "such as '1d', to add the rows up.",
                )
            prepared, sampling = on_local_clock(prepared), Sampling(totalled, True)
        sampling = sampling._replace(is_mixed=False, is_regular=True)
        prepared = on_one_calendar(prepared, sampling, are_one_table, for_zeros=True)
    if fill == "zero_between":
        prepared = prepared.cropped(*_lifetimes(prepared.data))
    data = prepared.data
    if not data.has_gaps:
        return prepared
    where = ", but none before a launch or after an end," * (fill == "zero_between")
    return prepared.with_values(Recordings(np.nan_to_num(data.values), data.offsets)).noting(
        f"{np.count_nonzero(np.isnan(data.values)):,} missing steps{where} were taken for zeros."
    )


def notes_on_zeros(
    prepared: Prepared, chosen: Fill | None, transform: Transform | None
) -> list[str]:
    """Where the user has not said what a missing step is."""
    if chosen in ("zero", "zero_between"):
        return [
            "The values are counts with hardly a zero among them, and the missing steps lie beside the "
            "smallest. If those steps are unknown instead, set `fill` to 'gap'."
        ]
    are_levels = transform in ("difference", "returns")  # a counter or a price is never zero
    is_open = chosen and not are_levels and may_hide_zeros(prepared.given.recordings)
    if is_open and _has_inner_gaps(prepared.data):
        return ["If a missing step means zero, as in a table of sales, set `fill` to 'zero'."]
    return []


def _has_inner_gaps(data: Recordings) -> bool:
    firsts, ends = known_spans(data)
    return data.has_gaps and (ends - firsts).sum() > np.count_nonzero(~np.isnan(data.values[0]))
