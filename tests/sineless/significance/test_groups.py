"""The verdict on collections."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score as agreement

import sineless
from benchmarks.collection_data import ONE_GROUP, planted_groups
from sineless.data.generators import cylinder_bell_funnel
from sineless.kernels.parallel import limit_threads
from sineless.significance import gaps, valleys
from sineless.significance.splits import SplitTest


def naive_depths(crossing, mutual, margin):
    heights = np.sqrt(crossing) / max(mutual, 0.5)
    return [
        min(heights[: cut + 1].max(), heights[cut:].max()) - margin * height
        for cut, height in enumerate(heights)
    ]


def assert_consistent(found):
    verdict, clusters = found.verdict, found.clusters
    assert verdict.meaningful == any(one.meaningful for one in clusters)
    for one in (verdict, *clusters):
        assert one.meaningful == (one.p_value <= 0.05) and one.p_value >= verdict.p_value
    for one in clusters:
        assert one.same_as is None or (one.same_as < one.id and not one.meaningful)


@pytest.mark.parametrize("length", [3, 6, 13])
def test_valleys_on_a_line_are_those_of_its_mutual_neighbours(length, rng):
    points = np.sort(rng.random(40))
    listed = abs(points[:, None] - points).argsort(axis=1).argsort(axis=1) <= length
    linked = np.triu(listed & listed.T, 1)
    crossing = np.array([linked[: cut + 1, cut + 1 :].sum() for cut in range(40)])
    mutual = 2 * linked.sum() / (40 * length)
    expected = naive_depths(crossing, mutual, 1.1)
    np.testing.assert_allclose(valleys._depths(crossing, mutual, 1.1), expected)
    deepest = valleys._on_lines(points[None], np.array([length]), np.array([1.1]))
    assert deepest == pytest.approx(max(expected))


def test_the_sweep_takes_the_object_most_tied_to_those_passed(rng):
    weights, side = rng.random((25, 25)), rng.random(25) < 0.6
    weights += weights.T
    graph = valleys.Graph(weights, weights.sum(axis=1), np.empty((0, 3), dtype=np.int64))
    waiting, expected = side.copy(), []
    while waiting.any():
        pull = weights[:, ~waiting].sum(axis=1) / weights.sum(axis=1)
        expected.append(np.where(waiting, pull, -1).argmax())
        waiting[expected[-1]] = False
    assert valleys._sweep(graph, side).tolist() == expected


def test_the_graph_links_objects_by_the_rank_of_the_farther_neighbour(rng):
    points = rng.standard_normal((60, 3))
    squares = cdist(points, points) ** 2
    adjusted = squares - 0.4 * np.sort(squares)[:, 1:6].mean(axis=1) - 1e9 * np.eye(60)
    ranks = adjusted.argsort().argsort()
    ranks = np.maximum(ranks, ranks.T)
    graph = valleys.neighbor_graph(cdist(points, points))
    np.testing.assert_allclose(graph.weights, (ranks + 3.0) ** -3 * (ranks > 0))
    assert graph.links.tolist() == [
        [i, j, ranks[i, j]] for i, j in np.argwhere(np.triu(ranks <= 28, 1))
    ]


def test_equally_near_objects_share_the_links_evenly():
    links = valleys.neighbor_graph(1 - np.eye(200)).links
    assert np.bincount(links[:, :2].ravel()).max() < 25


def test_the_depth_at_a_border_counts_the_links_across_each_cut(rng):
    points, places = rng.standard_normal((50, 2)), rng.permutation(50)
    links, lengths = valleys.neighbor_graph(cdist(points, points)).links, np.array([6, 9, 13])
    expected = []
    for length in lengths:
        ends = np.sort(places[links[links[:, 2] <= length, :2]])
        crossing = [np.sum((ends[:, 0] <= cut) & (ends[:, 1] > cut)) for cut in range(50)]
        degrees = np.bincount(ends.ravel(), minlength=50)[max(20 - 2 * length, 0) : 20 + 2 * length]
        expected.append(max(naive_depths(crossing, degrees.mean() / length, 1.1)[15:24]))
    found = valleys._at_border(links, places, 20, 4, lengths, np.full(3, 1.1))
    np.testing.assert_allclose(found, expected)


def test_the_quick_checks_of_a_gap_match_their_definitions(rng):
    points, side = rng.random((30, 2)), np.arange(30) < 12
    distances = cdist(points, points)
    least = gaps._least_between(distances, np.flatnonzero(side), np.flatnonzero(~side))
    assert least == distances[:12, 12:].min()
    points[5] = points[4]
    width, step, distinct = gaps._measure(cdist(points, points), np.arange(12))
    assert (width, step, distinct) == (pdist(points[:12]).max(), linkage(points[:12])[-1, 2], 11)
    farthest = np.sort(distances)[:12, 1].max()
    assert gaps._is_closer_knit(distances, side, farthest * 1.01)
    assert not gaps._is_closer_knit(distances, side, farthest)


@pytest.mark.parametrize("count", [12, 30, 120])
def test_the_widest_gap_on_an_even_line_is_rarely_called_real(count, rng):
    by_gap, in_all = [], []
    for _ in range(150):
        points = np.sort(rng.random(count))
        side = np.arange(count) > 2 + np.diff(points)[2:-2].argmax()
        distances, labels = abs(points[:, None] - points), side.astype(np.int64)
        by_gap.append(gaps.judge_gap(distances, labels, side)[0] <= 0.05)
        in_all.append(SplitTest(distances).assess(labels, labels.max() + 1).overall.p_value <= 0.05)
    assert np.mean(by_gap) <= 0.08 and np.mean(in_all) <= 0.1


def test_distances_and_labels_are_enough_to_tell_parts_from_groups(rng):
    points = rng.standard_normal((90, 3)) + [[12, 0, 0]] * (np.arange(90) >= 60)[:, None]
    labels = np.where(np.arange(90) >= 60, 1, 2 * (points[:, 1] > 0.2))
    labels[:2] = -1, 3
    test = SplitTest(cdist(points, points)).assess(labels, labels.max() + 1)
    assert test.overall.p_value <= 0.001
    assert [(one.meaningful, one.same_as) for one in test.clusters] == [
        (True, None),
        (True, None),
        (False, 0),
        (False, None),
    ]


def test_one_group_of_any_kind_is_rarely_called_real(rng):
    found = [
        sineless.cluster(make(rng, 70, 48), **job)
        for make in ONE_GROUP.values()
        for job in ({}, {"k": 3, "algorithm": "kmeans"})
    ]
    for one in found:
        assert_consistent(one)
    assert np.mean([one.verdict.meaningful for one in found]) <= 0.05


@pytest.mark.parametrize(
    ("kind", "finding", "words"),
    [
        ("a sine at any phase", "continuum", "convenient division"),
        ("one shape plus noise", "one_shape", "set `k` to 1"),
        ("white noise", "unrelated", "no shape in common"),
    ],
)
def test_what_is_not_meaningful_is_named_and_still_divided(kind, finding, words, rng):
    found = sineless.cluster(ONE_GROUP[kind](rng, 80, 64))
    assert (found.verdict.meaningful, found.verdict.findings) == (False, [finding])
    assert words in found.verdict.explanation and len(found.clusters) > 1


@pytest.mark.parametrize(("count", "k", "noise"), [(20, 2, 0.5), (60, 3, 1), (80, 8, 0.25)])
def test_planted_groups_are_all_real(count, k, noise, rng):
    found = sineless.cluster(planted_groups(rng, count, 64, k, noise)[0], k=k)
    assert_consistent(found)
    assert all(one.meaningful for one in found.clusters)


def test_opposite_shapes_are_two_groups_though_lines_of_any_slope_are_one(rng):
    line, noise = np.linspace(-1, 1, 50), 0.1 * rng.standard_normal((80, 50))
    assert sineless.cluster(np.resize([-1, 1], (80, 1)) * line + noise).verdict.p_value <= 0.001
    assert not sineless.cluster(rng.uniform(-1, 1, (80, 1)) * line + noise).verdict.meaningful


def test_the_built_in_example_has_three_real_groups():
    found = sineless.cluster(cylinder_bell_funnel(30, np.random.default_rng(0))[0])
    assert [one.meaningful for one in found.clusters] == [True] * 3


def test_a_given_k_keeps_its_clusters_and_marks_those_that_are_one(rng):
    series, groups = planted_groups(rng, 90, 64, 2, 0.5)
    found = sineless.cluster(series, k=4, algorithm="kmeans")
    assert_consistent(found)
    joined = np.array([one.id if one.same_as is None else one.same_as for one in found.clusters])
    assert len(joined) == 4 and agreement(groups, joined[found.labels]) == 1
    assert "2 real groups, not 4" in found.verdict.explanation


def test_with_k_left_out_only_real_clusters_come_back():
    points, moons = make_moons(400, noise=0.05, random_state=0)
    data = {"points": np.tile(points, 6).tolist()}  # so wide that the graph divides them
    assert len(sineless.cluster(data, verdict=False).clusters) > 2
    found = sineless.cluster(data)
    assert_consistent(found)
    assert agreement(moons, found.labels) == 1 and all(one.meaningful for one in found.clusters)
    assert found.parameters.algorithm.k == found.k_candidates[0].k == 2


@pytest.mark.parametrize("algorithm", ["dbscan", "snn"])
def test_density_finds_real_moons_and_nothing_in_even_or_gaussian_points(algorithm, rng):
    clouds = make_moons(300, noise=0.05, random_state=1)[0], rng.random((300, 2))
    verdicts = [
        sineless.cluster({"points": points.tolist()}, algorithm=algorithm).verdict.meaningful
        for points in (*clouds, rng.standard_normal((300, 2)))
    ]
    assert verdicts == [True, False, False]


def test_copies_of_templates_are_groups_but_repeated_records_are_not(rng):
    found = sineless.cluster(np.tile(rng.standard_normal((3, 40)), (20, 1)))
    assert [one.meaningful for one in found.clusters] == [True] * 3
    assert not sineless.cluster(np.tile(rng.standard_normal((24, 40)), (6, 1))).verdict.meaningful


@pytest.mark.parametrize(("length", "is_real"), [(24, True), (25, False)])
def test_days_are_a_collection_and_windows_out_of_step_are_not(length, is_real, rng):
    hours, is_weekend = np.arange(24), np.arange(140) % 7 >= 5
    days = np.exp(-(((hours - 11 - 3 * is_weekend[:, None]) / 4) ** 2))
    series = days.ravel() + 0.05 * rng.standard_normal(days.size)
    found = sineless.cluster(series, windows={"mode": "sliding", "length": length, "step": length})
    assert_consistent(found)
    assert found.verdict.meaningful is is_real
    assert not is_real or (
        agreement(is_weekend, found.members["cluster"]) == 1 and found.verdict.p_value <= 0.001
    )


def test_the_verdict_does_not_depend_on_the_threads(rng):
    series = planted_groups(rng, 60, 64, 3, 1)[0]
    with limit_threads(lambda: 1):
        alone = sineless.cluster(series)
    with limit_threads(lambda: 4):
        assert sineless.cluster(series).verdict == alone.verdict
