"""Choosing the objects that an iterative algorithm starts from."""

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.clustering.lloyd import SAME
from app.analysis.compiled import kernel
from app.analysis.parallel import parallel_map, spans
from app.analysis.windows import Windows, read_row, squared_distance


def random_objects(windows: Windows, k: int, rng: np.random.Generator) -> Floats:
    return windows.rows(rng.choice(windows.size, k, replace=False))


def spread_objects(windows: Windows, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++. Fewer than k come back when every object equals one that is chosen."""
    trials = 2 + int(np.log(k))
    candidates = windows.rows(rng.integers(windows.size, size=1))
    nearest = np.full(windows.size, np.inf)
    chosen: list[Floats] = []
    while True:
        outcomes = _nearest_with_each(windows, candidates, nearest)
        winner = outcomes.sum(axis=1).argmin()
        chosen.append(candidates[winner])
        nearest = outcomes[winner]
        if len(chosen) == k or not nearest.any():
            return np.array(chosen)
        cumulative = np.cumsum(nearest)
        draws = rng.random(trials) * cumulative[-1]
        candidates = windows.rows(np.searchsorted(cumulative, draws, side="right"))


def _nearest_with_each(windows: Windows, candidates: Floats, nearest: Floats) -> Floats:
    """For each candidate, what `nearest` would become if it were a center too."""
    out = np.empty((len(candidates), windows.size))
    parallel_map(
        lambda span: _try_candidates(windows, candidates, nearest, out, *span),
        spans(windows.size, 1 << 15),
    )
    return out


@kernel
def _try_candidates(
    windows: Windows, candidates: Floats, nearest: Floats, out: Floats, first: int, end: int
) -> None:
    row = np.empty((1, candidates.shape[1]))
    for index in range(first, end):
        read_row(windows, index, row, 0)
        for c in range(len(candidates)):
            distance = squared_distance(row, 0, candidates, c)
            same = distance <= SAME * windows.energy[index]
            out[c, index] = 0.0 if same else min(distance, nearest[index])
