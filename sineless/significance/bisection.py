"""The groups that some distances part beyond doubt, found without any clustering to go by."""

import numpy as np
from scipy.linalg import eigh

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.significance.looks import CLEAR, FEWEST_MEMBERS, Look

_MOST_TESTED = 600
_MOST_CUT = 0.05  # of the smaller side's links; a thicker cut is not worth a test


def evident_groups(distances: Floats, shapes: Floats | None = None) -> Ints:
    """The objects are cut in two where they are thinnest, for as long as that leaves a clear valley.

    Each part is tested as strictly as a whole collection, so that its grain does not count.
    """
    tested = np.unique(np.linspace(0, len(distances) - 1, _MOST_TESTED).astype(np.int64))
    labels, waiting, count = np.zeros(len(distances), dtype=np.int64), [tested], 1
    while waiting:
        own = waiting.pop()
        side = _clear_side(distances[np.ix_(own, own)], None if shapes is None else shapes[own])
        if side is not None:
            labels[own[side]], count = count, count + 1
            waiting += [own[side], own[~side]]
    return np.asarray(labels[tested[distances[:, tested].argmin(axis=1)]])


def _clear_side(distances: Floats, shapes: Floats | None) -> Flags | None:
    if len(distances) < 2 * FEWEST_MEMBERS:
        return None
    look = Look(distances, shapes, is_first=True)
    if len(look.kept) < 2 * FEWEST_MEMBERS:
        return None
    thinnest, cut = _thinnest_cut(look.graph.weights)
    # No cut is thin beside a group that has fewer members than a list of neighbours.
    if cut > _MOST_CUT + 2 / min(thinnest.sum(), (~thinnest).sum()):
        return None
    side = thinnest[distances[:, look.kept].argmin(axis=1)]
    is_clear = side.any() != side.all() and look.best_split(side * 1).evidence.p_value <= CLEAR
    return side if is_clear else None


def _thinnest_cut(weights: Floats) -> tuple[Flags, float]:
    """One side and its conductance, from a sweep along the Fiedler vector."""
    count, degrees = len(weights), weights.sum(axis=1)
    scale = degrees**-0.5
    normalized = (weights * scale * scale[:, None]).astype(np.float32)
    fiedler = eigh(normalized, subset_by_index=[count - 2, count - 2])[1][:, 0] * scale
    places = np.argsort(order := np.argsort(fiedler))
    behind = np.einsum("ij,ij->i", weights, places < places[:, None])
    crossing, volume = np.cumsum((degrees - 2 * behind)[order]), np.cumsum(degrees[order])
    allowed = slice(FEWEST_MEMBERS - 1, count - FEWEST_MEMBERS)
    conductance = crossing[allowed] / np.minimum(volume, volume[-1] - volume)[allowed]
    return places < FEWEST_MEMBERS + conductance.argmin(), float(conductance.min())
