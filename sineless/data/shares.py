"""Each series' share of every cluster, such as a meter's share of each kind of day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sineless.data.members import Members
from sineless.kernels.arrays import Ints


def count_members(members: Members, first: int, end: int, clusters: int) -> Ints:
    """(series first..end-1, 2 + clusters). The first column is of members in no cluster, and the
    last of those in clusters that are not listed."""
    rows, width = slice(*np.searchsorted(members["series"], [first, end])), clusters + 2
    cells = (members["series"][rows] - first) * width + members["cluster"][rows].clip(max=clusters)
    return np.bincount(cells + 1, minlength=(end - first) * width).reshape(-1, width)


def share_columns(counts: Ints) -> dict[str, NDArray[Any]]:
    """A series with no members has no shares."""
    totals = counts.sum(axis=1)
    noise, *shares, _ = (counts / np.where(totals, totals, np.nan)[:, None]).T
    named = {f"cluster_{index}": column.copy() for index, column in enumerate(shares)}
    return {"members": totals, **named, "no_cluster": noise.copy()}
