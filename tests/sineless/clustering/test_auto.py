import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import sineless
from benchmarks.collection_accuracy import is_right
from benchmarks.collection_data import ONE_GROUP, planted_groups
from sineless.clustering import auto, confidence, graph, voting
from sineless.data.generators import cylinder_bell_funnel
from sineless.distances.denoising import Denoiser
from sineless.distances.filters import responses
from sineless.significance.bisection import evident_groups


def ari(labels, result):
    return adjusted_rand_score(labels, result.labels)


def peaks(rng, count, times, length, noise=0.08):
    labels = np.arange(count) % len(times)
    offsets = np.arange(length) - np.array(times)[labels, None]
    shapes = np.exp(-0.5 * (offsets / (length / 20)) ** 2)
    return shapes + noise * rng.standard_normal(shapes.shape), labels


def textures(rng, count):
    labels = np.arange(count) % 2
    return np.array(
        [lfilter([1], [1, -0.7 * one], rng.standard_normal(200)) for one in labels]
    ), labels


def assert_ranked(result):
    candidates = result.k_candidates
    assert candidates[0].k == len(result.clusters) == result.parameters.algorithm.k
    assert candidates[0].meaningful == result.verdict.meaningful
    assert [one.score for one in candidates] == sorted(
        (one.score for one in candidates), reverse=True
    )
    assert len({one.k for one in candidates}) == len(candidates) > 3


@pytest.mark.parametrize("asked", [{}, {"k": 3}, {"verdict": False}])
@pytest.mark.parametrize(
    ("count", "times", "length"), [(45, (7, 13, 19), 24), (240, (30, 42, 90), 128)]
)
def test_timing_counts_where_it_parts_groups(count, times, length, asked, rng):
    rows, labels = peaks(rng, count, times, length)
    assert ari(labels, sineless.cluster(rows, **asked)) == 1


def test_shapes_at_any_shift_are_not_parted_by_their_timing(rng):
    rows, labels = planted_groups(rng, 150, 128, 3, 0.2)
    rows = np.array([np.roll(one, rng.integers(-12, 13)) for one in rows])
    assert ari(labels, sineless.cluster(rows)) == 1


def test_groups_that_differ_only_in_texture(rng):
    rows, labels = textures(rng, 120)
    assert ari(labels, sineless.cluster(rows)) > 0.95


@pytest.mark.xfail(strict=True, reason="A valley that only the filters see has to be beyond doubt.")
def test_groups_that_differ_only_in_texture_are_real(rng):
    assert sineless.cluster(textures(rng, 120)[0]).verdict.meaningful


@pytest.mark.parametrize("make", [textures, lambda rng, count: peaks(rng, count, (30, 38, 46), 96)])
def test_other_series_are_placed_by_what_parts_the_clusters(make, rng, monkeypatch):
    rows, labels = make(rng, 300)
    assert ari(labels[120:], sineless.cluster(rows[:120]).assign(rows[120:])) > 0.9
    monkeypatch.setattr(auto, "_SAMPLE", 120)
    assert ari(labels, sineless.cluster(rows)) > 0.9


@pytest.mark.parametrize(("count", "k", "noise"), [(60, 3, 0.25), (200, 2, 1.5), (125, 25, 0.1)])
def test_the_number_of_planted_groups_is_found(count, k, noise, rng):
    rows, labels = planted_groups(rng, count, 64, k, noise)
    result = sineless.cluster(rows)
    assert len(result.clusters) == k and ari(labels, result) > 0.95
    assert_ranked(result)


def test_the_test_of_splits_merges_what_is_cut_too_finely(rng):
    rows, labels = cylinder_bell_funnel(200, rng)
    result = sineless.cluster(rows)
    assert len(result.clusters) == 3 and ari(labels, result) > 0.95
    assert_ranked(result)
    assert not any(one.meaningful for one in result.k_candidates if one.k > 3)


@pytest.mark.parametrize("algorithm", ["auto", "kmeans", "hierarchical"])
def test_coarser_divisions_are_real_and_finer_ones_are_not(algorithm, rng):
    result = sineless.cluster(planted_groups(rng, 120, 64, 4, 0.4)[0], algorithm=algorithm)
    assert_ranked(result)
    assert sorted(one.k for one in result.k_candidates if one.meaningful) == [2, 3, 4]


