"""Average linkage, for groups that are obvious and for objects that are too few for a graph."""

from collections.abc import Sequence

import numpy as np

from sineless.clustering.dendrogram import merge_all
from sineless.clustering.partition import Division, best_first
from sineless.clustering.scores import silhouettes
from sineless.kernels.arrays import Floats, Ints

OBVIOUS, REASONABLE = 0.6, 0.5  # silhouettes
_MOST_SCORED = 500


class Linkage:
    """Of distinct objects. `copy_of` says which of them each object of all is."""

    def __init__(self, distances: Floats, copy_of: Ints) -> None:
        pairs = distances[np.triu_indices(len(distances), 1)]
        self._tree = merge_all(pairs, np.bincount(copy_of).astype(np.float64), "average")
        self._copy_of, self._scored = copy_of, copy_of[:: len(copy_of) // _MOST_SCORED + 1]
        self._among = distances[np.ix_(self._scored, self._scored)]

    def divisions(self, ks: Sequence[int]) -> list[Division]:
        return best_first([Division(one, self.score(one)) for one in map(self._tree.cut, ks)])

    def score(self, labels: Ints) -> float:
        """The silhouette, plus the number of groups if all of them are obvious.

        Two groups that are close to each other but far from a third are thus still two.
        """
        own = np.unique(labels[self._scored], return_inverse=True)[1]
        each, sizes = silhouettes(self._among, own), np.bincount(labels[self._copy_of] + 1)[1:]
        # Splitting off an outlier or two also scores well, but is not what was asked for.
        is_obvious = (
            sizes.min() >= max(3, len(self._copy_of) / 200)
            and each.mean() >= OBVIOUS
            and (np.bincount(own, each) / np.bincount(own)).min() >= REASONABLE
        )
        return float(each.mean() + len(sizes) * is_obvious)
