"""The table of what was clustered."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sineless.kernels.arrays import Ints

# Equally long columns, in series and start order: series, start, length, cluster and distance.
Members = dict[str, NDArray[Any]]

NOISE = -1  # the cluster of what is in none
Reason = Literal["shares_too_little", "no_values", "too_short"]  # why a series was not clustered
ROLES = ("noise", "border", "core")
REASONS = (None, *get_args(Reason))
CODED: dict[str, tuple[str | None, ...]] = {"role": ROLES, "reason": REASONS}  # held as indices


def take(members: Members, which: Any) -> Members:
    return {name: column[which] for name, column in members.items()}


def with_noise(members: Members, rows: Ints, count: int) -> Members:
    """So many members, of which these are at `rows`. The others are in no cluster."""
    padded = {}
    for name, column in members.items():
        blank = NOISE if name == "cluster" else 0 if column.dtype.kind == "i" else np.nan
        padded[name] = np.full(count, blank)
        padded[name][rows] = column
    return padded
