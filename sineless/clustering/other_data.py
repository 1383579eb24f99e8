"""New data, brought into the form that a clustering's own had."""

from collections.abc import Mapping
from typing import Any

from sineless.clustering.options import Parameters
from sineless.clustering.preparing import shaped
from sineless.clustering.result import ClusteringResult
from sineless.data.dataset import Dataset
from sineless.data.preparation.cleaning import cleaned
from sineless.data.preparation.lining_up import lined_up
from sineless.data.preparation.options import Align
from sineless.data.preparation.prepared import Aligned, Prepared
from sineless.data.preparation.ranges import in_zone
from sineless.data.preparation.seasons import without_learnt_season
from sineless.data.time.sampling import Sampling
from sineless.errors import InvalidError


def prepare_new(
    dataset: Dataset, clustering: ClusteringResult, source: Prepared, asked: Mapping[str, Any]
) -> Prepared:
    """As the `source` was, with what was learnt from it, unless another align or zone is `asked`."""
    update = {name: asked[name] for name in ("align", "time_zone") if asked.get(name)}
    if "fill" in clustering.chosen:  # that no clustered series was launched late proves nothing
        update["fill"] = "zero_between"
    parameters = clustering.parameters.model_copy(update=update)
    is_dated, period = bool(dataset.times and dataset.times.is_dated), parameters.windows.period
    if not is_dated and parameters.resample:
        raise InvalidError("data", "has no dates, which `resample` needs. Give it its times.")
    if "time_zone" in update:
        in_zone(Prepared.of(dataset), update["time_zone"])  # which refuses times with no offset
    elif (period or isinstance(parameters.season, str)) and not parameters.time_zone:
        _check_clock(dataset, source.given)
    prepared = cleaned_like(dataset, parameters, source, "data")
    if (
        (slower := slower_step(prepared, source))
        and source.sampling
        and parameters.align != "stretch"
    ):
        raise InvalidError(
            "data",
            f"has a value every {slower.in_words}, but the clustered data every "
            f"{source.sampling.in_words}. Send data at that step, or cluster again with `resample`.",
        )
    if parameters.season:
        learnt = source.with_season or source.dataset
        prepared = without_learnt_season(prepared, parameters.season, learnt, "data")
    if period and not is_dated:
        return prepared.noting("The new data has no dates, so its windows start at its first step.")
    if period:
        return shaped(prepared, parameters, source)
    return beside(prepared, parameters.align, source, "data")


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


def cleaned_like(
    dataset: Dataset, parameters: Parameters, source: Prepared, field: str
) -> Prepared:
    """The range of times was for the clustered data alone."""
    update = {
        "since": None,
        "until": None,
        "time_zone": parameters.time_zone if dataset.times and dataset.times.utc else None,
        "fill": parameters.fill or ("gap" if parameters.align else None),
    }
    align = "position" if parameters.align == "dates" and not dataset.times else parameters.align
    return cleaned(dataset, parameters.model_copy(update=update), align, field, source.sampling)


def beside(prepared: Prepared, align: Align | None, source: Prepared, field: str) -> Prepared:
    """Whole series on the steps of the `source`, unless they are to be stretched."""
    if align in (None, "stretch"):
        return prepared
    if (model := source.aligned) is None:
        raise InvalidError(
            "align", f"is '{align}', but the clustering stretched its series. Leave it out."
        )
    if align == "dates" and not model.times:
        raise InvalidError("align", "is 'dates', but the clustering has none. Leave it out.")
    if align != "dates" and model.times:  # step by step from the calendar's first
        model = Aligned(model.data)
    return lined_up(prepared, model, source.sampling, field)


def slower_step(prepared: Prepared, source: Prepared) -> Sampling | None:
    own = prepared.sampling
    return own if own and source.sampling and own.is_slower_than(source.sampling) else None
