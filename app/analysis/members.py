"""The table of what was clustered."""

from typing import Any

from numpy.typing import NDArray

# Equally long columns, in series and start order: series, start, length, cluster and distance.
Members = dict[str, NDArray[Any]]

ROLES = ("noise", "border", "core")  # the `role` column holds an index into this
