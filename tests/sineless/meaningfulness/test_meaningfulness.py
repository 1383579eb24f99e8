import itertools

import numpy as np
import pytest

import sineless
from sineless.data.generators import cylinder_bell_funnel
from sineless.meaningfulness.method import mean_set_distance


def set_distance(a, b, matching):
    if matching == "pairwise":
        return min(
            np.linalg.norm(a - np.array(order), axis=1).sum() for order in itertools.permutations(b)
        )
    nearest = [min(np.linalg.norm(x - y) for y in b) for x in a]
    return {"nearest": sum, "minimum": min, "maximum": max}[matching](nearest)


@pytest.mark.parametrize("matching", ["nearest", "pairwise", "minimum", "maximum"])
def test_matchings_follow_their_definitions(matching, rng):
    first, second = rng.standard_normal((2, 3, 4, 6))
    expected = np.mean([set_distance(a, b, matching) for a in first for b in second])
    assert mean_set_distance(list(first), list(second), matching) == pytest.approx(expected)


def cells(series, reference=None, **grid):
    return sineless.meaningfulness(series, reference=reference, **grid).cells


def test_a_dataset_against_itself_scores_two_thirds(rng):
    noise = rng.standard_normal(1500)
    (cell,) = cells(noise, noise, modes=["sliding"], k=[7], window=[16], repeats=30)
    assert cell.ratio == pytest.approx(2 / 3, abs=0.04)
    assert cell.interval[0] < cell.ratio < cell.interval[1]


def test_a_random_walk_scores_like_the_baseline(rng):
    for cell in cells(rng.standard_normal(3000).cumsum(), k=[11], window=[16], repeats=30):
        assert 0.4 < cell.ratio < 0.7
        assert cell.ratio == pytest.approx(cell.baseline, abs=0.1)


def test_the_ratio_is_fooled_by_repeatable_sine_waves(rng):
    series = cylinder_bell_funnel(30, rng)[0].ravel()
    (cell,) = cells(series, modes=["sliding"], k=[3], window=[128], repeats=3)
    assert cell.ratio < 0.2


def test_a_cell_does_not_depend_on_the_rest_of_the_grid(rng):
    walk = rng.standard_normal(600).cumsum()
    (alone,) = cells(walk, modes=["random"], k=[5], window=[16], repeats=27)
    assert alone in cells(walk, k=[3, 5], window=[8, 16], repeats=27)
