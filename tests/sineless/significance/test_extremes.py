import numpy as np
import pytest

from sineless.significance.extremes import newcomer_evidence, tail_evidence, tail_shape

LEVEL = -np.log(0.05)


@pytest.mark.parametrize("count", [10, 100, 1000])
def test_the_maximum_of_an_exponential_sample_passes_at_about_the_level(count):
    rng = np.random.default_rng(count)
    passed = [tail_evidence(rng.exponential(size=count)).max() > LEVEL for _ in range(300)]
    assert 0.005 <= np.mean(passed) <= 0.08


def test_outliers_do_not_mask_each_other():
    peaks = np.append(np.full(15, 9.0), abs(np.random.default_rng(0).standard_normal(500)))
    assert np.array_equal(tail_evidence(peaks) > 2 * LEVEL, peaks == 9)


def test_ties_prove_nothing_beyond_the_resolution():
    peaks = np.append([2.0, 30], np.ones(200))
    assert (tail_evidence(peaks, least_scale=0.5)[:2] > LEVEL).tolist() == [False, True]


def test_a_newcomer_needs_less_the_less_there_is_of_it():
    peaks = np.random.default_rng(0).exponential(size=1000)
    alone, among_many = (newcomer_evidence(np.array([5.5]), peaks, share) for share in (0.001, 1))
    assert among_many < 1 < LEVEL < alone


def test_the_shape_tells_a_heavy_tail_from_a_light_one_and_from_a_second_mode():
    rng = np.random.default_rng(0)
    light = abs(rng.standard_normal(2000))
    assert tail_shape(light) < 0.05
    assert tail_shape(np.append(light, 40 + light[:100])) < 0.05
    assert tail_shape(abs(rng.standard_t(2, 2000))) > 0.3
