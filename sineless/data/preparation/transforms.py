"""Differences, returns and logarithms, and telling a running total from other series."""

import numpy as np

from sineless.data.gaps import bridged
from sineless.data.preparation.options import Transform
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats
from sineless.options import LARGEST_VALUE

_FEWEST_RISES = 12  # a few steps up are changes of level
_MOST_RESETS = 2  # more of them make a sawtooth, which is a shape
_SLIGHT = 0.005
_LONGEST_SPREAD = 5  # missing readings over which a known increment is spread
_SERIES_LOOKED_AT, _STEPS_LOOKED_AT = 200, 2000
_NOTES = {
    "difference": "The differences from step to step were analysed.",
    "returns": "The returns from step to step were analysed.",
    "log": "The logarithms of the values were analysed.",
}


def are_running_totals(data: Recordings) -> bool:
    """Nearly all series only ever rise, by varying amounts, unless they start again."""
    firsts, lasts = data.values[0, data.offsets[:-1]], data.values[0, data.offsets[1:] - 1]
    if data.lengths.max() <= _FEWEST_RISES or np.mean(firsts == lasts) > 0.5:
        return False
    # Any other series falls somewhere early, so most data costs a glance.
    glance = data.values[:, :_STEPS_LOOKED_AT]
    if np.count_nonzero(glance[:, 1:] < glance[:, :-1]) > glance.size / 4:
        return False
    rows = [
        row[~np.isnan(row)]
        for index in range(0, data.count, data.count // _SERIES_LOOKED_AT + 1)
        for row in data.series(index)
    ]
    return bool(
        np.mean(list(map(_never_falls, rows))) >= 0.9 and np.mean(list(map(_climbs, rows))) > 0.5
    )


def _never_falls(values: Floats) -> bool:
    """But for starting again, or for a rare and small correction."""
    steps = np.diff(values)
    falls = np.flatnonzero(steps < 0)
    resets = values[falls + 1] <= values[falls] / 2
    is_slight = -steps[falls[~resets]].sum() <= _SLIGHT * steps[steps > 0].sum()
    return bool(
        resets.sum() <= _MOST_RESETS and is_slight and (~resets).sum() <= _SLIGHT * len(steps)
    )


def _climbs(values: Floats) -> bool:
    steps = np.diff(values)
    rises = steps[steps >= 0]
    return bool(np.count_nonzero(rises) >= _FEWEST_RISES and np.ptp(rises) > 1e-6 * rises.max())


def unfit_for(transform: Transform | None, data: Recordings) -> int | None:
    """The first series that has a value which the transform cannot take."""
    if transform not in ("log", "returns"):
        return None
    is_unfit = (data.values <= 0 if transform == "log" else data.values < 0).any(axis=0)
    return int(data.locate(np.flatnonzero(is_unfit))[0][0]) if is_unfit.any() else None


def transformed(prepared: Prepared, transform: Transform, field: str) -> Prepared:
    data = prepared.data
    if (index := unfit_for(transform, data)) is not None:
        needs = "above" if transform == "log" else "of at least"
        raise InvalidError(
            field,
            f"'{transform}' needs values {needs} 0, but series {prepared.dataset.names[index][:60]!r} "
            f"has {np.nanmin(data.series(index)):g}. Use the transform 'difference'.",
        )
    are_totals = transform == "difference" and are_running_totals(data)
    prepared = prepared.noting(
        "The values only ever rise, like a running total, so their increments were analysed. For "
        "the values themselves, set `transform` to 'none'."
        if are_totals
        else _NOTES[transform]
    )
    if transform == "log":
        return prepared.with_values(Recordings(np.log(data.values), data.offsets))
    if are_totals and (read := bridged(data, _LONGEST_SPREAD)) is not data:
        if spread := np.isnan(data.values).sum() - np.isnan(read.values).sum():
            prepared = prepared.noting(
                f"Across {spread:,} missing readings, the total's rise was spread evenly."
            )
        data = read
    changes = np.diff(data.values, prepend=np.nan)
    changes[:, data.offsets[:-1]] = np.nan
    if transform == "returns":
        with np.errstate(all="ignore"):
            changes[:, 1:] /= data.values[:, :-1]
        changes[np.abs(changes) > LARGEST_VALUE] = np.nan  # nothing is a share of zero
    elif are_totals:
        changes[changes < 0] = np.nan  # the count started again, or was corrected
    changed = prepared.with_values(Recordings(changes, data.offsets))
    if (is_empty := changed.data.has_empty_channel).all():
        raise InvalidError(
            field, f"'{transform}' needs two values in a row, and no series has them."
        )
    changed = changed.without(is_empty, "too_short", "have no two values in a row")
    return changed.cropped(np.ones_like(changed.ends), changed.data.lengths)
