"""The default for points."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as agreement

from benchmarks.point_accuracy import chameleon, cluster
from benchmarks.point_data import BLOBS, CLOUDS, SHAPES, UNSEEN, blobs, moons
from sineless.clustering import auto
from sineless.clustering.algorithms import Auto
from sineless.data.windows import windows_of_rows
from sineless.distances.euclidean import Euclidean
from sineless.kernels.parallel import limit_threads
from sineless.kernels.progress import silent

KINDS = SHAPES | BLOBS | UNSEEN


@pytest.mark.parametrize("name", ["t4.8k", "t7.10k"])
@pytest.mark.parametrize("verdict", [True, False])
def test_finds_the_chameleon_shapes_and_their_noise(name, verdict, public_data):
    points, truth = chameleon(public_data, name)
    labels = cluster(points, verdict=verdict).labels
    assert agreement(truth, labels) > 0.85
    assert np.mean(truth[labels < 0] < 0) > 0.8


@pytest.mark.parametrize(
    "kind",
    [
        *("moons, 100, noise 0.05", "moons, 500, noise 0.08", "moons, 1,000, noise 0.1"),
        *("three rings", "three spirals", "arcs of unequal density", "chain links"),
        *("2 x 3 points", "12 x 6 points", "100 x 30", "unequal sizes", "unequal densities"),
        *("1 dimension", "10 dimensions", "50 dimensions", "three lattices"),
        *("rounded to whole numbers", "each point five times", "100 copies beside two blobs"),
    ],
)
def test_finds_groups_and_no_noise(kind, rng):
    points, truth = KINDS[kind](rng)
    found = cluster(points)
    assert agreement(truth, found.labels) > 0.95
    assert found.labels.min() == 0
    assert len(points) < 10 or all(one.meaningful for one in found.clusters)


@pytest.mark.parametrize("kind", ["shapes in noise", "blobs in noise"])
def test_a_background_is_noise(kind, rng):
    points, truth = KINDS[kind](rng)
    found = cluster(points, verdict=False)
    assert agreement(truth, found.labels) > 0.9
    assert np.mean(found.labels[truth < 0] < 0) > 0.6 > 0.02 > np.mean(found.labels[truth >= 0] < 0)
    assert any("noise" in note for note in found.notes)


def test_one_blob_amid_noise_is_one_cluster(rng):
    points = np.vstack([rng.standard_normal((600, 2)), rng.uniform(-15, 15, (200, 2))])
    labels = cluster(points).labels
    assert labels.max() == 0 and np.mean(labels[600:] < 0) > 0.8 > 0.05 > np.mean(labels[:600] < 0)


def test_a_far_outlier_is_noise_and_no_cluster(rng):
    points, truth = blobs(rng, [200, 200])
    labels = cluster(np.vstack([points, [[500, 500]]]), k=2).labels
    assert labels[-1] == -1 and agreement(truth, labels[:-1]) == 1


@pytest.mark.parametrize("k", [1, 2, 3, 5, 12, 200])
def test_a_given_k_is_met_and_follows_the_shapes(k, rng):
    points, truth = SHAPES["three rings"](rng)
    labels = cluster(points, k=k, verdict=False).labels
    assert set(labels) == set(range(k))
    assert len(set(zip(truth, labels, strict=True))) == max(k, 3)


def test_the_verdict_marks_the_parts_of_a_shape_as_one(rng):
    points, truth = moons(rng, 600, 0.05)
    found = cluster(points, k=4)
    joined = np.array([one.id if one.same_as is None else one.same_as for one in found.clusters])
    assert agreement(truth, joined[found.labels]) == 1
    assert [one.meaningful for one in found.clusters].count(True) == 2


@pytest.mark.parametrize("kind", CLOUDS)
def test_one_cloud_is_not_meaningful(kind, rng):
    found = cluster(CLOUDS[kind](rng, (400, 2)))
    assert found.verdict.meaningful is False and np.mean(found.labels < 0) < 0.02


@pytest.mark.parametrize("k", [None, 3])
def test_many_points_in_a_strip_are_one_cloud(k, rng):
    found = cluster(rng.random((1200, 2)) * [8, 1], k=k)
    assert (found.verdict.meaningful, found.verdict.findings) == (False, ["continuum"])


def test_points_beyond_the_sample_are_placed_whatever_the_threads(rng):
    points, truth = moons(rng, 40_000, 0.06)
    with limit_threads(lambda: 1):
        alone = cluster(points, verdict=False)
    assert agreement(truth, alone.labels) > 0.99 and any("sample" in one for one in alone.notes)
    np.testing.assert_array_equal(alone.labels, cluster(points, verdict=False).labels)


@pytest.mark.parametrize("distance", ["manhattan", "chebyshev", "mahalanobis"])
def test_other_distances_and_units_give_the_same_shapes(distance, rng):
    points, truth = moons(rng, 600, 0.05)
    found = cluster(1e9 + 1e-3 * points, distance={"name": distance}, verdict=False)
    assert agreement(truth, found.labels) == 1


def test_the_other_divisions_follow_by_falling_score(rng):
    windows = windows_of_rows(SHAPES["three rings"](rng)[0][:, None], "none")
    found = auto.fit(windows, Auto(), Euclidean(windows), rng, silent)
    np.testing.assert_array_equal(found.divisions[0].labels, found.labels)
    assert (np.diff([one.score for one in found.divisions]) <= 0).all()
    sizes = [np.bincount(one.labels) for one in found.divisions]
    assert len(set(map(len, sizes))) == len(sizes) > 3
    assert all((np.diff(one) <= 0).all() for one in sizes)
