"""Whether the highest of many scores is higher than the tail of the others explains.

Every sample has a maximum, so "unusual" needs a model of extremes. This one is a generalised Pareto
tail, fitted to the gaps between ranks. Its scale and its heaviness are averaged over their posterior,
so that a small or heavy-tailed sample asks for more.
"""

import numpy as np

from sineless.kernels.arrays import Floats, Ints

FEWEST_PEAKS = 6  # below that, no tail can be fitted
_SUSPECTS = (1, 3, 8, 20, 50, 100)  # set aside in turn, so that outliers do not mask each other
_TAIL = 400  # ranks below the suspects
_HILL = 50  # ranks
_SHAPES = np.linspace(-0.4, 1.2, 17)[:, None]  # 0 is an exponential tail, and 1 Cauchy's
_USUAL_SHAPE = 0.1  # the scale of their Laplace prior
_SCALES = np.linspace(-3, 8, 16)  # in standard errors of the logarithm


def tail_evidence(
    peaks: Floats, least_scale: float = 0, heaviest: float = np.inf, most: int = _SUSPECTS[-1]
) -> Floats:
    """For each of these independent scores, -log of the chance that ordinary ones reach it.

    Differences far below `least_scale` mean nothing, so that ties are no proof of a thin tail.
    `heaviest` bounds the tail's shape, where something else has shown it. More than `most`
    alike are no outliers.
    """
    order = np.argsort(-peaks, kind="stable")
    ranked, evidence = peaks[order], np.empty(len(peaks))
    counts = np.searchsorted(-ranked, -ranked, "right")
    evidence[order] = _evidence(_chance(ranked, ranked, counts, 1, least_scale, heaviest, most))
    return evidence


def newcomer_evidence(
    new: Floats, peaks: Floats, share: float, least_scale: float = 0, heaviest: float = np.inf
) -> Floats:
    """The same for scores of other data, of which there is `share` times as much as gave `peaks`."""
    ranked = -np.sort(-peaks)
    as_high = np.searchsorted(-ranked, -new, "right")
    fitted = _chance(new, ranked, as_high + 1, share, least_scale, heaviest)
    return _evidence(np.maximum(fitted, -np.expm1(-share * as_high)))  # these are known as ordinary


def tail_shape(peaks: Floats, least_scale: float = 0) -> float:
    """How heavy a tail scores that centre on 0 have: 0 if exponential, and 1 if Cauchy's.

    A fit takes a second mode for a heavy tail, and Hill's estimator is too high for a light one. So
    the lesser counts. Neither looks at the very highest, which may be outliers.
    """
    ranked, suspects = -np.sort(-peaks), _SUSPECTS[1]
    if len(peaks) < 4 * suspects:
        return 0
    fitted = (_posterior(ranked, suspects, least_scale, _SHAPES)[1] * _SHAPES).sum()
    top = np.maximum(ranked[suspects : min(len(peaks) // 2, _HILL)], least_scale + 1e-100)
    # These are exponential, with the shape for their mean. One wide gap hardly moves their median.
    gaps = -np.diff(np.log(top)) * np.arange(suspects + 1, suspects + len(top))
    return float(max(min(fitted, np.median(gaps) / np.log(2)), 0))


def _evidence(chance: Floats) -> Floats:
    return np.asarray(-np.log(chance + 1e-300).clip(max=0))


def _chance(
    scores: Floats,
    ranked: Floats,
    counts: Ints,
    share: float,
    least_scale: float,
    heaviest: float,
    most: int = _SUSPECTS[-1],
) -> Floats:
    """Of at least one so high. Scores below every fitted tail go by the `counts` of those as high."""
    chance, shapes = -np.expm1(-share * counts), _SHAPES[_SHAPES[:, 0] < heaviest + 0.05]
    beyond = np.maximum(shapes, 1e-6)  # however thin a tail looks, it is not taken to end
    for suspects in _SUSPECTS if len(ranked) >= FEWEST_PEAKS else ():
        if suspects > min(len(ranked) / 4, most):
            break
        if not len(above := np.flatnonzero(scores > ranked[suspects])):
            continue
        scales, weights = _posterior(ranked, suspects, least_scale, shapes)
        excess = (scores[above] - ranked[suspects])[:, None, None] / scales
        expected = share * (suspects + 1) * (1 + beyond * excess) ** (-1 / beyond)
        chance[above] = np.minimum(chance[above], (-np.expm1(-expected) * weights).sum(axis=(1, 2)))
    return np.asarray(chance)


def _posterior(
    ranked: Floats, suspects: int, least_scale: float, shapes: Floats
) -> tuple[Floats, Floats]:
    """A grid of scales for each shape, and their probabilities.

    A gap times its rank is exponential, with a mean that goes as the rank to the power -shape.
    """
    ranks = np.arange(suspects + 1, min(len(ranked) * 2 // 3, suspects + _TAIL) + 1)
    growth = (ranks / ranks[0]) ** shapes
    gaps = ranks * (ranked[ranks - 1] - ranked[ranks])
    gaps += max(least_scale - gaps.mean(), 0) + 1e-100
    likeliest = (gaps * growth).mean(axis=1, keepdims=True)
    offsets = _SCALES / np.sqrt(len(ranks))
    logs = (
        np.log(growth / likeliest).sum(axis=1, keepdims=True)
        - len(ranks) * (offsets + np.exp(-offsets))
        - np.abs(shapes) / _USUAL_SHAPE
    )
    weights = np.exp(logs - logs.max())
    return likeliest * np.exp(offsets), weights / weights.sum()
