"""The data, new data and references as a clustering with given parameters sees them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sineless.clustering.options import Parameters
from sineless.clustering.result import ClusteringResult
from sineless.data.dataset import Dataset
from sineless.data.preparation.alignment import side_by_side
from sineless.data.preparation.cleaning import cleaned
from sineless.data.preparation.cutting import cut_at
from sineless.data.preparation.lining_up import lined_up, on_slower_steps
from sineless.data.preparation.options import Align
from sineless.data.preparation.prepared import Aligned, Prepared
from sineless.data.preparation.ranges import in_zone
from sineless.data.preparation.seasons import without_learnt_season, without_season
from sineless.data.preparation.transforms import are_running_totals, unfit_for
from sineless.data.recordings import Recordings, means_by_cell, ranges
from sineless.data.time.durations import in_words, period_in
from sineless.data.time.sampling import Sampling
from sineless.errors import InvalidError
from sineless.kernels.arrays import Ints


class Reference(NamedTuple):
    """Series to correlate with the centers, step for step or else stretched."""

    names: list[str]
    data: Recordings  # of those that could be lined up
    series: Ints
    notes: list[str]
    bins: Ints | None = None  # for a slower reference, its step at each of a center's


def uncut(dataset: Dataset, parameters: Parameters) -> Prepared:
    prepared = cleaned(dataset, parameters, parameters.align)
    return without_season(prepared, parameters.season, "season") if parameters.season else prepared


def shaped(prepared: Prepared, parameters: Parameters, like: Prepared | None = None) -> Prepared:
    """Windows are cut on the calendar, and whole series laid side by side."""
    windows, align = parameters.windows, parameters.align
    if windows.period:
        period = period_in(windows.period, prepared.dataset, "windows.period", windows.origin)
        return cut_at(prepared, period, like)
    return prepared if align in (None, "stretch") else side_by_side(prepared, align)


def prepare(dataset: Dataset, parameters: Parameters) -> Prepared:
    return shaped(uncut(dataset, parameters), parameters)


def prepare_new(
    dataset: Dataset, clustering: ClusteringResult, source: Prepared, asked: Mapping[str, Any]
) -> Prepared:
    """As the `source` was, with what was learnt from it, unless another align or zone is `asked`."""
    parameters, align = _for_new_data(clustering, asked), asked.get("align")
    is_dated = bool(dataset.times and dataset.times.is_dated)
    if not is_dated and parameters.resample:
        raise InvalidError("data", "has no dates, which `resample` needs. Give it its times.")
    if asked.get("time_zone"):
        in_zone(Prepared.of(dataset), asked["time_zone"])  # which refuses times with no offset
    prepared = _cleaned_like(dataset, parameters, source, align, "data")
    if _slower_step(prepared, source) and align != "stretch":
        raise InvalidError(
            "data",
            f"has a value every {_step(prepared)}, but the clustered data every {_step(source)}. "
            "Send data at that step, or cluster again with `resample`.",
        )
    if (
        parameters.windows.period or isinstance(parameters.season, str)
    ) and not parameters.time_zone:
        _check_clock(dataset, source.given)
    if parameters.season:
        learnt = source.with_season or source.dataset
        prepared = without_learnt_season(prepared, parameters.season, learnt, "data")
    if parameters.windows.period and not is_dated:
        return prepared.noting("The new data has no dates, so its windows start at its first step.")
    if parameters.windows.period:
        return shaped(prepared, parameters, source)
    return _lined_up(prepared, parameters, source, align, "data")


def _for_new_data(clustering: ClusteringResult, asked: Mapping[str, Any]) -> Parameters:
    used = clustering.parameters
    # That none of the clustered series was launched late says nothing of the new ones.
    fill = "zero_between" if "fill" in clustering.chosen else used.fill
    return used.model_copy(
        update={"fill": fill, "time_zone": asked.get("time_zone") or used.time_zone}
    )


def _check_clock(new: Dataset, old: Dataset) -> None:
    """Days in UTC are not the days of a clock that never shows UTC."""
    if not (new.times and old.times and new.times.utc and old.times.utc):
        return
    own = [one.offsets for one in (new.times, old.times) if one.offsets is not None]
    if len(own) == 1 and own[0].all():
        which = "the clustered data" if old.times.offsets is None else "the new data"
        raise InvalidError(
            "time_zone",
            f"is needed: {which} is in UTC and the other on a local clock, so their days begin at "
            "different times. Name the zone that the clustered days follow, such as 'UTC'.",
        )


def prepare_reference(dataset: Dataset, parameters: Parameters, source: Prepared) -> Reference:
    notes, transform = [], parameters.transform
    is_stated = transform != "difference" or not are_running_totals(source.given.recordings)
    if unfit_for(transform, dataset.recordings) is not None or not (
        is_stated or are_running_totals(dataset.recordings)
    ):
        parameters = parameters.model_copy(update={"transform": None})
        notes.append(f"The reference was taken as it is, without the transform '{transform}'.")
    # Its gaps are not the data's missing sales, and its step is matched below.
    parameters = parameters.model_copy(update={"fill": parameters.fill and "gap", "resample": None})
    prepared = _cleaned_like(dataset, parameters, source, parameters.align, "reference")
    if parameters.season and (prepared.sampling or not isinstance(parameters.season, str)):
        prepared = without_season(prepared, parameters.season, "reference")
    bins = None
    if source.aligned and source.aligned.times and (slower := _slower_step(prepared, source)):
        aligned, bins = on_slower_steps(source.aligned, slower)
        source = replace(source, aligned=aligned, sampling=slower)
        notes.append(f"The centers were averaged to the reference's step of {_step(source)}.")
    known = len(prepared.notes)
    if parameters.windows.period and prepared.sampling and prepared.sampling.is_dated:
        return _mean_windows(shaped(prepared, parameters, source), parameters, dataset, notes)
    prepared = _lined_up(prepared, parameters, source, None, "reference")
    notes += [f"Of the reference: {note}" for note in prepared.notes[known:]]
    data = prepared.aligned.data if prepared.aligned else prepared.data
    return Reference(dataset.names, data, prepared.series, notes, bins)


def _mean_windows(
    cut: Prepared, parameters: Parameters, given: Dataset, notes: list[str]
) -> Reference:
    """A center of days is set against the reference's mean day."""
    assert cut.periods and parameters.windows.length
    data, length, size = cut.data, parameters.windows.length, cut.periods.steps
    phases = ranges(0 * data.lengths, data.lengths) % size
    cells = np.repeat(np.arange(data.count) * size, data.lengths) + phases
    means = means_by_cell(data.values, cells, data.count * size).reshape(-1, data.count, size)
    windows = Recordings.of_block(means[..., np.arange(length) % size].transpose(1, 0, 2))
    note = "The reference was cut on the calendar too, and its mean window was correlated."
    return Reference(given.names, windows, cut.series, [*notes, note])


