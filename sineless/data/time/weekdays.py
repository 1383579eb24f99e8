"""On which days of the week each cluster's windows start."""

import numpy as np

from sineless.data.dataset import Dataset
from sineless.data.members import Members
from sineless.data.time.durations import duration_of
from sineless.data.time.times import WEEK, weekdays

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def weekday_counts(
    dataset: Dataset, members: Members, lengths: list[int | None]
) -> list[dict[str, int] | None]:
    """For clusters of these lengths. None for one that is not of dated windows shorter than a week."""
    lasting = {one: duration_of(one, dataset) for one in set(lengths) if one}
    short = {one for one, lasts in lasting.items() if lasts and lasts < WEEK}
    if not (dataset.times and short):
        return [None] * len(lengths)
    starts = dataset.times.local_of(members["series"], members["start"]).view(np.int64)
    cells = (members["cluster"] + 1) * 7 + weekdays(starts)
    size = (len(lengths) + 1) * 7  # later clusters are not listed
    counts = np.bincount(cells, minlength=size)[:size].reshape(-1, 7)[1:]
    return [
        dict(zip(WEEKDAYS, row, strict=True)) if length in short else None
        for length, row in zip(lengths, counts.tolist(), strict=True)
    ]
