"""The last steps that all layouts share."""

from collections import Counter

import numpy as np
import polars as pl

from sineless.data.building import ONLY_GAPS
from sineless.data.dataset import Dataset, Kind, Scalar
from sineless.data.reading.table import Table
from sineless.data.reading.upload import Upload, listed, quoted
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats
from sineless.options import LARGEST_VALUE

_FEW_COLUMNS, _MANY_COLUMNS = 10, 50


def kind_of_columns(columns: Floats) -> Kind:
    """A few columns, or a few more of unlike size, are different quantities rather than a collection."""
    if not 1 < len(columns) <= _MANY_COLUMNS:
        return "series"
    some = columns[:, :: columns.shape[1] // 2000 + 1]
    spans = np.nan_to_num(np.fmax.reduce(some, axis=1) - np.fmin.reduce(some, axis=1))
    least = spans.min(where=spans > 0, initial=np.inf)  # one value, or a constant, has no size
    return "columns" if len(columns) < _FEW_COLUMNS or spans.max() > 20 * least else "series"


def as_scalars(column: pl.Series) -> list[Scalar]:
    """Numbers if all of them are, and whole ones if they can be."""
    texts = column.cast(pl.String).str.strip_chars().replace("", None)
    numbers = texts.cast(pl.Float64, strict=False)
    if (
        numbers.null_count() > texts.null_count()
        or not (numbers.abs() < min(LARGEST_VALUE, 2**53)).all()
        or numbers.n_unique() < texts.n_unique()
    ):
        return texts.str.slice(0, 1000).to_list()
    return (numbers.cast(pl.Int64) if (numbers == numbers.round()).all() else numbers).to_list()


def joined_texts(table: Table, columns: list[int]) -> pl.Series:
    """Each row's name, from one column or several."""
    parts = [
        table.texts(i).str.strip_suffix(".0")
        if table.columns[i].dtype.is_float()
        else table.texts(i)
        for i in columns
    ]
    parts = [_with_plain_blanks(part) for part in parts]
    if len(parts) == 1:
        return parts[0]
    return pl.select(pl.concat_str(map(pl.lit, parts), separator=" ").str.strip_chars()).to_series()


def _with_plain_blanks(texts: pl.Series) -> pl.Series:
    """A no-break space looks the same, so it must not make another name."""
    has_any = texts.str.contains("\u00a0", literal=True).any()
    return texts.str.replace_all("\u00a0", " ", literal=True) if has_any else texts


def distinct(names: list[str]) -> list[str]:
    """A repeat gets a number, and a blank its position."""
    names = [name[:1000] or str(index) for index, name in enumerate(names)]
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while (numbered := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            names[index] = numbered
            taken.add(numbered)
    return names


def without_empty(dataset: Dataset, upload: Upload) -> Dataset:
    empty = dataset.recordings.has_empty_channel
    if empty.all():
        raise InvalidError(
            "file", "holds only gaps. Send values, or name the gap marks with missing=."
        )
    if not empty.any():
        return dataset
    names = [dataset.names[index] for index in np.flatnonzero(empty)[:11]]
    if upload.reading.format == "frame":  # its labels would no longer line up with it
        raise InvalidError("file", f"series {quoted(names[0])} {ONLY_GAPS}")
    upload.leave_out(f"{empty.sum()} series with only gaps: {listed(names, 10)}.")
    return dataset.take(np.flatnonzero(~empty))
