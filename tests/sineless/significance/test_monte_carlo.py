import numpy as np
import pytest

from sineless.kernels.progress import silent
from sineless.significance.monte_carlo import p_value, run_surrogates


def run(observed, rng, scales=(1,)):
    families = [lambda stream, scale=scale: stream.exponential(scale) for scale in scales]

    def against(null):
        return p_value(observed, np.array(null), 0.1)

    null = run_surrogates(families, against, 200, rng, silent)
    return max(map(against, null)), [len(one) for one in null]


@pytest.mark.parametrize("count", [8, 40])
@pytest.mark.parametrize("kind", ["exponential", "gumbel", "normal"])
def test_a_fitted_tail_is_calibrated(kind, count, rng):
    runs = getattr(rng, kind)(size=(10_000, count + 1))
    p_values = np.array([p_value(one[0], one[1:], 0.0) for one in runs])
    for level in (0.05, 0.01, 0.002):
        assert np.mean(p_values <= level) <= level + 3 * np.sqrt(level / len(runs))


def test_ties_among_the_surrogates_prove_nothing():
    assert p_value(0.01, np.zeros(8), 1.0) == pytest.approx(1 / 9)


def test_stopping_early_keeps_the_level(rng):
    assert np.mean([run(rng.exponential(), rng)[0] <= 0.05 for _ in range(1000)]) <= 0.065


def test_only_a_close_call_gets_many_surrogates_and_only_from_the_close_family(rng):
    assert run(0, rng) == (1, [2])
    p, counts = run(100, rng)
    assert p <= 0.001 and counts == [8]
    counts = np.median([run(-np.log(0.03), rng, (0.02, 1))[1] for _ in range(9)], axis=0)
    assert counts.tolist() == [8, 200]
