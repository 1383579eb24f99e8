import itertools

import numpy as np
import pytest

from sineless.motifs.scheduling import schedule


def best_by_trying_all(starts, ends, gains):
    order = np.argsort(starts)
    sets = (list(s) for n in range(len(order) + 1) for s in itertools.combinations(order, n))
    return max(
        (s for s in sets if (ends[s][:-1] <= starts[s][1:]).all()), key=lambda s: gains[s].sum()
    )


@pytest.mark.parametrize("count", [0, 1, 9])
def test_a_schedule_matches_brute_force(rng, count):
    for _ in range(20):
        starts, gains = rng.integers(20, size=count), rng.normal(0.5, 1, count)
        ends = starts + rng.integers(1, 9, count)
        assert schedule(starts, ends, gains).tolist() == best_by_trying_all(starts, ends, gains)
