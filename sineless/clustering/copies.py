"""Lists of neighbours among objects of which some are equal."""

import numpy as np

from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.distances.neighbors import nearest_neighbors
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.progress import Progress

_ROUNDING = 1e-12  # of a row's size: what normalising leaves between copies at other scales


def neighbors_among_copies(
    windows: Windows, metric: Metric, count: int, progress: Progress
) -> tuple[Ints, Ints]:
    """Each object's nearest, and the first object that it equals, which may be itself.

    Copies come first on each other's lists, and in their own order on all, whatever the rounding.
    """
    originals = find_originals(windows, metric)
    distinct, kinds, copies = np.unique(originals, return_inverse=True, return_counts=True)
    if len(distinct) == windows.size:
        return nearest_neighbors(windows, metric, count, progress), originals
    lists = np.empty((1, 0), dtype=np.int64)
    if len(distinct) > 1:
        wanted = min(count, len(distinct) - 1)
        lists = nearest_neighbors(windows.take(distinct), metric, wanted, progress)
    lists = np.column_stack([np.arange(len(distinct)), lists])
    members, starts = np.argsort(kinds, kind="stable"), np.append(0, copies.cumsum())
    return _expanded(lists, kinds, members, starts, count), originals


def find_originals(windows: Windows, metric: Metric) -> Ints:
    """The first object that each equals. Sorted along a random direction, they are side by side."""

    def rows(indices: Ints) -> Floats:
        own = windows.rows(indices)
        return np.nan_to_num(own, nan=np.e) if has_gaps else metric.embed(own)

    def project(span: tuple[int, int]) -> Floats:
        own = rows(np.arange(*span))
        return own @ np.random.default_rng(0).standard_normal(own.shape[1])

    def are_equal(span: tuple[int, int]) -> Ints:
        places = close[slice(*span)]
        first, second = rows(order[places]), rows(order[places + 1])
        return places[abs(first - second).max(axis=1) <= _ROUNDING * abs(first).max(axis=1)]

    has_gaps, piece = windows.has_gaps, (1 << 17) // windows.width + 1
    keys = np.concatenate(parallel_map(project, spans(windows.size, piece)))
    order = keys.argsort()
    close = np.flatnonzero(np.diff(keys[order]) <= 1e-9 * abs(keys).max())
    is_new = np.ones(windows.size, dtype=bool)
    for places in parallel_map(are_equal, spans(len(close), piece)):
        is_new[places + 1] = False
    originals = np.empty_like(order)
    originals[order] = np.minimum.reduceat(order, np.flatnonzero(is_new))[is_new.cumsum() - 1]
    return originals


@kernel
def _expanded(lists: Ints, kinds: Ints, members: Ints, starts: Ints, count: int) -> Ints:
    """From lists of kinds, each headed by its own, to lists of their members."""
    out = np.empty((len(kinds), count), dtype=np.int64)
    for index, own in enumerate(kinds):
        filled = 0
        for kind in lists[own]:
            for other in members[starts[kind] : starts[kind + 1]][: count + 1 - filled]:
                if other != index and filled < count:
                    out[index, filled] = other
                    filled += 1
    return out
