"""A dataset in memory."""

import reprlib
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from sineless.data.recordings import Recordings, offsets_of, ranges
from sineless.data.time.times import Times
from sineless.errors import InvalidError
from sineless.kernels.arrays import Ints

# points: plain vectors. columns: a few columns of a table, which may be unlike quantities.
# distances: from each object to those that are clustered.
Kind = Literal["series", "points", "columns", "distances"]
Scalar = str | int | float | None
FEWEST_SHAPE_STEPS = 8  # fewer values are a vector: warping and shifting mean nothing


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Series or points, with whatever is known about them."""

    recordings: Recordings
    names: list[str]
    kind: Kind = "series"
    labels: list[Scalar] | None = None
    attributes: dict[str, list[Scalar]] = field(default_factory=dict)  # one value per series
    times: Times | None = None
    reading: dict[str, Any] | None = None  # how a file or a frame was understood
    is_selection: bool = False  # the user named these series
    frame_library: str = "polars"  # the one that it came from, in which its tables go back

    def __repr__(self) -> str:
        return f"<Dataset of {self.kind}: {self.list_names(5)}, {self.recordings.values.size:,} values>"

    def list_names(self, most: int = 50) -> str:
        shortener = reprlib.Repr()
        shortener.maxlist, shortener.maxstring = most, 100
        return shortener.repr(self.names)

    @property
    def warnings(self) -> list[str]:
        """Doubts about how its file was read, which belong with every result."""
        return list(self.reading["warnings"]) if self.reading else []

    @property
    def channel_names(self) -> list[str]:
        """Those of the columns that they were read from, or else their numbers from 0."""
        columns, count = (self.reading or {}).get("value_column") or [], self.recordings.channels
        return list(columns) if len(columns) == count else numbered(count)

    def select(self, names: list[str] | None, field: str = "data") -> Dataset:
        """The series with these names, in the dataset's own order. None is all of them."""
        if names is None:
            return self
        index_of = {name: index for index, name in enumerate(self.names)}
        for name in names:
            if name not in index_of:
                raise InvalidError(
                    f"{field}.select",
                    f"there is no series {name!r}. Choose from {self.list_names()}.",
                )
        indices = np.unique([index_of[name] for name in names])
        chosen = replace(self.take(indices), is_selection=True)
        if self.kind != "distances" or self.recordings.common_length != len(self.names):
            return chosen
        rows = chosen.recordings.values.reshape(len(indices), -1)  # its columns are objects too
        return replace(chosen, recordings=Recordings.of_rows(rows[:, indices]))

    def take(self, indices: Ints) -> Dataset:
        """Only these series, in this order."""
        data, chosen = self.recordings, indices.tolist()
        lengths = data.lengths[indices]
        values = data.values.take(ranges(data.offsets[indices], lengths), axis=1)
        return replace(
            self,
            recordings=Recordings(values, offsets_of(lengths)),
            names=[self.names[i] for i in chosen],
            labels=self.labels and [self.labels[i] for i in chosen],
            attributes={
                key: [column[i] for i in chosen] for key, column in self.attributes.items()
            },
            times=self.times and replace(self.times, firsts=self.times.firsts[indices]),
        )


def numbered(count: int) -> list[str]:
    return list(map(str, range(count)))
