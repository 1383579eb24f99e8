"""Each algorithm against its definition, a library, or published figures."""

import itertools

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs, make_moons

from sineless.clustering.components import connect_lists, connect_pairs
from sineless.clustering.graph import shared_neighbor_graph
from sineless.clustering.seeding import spread_objects
from sineless.clustering.shared_neighbors import similarities
from sineless.data.generators import cylinder_bell_funnel
from sineless.data.windows import windows_of_rows
from tests import naive
from tests.shapes import analyse

same = metrics.adjusted_rand_score


def on_points(points, name, **options):
    parameters = {"normalization": "none", "distance": {"name": "euclidean"}, "verdict": False}
    return analyse(points, "whole", algorithm={"name": name} | options, **parameters)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_hierarchical_matches_scipy(method, rng):
    points = 50 * rng.standard_normal((500, 5))
    found, tree = on_points(points, "hierarchical", k=6, linkage=method), linkage(points, method)
    assert same(fcluster(tree, 6, "maxclust"), found.members["cluster"]) == 1
    top = found.dendrogram
    np.testing.assert_allclose([merge.height for merge in top.merges], tree[-29:, 2])
    assert sum(top.sizes) == 500


def test_tied_merges_still_give_k_clusters():
    levels = np.repeat([[0], [5], [10]], 4, axis=0)
    assert len(on_points(levels, "hierarchical", k=2, linkage="single").centers) == 2


def test_kmedoids_finds_the_best_medoids(rng):
    points = rng.random((25, 2))
    distances = cdist(points, points)
    best = min(
        distances[list(three)].min(axis=0).sum() for three in itertools.combinations(range(25), 3)
    )
    assert on_points(points, "kmedoids", k=3, restarts=10).members[
        "distance"
    ].sum() == pytest.approx(best)


def test_kshape_with_many_clusters_leaves_none_empty(rng):
    parameters = {
        "algorithm": {"name": "kshape", "k": 25},
        "distance": {"name": "sbd"},
        "verdict": False,
    }
    found = analyse(cylinder_bell_funnel(20, rng)[0], "whole", **parameters)
    assert np.bincount(found.members["cluster"], minlength=25).min() > 0


@pytest.mark.parametrize(("width", "radius"), [(2, 0.03), (2, 5), (12, 0.72), (12, 0.6)])
def test_dbscan_matches_scikit_learn(width, radius, rng):
    points = rng.random((1500, width))
    ours, theirs = (
        on_points(points, "dbscan", radius=radius, min_points=5).members,
        DBSCAN(radius).fit(points),
    )
    core = theirs.core_sample_indices_
    np.testing.assert_array_equal(np.flatnonzero(ours["role"] == 2), core)
    np.testing.assert_array_equal(ours["cluster"] < 0, theirs.labels_ < 0)
    assert same(ours["cluster"][core], theirs.labels_[core]) == 1


def test_dbscan_borders_join_their_nearest_core(rng):
    points = rng.random((1500, 2))
    found = on_points(points, "dbscan", radius=0.025, min_points=5).members
    core, border = (np.flatnonzero(found["role"] == role) for role in (2, 1))
    nearest = core[cdist(points[border], points[core]).argmin(axis=1)]
    np.testing.assert_array_equal(found["cluster"][border], found["cluster"][nearest])


def test_connected_parts_match_scipy(rng):
    lists, kept = rng.integers(300, size=(300, 3)), rng.random((300, 3)) < 0.2
    pairs = np.column_stack([np.nonzero(kept)[0], lists[kept]])
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (300, 300))
    expected = connected_components(graph, directed=False)[1].tolist()
    assert connect_lists(lists, kept).tolist() == connect_pairs(pairs, 300).tolist() == expected


def test_the_shared_neighbour_graph_matches_the_definition(rng):
    points = rng.random((300, 3))
    distances, expected = cdist(points, points), 0
    for size in (4, 8, 16):
        listed = distances <= np.sort(distances)[:, [size]]
        shared = (1.0 * listed @ listed.T) * (1 - np.eye(300))
        expected += shared / shared.sum()
    np.testing.assert_allclose(shared_neighbor_graph(distances, 1), expected)


