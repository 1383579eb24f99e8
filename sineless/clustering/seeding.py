"""Choosing the objects that an iterative algorithm starts from."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from sineless.clustering.lloyd import SAME, is_split
from sineless.data.windows import Windows, copy_rows, read_row, squared_distance
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel, signed
from sineless.kernels.parallel import parallel_map, spans


def random_objects(windows: Windows, k: int, rng: np.random.Generator) -> Floats:
    return windows.rows(rng.choice(windows.size, k, replace=False))


class _Search(NamedTuple):
    chosen: Ints
    candidates: Ints
    nearest: Floats  # per window: its squared distance to the nearest that is chosen
    outcomes: Floats  # (candidates, windows): what `nearest` would become with each
    draws: Floats  # (k - 1, candidates)


def spread_objects(windows: Windows, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++. Fewer than k come back when every object equals one that is chosen."""
    trials = 2 + int(math.log(k))
    search = _Search(
        np.empty(k, dtype=np.int64),
        np.full(trials, rng.integers(windows.size, size=1)[0]),
        np.full(windows.size, np.inf),
        np.empty((trials, windows.size)),
        rng.random((k - 1, trials)),
    )
    if not is_split(windows):
        return windows.rows(search.chosen[: _choose_all(windows, search)])
    for step in range(k):
        pieces = spans(windows.size, (1 << 20) // windows.width + 1)
        parallel_map(partial(_try_candidates, windows, search, step), pieces)
        if not _choose(search, step):
            break
    return windows.rows(search.chosen[: step + 1])


@kernel
def _choose_all(windows: Windows, search: _Search) -> int:
    """The loop for small inputs, where returning to Python would cost more than a step."""
    for step in range(len(search.chosen)):
        _try_candidates(windows, search, step, (signed(0), len(windows.starts)))
        if not _choose(search, step):
            break
    return step + 1


@kernel
def _choose(search: _Search, step: int) -> bool:
    """Keep the best candidate and draw the next ones. Returns whether to go on."""
    winner, least, size = 0, np.inf, len(search.nearest)
    for c in range(len(search.candidates) if step else 1):
        total = 0.0
        for index in range(size):
            total += search.outcomes[c, index]
        if total < least:
            winner, least = c, total
    search.chosen[step] = search.candidates[winner]
    if step == len(search.draws) or least == 0:
        return False
    cumulative, total = search.outcomes[winner], 0.0
    for index in range(size):
        search.nearest[index] = cumulative[index]
        cumulative[index] = total = total + cumulative[index]
    for c in range(len(search.candidates)):
        low, high = 0, size - 1  # the first place at which the total passes the draw
        while low < high:
            middle = (low + high) // 2
            passes = cumulative[middle] > search.draws[step, c] * total
            low, high = (low, middle) if passes else (middle + 1, high)
        search.candidates[c] = low
    return True


@kernel
def _try_candidates(windows: Windows, search: _Search, step: int, span: tuple[int, int]) -> None:
    candidates = copy_rows(windows, search.candidates if step else search.candidates[:1])
    row = np.empty((1, candidates.shape[1]))
    for index in range(span[0], span[1]):
        read_row(windows, index, row, 0)
        for c in range(len(candidates)):
            distance = squared_distance(row, 0, candidates, c)
            same = distance <= SAME * windows.energy[index]
            search.outcomes[c, index] = 0.0 if same else min(distance, search.nearest[index])
