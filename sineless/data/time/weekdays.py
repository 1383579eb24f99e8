"""On which days of the week each cluster's windows start."""

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.members import Members
from sineless.data.time.durations import duration_of
from sineless.data.time.times import WEEK, weekdays

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def weekday_counts(
    dataset: Dataset, members: Members, clusters: int, length: int | None
) -> list[dict[str, int]] | None:
    """None unless the members are dated windows that are shorter than a week."""
    lasts = duration_of(length, dataset) if length else None
    if not (dataset.times and lasts and lasts < WEEK):
        return None
    starts = dataset.times.local_of(members["series"], members["start"]).view(np.int64)
    cells = (members["cluster"] + 1) * 7 + weekdays(starts)
    counts = np.bincount(cells, minlength=(clusters + 1) * 7).reshape(-1, 7)[1:]
    return [dict(zip(WEEKDAYS, row, strict=True)) for row in counts.tolist()]
