"""Whether an object stands out by more than chance: each view is tested against its own tail."""

import numpy as np
from scipy.special import logsumexp

from sineless.anomalies.whole.neighborhood import Judged
from sineless.kernels.arrays import Floats, Ints
from sineless.significance.extremes import newcomer_evidence, tail_evidence

_LEAST_SCALE = 0.8  # standard deviations, in which chance falls by a factor of e
_GROSS_SCALE = 2  # the same, for so many odd ones that they fill the tail
_FEWEST_IN_TAIL, _MOST_IN_TAIL = 24, 100  # further down, tails are thinner than at their ends


def own_p_values(judged: Judged) -> Floats:
    """Of objects among themselves."""
    evidence = np.zeros(judged.views.shape)
    for own, view in zip(evidence.T, judged.views.T, strict=True):
        tail = _tail(view)
        own[tail] = tail_evidence(view[tail], _LEAST_SCALE, heaviest=0)
        if len(tail) == _MOST_IN_TAIL:
            np.maximum(own, tail_evidence(view, _GROSS_SCALE, heaviest=0), out=own)
    return _combined(evidence, judged.scores)


def new_p_values(new: Judged, usual: Judged) -> Floats:
    """Of objects beside those that are known to be ordinary."""
    # Only ordinary newcomers can raise a false alarm, and half of those are below the median
    # (Storey's estimate). So many copies of one oddity ask for no more evidence than one does.
    tried = min(2 * int((new.scores <= np.median(usual.scores)).sum()) + 2, len(new.scores))
    share = tried / len(usual.scores)
    evidence = [
        newcomer_evidence(view, known[_tail(known)], share, _LEAST_SCALE, heaviest=0)
        for view, known in zip(new.views.T, usual.views.T, strict=True)
    ]
    as_high = np.searchsorted(np.sort(-usual.scores), -new.scores, "right")
    return np.maximum(_combined(np.transpose(evidence), new.scores), -np.expm1(-share * as_high))


def _tail(view: Floats) -> Ints:
    """Those above the usual. The others may all be 0, which says nothing of the tail."""
    count = np.clip(np.count_nonzero(view), _FEWEST_IN_TAIL, _MOST_IN_TAIL)
    return np.argsort(-view, kind="stable")[:count]


def _combined(evidence: Floats, scores: Floats) -> Floats:
    """The views' harmonic mean p-value (Wilson): Bonferroni's price, or less where they agree.

    No object gets a smaller one than those ranked above it.
    """
    p_values = evidence.shape[1] * np.exp(-logsumexp(evidence, axis=1))
    order = np.argsort(-scores, kind="stable")
    p_values[order] = np.maximum.accumulate(p_values[order])
    return np.asarray(p_values.clip(max=1))
