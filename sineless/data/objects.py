"""From recordings and window options to the objects that get clustered."""

from dataclasses import dataclass

import numpy as np

from sineless.data.gaps import bridged
from sineless.data.members import Members, with_noise
from sineless.data.options import Normalization, WindowOptions
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import Recordings
from sineless.data.windows import Windows, make_windows, whole_windows
from sineless.kernels.arrays import Floats, Ints, sample_indices


@dataclass(frozen=True)
class Objects:
    """Every piece of the data that is listed as a member, and those of them that have a shape."""

    positions: Ints
    lengths: Ints | int
    windows: Windows
    clustered: Ints | None  # which pieces `windows` holds; None for all
    notes: list[str]  # what was done to the data, in plain words


def extract(
    data: Recordings, options: WindowOptions, normalization: Normalization, rng: np.random.Generator
) -> Objects:
    if options.mode == "whole":
        return stretched_series(data, normalization, data.common_length)
    assert options.length is not None
    step = options.step or 1
    starts = data.window_starts(options.length, step)
    if options.count is not None:
        starts = starts[sample_indices(len(starts), options.count, rng)]
    notes = []
    if lost := data.windows_lost_to_gaps(options.length, step):
        partly = ", or lie partly outside their series," * bool(options.period)
        notes.append(f"{lost} windows hold a gap{partly} and were left out.")
    if short := int((data.lengths < options.length).sum()):
        notes.append(f"{short} series are shorter than the window and were left out.")
    windows = make_windows(data.values, starts, options.length, normalization)
    return without_flat(starts, options.length, windows, notes, "windows")


def whole_series(
    prepared: Prepared, normalization: Normalization, length: int | None = None
) -> Objects:
    """Side by side or, if they were not aligned, stretched to one `length`."""
    data = prepared.data
    if prepared.aligned is None:
        return stretched_series(data, normalization, length or data.common_length)
    block, notes = prepared.aligned.data, []
    if block.has_gaps and not prepared.aligned.has_real_gaps:
        notes.append(f"{np.isnan(block.values).sum()} gaps were filled by linear interpolation.")
        block = bridged(block, block.values.shape[1])
    windows = whole_windows(block, normalization)
    return without_flat(data.offsets[:-1], data.lengths, windows, notes, "series")


def stretched_series(data: Recordings, normalization: Normalization, length: int) -> Objects:
    values, notes = data.values, []
    gaps = int(np.isnan(values).sum())
    if gaps:
        notes.append(f"{gaps} gaps were filled by linear interpolation.")
    if unequal := (data.lengths != length).any():
        notes.append(
            f"The series have {data.lengths.min()} to {data.lengths.max()} steps. Each was "
            f"stretched or shrunk to {length} by interpolation; none was cut short."
        )
    if gaps or unequal:
        values = np.concatenate(
            [resample(data.series(i), length) for i in range(data.count)], axis=1
        )
    windows = make_windows(values, np.arange(data.count) * length, length, normalization)
    return without_flat(data.offsets[:-1], data.lengths, windows, notes, "series")


def resample(series: Floats, length: int) -> Floats:
    """(channels, steps) to (channels, length), bridging gaps. Each channel must hold a value."""
    steps = np.arange(series.shape[1])
    wanted = np.linspace(0, steps[-1], length)
    known = ~np.isnan(series)
    return np.array(
        [np.interp(wanted, steps[k], row[k]) for row, k in zip(series, known, strict=True)]
    )


def without_flat(
    positions: Ints, lengths: Ints | int, windows: Windows, notes: list[str], noun: str
) -> Objects:
    flat = windows.flat
    if not flat.any():
        return Objects(positions, lengths, windows, None, notes)
    note = (
        f"{flat.sum()} {noun} are flat, as from a stuck sensor. They have no shape to normalise, "
        "so they are listed with cluster -1."
    )
    kept = np.flatnonzero(~flat)
    return Objects(positions, lengths, windows.take(kept), kept, [*notes, note])


def list_members(data: Recordings, objects: Objects, columns: Members) -> Members:
    """`columns` describe the windows that were clustered. The flat ones are filled in as noise."""
    count = len(objects.positions)
    series, starts = data.locate(objects.positions)
    members = {"series": series, "start": starts, "length": np.broadcast_to(objects.lengths, count)}
    if objects.clustered is None:
        return members | columns
    return members | with_noise(columns, objects.clustered, count)
