"""Each series' share of every cluster, such as a meter's share of each kind of day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sineless.data.members import Members
from sineless.kernels.arrays import Ints


def count_members(members: Members, first: int, end: int, clusters: int) -> Ints:
    """(series first..end-1, 1 + clusters). The first column is of members in no cluster."""
    rows = slice(*np.searchsorted(members["series"], [first, end]))
    cells = (members["series"][rows] - first) * (clusters + 1) + members["cluster"][rows] + 1
    return np.bincount(cells, minlength=(end - first) * (clusters + 1)).reshape(-1, clusters + 1)


def share_columns(counts: Ints) -> dict[str, NDArray[Any]]:
    """A series with no members has no shares."""
    totals = counts.sum(axis=1)
    noise, *shares = (counts / np.where(totals, totals, np.nan)[:, None]).T
    named = {f"cluster_{index}": column.copy() for index, column in enumerate(shares)}
    return {"members": totals, **named, "no_cluster": noise.copy()}