def _for_other_data(parameters: Parameters, dataset: Dataset) -> Parameters:
    """The range of times was for the clustered data alone."""
    zone = parameters.time_zone if dataset.times and dataset.times.utc else None
    fill = parameters.fill or ("gap" if parameters.align else None)
    update = {"since": None, "until": None, "time_zone": zone, "fill": fill}
    return parameters.model_copy(update=update)


def _cleaned_like(
    dataset: Dataset, parameters: Parameters, source: Prepared, align: Align | None, field: str
) -> Prepared:
    align = align or parameters.align
    if align == "dates" and not dataset.times:
        align = "position"
    return cleaned(dataset, _for_other_data(parameters, dataset), align, field, source.sampling)


def _lined_up(
    prepared: Prepared, parameters: Parameters, source: Prepared, align: Align | None, field: str
) -> Prepared:
    align = align or parameters.align
    if align in (None, "stretch"):
        return prepared
    model = source.aligned
    if model is None:
        raise InvalidError(
            "align", f"is '{align}', but the clustering stretched its series. Leave it out."
        )
    if align == "dates" and not model.times:
        raise InvalidError("align", "is 'dates', but the clustering has none. Leave it out.")
    if align != "dates" and model.times:  # step by step from the calendar's first
        model = Aligned(model.data)
    return lined_up(prepared, model, source.sampling, field)


def _slower_step(prepared: Prepared, source: Prepared) -> Sampling | None:
    own = prepared.sampling
    return own if own and source.sampling and own.is_slower_than(source.sampling) else None


def _step(prepared: Prepared) -> str:
    assert prepared.sampling
    ticks = prepared.sampling.step.ticks
    return in_words(ticks) if prepared.sampling.is_dated else f"{ticks:g}"
