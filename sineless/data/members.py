"""The table of what was clustered."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sineless.data.time.times import Times
from sineless.kernels.arrays import Floats, Ints

# Equally long columns, in series and start order: series, start, length, cluster and distance.
Members = dict[str, NDArray[Any]]

TEXT = np.dtypes.StringDType()  # of a column of free text, which only a table for users has
NOISE = -1  # the cluster of what is in none
Reason = Literal["shares_too_little", "no_values", "too_short"]  # why a series was not clustered
ROLES = ("noise", "border", "core")
REASONS = (None, *get_args(Reason))
CODED: dict[str, tuple[str | None, ...]] = {"role": ROLES, "reason": REASONS}  # held as indices
CLUSTER_IDS = ("cluster", "runner_up")  # the columns that hold one, or -1
_OF_ANY_DIVISION = ("series", "start", "length", "cluster", "steps_before", "reason")
_DIVISION = "cluster_k"  # and the number of clusters: the labels of another division


def division_column(k: int) -> str:
    return f"{_DIVISION}{k}"


def is_division(name: str) -> bool:
    return name.startswith(_DIVISION)


def in_division(members: Members, k: int | None = None) -> Members:
    """As users get them: in the division that was returned, or in the other one with `k` clusters."""
    if k is None:
        return {name: column for name, column in members.items() if not is_division(name)}
    kept = {name: column for name, column in members.items() if name in _OF_ANY_DIVISION}
    return kept | {"cluster": members[division_column(k)].astype(np.int64)}


def member_times(members: Members, times: Times) -> Members:
    """Those of each one's first and last step, unless the table has its own."""
    if "start_time" in members:
        return {name: members[name].copy() for name in ("start_time", "end_time")}
    series, starts = members["series"], members["start"]
    ends = starts + members["length"] - 1
    return {"start_time": times.of(series, starts), "end_time": times.of(series, ends)}


def take(members: Members, which: Any) -> Members:
    return {name: column[which] for name, column in members.items()}


def farthest(distances: Floats, most: int = 5) -> Ints:
    """The greatest first. At most half, so that no member is both typical and not."""
    if not (count := min(most, len(distances) // 2)):
        return np.empty(0, np.int64)
    some = np.argpartition(-distances, count)[:count]
    return some[np.lexsort([some, -distances[some]])]


def with_noise(members: Members, rows: Ints, count: int) -> Members:
    """So many members, of which these are at `rows`. The others are in no cluster."""
    padded = {}
    for name, column in members.items():
        is_id = name in CLUSTER_IDS or is_division(name)
        blank = NOISE if is_id else 0 if column.dtype.kind == "i" else np.nan
        padded[name] = np.full(count, blank, column.dtype)
        padded[name][rows] = column
    return padded
