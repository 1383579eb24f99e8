"""The Monte Carlo test behind every verdict: a statistic against its values in surrogates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtrc

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.progress import Progress, portion, tracked_map
from sineless.significance.verdict import ALPHA, Finding, Grounds

_FIRST_BATCH, _FEWEST_TO_PASS = 2, 8
_RISK = 0.09  # of giving up on a claim that is just at the level of the test
_MOST_IN_TAIL = 12
LEAST_P_VALUE = 1e-6  # a fitted tail is not to be trusted further
MOST_SURROGATE_CENTERS = 12


@dataclass(frozen=True)
class Judgement:
    """Of a job or of one cluster. All None where there is too little data to test."""

    meaningful: bool | None = None
    p_value: float | None = None
    effect_size: float | None = None
    same_as: int | None = None  # of a cluster: a larger one that the data does not part it from

    @classmethod
    def of(cls, p_value: float, effect_size: float, enough_data: bool) -> Judgement:
        meaningful = bool(p_value <= ALPHA)
        return cls(
            meaningful if meaningful or enough_data else None, float(p_value), float(effect_size)
        )


@dataclass(frozen=True)
class Assessment:
    """The tests of one result and of each of its clusters."""

    overall: Judgement
    clusters: list[Judgement]
    surrogates: int
    findings: list[Finding] = field(default_factory=list)
    cluster_findings: list[list[Finding]] = field(default_factory=list)
    # For the eye only: (centers, channels * length), in the user's units.
    surrogate_centers: Floats = field(default_factory=lambda: np.empty((0, 0)))
    grounds: Grounds | None = None


def p_value(observed: Floats | float, null: Floats, least_spread: float | None = None) -> Floats:
    """The share of all runs, the observed one included, that score at least as high as it does.

    With a `least_spread`, a score beyond every surrogate's is graded by an exponential tail fitted
    to their best. That is the least mean excess to believe in, so that ties prove nothing.
    """
    observed = np.asarray(observed, dtype=np.float64)
    beaten_by = (null >= observed[..., None]).sum(axis=-1)
    counted = np.asarray((1 + beaten_by) / (1 + len(null)))
    if least_spread is None or len(null) < _FEWEST_TO_PASS:
        return counted
    *best, base = np.sort(null)[::-1][: min(len(null) // 2, _MOST_IN_TAIL) + 1]
    excess = max(np.sum(best - base), least_spread * len(best))
    # A power law, because it allows for the error in the tail's fitted scale.
    beyond = (1 + np.maximum(observed - base, 0) / excess) ** -len(best)
    fitted = np.maximum((len(best) + 1) / (len(null) + 1) * beyond, LEAST_P_VALUE)
    return np.where(beaten_by == 0, np.minimum(counted, fitted), counted)


def run_surrogates[Measure](
    families: Sequence[Callable[[np.random.Generator], Measure]],
    p_values: Callable[[list[Measure]], Floats],
    most: int,
    rng: np.random.Generator,
    progress: Progress,
    earlier: Sequence[list[Measure]] = (),
) -> list[list[Measure]]:
    """Measurements from each family, drawn in doubling batches until every claim is settled.

    `p_values` gives those of some claims against one family's measurements. A claim has to beat all
    families, so one that clearly does as well ends it. Only the close families go on, up to `most`.
    The `earlier` measurements of a run for other claims count towards these.
    """
    measured = [list(one) for one in earlier] or [[] for _ in families]
    streams, done = rng.spawn(len(families)), 0.0
    while close := _close_families(measured, p_values, most):
        tasks = [
            (index, stream)
            for index in close
            for count in [len(measured[index])]
            for stream in streams[index].spawn(min(count or _FIRST_BATCH, most - count))
        ]
        stage = portion(progress, done, done := (1 + done) / 2)
        results = tracked_map(lambda task: families[task[0]](task[1]), tasks, stage)
        for (index, _), result in zip(tasks, results, strict=True):
            measured[index].append(result)
    return measured


def _close_families[Measure](
    measured: list[list[Measure]], p_values: Callable[[list[Measure]], Floats], most: int
) -> list[int]:
    if not all(measured):
        return list(range(len(measured)))
    so_far = np.array([np.atleast_1d(p_values(family)) for family in measured])
    counts = np.array([[len(family)] for family in measured])
    is_spent = counts >= most
    is_lost = (_clearly_fails(so_far, counts) | (is_spent & (so_far > ALPHA))).any(axis=0)
    is_open = ~(_clearly_passes(so_far, counts) | is_spent | is_lost)
    # The family that comes closest goes first, since the others matter only if it is beaten.
    closest = np.where(is_open, so_far, 0).argmax(axis=0)
    return sorted(set(closest[is_open.any(axis=0)].tolist()))


def _clearly_fails(p_values: Floats, counts: Ints) -> Flags:
    """More surrogates did as well than they would at the level of the test."""
    as_good = np.rint(p_values * (counts + 1)).astype(np.int64) - 1
    return np.asarray((as_good > 0) & (bdtrc(np.maximum(as_good - 1, 0), counts, ALPHA) < _RISK))


def _clearly_passes(p_values: Floats, counts: Ints) -> Flags:
    """The fewer the surrogates, the further below the level: 0.001 after 8, and 0.016 after 128."""
    return np.asarray((counts >= _FEWEST_TO_PASS) & (p_values <= ALPHA * counts / 400))
