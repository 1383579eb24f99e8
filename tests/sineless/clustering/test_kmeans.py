import tracemalloc
from typing import get_args

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from sineless.clustering.lloyd import is_split, lloyd, prepare
from sineless.data.options import Normalization
from sineless.data.windows import make_windows
from sineless.kernels.progress import silent
from tests import naive
from tests.shapes import run


def assert_matches_twin(values, starts, length, method, k, rng, passes=6):
    windows = make_windows(values, starts, length, method)
    rows = windows.rows()
    start = rows[rng.choice(len(rows), k, replace=False)]
    centers, labels, _ = lloyd(prepare(windows), start, passes, 0.0, silent)
    expected_centers, expected_labels = naive.lloyd(rows, start, passes)
    np.testing.assert_array_equal(labels, expected_labels)
    np.testing.assert_allclose(
        centers, expected_centers, rtol=1e-8, atol=1e-12 * np.median(abs(rows))
    )
    return windows


@pytest.mark.parametrize("method", get_args(Normalization))
@pytest.mark.parametrize("seed", range(6))
def test_labels_match_the_slow_twin(method, seed):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((rng.integers(1, 4), 1500)).cumsum(axis=1) + 10.0**seed
    length, step = rng.integers(3, 40), rng.integers(1, 5)
    assert_matches_twin(values, np.arange(0, 1460, step), length, method, rng.integers(1, 19), rng)


@pytest.mark.parametrize("method", ["z", "none"])
@pytest.mark.parametrize("spike", [1e6, 1e30, 1e60])
def test_a_huge_spike_does_not_disturb_the_rest(method, spike, rng):
    values = rng.standard_normal((1, 1200))
    values[0, 500] = spike
    assert_matches_twin(values, np.arange(0, 1190, 10), 10, method, 3, rng)


def test_the_threaded_path_matches_the_slow_twin(rng):
    values = rng.standard_normal((1, 70_000)).cumsum(axis=1)
    assert is_split(assert_matches_twin(values, np.arange(69_969), 32, "z", 5, rng, passes=4))


def test_agrees_with_scikit_learn(rng):
    series = rng.standard_normal(3000).cumsum()
    rows = naive.rows(series, range(2969), 32, "z")
    theirs = KMeans(4, init=rows[::800], n_init=1, tol=0).fit(rows)
    ours = run([series], "sliding", 32, init=rows[::800].tolist(), tolerance=0)
    assert adjusted_rand_score(theirs.labels_, ours.members["cluster"]) == 1
    assert (ours.members["distance"] ** 2).sum() == pytest.approx(theirs.inertia_)
    assert ours.iterations == theirs.n_iter_


def test_silhouette_agrees_with_scikit_learn(rng):
    points = rng.standard_normal((300, 4)) + 1e7
    found = run(points, "whole", normalization="none", k=4)
    expected = silhouette_score(points - 1e7, found.members["cluster"])
    assert found.quality.silhouette == pytest.approx(expected)


@pytest.mark.parametrize("length", [8, 128])
def test_threads_do_not_change_the_answer(length, rng, monkeypatch):
    series, found = rng.standard_normal(40_000).cumsum(), []
    for threads in (1, 2):
        monkeypatch.setattr("sineless.calls.local.CORES", threads)
        found.append(run([series], "sliding", length, k=5))
    np.testing.assert_array_equal(found[0].centers, found[1].centers)
    np.testing.assert_array_equal(found[0].members["cluster"], found[1].members["cluster"])


def test_memory_does_not_grow_with_the_window(rng):
    series, peaks = rng.standard_normal(600_000).cumsum(), []
    run([series[:20_000]], "sliding", 128, k=2)
    for length in (16, 512):
        tracemalloc.start()
        run([series], "sliding", length, k=4, restarts=1, max_iterations=2)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("init", ["k-means++", "random"])
@pytest.mark.parametrize("seed", range(5))
def test_k_above_the_distinct_shapes_gives_those_shapes(init, seed, rng):
    copies = [shape * scale + 3 for shape in rng.standard_normal((3, 20)) for scale in range(1, 6)]
    found = run(copies, "whole", k=4, init=init, seed=seed)
    assert adjusted_rand_score(np.repeat(range(3), 5), found.members["cluster"]) == 1
    assert found.members["distance"].max() < 1e-12
    assert "3 clusters, not 4" in found.notes[0]


def test_a_center_far_from_all_data_gets_members(rng):
    found = run(
        rng.random((50, 2)), "whole", normalization="none", init=[[0, 0], [1, 1], [1e9, 1e9]]
    )
    assert np.bincount(found.members["cluster"]).min() > 0
    assert len(found.centers) == 3


def test_close_groups_beside_a_far_one_stay_apart(rng):
    levels = np.repeat([0, 1, 1e9], [30, 20, 10])
    found = run(levels[:, None] + 0.01 * rng.random((60, 4)), "whole", normalization="none", k=3)
    assert found.members["cluster"].tolist() == [0] * 30 + [1] * 20 + [2] * 10


def test_restarts_lower_the_error(rng):
    points = rng.random((400, 2))
    errors = [
        (
            run(points, "whole", None, "none", k=15, init="random", restarts=n).members["distance"]
            ** 2
        ).sum()
        for n in (1, 30)
    ]
    assert errors[1] < errors[0]


def test_k_is_chosen_when_left_out(rng):
    groups = np.repeat(rng.standard_normal((4, 30)), 12, axis=0) + 0.1 * rng.standard_normal(
        (48, 30)
    )
    found = run(groups, "whole")
    assert (found.parameters.algorithm.k, found.chosen) == (4, ["algorithm.k"])
