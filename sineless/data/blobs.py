"""Named arrays as one blob: a run of .npy records, which describe themselves. Never pickle."""

import io
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
_MOST_ARRAYS = 100


def pack(arrays: Mapping[str, NDArray[Any]]) -> memoryview:
    buffer = io.BytesIO()
    for array in (np.array(list(arrays), dtype=str), *arrays.values()):
        np.save(buffer, array, allow_pickle=False)
    return memoryview(buffer.getvalue())


def unpack(blob: bytes) -> Arrays:
    """Read-only views of the blob."""
    buffer = io.BytesIO(blob)

    def next_array() -> NDArray[Any]:
        npy.read_magic(buffer)
        shape, is_fortran, kind = npy.read_array_header_1_0(buffer)
        array = np.frombuffer(blob, kind, math.prod(shape), buffer.tell())
        buffer.seek(array.nbytes, io.SEEK_CUR)
        return array.reshape(shape, order="F" if is_fortran else "C")

    if len(names := next_array()) > _MOST_ARRAYS:
        raise ValueError("too many arrays")
    return {str(name): next_array() for name in names}
