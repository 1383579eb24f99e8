"""A finished clustering, in the form in which later tasks apply it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from sineless.clustering.options import Parameters
from sineless.clustering.preparing import prepare
from sineless.clustering.result import ClusteringResult
from sineless.data.members import Members
from sineless.data.preparation.prepared import Prepared
from sineless.kernels.arrays import Floats
from sineless.task import Finished

_FITTED: WeakKeyDictionary[Finished[ClusteringResult], Fitted] = WeakKeyDictionary()


@dataclass(frozen=True)
class Fitted:
    prepared: Prepared
    result: ClusteringResult
    members: Members  # of the prepared data
    _derived: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, source: Finished[ClusteringResult]) -> Fitted:
        """It is made once, and kept for as long as the `source` is."""
        if (fitted := _FITTED.get(source)) is None:
            result = source.result
            prepared = prepare(source.dataset, result.parameters)
            windows, has_own_lengths = result.parameters.windows, result.has_own_lengths
            members = prepared.own_members(source.members, windows, has_own_lengths)
            fitted = _FITTED[source] = cls(prepared, result, members)
        return fitted

    def derived[*Others, Made](
        self, make: Callable[[Fitted, *Others], Made], *others: *Others
    ) -> Made:
        """What `make` gives for this clustering. Its last answer is kept, and must not be changed."""
        kept: tuple[object, Made] | None = self._derived.get(make)
        if kept is None or kept[0] != others:
            kept = self._derived[make] = others, make(self, *others)
        return kept[1]

    @property
    def parameters(self) -> Parameters:
        return self.result.parameters

    @cached_property
    def centers(self) -> Floats:
        """(clusters, channels * length), in the user's units, of clusters that have one length."""
        centers = np.array([one.center for one in self.result.clusters], np.float64)
        return centers.reshape(len(centers), -1)
