"""A NumPy array to a dataset. Its header is checked first, and nothing is ever unpickled."""

import io
import math
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy_format

from sineless.data.dataset import Dataset, numbered
from sineless.data.matrix import as_distances
from sineless.data.reading.assembly import kind_of_columns, without_empty
from sineless.data.reading.direction import channel_direction, find_direction
from sineless.data.reading.sentinels import clear_sentinels
from sineless.data.reading.upload import Upload
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats
from sineless.limits import check_size
from sineless.options import LARGEST_VALUE


def read(content: bytes, upload: Upload) -> Dataset:
    array = _load(content, upload)
    if (endless := np.isinf(array)).any():
        upload.note(f"{endless.sum()} infinite values were read as gaps.")
        array[endless] = np.nan
    layout = upload.asked.layout
    if layout != "distances":
        clear_sentinels([array], ["the values"], upload)
    if (np.abs(array) > LARGEST_VALUE).any():
        raise InvalidError("file", f"holds values beyond {LARGEST_VALUE:g}. Rescale them.")
    if layout == "distances":
        return as_distances(array, "file")
    if layout in ("long", "year_by_month", "wrapped") or (layout == "points" and array.ndim != 2):
        raise InvalidError(
            "layout", f"'{layout}' does not fit this array. Use 'rows' or 'columns'."
        )
    if array.ndim == 3:
        layout = layout or channel_direction(*array.shape[1:])
        series = array if layout == "rows" else array.transpose(0, 2, 1)
    else:
        table = array.reshape(len(array), -1)
        layout = (
            layout
            or ("columns" if upload.asked.channels and len(table) > table.shape[1] else None)
            or find_direction(table)
        )
        series = table.T if layout == "columns" else table
        series = series[None] if upload.asked.channels else series[:, None]
    upload.reading.layout = layout
    count, channels, length = series.shape
    check_size(count, series.size, channels * length, upload.limits, "file")
    dataset = Dataset(Recordings.of_block(series), numbered(count))
    if layout == "points":
        if np.isnan(series).any():
            raise InvalidError("file", "has gaps, which points cannot. Use layout=rows.")
        return Dataset(dataset.recordings, dataset.names, "points")
    if layout == "columns" and array.ndim < 3:
        dataset = Dataset(dataset.recordings, dataset.names, kind_of_columns(series[:, 0]))
    return without_empty(dataset, upload)


def _load(content: bytes, upload: Upload) -> Floats:
    stream = io.BytesIO(content)
    try:
        is_first = npy_format.read_magic(stream) == (1, 0)
        header = npy_format.read_array_header_1_0 if is_first else npy_format.read_array_header_2_0
        shape, is_fortran, dtype = header(stream)
    except (ValueError, SyntaxError, TypeError, TokenError) as error:
        raise InvalidError("file", f"is not a sound .npy file ({error}). Save it again.") from None
    if dtype.kind not in "fiub":
        raise InvalidError(
            "file", f"holds {dtype}, not plain numbers; objects are never unpickled. Save floats."
        )
    if not 1 <= len(shape) <= 3 or min(shape) < 1:
        raise InvalidError("file", f"has the shape {shape}. Send values along one to three axes.")
    size = math.prod(shape)
    check_size(1, size, 1, upload.limits, "file")
    if size * dtype.itemsize > len(content) - stream.tell():
        raise InvalidError(
            "file", f"is cut off: it lacks values for its shape {shape}. Save it again."
        )
    flat = np.frombuffer(content, dtype, size, stream.tell())
    with np.errstate(invalid="ignore", over="ignore"):
        return flat.reshape(shape, order="F" if is_fortran else "C").astype(np.float64)
