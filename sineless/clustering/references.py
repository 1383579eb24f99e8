"""Reference series, made ready to be correlated with the centers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sineless.clustering.options import Parameters
from sineless.clustering.other_data import beside, cleaned_like, slower_step
from sineless.clustering.preparing import shaped
from sineless.data.dataset import Dataset
from sineless.data.preparation.lining_up import on_slower_steps
from sineless.data.preparation.prepared import Prepared
from sineless.data.preparation.seasons import means_by_phase, without_season
from sineless.data.preparation.transforms import are_running_totals, unfit_for
from sineless.data.recordings import Recordings, ranges
from sineless.errors import InvalidError
from sineless.kernels.arrays import Ints


class Reference(NamedTuple):
    """Series to correlate with the centers, step for step or else stretched."""

    names: list[str]
    data: Recordings  # of those that could be lined up
    series: Ints
    notes: list[str]
    bins: Ints | None = None  # for a slower reference, its step at each of a center's


def prepare_reference(dataset: Dataset, parameters: Parameters, source: Prepared) -> Reference:
    notes, transform = [], parameters.transform
    is_for_totals = transform == "difference" and are_running_totals(source.given.recordings)
    if unfit_for(transform, dataset.recordings) is not None or (
        is_for_totals and not are_running_totals(dataset.recordings)
    ):
        notes.append(f"The reference was taken as it is, without the transform '{transform}'.")
        transform = None
    # Its gaps are not the data's missing sales, and its step is matched below.
    update = {"transform": transform, "fill": parameters.fill and "gap", "resample": None}
    prepared = cleaned_like(dataset, parameters.model_copy(update=update), source, "reference")
    if parameters.season and (prepared.sampling or not isinstance(parameters.season, str)):
        prepared = without_season(prepared, parameters.season, "reference")
    if source.periods and prepared.sampling and prepared.sampling.is_dated:
        notes.append(
            "The reference was cut on the calendar too, and its mean window was correlated."
        )
        means, series = _mean_windows(prepared, parameters, source)
        return Reference(dataset.names, means, series, notes)
    bins = None
    if source.aligned and source.aligned.times and (slower := slower_step(prepared, source)):
        aligned, bins = on_slower_steps(source.aligned, slower)
        source = replace(source, aligned=aligned, sampling=slower)
        notes.append(f"The centers were averaged to the reference's step of {slower.in_words}.")
    known = len(prepared.notes)
    prepared = beside(prepared, parameters.align, source, "reference")
    notes += [f"Of the reference: {note}" for note in prepared.notes[known:]]
    data = prepared.aligned.data if prepared.aligned else prepared.data
    return Reference(dataset.names, data, prepared.series, notes, bins)


def _mean_windows(
    prepared: Prepared, parameters: Parameters, source: Prepared
) -> tuple[Recordings, Ints]:
    """A center of days is set against the reference's mean day, which is stretched if it is slower."""
    assert source.periods and parameters.windows.length
    slower = slower_step(prepared, source)
    if slower and 2 * slower.step.ticks > source.periods.ticks:
        raise InvalidError(
            "reference",
            f"has a value every {slower.in_words}, too seldom to show the shape of a window. Send "
            "finer data.",
        )
    cut = shaped(prepared, parameters, None if slower else source)
    assert cut.periods
    data, size = cut.data, cut.periods.steps
    means = means_by_phase(data, ranges(0 * data.lengths, data.lengths) % size, size)
    steps = np.arange(max(parameters.windows.length * size // source.periods.steps, 2)) % size
    is_known = ~np.isnan(means[..., steps]).all(axis=2).any(axis=0)
    block = means[..., steps].transpose(1, 0, 2)[is_known]
    return Recordings.of_block(block), cut.series[is_known]
