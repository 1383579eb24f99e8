"""The Monte Carlo test behind every verdict: a statistic against its values in surrogates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from sineless.kernels.arrays import Floats
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress, counter
from sineless.significance.verdict import ALPHA, Finding, Grounds

_FIRST_BATCH = 8
_HOPELESS = 0.3
MOST_SURROGATE_CENTERS = 12

Measure = TypeVar("Measure")


@dataclass(frozen=True)
class Judgement:
    """Of a job or of one cluster. All None where there is too little data to test."""

    meaningful: bool | None = None
    p_value: float | None = None
    effect_size: float | None = None

    @classmethod
    def of(cls, p_value: float, effect_size: float, enough_data: bool) -> "Judgement":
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


def p_value(observed: Floats | float, null: Floats) -> Floats:
    """The share of all runs, the observed one included, that score at least as high as it does."""
    return np.asarray(
        (1 + (null >= np.asarray(observed)[..., None]).sum(axis=-1)) / (1 + len(null))
    )


def run_surrogates(
    families: Sequence[Callable[[np.random.Generator], Measure]],
    p_so_far: Callable[[list[list[Measure]]], float],
    count: int,
    rng: np.random.Generator,
    progress: Progress,
) -> list[list[Measure]]:
    """`count` measurements from each family, or only a first few if those leave no hope.

    Stopping early can only withhold a finding, so it adds no false alarms.
    """
    tick = counter(progress, count * len(families))
    measured: list[list[Measure]] = [[] for _ in families]

    def run(task: tuple[int, np.random.Generator]) -> Measure:
        result = families[task[0]](task[1])
        tick()
        return result

    for batch in (_FIRST_BATCH, count - _FIRST_BATCH):
        tasks = [(index, stream) for index in range(len(families)) for stream in rng.spawn(batch)]
        for (index, _), result in zip(tasks, parallel_map(run, tasks), strict=True):
            measured[index].append(result)
        if p_so_far(measured) > _HOPELESS:
            break
    return measured
