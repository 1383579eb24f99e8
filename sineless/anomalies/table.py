"""The ranked anomalies as the columns of a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sineless.anomalies.result import Anomaly
from sineless.data.dataset import Dataset
from sineless.data.members import TEXT, Members
from sineless.data.time.times import Times


def own_times(anomalies: Sequence[Anomaly], like: Times) -> NDArray[Any]:
    """A row for each, of its first and last step. The data has no such times where zeros were filled in."""
    ends = (end for one in anomalies for end in (one.start_time, one.end_time))
    plain = [end.removesuffix("Z") if isinstance(end, str) else end for end in ends]
    return np.array(plain, like.values.dtype).reshape(-1, 2)


def as_columns(anomalies: Sequence[Anomaly], dataset: Dataset) -> Members:
    """In the form of members, so that frames and CSV get their series' names and attributes."""

    def column(name: str, kind: DTypeLike) -> NDArray[Any]:
        return np.array([getattr(one, name) for one in anomalies], kind)

    numbers = {name: number for number, name in enumerate(dataset.names)}
    names = dataset.channel_names
    columns = {
        "rank": np.arange(1, len(anomalies) + 1),
        "series": np.array([numbers[one.series] for one in anomalies], np.int64),
        "start": column("start", np.int64),
        "length": column("length", np.int64),
        "score": column("score", np.float64),
        "p_value": column("p_value", np.float64),
        # What was not tested was not found meaningful, and has no p-value beside it.
        "meaningful": column("meaningful", np.bool_),
    }
    if len(names) > 1:
        involved = [", ".join(names[channel] for channel in one.channels) for one in anomalies]
        columns["channels"] = np.array(involved, TEXT)
    if dataset.times:
        columns["start_time"], columns["end_time"] = own_times(anomalies, dataset.times).T
    return columns | {
        "difference": column("difference", TEXT),
        "value": column("value", np.float64),
        "expected_value": column("expected_value", np.float64),
        "description": column("description", TEXT),
    }