def test_one_group_has_its_divisions_ranked_too(rng):
    result = sineless.cluster(ONE_GROUP["random walks"](rng, 100, 64))
    assert result.verdict.meaningful is False
    assert_ranked(result)


def test_a_close_choice_is_told_and_a_clear_one_is_not(rng):
    def is_told(rows):
        result = sineless.cluster(rows, verdict=False)
        first, second = result.k_candidates[:2]
        told = any(f"close: {second.k} clusters" in note for note in result.notes)
        assert told == (first.score - second.score < 0.01)
        return told

    assert not is_told(planted_groups(rng, 90, 64, 3, 0.3)[0])
    assert any(is_told(ONE_GROUP["a peak at any time"](rng, 150, 48)) for _ in range(5))


def voices(rng):
    """Four speakers: their shapes overlap, and their channels' levels do not."""
    rows, labels = planted_groups(rng, 120, 16, 4, 1.3)
    return rows[:, None] * [[1], [-1], [1]] + 6 * rng.standard_normal((4, 3, 1))[labels], labels


def test_levels_that_sharpen_the_shapes_are_kept(rng):
    rows, labels = voices(rng)
    result = sineless.cluster(rows)
    assert result.parameters.normalization == "none" and "normalization" in result.chosen
    assert ari(labels, result) > 0.95
    assert sineless.cluster(rows, normalization="z").parameters.normalization == "z"


@pytest.mark.parametrize("algorithm", ["auto", "kmeans"])
def test_sizes_that_cut_across_the_shapes_are_only_told(algorithm, rng):
    rows, labels = planted_groups(rng, 90, 64, 3, 0.3)
    result = sineless.cluster(
        rows * np.where(np.arange(90) < 45, 1, 50)[:, None], algorithm=algorithm
    )
    assert ari(labels, result) == 1
    assert any("level or size" in note and "'none'" in note for note in result.notes)


def test_levels_of_any_height_are_not_mentioned(rng):
    rows, labels = planted_groups(rng, 90, 64, 3, 0.3)
    result = sineless.cluster(rows * rng.lognormal(0, 1, (90, 1)) + rng.normal(0, 9, (90, 1)))
    assert ari(labels, result) == 1 and not any("level" in note for note in result.notes)


@pytest.mark.parametrize("algorithm", ["auto", "kmeans", "hierarchical"])
def test_confidence_predicts_mistakes(algorithm, rng):
    rows, labels = planted_groups(rng, 300, 64, 3, 2.3)
    result = sineless.cluster(rows, k=3, algorithm=algorithm, verdict=False)
    sure, second = (np.asarray(result.members[name]) for name in ("confidence", "runner_up"))
    right = is_right(labels, result.labels)
    assert sure.min() >= 0 and sure.max() <= 1 and (second != result.labels).all()
    assert roc_auc_score(right, sure) > 0.75
    assert is_right(labels, np.where(right, result.labels, second))[~right].mean() > 0.6


def test_an_outlier_is_not_sure_of_its_cluster(rng):
    rows = np.vstack([planted_groups(rng, 60, 64, 3, 0.3)[0], 100 * rng.standard_normal(64)])
    result = sineless.cluster(rows, normalization="none")
    assert result.labels[-1] < 0 or result.members["confidence"][-1] < 0.1


@pytest.mark.parametrize("asked", [{}, {"k": 4}])
def test_small_groups_are_not_lost_to_a_large_one(asked, rng):
    labels = np.repeat(range(4), [600, 300, 40, 12])
    rows = planted_groups(rng, 4, 24, 4, 0)[0][labels] + 0.3 * rng.standard_normal((952, 24))
    assert ari(labels, sineless.cluster(rows, **asked)) > 0.99


@pytest.mark.parametrize("k", [4, 6, 15])
def test_groups_of_exact_copies_stay_apart(k, rng):
    rows, labels = (one.repeat(20, axis=0) for one in planted_groups(rng, k, 48, k, 0))
    assert ari(labels, sineless.cluster(rows)) == 1


