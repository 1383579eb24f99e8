"""A table's columns as numbers."""

from dataclasses import replace

import numpy as np
import polars as pl

from sineless.data.reading.decimal_marks import proven_mark
from sineless.data.reading.numerals import parse_numbers, unreadable
from sineless.data.reading.schemas import DecimalMark, Reading
from sineless.data.reading.table import WIDE, Table
from sineless.data.reading.upload import Upload
from sineless.kernels.arrays import Floats


class Numbers:
    """Reads a table's columns, each once."""

    def __init__(self, table: Table, upload: Upload) -> None:
        self._table, self._upload = table, upload
        self._read: dict[int, Floats] = {}
        self._glanced: dict[int, Floats] = {}
        self._marks = {i: proven_mark(table.samples.get(i, [])) for i in table.of_kind("number")}
        proven = set(self._marks.values()) - {None}
        self._usual = upload.asked.decimal or (proven.pop() if len(proven) == 1 else None)
        upload.reading.decimal = self._usual

    def glance(self, index: int) -> Floats:
        """A column as far as it can be read, for finding its role. Nothing is refused or noted."""
        if index in self._read:
            return self._read[index]
        if index not in self._glanced:
            silent, mark = replace(self._upload, reading=Reading()), self._mark(index)
            values, unread = parse_numbers(self._cells([index]), mark, "", silent, lenient=True)
            is_final = mark is not None and not len(unread) and not silent.reading.notes
            (self._read if is_final else self._glanced)[index] = values
            return values
        return self._glanced[index]

    def column(self, index: int) -> Floats:
        if index not in self._read:
            self._glanced.pop(index, None)
            self._read[index] = self._parse([index])
        return self._read[index]

    def block(self, indices: list[int]) -> Floats:
        """(columns, rows)"""
        if len(indices) > WIDE:
            return self._parse(indices).reshape(len(indices), -1)
        if len(indices) == 1:
            return self.column(indices[0])[None]
        return np.array([self.column(index) for index in indices])

    def _mark(self, index: int) -> DecimalMark | None:
        return self._upload.asked.decimal or self._marks.get(index) or self._usual

    def _cells(self, indices: list[int]) -> pl.Series:
        columns = [self._table.columns[index] for index in indices]
        if len({column.dtype for column in columns}) > 1:
            kind = pl.Float64 if all(c.dtype.is_numeric() for c in columns) else pl.String
            columns = [column.cast(kind) for column in columns]
        return pl.concat(columns, rechunk=False)

    def _parse(self, indices: list[int]) -> Floats:
        table, cells = self._table, self._cells(indices)
        where = table.title(indices[0]) if len(indices) == 1 else "the values"
        values, unread = parse_numbers(cells, self._mark(indices[0]), where, self._upload)
        for position in unread[:1].tolist():
            column, row = divmod(position, table.height)
            raise unreadable(
                cells[position], f"line {table.lines[row]}, {table.title(indices[column])}"
            )
        return values