@pytest.mark.parametrize("count", [200, 70_000])
def test_seeding_is_greedy_kmeans_plus_plus(count, rng):
    windows = windows_of_rows(rng.standard_normal((count, 1, 32)), "z")
    rows, stream = windows.rows(), np.random.default_rng(1)
    chosen = list(stream.integers(count, size=1))
    while len(chosen) < 5:
        nearest = cdist(rows[chosen], rows, "sqeuclidean").min(axis=0)
        tried = np.searchsorted(nearest.cumsum(), stream.random(3) * nearest.sum())
        errors = np.minimum(cdist(rows[tried], rows, "sqeuclidean"), nearest).sum(axis=1)
        chosen.append(tried[errors.argmin()])
    np.testing.assert_array_equal(
        spread_objects(windows, 5, np.random.default_rng(1)), rows[chosen]
    )


def test_shared_neighbour_counts_match_the_definition(rng):
    points = rng.random((80, 3))
    lists = naive.neighbors(cdist(points, points), 7).copy()
    expected = [
        [(len({*lists[i]} & {*lists[j]}) + 1) * (i in lists[j]) for j in lists[i]]
        for i in range(80)
    ]
    assert similarities(lists).tolist() == expected


def chameleon(folder, name):
    table = np.loadtxt(
        folder / f"points/chameleon_{name}.csv", delimiter=",", skiprows=1, dtype=str
    )
    return table[:, :2].astype(float), table[:, 2]


def test_the_counts_that_r_publishes(public_data):
    points, _ = chameleon(public_data, "t4.8k")
    for shared, clusters in ((10, 24), (12, 43), (14, 189)):
        assert (
            len(on_points(points, "jarvis_patrick", neighbors=20, min_shared=shared).centers)
            == clusters
        )
    for shared, clusters, noise in ((5, 10, 166), (7, 10, 187), (9, 15, 213)):
        found = on_points(points, "snn", neighbors=20, min_shared=shared, min_points=16)
        assert (len(found.centers), (found.members["cluster"] < 0).sum()) == (clusters, noise)


@pytest.mark.parametrize("name", ["snn", "dbscan", "jarvis_patrick"])
def test_density_parameters_are_chosen_well(name):
    points, labels = make_moons(1500, noise=0.05, random_state=0)
    assert same(labels, on_points(points, name).members["cluster"]) > 0.9


@pytest.mark.parametrize("name", ["birch", "cure", "em", "auto"])
def test_beyond_the_sample_or_the_tree_all_objects_are_placed(name):
    points, labels = make_blobs(25_000, 6, centers=5, random_state=1)
    found = on_points(points, name, k=5)
    assert same(labels, found.members["cluster"]) > 0.99
    assert any("sample" in note or "summarised" in note for note in found.notes)


def test_cure_follows_long_clusters_that_kmeans_cuts_across(rng):
    bars = rng.random((2000, 2)) * [10, 0.5] + np.repeat([[0, 0], [0, 3]], 1000, axis=0)
    scores = [
        same(bars[:, 1] > 2, on_points(bars, name, k=2).members["cluster"])
        for name in ("cure", "kmeans")
    ]
    assert scores[0] == 1 > 0.1 > scores[1]


def test_scores_match_scikit_learn(rng):
    points = 30 * rng.random((300, 3))
    found = on_points(points, "kmeans", k=4, tolerance=0)
    labels, distances = found.members["cluster"], cdist(points, points)
    together = labels[:, None] == labels
    assert found.quality.davies_bouldin == pytest.approx(
        metrics.davies_bouldin_score(points, labels)
    )
    assert found.quality.calinski_harabasz == pytest.approx(
        metrics.calinski_harabasz_score(points, labels)
    )
    assert found.quality.dunn == pytest.approx(
        distances[~together].min() / distances[together].max()
    )


def test_auto_keeps_two_close_groups_apart_beside_a_far_one():
    points, labels = make_blobs(300, centers=[[0, 0], [8, 0], [60, 0]], random_state=0)
    assert same(labels, on_points(points, "auto").members["cluster"]) == 1


def test_jarvis_patrick_left_to_itself_joins_no_clusters_and_leaves_few_out():
    points, labels = make_moons(1500, noise=0.05, random_state=0)
    clusters = on_points(points, "jarvis_patrick").members["cluster"]
    assert metrics.homogeneity_score(labels, clusters) > 0.99
    assert (clusters < 2).mean() > 0.98
