"""Lists and arrays to a dataset: one series, or one in each row."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sineless.data.building import ONLY_GAPS
from sineless.data.dataset import FEWEST_SHAPE_STEPS, Dataset, numbered
from sineless.data.matrix import as_distances
from sineless.data.reading.direction import channel_direction
from sineless.data.reading.schemas import Layout
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats
from sineless.limits import Limits, check_size
from sineless.options import LARGEST_VALUE, check_number


def read(
    data: Any, layout: Layout | None, limits: Limits, field: str, channels: int | None
) -> Dataset:
    if layout == "distances":
        return as_distances(_as_rows(data, limits, field), field)
    if layout not in (None, "rows", "columns", "points"):
        raise InvalidError("layout", f"'{layout}' does not fit an array. Use 'rows' or 'columns'.")
    if is_ragged(data):
        parts = [_as_floats(one, limits, f"{field}[{index}]") for index, one in enumerate(data)]
        recordings, are_vectors = (
            _from_parts(parts, layout or _direction(parts[0].shape, channels), field),
            False,
        )
    else:
        array = _as_floats(data, limits, field)
        known = _direction(array.shape[1:], channels)
        recordings = _from_array(array, layout or known, field)
        are_vectors = layout is None and array.ndim == 2 and recordings.count > 1
    lengths, values = recordings.lengths, recordings.values
    check_size(recordings.count, values.size, len(values) * int(lengths.max()), limits, field)
    has_gaps = bool(np.isnan(values.min()))
    for index in np.flatnonzero(recordings.has_empty_channel)[:1] if has_gaps else ():
        raise InvalidError(f"{field}[{index}]" if recordings.count > 1 else field, ONLY_GAPS)
    if layout == "points" and (has_gaps or np.ptp(lengths) or len(values) > 1):
        raise InvalidError("layout", "'points' needs equally long rows with no gaps. Use 'rows'.")
    # Normalising two or three coordinates would leave nothing of them.
    are_points = layout == "points" or (are_vectors and lengths[0] < FEWEST_SHAPE_STEPS)
    if are_points and has_gaps:
        raise InvalidError(
            field,
            "is points, and some lack a coordinate. Drop those rows or, if they are short series, "
            "read them with layout 'rows'.",
        )
    return Dataset(recordings, numbered(recordings.count), "points" if are_points else "series")


def _as_rows(data: Any, limits: Limits, field: str) -> Floats:
    if is_ragged(data):
        raise InvalidError(field, "has rows of different lengths. Give a distance for every pair.")
    return _as_floats(data, limits, field)


def _direction(shape: tuple[int, ...], channels: int | None) -> Layout | None:
    """Of one series, if just one of its two axes has that many channels."""
    if len(shape) != 2 or shape.count(channels) != 1:
        return None
    return "rows" if shape[0] == channels else "columns"


def is_ragged(data: Any) -> bool:
    """Whether it is a list of series that make no plain array."""
    holds_objects = isinstance(data, np.ndarray) and data.dtype == object and data.ndim == 1
    if not (holds_objects or isinstance(data, list | tuple)) or not len(data):
        return False
    if not _outline(data[0]):
        return False
    # Stacking masked arrays would drop their masks.
    return holds_objects or len(set(map(_outline, data))) > 1 or any(map(np.ma.isMaskedArray, data))


def _outline(value: Any) -> tuple[int, ...]:
    """Its shape, going by its first items alone."""
    if isinstance(value, list | tuple | range):
        return (len(value), *_outline(value[0])) if value else (0,)
    return tuple(getattr(value, "shape", ()))


def _as_floats(data: Any, limits: Limits, field: str) -> Floats:
    """A copy, so that a result outlasts changes to its input. None and masked values are gaps."""
    try:
        array = np.asanyarray(data)
    except ValueError:
        raise InvalidError(
            field, "has channels of different lengths. Pad them with null."
        ) from None
    except TypeError:  # its columns have no type in common
        array = np.array(None)
    if not array.ndim or array.dtype.names:
        raise InvalidError(
            field,
            f"is of type {type(data).__name__}. Give a list, an array, a pandas or Polars series or "
            "frame, or a path.",
        )
    if array.ndim > 3 or not array.size:
        raise InvalidError(
            field, f"has the shape {array.shape}. Send values along one to three axes."
        )
    check_size(1, array.size, 1, limits, field)
    if array.dtype.kind not in "fiub":
        _refuse_other_than_numbers(
            np.asarray(data, dtype=object if array.dtype.kind in "OUS" else str), field
        )
    with np.errstate(over="ignore"):
        values: Floats = np.asarray(np.ma.filled(array.astype(np.float64, order="C"), np.nan))
    if max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) > LARGEST_VALUE:
        place = np.argwhere(np.abs(values) > LARGEST_VALUE)[0]
        check_number(float(values[tuple(place)]), _element(field, place))
    return values


def _refuse_other_than_numbers(array: NDArray[Any], field: str) -> None:
    for place, value in np.ndenumerate(array):
        if isinstance(value, int) or not (value is None or isinstance(value, Real | Decimal)):
            check_number(
                value.item() if isinstance(value, np.generic) else value, _element(field, place)
            )


def _element(field: str, place: Iterable[int]) -> str:
    return field + "".join(f"[{index}]" for index in place)


def _from_array(array: Floats, layout: Layout | None, field: str) -> Recordings:
    if array.ndim == 1 or (layout is None and array.shape[1:] == (1,)):
        return Recordings.of_rows(
            array.reshape(-1, 1) if layout == "points" else array.reshape(1, -1)
        )
    if array.ndim == 2:
        return Recordings.of_rows(array.T if layout == "columns" else array)
    if (layout or channel_direction(*array.shape[1:])) != "columns":
        return Recordings.of_block(array)
    if np.isnan(array[:, -1]).any():
        return _from_parts(list(map(_unpadded, array)), "columns", field)
    return Recordings.of_block(array.transpose(0, 2, 1))


def _unpadded(series: Floats) -> Floats:
    """tslearn, whose series are (steps, channels), fills up the shorter ones with NaN."""
    return series[: np.flatnonzero(~np.isnan(series).all(axis=1)).max(initial=0) + 1]


def _from_parts(parts: list[Floats], layout: Layout | None, field: str) -> Recordings:
    """Of a series' two axes, that of the channels is the one that is alike in all series."""
    for index, part in enumerate(parts):
        if part.ndim != min(parts[0].ndim, 2):
            raise InvalidError(
                f"{field}[{index}]",
                f"has the shape {part.shape}. Give each series one axis, or each two.",
            )
    if parts[0].ndim == 2:
        heights, widths = np.array([part.shape for part in parts]).T
        is_steps_down = np.ptp(heights) > np.ptp(widths) or (
            not np.ptp(widths) and channel_direction(heights[0], widths[0]) == "columns"
        )
        if layout == "columns" or (layout is None and is_steps_down):
            parts, heights = [part.T for part in parts], widths
        for odd in np.flatnonzero(heights != heights[0])[:1]:
            raise InvalidError(
                f"{field}[{odd}]",
                f"has {heights[odd]} channels but the first has {heights[0]}. Make them equal.",
            )
    joined = Recordings.of(parts)
    return replace(joined, values=np.ascontiguousarray(joined.values))
