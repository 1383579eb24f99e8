"""A dataset as named arrays and nothing else, to send or to save. Nothing in it is guessed at."""

import textwrap
from collections.abc import Mapping
from tokenize import TokenError
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from sineless.data.blobs import Arrays, pack, unpack
from sineless.data.dataset import Dataset, Kind, Scalar
from sineless.data.reading.schemas import Reading
from sineless.data.recordings import Recordings, offsets_of
from sineless.data.time.times import Times
from sineless.errors import InvalidError
from sineless.kernels.arrays import Ints
from sineless.limits import Limits, check_size
from sineless.options import LARGEST_VALUE, Strict

MEDIA_TYPE = "application/vnd.sineless.dataset"
# What NumPy and pydantic raise on bytes that are not what they should be.
DAMAGE = (ValueError, TypeError, LookupError, OverflowError, SyntaxError, TokenError)
_LATEST = np.datetime64("100000-01-01", "us").view(np.int64)  # later dates cannot be written


class _About(Strict):
    version: Literal[1] = 1
    kind: Kind
    names: list[str]
    labels: list[Scalar] | None
    attributes: dict[str, list[Scalar]]
    utc: bool
    reading: Reading | None


def as_bytes(value: Any) -> NDArray[np.uint8]:
    """As JSON, in an array."""
    return np.frombuffer(to_json(value, inf_nan_mode="null"), np.uint8)


def to_arrays(dataset: Dataset) -> Arrays:
    data, times = dataset.recordings, dataset.times
    names = ("kind", "names", "labels", "attributes", "reading")
    about = {name: getattr(dataset, name) for name in names}
    arrays: Arrays = {
        "about": as_bytes(about | {"version": 1, "utc": bool(times and times.utc)}),
        "values": data.values,
        "lengths": data.lengths,
    }
    return arrays | (time_arrays(times) if times else {})


def time_arrays(times: Times) -> Arrays:
    offsets = {} if times.offsets is None else {"utc_offsets": times.offsets}
    return {"times": times.values, "time_firsts": times.firsts} | offsets


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> Dataset:
    """Raises one of DAMAGE, unless the arrays make a dataset that any task can rely on."""
    about = _About.model_validate_json(arrays["about"].tobytes())
    values, lengths = arrays["values"], arrays["lengths"]
    _require(values.dtype == np.float64 and values.ndim == 2 and values.size > 0, "values")
    _require(lengths.dtype == np.int64 and lengths.ndim == 1, "lengths")
    _require(0 < lengths.min() <= lengths.max() <= values.shape[1] == lengths.sum(), "lengths")
    data = Recordings(np.ascontiguousarray(values), offsets_of(lengths))
    peak = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    _require(peak <= LARGEST_VALUE and not data.has_empty_channel.any(), "values")
    if about.kind in ("points", "distances"):
        _require(
            len(values) == 1 and not np.ptp(lengths) and not np.isnan(values).any(), about.kind
        )
    _require(len(about.names) == len(set(about.names)) == data.count, "names")
    columns = [about.labels, *about.attributes.values()]
    _require(all(one is None or len(one) == data.count for one in columns), "labels or attributes")
    times = _times(arrays, lengths, about.utc) if "times" in arrays else None
    reading = about.reading.model_dump() if about.reading else None
    return Dataset(data, about.names, about.kind, about.labels, about.attributes, times, reading)


def _times(arrays: Mapping[str, NDArray[Any]], lengths: Ints, utc: bool) -> Times:
    values, firsts = arrays["times"], arrays["time_firsts"]
    _require(values.dtype in ("datetime64[us]", np.int64, np.float64) and values.ndim == 1, "times")
    _require(bool(np.isfinite(values).all()), "times")
    if values.dtype.kind == "M":
        _require(np.abs(values.view(np.int64)).max() < _LATEST, "times")
    _require(firsts.dtype == np.int64 and firsts.shape == lengths.shape, "time_firsts")
    _require(firsts.min() >= 0 and (firsts <= len(values) - lengths).all(), "time_firsts")
    if (offsets := arrays.get("utc_offsets")) is not None:
        is_sound = offsets.dtype == np.int16 and offsets.shape == values.shape
        _require(is_sound and utc and values.dtype.kind == "M", "utc_offsets")
    return Times(values, firsts, utc, offsets)


def _require(holds: bool | np.bool_, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} are unsound")


def packed(dataset: Dataset) -> memoryview:
    return pack(to_arrays(dataset))


def unpacked(content: bytes, limits: Limits) -> Dataset:
    try:
        arrays = unpack(content)
        values, lengths = arrays["values"], arrays["lengths"]
        check_size(lengths.size, values.size, len(values) * int(lengths.max()), limits, "body")
        return from_arrays(arrays)
    except InvalidError:
        raise
    except DAMAGE as error:
        cause = textwrap.shorten(str(error), 200)
        raise InvalidError("body", f"is not a packed dataset ({cause}). Send it again.") from None
