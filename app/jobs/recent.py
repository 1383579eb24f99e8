"""The clusterings that this process last built on, with all that the library derived from them.

A finished job never changes, so nothing here goes stale. It may be deleted, though, and this
knows no owners: look the job up first.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

from sineless.task import Finished

_MOST_WEIGHT = 1_000_000  # in all. What is derived takes up to some 80 bytes for each
_PER_MEMBER, _PER_JOB = 100, 10_000


def _weight(finished: Finished[Any]) -> int:
    data, lengths = finished.dataset.recordings, finished.members["length"]
    values = data.values.size + int(lengths.sum()) * data.channels
    return values + _PER_MEMBER * len(lengths) + _PER_JOB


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
