"""A dataset in memory."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from app.analysis.arrays import Ints
from app.analysis.recordings import Recordings, offsets_of, ranges

if TYPE_CHECKING:
    import polars as pl

# points: plain vectors. columns: a few columns of a table, which may be unlike quantities.
Kind = Literal["series", "points", "columns"]
Scalar = str | int | float | None


@dataclass(frozen=True)
class Times:
    """Series i has the times values[firsts[i]:], one per step. Series may share them."""

    values: NDArray[Any]  # datetime64[us], int64 or float64
    firsts: Ints
    utc: bool = False  # whether the dates came with a zone

    def column(self, series: Ints | int, steps: Ints) -> "pl.Series":
        """ISO 8601 text, or numbers."""
        import polars as pl  # compute processes never show times, and start sooner without it

        chosen = self.values[self.firsts[series] + steps]
        if chosen.dtype.kind != "M":
            return pl.Series(chosen)
        fraction = "%.6f" if (chosen.view(np.int64) % 1_000_000).any() else ""
        return pl.Series(chosen).dt.to_string(f"%FT%T{fraction}{'Z' if self.utc else ''}")

    def at(self, series: Ints | int, steps: Ints) -> list[Any]:
        return self.column(series, steps).to_list()


@dataclass(frozen=True)
class Dataset:
    recordings: Recordings
    names: list[str]
    kind: Kind = "series"
    labels: list[Scalar] | None = None
    attributes: dict[str, list[Scalar]] = field(default_factory=dict)  # one value per series
    times: Times | None = None
    reading: dict[str, Any] | None = None  # how a file was understood

    @property
    def warnings(self) -> list[str]:
        """Doubts about how its file was read, which belong with every result."""
        return list(self.reading["warnings"]) if self.reading else []

    def take(self, indices: Ints) -> "Dataset":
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
