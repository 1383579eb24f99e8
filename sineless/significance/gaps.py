"""Empty gaps between groups that are too small or too thin to show a valley.

Each p-value bounds the chance of such a gap among points drawn evenly on a line.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc, betaln, comb

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.significance.monte_carlo import LEAST_P_VALUE

_FEWEST_SPACINGS = 3
_COPY = 1e-6  # of the greatest distance
_NONE = 1.0, 1.0


class _Extent(NamedTuple):
    """Of one side."""

    width: float
    step: float  # the longest that is needed to walk through it
    distinct: int  # objects, with copies counted once


def judge_gap(distances: Floats, labels: Ints, side: Flags) -> tuple[float, float]:
    """The p-value of the gap between one `side` and the rest, and the width that it is set against.

    That is given as a share of the gap.
    """
    gap = _least_between(distances, np.flatnonzero(side), np.flatnonzero(~side))
    # Cheap to rule out: no group is narrower than the way from a member to its nearest.
    if not (_is_closer_knit(distances, side, gap) or _is_closer_knit(distances, ~side, gap)):
        return _NONE
    sides = [_Extent(*_measure(distances, np.flatnonzero(one))) for one in (side, ~side)]
    p_value, share = min(
        _between_all(distances, labels),
        _beyond_any_step(sides, gap),
        *(_around_one(one, gap, len(side)) for one in sides),
    )
    return float(np.clip(p_value, LEAST_P_VALUE, 1)), float(share)


@kernel
def _least_between(distances: Floats, first: Ints, second: Ints) -> float:
    least = np.inf
    for i in first:
        for j in second:
            least = min(least, distances[i, j])
    return least


@kernel
def _is_closer_knit(distances: Floats, side: Flags, gap: float) -> bool:
    """Whether each object of the `side` has another that is nearer than the gap."""
    alone = 0
    for i in np.flatnonzero(side):
        nearer = 0
        for distance in distances[i]:
            nearer += distance < gap
        alone += nearer < 2  # one is itself
    return alone == 0


@kernel
def _measure(distances: Floats, members: Ints) -> tuple[float, float, int]:
    """An `_Extent`, from the steps of Prim's spanning tree."""
    members, steps, width = members.copy(), np.full(len(members), np.inf), 0.0
    steps[0] = 0
    for joined in range(len(members) - 1):
        row, best = distances[members[joined]], joined + 1
        for slot in range(joined + 1, len(members)):
            width, steps[slot] = (
                max(width, row[members[slot]]),
                min(steps[slot], row[members[slot]]),
            )
            if steps[slot] < steps[best]:
                best = slot
        members[joined + 1], members[best] = members[best], members[joined + 1]
        steps[joined + 1], steps[best] = steps[best], steps[joined + 1]
    return width, steps.max(), 1 + int(np.sum(steps > _COPY * width))


@kernel
def gap_and_diameter(distances: Floats, labels: Ints) -> tuple[float, float]:
    """The least distance between two clusters, and the greatest within one."""
    gap, widest = np.inf, 0.0
    for i in range(len(labels)):
        for j in range(i):
            distance, together = distances[i, j], labels[i] == labels[j]
            gap = min(gap, np.inf if together else distance)
            widest = max(widest, distance if together else 0.0)
    return gap, widest


def originals(distances: Floats) -> Ints:
    """For each object, the first that it is a copy of, which may be itself."""
    return np.asarray((distances <= _COPY * distances.max()).argmax(axis=1))


def _between_all(distances: Floats, labels: Ints) -> tuple[float, float]:
    """Every gap between clusters is wider than any cluster: a few spacings hold most of the line."""
    (gap, width), count, k = gap_and_diameter(distances, labels), len(labels), labels.max() + 1
    if gap <= width:
        return _NONE
    filled = k * width / (k * width + (k - 1) * _clear(gap, width))
    return min(comb(count - 1, k - 1), 1e300) * betainc(count - k, k - 1, filled), width / gap


def _around_one(side: _Extent, gap: float, count: int) -> tuple[float, float]:
    """One group is narrower than its gap, at an end of the line or within it."""
    width, spacings = side.width, side.distinct - 1
    if gap <= width or spacings < _FEWEST_SPACINGS:
        return _NONE
    clear = _clear(gap, width)
    chance = 2 * (width / (width + clear)) ** spacings
    chance += count * betainc(spacings, 2, width / (width + 2 * clear))
    sizes = spacings * (spacings + 1) / _FEWEST_SPACINGS  # its inverses sum to 1 over all sizes
    return chance * sizes, width / gap


def _beyond_any_step(sides: list[_Extent], gap: float) -> tuple[float, float]:
    """The gap is a multiple of the longest step needed to walk through either side."""
    step = max(one.step for one in sides)
    if gap <= step or not step:
        return _NONE
    # Only as many spacings count as the smaller side has, since tails and thin parts have few.
    count = min(one.distinct for one in sides)
    return count * gap / step * np.exp(betaln(gap / step, count)), step / gap


def _clear(gap: float, width: float) -> float:
    """In many dimensions all distances are alike, so a gap counts only as far as it exceeds a width."""
    return float(np.sqrt(gap**2 - width**2))
