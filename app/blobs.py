"""Named arrays as one blob: a run of .npy records, which describe themselves. Never pickle."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def pack(arrays: Mapping[str, NDArray[Any]]) -> memoryview:
    buffer = io.BytesIO()
    for array in (np.array(list(arrays), dtype=str), *arrays.values()):
        np.save(buffer, array, allow_pickle=False)
    return buffer.getbuffer()


def unpack(blob: bytes) -> Arrays:
    buffer = io.BytesIO(blob)
    return {str(name): np.load(buffer, allow_pickle=False) for name in np.load(buffer)}
