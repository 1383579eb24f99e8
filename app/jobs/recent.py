"""The clusterings that this process last built on, with all that the library derived from them.

A finished job never changes, so nothing here goes stale. It may be deleted, though, and this
knows no owners: look the job up first.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

from sineless.clustering.fitted import Fitted
from sineless.task import Finished

# A weight counts values. What assignment and anomalies derive takes up to some 80 bytes for each.
_MOST_WEIGHT = 1_000_000  # in all
_MEMBER_WEIGHT, _JOB_WEIGHT = 100, 10_000


def _weight(finished: Finished[Any]) -> int:
    weight = finished.dataset.recordings.values.size + _JOB_WEIGHT
    weight += _MEMBER_WEIGHT * len(finished.members["length"])
    if weight > _MOST_WEIGHT:  # not worth preparing
        return weight
    # Lined up or filled in, the data may be many times what was stored.
    fitted = Fitted.of(finished)
    data, lengths = fitted.prepared.data, fitted.members["length"]
    added = max(data.values.size - finished.dataset.recordings.values.size, 0)
    is_whole = fitted.parameters.windows.mode == "whole"  # and so stretched to one length
    steps = len(lengths) * lengths.max(initial=0) if is_whole else lengths.sum()
    return weight + added + int(steps) * data.channels


class Recent:
    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[Finished[Any], int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, load: Callable[[], Finished[Any]]) -> Finished[Any]:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
        finished = load()
        if finished.members and (weight := _weight(finished)) <= _MOST_WEIGHT:
            with self._lock:
                self._kept[key] = finished, weight
                while sum(one[1] for one in self._kept.values()) > _MOST_WEIGHT:
                    self._kept.popitem(last=False)
        return finished
