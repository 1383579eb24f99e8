"""A file's cells, once its titles and footers are gone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from sineless.data.reading import cells
from sineless.data.reading.upload import listed, quoted
from sineless.data.reading.vocabulary import suggests_time
from sineless.errors import InvalidError
from sineless.kernels.arrays import Flags, Ints

# In a wider table, only the columns near the two edges can be anything but values.
WIDE, EDGE = 300, 40
_SAMPLE = 200


@dataclass(frozen=True)
class Table:
    columns: list[pl.Series]  # text, or typed where the format has types
    header: list[str]  # "" where a column has no name
    lines: Ints  # each row's line in the file, from 1
    keys: int = 0  # leading columns that hold times or names, but never values, as an index does

    @property
    def height(self) -> int:
        return len(self.lines)

    @cached_property
    def edges(self) -> list[int]:
        width = len(self.columns)
        return list(range(width)) if width <= WIDE else [*range(EDGE), *range(width - 5, width)]

    @cached_property
    def samples(self) -> dict[int, list[str]]:
        """Some cells of each edge column, without the gaps."""
        return {index: sample_of(self.columns[index]) for index in self.edges}

    @cached_property
    def kinds(self) -> list[cells.Kind]:
        kinds: list[cells.Kind] = ["number"] * len(self.columns)
        for index, sample in self.samples.items():
            kinds[index] = cells.kind_of_column(sample)
        for index in range(self.keys):
            if kinds[index] == "number" and not suggests_time(self.header[index]):
                kinds[index] = "text"  # such as a postcode
        return kinds

    def of_kind(self, *kinds: cells.Kind) -> list[int]:
        return [index for index, kind in enumerate(self.kinds) if kind in kinds]

    def keep(self, rows: Flags) -> Table:
        if rows.all():
            return self
        mask = pl.Series(rows)
        return replace(self, columns=[c.filter(mask) for c in self.columns], lines=self.lines[rows])

    def name(self, index: int) -> str:
        """What a query parameter would call the column."""
        own = self.header[index]
        return own if own and self.header.index(own) == index else str(index + 1)

    def title(self, index: int) -> str:
        """What a message calls it."""
        return f"column {quoted(self.header[index]) if self.header[index] else index + 1}"

    def texts(self, index: int) -> pl.Series:
        return self.columns[index].cast(pl.String).str.strip_chars().fill_null("")

    def cell(self, row: int, index: int) -> str:
        value = self.columns[index][row]
        return "" if value is None else str(value).strip()

    def find(self, names: list[str], option: str) -> list[int] | None:
        """The columns that an option names, or None if it was left out."""
        if not names:
            return None
        found = [
            position_of(name, self.header, option, "column") for name in names if name != "none"
        ]
        return list(dict.fromkeys(found))


def position_of(name: str, names: list[str], option: str, noun: str) -> int:
    """Where `name` stands among `names`, in any letter case; or else the place that it numbers."""
    folded = [one.casefold() for one in names]
    if name in names:
        return names.index(name)
    if name.strip().casefold() in folded:
        return folded.index(name.strip().casefold())
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    known = f"{listed(filter(None, names))}, or " if any(names) else ""
    raise InvalidError(
        option, f"there is no {noun} {quoted(name)}. Use {known}a number from 1 to {len(names)}."
    )


def sample_of(column: pl.Series) -> list[str]:
    def known(some: pl.Series) -> list[str]:
        texts = (text.strip() for text in some.drop_nulls().cast(pl.String))
        return [text for text in texts if not cells.is_gap(text)]

    found = known(column.gather(spread(len(column), _SAMPLE)))
    if len(found) < 20 and len(column) > _SAMPLE:  # mostly gaps
        return known(column.unique(maintain_order=True).head(_SAMPLE))
    return found


def spread(count: int, most: int) -> Ints:
    """Up to `most` indices from first to last, at steps that no pattern in the rows can match."""
    if count <= most:
        return np.arange(count)
    places = np.append(np.arange(most - 1) * 0.6180339887 % 1, 1)
    return np.unique((places * (count - 1)).astype(np.int64))
