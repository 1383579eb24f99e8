"""The groups that some distances part beyond doubt, found without any clustering to go by."""

import numpy as np
from scipy.linalg import eigh

from sineless.kernels.arrays import Flags, Floats, Ints, sample_indices
from sineless.significance.looks import CLEAR, FEWEST_MEMBERS, Look
from sineless.significance.valleys import Graph

MOST_TESTED = 300
_DIRECTIONS = 6
_MOST_CUT = 0.05  # of the smaller side's links; a thicker cut is not worth a test


def evident_groups(distances: Floats, shapes: Floats | None = None, level: float = CLEAR) -> Ints:
    """The objects are cut in two where they are thinnest, for as long as that leaves a clear valley.

    Each part is tested as strictly as a whole collection, so that its grain does not count. A
    valley is clear if its p-value is at most the `level`.
    """
    tested = sample_indices(len(distances), MOST_TESTED, np.random.default_rng(0))
    labels, waiting, count = np.zeros(len(distances), dtype=np.int64), [tested], 1
    while waiting:
        own = waiting.pop()
        side = _clear_side(
            distances[np.ix_(own, own)], None if shapes is None else shapes[own], level
        )
        if side is not None:
            labels[own[side]], count = count, count + 1
            waiting += [own[side], own[~side]]
    return np.asarray(labels[tested[distances[:, tested].argmin(axis=1)]])


def _clear_side(distances: Floats, shapes: Floats | None, level: float) -> Flags | None:
    if len(distances) < 2 * FEWEST_MEMBERS:
        return None
    look = Look(distances, shapes, is_first=True)
    if len(look.kept) < 2 * FEWEST_MEMBERS:
        return None
    for thinnest, cut in sorted(_thin_cuts(look.graph), key=lambda one: one[1]):
        # No cut is thin beside a group that has fewer members than a list of neighbours.
        if cut <= _MOST_CUT + 2 / min(thinnest.sum(), (~thinnest).sum()):
            side = thinnest[distances[:, look.kept].argmin(axis=1)]
            if side.any() != side.all() and look.best_split(side * 1).evidence.p_value <= level:
                return np.asarray(side)
    return None


def _thin_cuts(graph: Graph) -> list[tuple[Flags, float]]:
    """Along each of the leading eigenvectors, since the first may run through a long group."""
    count, scale = len(graph.degrees), graph.degrees**-0.5
    normalized = (graph.weights * scale * scale[:, None]).astype(np.float32)
    vectors = eigh(normalized, subset_by_index=[max(count - 1 - _DIRECTIONS, 0), count - 1])[1]
    return [_thinnest_cut(graph, np.argsort(one * scale)) for one in vectors.T]


def _thinnest_cut(graph: Graph, order: Ints) -> tuple[Flags, float]:
    """One side, and its conductance."""
    count, weights, degrees = len(order), graph.weights, graph.degrees
    places = np.argsort(order)
    behind = np.einsum("ij,ij->i", weights, places < places[:, None])
    crossing, volume = np.cumsum((degrees - 2 * behind)[order]), np.cumsum(degrees[order])
    allowed = slice(FEWEST_MEMBERS - 1, count - FEWEST_MEMBERS)
    conductance = crossing[allowed] / np.minimum(volume, volume[-1] - volume)[allowed]
    return places < FEWEST_MEMBERS + conductance.argmin(), float(conductance.min())
