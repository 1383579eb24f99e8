"""The test for a partition of windows at arbitrary offsets.

Clusters can be real in two ways. They may stand apart, with little in between, as two regimes do.
Or they may be tighter than the surrogates' clusters, around shapes that surrogates do not give and
that their members resemble. Tightness alone is not enough: sliding windows are often tighter than
chance around the very same sine waves.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats
from sineless.kernels.progress import Progress
from sineless.significance.monte_carlo import Assessment, Judgement, p_value, run_surrogates
from sineless.significance.verdict import ALPHA, Grounds
from sineless.subsequences.structure import Structure

_SURROGATES = 44  # a doubled p-value needs 40 to get below 0.05
_LEAST_ISOLATION = 4.0  # halving one cloud gives 2.7 to 3.5
_LEAST_TIGHTNESS = 2.0  # the centers hold half of their members' energy
_MOST_LIKENESS = 0.96  # a center that correlates better with a surrogate's is not the data's own
_MARGIN = 1.1


def run_partition_test(
    observed: Structure,
    families: Sequence[Callable[[np.random.Generator], Structure]],
    enough_data: bool,
    rng: np.random.Generator,
    progress: Progress,
) -> Assessment:
    """Each family clusters one fresh surrogate when called. The observed has to beat them all."""
    null = run_surrogates(
        families,
        lambda family: _compare(observed, family).p_values,
        _SURROGATES,
        rng,
        progress,
    )
    each = [_compare(observed, family) for family in null]
    p_values = np.max([one.p_values for one in each], axis=0)
    effects = np.min([one.effects for one in each], axis=0)
    if len(p_values) > 1:  # the strongest cluster bears what holds only for all of them together
        p_values[1 + p_values[1:].argmin()] = p_values[0]
    overall, *clusters = (
        Judgement.of(max(p, p_values[0]), effect, enough_data)
        for p, effect in zip(p_values, effects, strict=True)
    )
    return Assessment(
        overall,
        clusters,
        sum(map(len, null)),
        grounds=Grounds(all(one.stands_apart for one in each), max(one.likeness for one in each)),
        surrogate_centers=null[0][0].centers,  # the first's, so none is picked for its looks
    )


class _Comparison(NamedTuple):
    p_values: Floats  # the whole partition's, then each cluster's
    effects: Floats
    stands_apart: bool
    likeness: float


def _p_value(observed: Floats, null: Floats) -> Floats:
    return p_value(observed / _MARGIN, null, (_MARGIN - 1) * max(float(null.max()), 1))


def _compare(observed: Structure, null: list[Structure]) -> _Comparison:
    # Each cluster is set against the best cluster of each surrogate, which allows for the search.
    isolation = np.append(observed.isolation.max(initial=0), observed.isolation)
    null_isolation = np.array([one.isolation.max(initial=0) for one in null])
    p_apart = np.where(isolation >= _LEAST_ISOLATION, _p_value(isolation, null_isolation), 1)

    pooled = np.concatenate([one.outlines for one in null])
    likeness = (observed.outlines @ pooled.T).max(axis=1, initial=0)
    likeness = np.append(np.median(likeness) if len(likeness) else 1, likeness)
    tightness = np.append(observed.overall_tightness, observed.tightness)
    null_overall = np.array([one.overall_tightness for one in null])
    null_best = np.array([one.tightness.max(initial=0) for one in null])
    p_tight = np.append(_p_value(tightness[:1], null_overall), _p_value(tightness[1:], null_best))
    p_shape = np.where((tightness >= _LEAST_TIGHTNESS) & (likeness < _MOST_LIKENESS), p_tight, 1)

    by_isolation = 1 - max(np.median(null_isolation), 2.7) / np.maximum(isolation, 1e-9)
    by_tightness = 1 - np.median(null_overall) / np.maximum(tightness, 1e-9)
    return _Comparison(
        np.minimum(2 * np.minimum(p_apart, p_shape), 1),  # doubled, since either way will do
        np.maximum(np.where((p_apart <= p_shape) & (p_apart < 1), by_isolation, by_tightness), 0),
        bool(p_apart[0] <= min(p_shape[0], ALPHA)),
        float(likeness[0]),
    )
