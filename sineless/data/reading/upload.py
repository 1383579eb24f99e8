"""One file being read: what the user asked for, and the account of what was done."""

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass

from sineless.data.reading.schemas import Choices, Reading
from sineless.errors import InvalidError
from sineless.limits import Limits

MOST_COLUMNS = 250_000
MOST_LISTED = 50

_shortener = reprlib.Repr()
_shortener.maxstring = 80


@dataclass(frozen=True)
class Upload:
    asked: Choices
    limits: Limits
    reading: Reading

    def leave_out(self, what: str) -> None:
        _add(self.reading.left_out, what)

    def note(self, what: str) -> None:
        _add(self.reading.notes, what)

    def warn(self, what: str) -> None:
        _add(self.reading.warnings, what)

    def check_cells(self, rows: int, columns: int) -> None:
        """Called before a table is built, since a small file can describe a vast one."""
        if columns > MOST_COLUMNS:
            raise InvalidError(
                "file",
                f"has {columns:,} columns; the limit is {MOST_COLUMNS:,}. Save each series down a "
                "column instead, or send .npy.",
            )
        if rows * columns > self.limits.max_values:
            raise InvalidError(
                "file",
                f"spans {rows:,} rows and {columns:,} columns; the limit is "
                f"{self.limits.max_values:,} cells. Send less, or remove stray far-off cells.",
            )


def no_numbers() -> InvalidError:
    return InvalidError("file", "holds no rows of numbers. Send a table with a column of values.")


def _add(entries: list[str], entry: str) -> None:
    if entry not in entries and len(entries) <= MOST_LISTED:
        entries.append(entry if len(entries) < MOST_LISTED else "And more.")


def quoted(text: object) -> str:
    return _shortener.repr(text)


def listed(texts: Iterable[object], most: int = 20) -> str:
    every = list(texts)
    return ", ".join(map(quoted, every[:most])) + ", ..." * (len(every) > most)
