"""The preparation that every task starts with, and the choices that the data settles in it."""

from dataclasses import replace
from typing import Any

from sineless.data.dataset import Dataset
from sineless.data.preparation.options import Align, Preparation
from sineless.data.preparation.overlaps import choose_alignment
from sineless.data.preparation.prepared import Prepared
from sineless.data.preparation.ranges import in_range, in_zone
from sineless.data.preparation.regridding import (
    on_one_calendar,
    resampled,
    shared_times,
    with_holes_open,
)
from sineless.data.preparation.transforms import are_running_totals, transformed
from sineless.data.preparation.zeros import choose_fill, share_a_span, with_zeros
from sineless.data.time.durations import period_in, require_dates
from sineless.data.time.sampling import Sampling, sampling_of
from sineless.errors import InvalidError


def choose_open(dataset: Dataset, asked: Preparation, needs_align: bool) -> dict[str, Any]:
    """The options that were left open and that the data bears on."""
    if dataset.kind == "points":
        given = asked.model_dump(include=set(Preparation.model_fields))
        for name in (name for name, value in given.items() if value != "none"):
            raise InvalidError(name, "does not apply to points. Leave it out, or send `series`.")
        return {}
    prepared, chosen = _selected(dataset, asked), dict[str, Any]()
    if asked.fill is None and dataset.times:
        chosen["fill"] = choose_fill(prepared)
    if asked.transform is None and are_running_totals(prepared.data):
        chosen["transform"] = "difference"
    if needs_align:
        is_filled = dataset.times and chosen.get("fill", asked.fill) in ("zero", "zero_between")
        is_one_table = is_filled and share_a_span(prepared.dataset)
        chosen["align"] = "dates" if is_one_table else choose_alignment(prepared.dataset)
    return chosen


def cleaned(
    dataset: Dataset,
    options: Preparation,
    align: Align | None = None,
    field: str = "transform",
    like: Sampling | None = None,
) -> Prepared:
    """`align` is for whole series. New data is brought to the step of the data that it is `like`.

    With no `fill`, as in results from before there was one, the rows are taken as they are.
    """
    prepared, step = _selected(dataset, options), None if options.resample else like
    if dataset.times is None or dataset.times.is_dated != bool(like and like.is_dated):
        step = None
    if options.fill in ("zero", "zero_between"):
        totalled = period_in(options.resample, dataset, "resample") if options.resample else None
        prepared = with_zeros(prepared, options.fill, align and align == "dates", step, totalled)
    if align == "start" or (align in ("dates", "stretch") and dataset.times):
        prepared = prepared.trimmed()
    if dataset.times and (options.fill or options.resample):
        prepared = _on_its_steps(prepared, options, align, step)
    if options.transform and options.transform != "none":
        prepared = transformed(prepared, options.transform, field)
    if options.resample:
        require_dates(dataset, "resample", options.resample)
        prepared = with_holes_open(resampled(prepared, options.resample))
        prepared = _on_its_steps(prepared, options, align, prepared.sampling)
    return prepared


def _selected(dataset: Dataset, options: Preparation) -> Prepared:
    prepared = Prepared.of(dataset)
    if options.time_zone:
        prepared = in_zone(prepared, options.time_zone)
    if options.since is not None or options.until is not None:
        prepared = in_range(prepared, options.since, options.until)
    return prepared


def _on_its_steps(
    prepared: Prepared, options: Preparation, align: Align | None, wanted: Sampling | None
) -> Prepared:
    """Every series at one step and, if they are to be compared by date, on one calendar."""
    if times := None if prepared.data.has_gaps else shared_times(prepared.dataset):
        prepared = prepared.with_times(times)
    own = prepared.sampling or sampling_of(prepared.dataset)
    if wanted and own.is_slower_than(wanted):
        return replace(prepared, sampling=own)
    sampling = (wanted or own)._replace(is_mixed=False)
    prepared = replace(prepared, sampling=sampling)
    needs_one_step = align == "dates" or (sampling.is_dated and align != "stretch")
    if needs_one_step and (own.is_mixed or sampling.is_slower_than(own)):
        prepared = on_one_calendar(prepared.trimmed(), sampling).noting(
            f"Series that are sampled faster were averaged over steps of {sampling.in_words}."
        )
    if align not in ("dates", "stretch") or options.transform:
        prepared = with_holes_open(prepared)
    is_aligned = times and not prepared.data.has_gaps
    return prepared if align != "dates" or is_aligned else on_one_calendar(prepared, sampling)
