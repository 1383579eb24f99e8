"""The table of what was clustered."""

from typing import Any

from numpy.typing import NDArray

# Equally long columns, in series and start order: series, start, length, cluster and distance.
Members = dict[str, NDArray[Any]]

NOISE = -1  # the cluster of what is in none
ROLES = ("noise", "border", "core")  # the `role` column holds an index into this


def take(members: Members, which: Any) -> Members:
    return {name: column[which] for name, column in members.items()}