def test_series_that_a_view_cannot_tell_apart_are_no_copies():
    assert len(sineless.cluster(np.eye(5).repeat(6, axis=1), k=5).clusters) == 5
    steps, labels = np.arange(1024), np.arange(40) % 2
    rows = np.sin(steps / 100) + np.sin(2 * np.pi * steps / (4 + 4 * labels[:, None]))
    assert ari(labels, sineless.cluster(rows, k=2)) == 1


def test_members_of_clear_groups_are_sure(rng):
    result = sineless.cluster(planted_groups(rng, 60, 64, 3, 0.3)[0])
    assert np.min(np.asarray(result.members["confidence"])) > 0.9


def test_evident_groups_are_found_and_a_continuum_is_left_whole(rng):
    labels = np.repeat([0, 1, 2], [100, 40, 12])
    points = rng.standard_normal((152, 2)) + 20 * np.eye(3)[labels, :2]
    assert adjusted_rand_score(labels, evident_groups(cdist(points, points))) == 1
    line = rng.random((300, 1))
    assert not evident_groups(cdist(line, line)).any()


def test_the_score_of_unlinked_equal_groups_is_a_root_of_their_number():
    labels = np.arange(64) % 8
    links = 1.0 * (labels == labels[:, None])
    assert graph.score(links / links.sum(), labels) == pytest.approx(8 ** (1 / 6))
    assert graph.score(np.full((64, 64), 64.0**-2), labels) == pytest.approx(0)


def test_the_tally_matches_its_definition(rng):
    votes, weights, barred = (
        rng.integers(4, size=(40, 6)),
        rng.random((40, 6)),
        rng.integers(4, size=40),
    )
    totals = (np.eye(4)[votes] * weights[..., None]).sum(axis=1) * (1 - np.eye(4)[barred])
    winners, most = voting.tally(votes, weights, barred)
    assert winners.tolist() == totals.argmax(axis=1).tolist()
    np.testing.assert_allclose(most, totals.max(axis=1))


def test_margins_match_their_definition(rng):
    distances, labels = rng.random((30, 12)), np.arange(30) % 3
    nearest, margins, rivals = confidence._two_nearest(
        distances, labels[:12], labels, np.arange(12)
    )
    is_own = labels[:, None] == labels[:12]
    own = np.where(is_own & ~np.eye(30, 12, dtype=bool), distances, np.inf)
    other = np.where(is_own, np.inf, distances)
    np.testing.assert_allclose(nearest, own.min(axis=1))
    np.testing.assert_allclose(margins, other.min(axis=1) - own.min(axis=1))
    assert rivals.tolist() == labels[other.argmin(axis=1)].tolist()


def test_a_series_responds_the_same_alone_and_at_another_level(rng):
    series = rng.standard_normal((300, 2, 70))
    alone = responses(series[-1:] + 5, sees_level=False)
    np.testing.assert_allclose(responses(series, sees_level=False)[-1:], alone, atol=1e-4)
    assert not np.allclose(responses(series[-1:] + 5, True), responses(series[-1:], True), atol=1)


def test_the_filter_removes_white_noise_and_keeps_the_shapes(rng):
    shapes = planted_groups(rng, 100, 64, 4, 0)[0][:, None]
    noisy = shapes + rng.standard_normal(shapes.shape)
    denoised = Denoiser(noisy)
    assert denoised.noise_share == pytest.approx(0.5, abs=0.1)
    assert np.square(denoised(noisy) - shapes).mean() < 0.2
    np.testing.assert_allclose(Denoiser(shapes)(shapes), shapes, atol=0.05)


def test_other_divisions_reach_beyond_the_sample_that_chose_k(rng):
    rows, labels = planted_groups(rng, 1500, 32, 4, 0.3)
    result = sineless.cluster(rows, algorithm="kmeans", verdict=False)
    assert ari(labels, result) == 1
    assert len(set(zip(labels, result.labels_for(3), strict=True))) == 4  # no group is parted
    assert len(set(result.labels_for(3))) == 3
