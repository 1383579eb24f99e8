"""The rule for -1: how far out a newcomer may lie, and still belong to a cluster.

Members show what to expect by their leave-one-out distances, of which a power is about
normal. The limit is the upper end of a prediction interval for one more. It rests on
quantiles, so that a few odd members, such as holidays among days, do not widen it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from sineless.clustering.partition import groups
from sineless.kernels.arrays import Floats, Ints

_SHARE_REFUSED = 0.01  # of newcomers like the members
_SHARE_OUTLYING = 1e-4  # a member that lies so improbably far out vouches for nobody
_UPPER_QUANTILE = 0.8  # which gives the spread: only the far side matters
_EFFICIENCY = 0.5  # of that estimate, beside a standard deviation
_PRIOR_SPREAD, _PRIOR_FREEDOM = 0.3, 4  # where no cluster has members enough to show one
_MOST_BORROWED = 40  # degrees of freedom, from the other clusters
_TEMPLATE_REACH = 1 / 3  # of the way to anything else
# Among points of few dimensions, distances have a longer tail, which takes nearly a logarithm.
SERIES_POWER, POINT_POWER = 0.5, 0.01
ROUNDING = 1e-7  # a distance that makes a copy


class Limits(NamedTuple):
    """For each cluster. The distances are 0 if no member of any cluster differs from its fellows."""

    newcomers: Floats
    members: Floats  # beyond which a member is an outlier
    usual: Floats  # within which most members lie
    counts: Ints  # of the distances that they rest on

    def with_room(self, separations: Floats) -> Floats:
        """The limits for newcomers, given how far each cluster is from anything else.

        A lone template has shown no spread, so it takes what is far nearer to it than that. The
        allowance fades as members show the real one.
        """
        allowance = _TEMPLATE_REACH * separations / (1 + self.counts)
        return np.maximum(self.newcomers, allowance) + ROUNDING


def calibrate(distances: Floats, labels: Ints, count: int, power: float = SERIES_POWER) -> Limits:
    """From members' leave-one-out distances. Copies say nothing of the spread, and are left out."""
    is_telling = (labels >= 0) & (distances > ROUNDING) & np.isfinite(distances)
    roots, labels = distances[is_telling] ** power, labels[is_telling]
    counts = np.bincount(labels, minlength=count)
    if not len(roots):
        return Limits(np.zeros(count), np.zeros(count), np.zeros(count), counts)
    typical = _quantiles(roots, 0.5)
    middles, uppers = np.full((2, count), typical)
    for cluster, own in enumerate(groups(labels)):
        if len(own):
            middles[cluster], uppers[cluster] = _quantiles(roots[own], 0.5, _UPPER_QUANTILE)
    # Spreads are relative to the median, so each cluster can borrow from the others and the prior.
    freedom = _EFFICIENCY * np.maximum(counts - 1, 0)
    squares = freedom * np.square((uppers / middles - 1) / ndtri(_UPPER_QUANTILE))
    elsewhere = _PRIOR_FREEDOM + freedom.sum() - freedom
    pooled = (_PRIOR_FREEDOM * (power * _PRIOR_SPREAD) ** 2 + squares.sum() - squares) / elsewhere
    borrowed = np.minimum(elsewhere, _MOST_BORROWED)
    spreads = np.sqrt((squares + borrowed * pooled) / (freedom + borrowed) * (1 + 1 / (counts + 1)))
    # A few members may lie close by chance, so the typical distance counts as one more of them.
    middles *= np.maximum(typical / middles, 1) ** (1 / (counts + 1))
    newcomers, members = (
        (middles * (1 + spreads * stdtrit(freedom + borrowed, 1 - share))) ** (1 / power)
        for share in (_SHARE_REFUSED, _SHARE_OUTLYING)
    )
    return Limits(newcomers, members, uppers ** (1 / power) * (counts > 0), counts)


def _quantiles(values: Floats, *shares: float) -> Floats:
    """As `np.quantile`, whose overhead is many times the work for a small cluster."""
    ranks = np.arange(len(values))
    return np.asarray(np.interp(np.multiply(shares, ranks[-1]), ranks, np.sort(values)))
