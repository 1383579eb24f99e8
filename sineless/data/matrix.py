"""A matrix of ready-made distances. An object is its row: its distances to the clustered objects."""

from dataclasses import replace

import numpy as np

from sineless.data.dataset import Dataset, numbered
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Floats

MOST_OBJECTS = 10_000
_ROUNDING = 1e-4  # of a distance, or of a usual one: what float32 or printed digits may lose


def as_distances(array: Floats, field: str) -> Dataset:
    if array.ndim > 2:
        raise InvalidError(field, f"has the shape {array.shape}. Give distances two axes.")
    rows = np.atleast_2d(array)
    dataset = Dataset(Recordings.of_rows(rows), numbered(len(rows)), "distances")
    distance_rows(dataset, field)
    return dataset


def distance_rows(dataset: Dataset, field: str) -> Floats:
    """Of new objects or the clustered ones, once they are known to be distances."""
    data = dataset.recordings
    if data.channels > 1 or np.ptp(data.lengths):
        raise InvalidError(
            field, "needs equally long rows of one channel, to be a matrix of distances."
        )
    rows = data.values.reshape(data.count, -1)
    if data.has_gaps:
        raise InvalidError(
            field,
            f"has no distance {_first(np.isnan(rows), dataset)[0]}. Give a finite number for every "
            "pair, on both sides of the diagonal.",
        )
    if rows.min() < (least := -_ROUNDING * _usual(rows)):
        where, i, j = _first(rows < least, dataset)
        raise InvalidError(
            field,
            f"has the negative distance {rows[i, j]:g} {where}. Turn similarities into distances "
            "first, such as by 1 - r.",
        )
    return rows


def as_matrix(dataset: Dataset, field: str = "data") -> Dataset:
    """The distances among objects that are to be clustered, with their rounding evened out."""
    count, width = dataset.recordings.count, dataset.recordings.common_length
    if min(count, width) > MOST_OBJECTS:
        raise InvalidError(
            field,
            f"has distances among {count:,} objects; the limit is {MOST_OBJECTS:,}. Cluster a "
            "sample, and assign the rest.",
        )
    rows = distance_rows(dataset, field)
    if count != width or count < 2:
        raise InvalidError(
            field,
            f"is {count:,} by {width:,}, but a matrix of distances is square, with a row and a "
            f"column for each of two or more objects. {_advice(dataset)}",
        )
    usual = _usual(rows)
    for i in np.flatnonzero(rows.diagonal() > _ROUNDING * usual)[:1]:
        raise InvalidError(
            field,
            f"has {rows[i, i]:g} on its diagonal, in row {dataset.names[i]!r}, but an object is at "
            "distance 0 from itself. Turn similarities into distances first, such as by 1 - r.",
        )
    if (uneven := rows * (1 - _ROUNDING) - _ROUNDING * usual > rows.T).any():
        where, i, j = _first(uneven, dataset)
        raise InvalidError(
            field,
            f"is not symmetric: it has {rows[i, j]:.9g} {where}, but {rows[j, i]:.9g} the other way. "
            "Put rows and columns in one order, or average the matrix with its transpose.",
        )
    even = rows + rows.T
    even /= 2
    np.fill_diagonal(np.maximum(even, 0, out=even), 0)
    return replace(dataset, recordings=Recordings.of_rows(even), kind="distances", times=None)


def _usual(rows: Floats) -> float:
    """Not the largest, which may stand for "unreachable"."""
    some = np.abs(rows[:: len(rows) // 30 + 1])
    return float(np.quantile(some[some > 0], 0.5, method="lower")) if some.any() else 0


def _advice(dataset: Dataset) -> str:
    if dataset.recordings.count == 1:
        return "Expand condensed distances first, as SciPy's `squareform` does."
    if dataset.reading and dataset.reading["format"] in ("text", "xlsx"):
        return "If names were taken for distances, set `header_row` or `id_column`."
    return "Send the distances between all pairs."


def _first(faults: Flags, dataset: Dataset) -> tuple[str, int, int]:
    """In words, and as its row and column."""
    i, j = divmod(int(faults.argmax()), faults.shape[1])
    column = repr(dataset.names[j]) if faults.shape[0] == faults.shape[1] else j
    return f"in row {dataset.names[i]!r}, column {column}", i, j
