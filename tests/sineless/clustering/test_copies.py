"""Equal objects under the density algorithms, and the search for neighbours beneath them."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import sineless
from sineless.clustering.copies import neighbors_among_copies
from sineless.data.windows import windows_of_rows
from sineless.distances import sketch
from sineless.distances.euclidean import Euclidean
from sineless.distances.neighbors import nearest_neighbors
from sineless.distances.options import DISTANCES
from sineless.kernels.progress import silent
from tests import naive

ALGORITHMS = [
    {"name": "snn"},
    {"name": "snn", "neighbors": 8, "min_shared": 4, "min_points": 6, "attach_noise": True},
    {"name": "jarvis_patrick"},
    {"name": "jarvis_patrick", "neighbors": 6, "min_shared": 6},
    {"name": "dbscan"},
    {"name": "dbscan", "radius": 0, "min_points": 5},
]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_copies_of_two_points_are_two_clusters(algorithm):
    found = sineless.cluster({"points": [[0, 0]] * 100 + [[5, 5]] * 100}, algorithm=algorithm)
    assert found.labels.tolist() == [0] * 100 + [1] * 100


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("width", [8, 24])
def test_copies_among_other_series_share_a_label(distance, width, rng):
    kinds = rng.permutation(np.repeat(range(60), [40, 25, 9, 7, 3, 2, 2, *[1] * 53]))
    series = rng.standard_normal((60, width)).cumsum(axis=1)[kinds]
    series *= rng.uniform(1, 3, (len(kinds), 1))  # normalising leaves them equal but for rounding
    if DISTANCES[distance].is_given:
        points = rng.random((60, width))[kinds]
        series = cdist(points, points)
    for algorithm in ALGORITHMS:
        labels = sineless.cluster(
            series, algorithm=algorithm, distance={"name": distance}, verdict=False
        ).labels
        assert len(set(zip(kinds, labels, strict=True))) == 60
        assert labels[kinds < 2].min() >= 0


@pytest.mark.parametrize("width", [2, 30])
@pytest.mark.parametrize("distinct", [1, 3, 70])
def test_lists_with_copies_match_the_definition(width, distinct, rng):
    points = rng.random((distinct, width))[rng.zipf(1.3, 200) % distinct]
    windows, distances = windows_of_rows(points[:, None], "none"), cdist(points, points)
    lists, originals = neighbors_among_copies(windows, Euclidean(windows), 12, silent)
    np.testing.assert_array_equal(lists, naive.neighbors(distances, 12))
    np.testing.assert_array_equal(originals, (distances == 0).argmax(axis=1))


@pytest.mark.parametrize("kind", ["walks", "copies", "far apart", "flat"])
def test_neighbours_by_a_sketch_are_exact(kind, rng, monkeypatch):
    monkeypatch.setattr(sketch, "_LEAST_WORK", 0)
    monkeypatch.setattr(sketch, "_MEASURING", 0)
    points = rng.standard_normal((700, 3 if kind == "flat" else 120)).cumsum(axis=1)
    points = {
        "walks": points,
        "copies": points[rng.integers(90, size=700)],
        "far apart": points + 1e6 * (np.arange(700) % 2)[:, None],
        "flat": np.tile(points, 40),
    }[kind]
    windows = windows_of_rows(points[:, None], "none")
    rows = windows.rows()
    assert sketch.useful_sketch(rows, 10)
    np.testing.assert_array_equal(
        nearest_neighbors(windows, Euclidean(windows), 10), naive.neighbors(cdist(rows, rows), 10)
    )


def test_a_sketch_is_made_only_where_it_rules_out_most_pairs(rng):
    noise = rng.standard_normal((6000, 300))
    assert sketch.useful_sketch(noise.cumsum(axis=1), 30)
    assert not sketch.useful_sketch(noise, 30)
