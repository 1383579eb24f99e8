"""The data as a clustering with given parameters sees it."""

from sineless.clustering.options import Parameters
from sineless.data.dataset import Dataset
from sineless.data.matrix import as_matrix
from sineless.data.preparation.alignment import as_aligned
from sineless.data.preparation.cleaning import cleaned
from sineless.data.preparation.cutting import cut_at
from sineless.data.preparation.prepared import Prepared
from sineless.data.preparation.regridding import shared_times
from sineless.data.preparation.seasons import without_season
from sineless.data.time.durations import period_in
from sineless.data.time.times import Times


def uncut(dataset: Dataset, parameters: Parameters) -> Prepared:
    if parameters.is_precomputed:
        return Prepared.of(as_matrix(dataset))
    prepared = cleaned(dataset, parameters, parameters.align)
    return without_season(prepared, parameters.season, "season") if parameters.season else prepared


def shaped(prepared: Prepared, parameters: Parameters, like: Prepared | None = None) -> Prepared:
    """Windows are cut on the calendar, and whole series laid side by side."""
    windows, align = parameters.windows, parameters.align
    if windows.period:
        period = period_in(windows.period, prepared.dataset, "windows.period", windows.origin)
        return cut_at(prepared, period, like)
    return as_aligned(prepared, align)


def prepare(dataset: Dataset, parameters: Parameters) -> Prepared:
    return shaped(uncut(dataset, parameters), parameters)


def calendar_of(prepared: Prepared, length: int) -> Times | None:
    """The time of each step of a center of whole series, if that is the same for all of them."""
    times = (prepared.aligned and prepared.aligned.times) or shared_times(prepared.dataset)
    return times if times and len(times.values) == length else None
