"""A text's lines."""

import csv

import numpy as np

from sineless.data.reading.upload import Upload
from sineless.kernels.arrays import Ints

_PIECE = 1 << 18


def occurrences(content: bytes, character: str) -> int:
    """Ten times quicker than `bytes.count` on a common character."""
    codes = np.frombuffer(content, np.uint8)
    pieces = (codes[first : first + _PIECE] for first in range(0, len(codes), _PIECE))
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


class Lines:
    """A text's lines, without a copy of each."""

    def __init__(self, content: bytes, upload: Upload) -> None:
        upload.check_cells(occurrences(content, "\n"), 1)
        self.content = content
        self.starts = np.concatenate([[0], self.places("\n") + 1, [len(content) + 1]])
        self.count = len(self.starts) - 1

    def places(self, character: str) -> Ints:
        return np.flatnonzero(np.frombuffer(self.content, np.uint8) == ord(character))

    def get(self, index: int, most: int = 1 << 40) -> str:
        start, end = self.starts[index], self.starts[index + 1] - 1
        return self.content[start : min(end, start + most)].decode(errors="ignore").rstrip("\r")

    def between(self, first: int, end: int) -> bytes:
        return self.content[self.starts[first] : self.starts[end]]

    def widths(self, delimiter: str) -> Ints:
        """The most cells that each line can have."""
        return np.diff(np.searchsorted(self.places(delimiter), self.starts)) + 1


def split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "), [])
