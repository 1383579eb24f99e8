"""The rule for -1."""

import numpy as np
import pytest

import sineless
from sineless.assignment.limits import calibrate
from sineless.assignment.rhythm import slow_shares
from sineless.data.generators import cylinder_bell_funnel
from sineless.data.windows import windows_of_rows

METHODS = [
    {},
    {"algorithm": "kshape"},
    {"algorithm": "hierarchical", "distance": "dtw"},
    *({"algorithm": "kmedoids", "distance": one} for one in ("dtw", "msm", "chebyshev", "cosine")),
    *({"algorithm": "kmeans", "distance": one} for one in ("euclidean", "mahalanobis")),
]
STEPS = np.linspace(0, 1, 40)
TEMPLATES = np.array([np.sin(9 * STEPS**2), STEPS * (STEPS < 0.8), np.sign(np.sin(11 * STEPS))])


def chi(rng, count):
    return np.sqrt(rng.chisquare(8, count))


@pytest.mark.parametrize("each", [3, 10, 300])
def test_about_one_in_a_hundred_is_refused_however_few_the_members(rng, each):
    labels = np.repeat(np.arange(3), each)
    limits = np.array([calibrate(chi(rng, 3 * each), labels, 3).newcomers for _ in range(200)])
    assert 0.002 < np.mean(chi(rng, 2000) > limits.reshape(-1, 1)) < 0.02


def test_odd_members_and_copies_leave_the_limit_alone(rng):
    distances, labels = chi(rng, 200), np.zeros(200, np.int64)
    limit = calibrate(distances, labels, 1).newcomers
    distances[:5], distances[5:50] = 1000, 0
    assert calibrate(distances, labels, 1).newcomers == pytest.approx(limit, rel=0.2)


def test_each_cluster_has_its_own_scale_and_a_lone_member_borrows_one(rng):
    distances = np.concatenate([chi(rng, 100), 100 * chi(rng, 20), [0]])
    tight, loose, lone = calibrate(distances, np.repeat([0, 1, 2], [100, 20, 1]), 3).newcomers
    assert 70 < loose / tight < 140 and tight <= lone < 3 * tight


def test_rhythm_minds_speed_but_no_shift_or_size():
    steps = np.arange(128) * 2 * np.pi / 128
    waves = np.array([np.sin(4 * steps), 9 * np.cos(4 * steps) + 5, np.sin(16 * steps)])
    slow, moved, fast = slow_shares(windows_of_rows(waves[:, None], "none"))
    assert moved == pytest.approx(slow) and np.abs(fast - slow).max() > 0.7


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_fast_waves_stay_out_and_fresh_members_get_in(rng, method):
    model = sineless.cluster(cylinder_bell_funnel(20, rng)[0], k=3, verdict=False, **method)
    waves = np.sin(2 * np.pi * np.arange(128) / np.geomspace(2.5, 20, 20)[:, None] + 1)
    refused = model.assign(waves)
    assert (refused.labels == -1).all() and (refused.members["distance"] > 0).all()
    assert np.mean(model.assign(cylinder_bell_funnel(100, rng)[0]).labels >= 0) > 0.93
    assert (model.assign(waves, reject=False).labels >= 0).all()


@pytest.mark.parametrize("method", METHODS, ids=str)
@pytest.mark.parametrize("copies", [1, 3])
def test_templates_take_their_noisy_copies_and_nothing_else(rng, method, copies):
    model = sineless.cluster(np.tile(TEMPLATES, (copies, 1)), k=3, verdict=False, **method)
    noisy = np.tile(TEMPLATES, (5, 1)) + rng.normal(0, 0.02, (15, 40))
    assert model.assign(noisy).labels.tolist() == model.labels[:3].tolist() * 5
    unrelated = np.vstack([rng.standard_normal((20, 40)), -TEMPLATES[1]])
    assert (model.assign(unrelated).labels == -1).all()


@pytest.mark.parametrize(
    "method",
    [
        {"algorithm": "dbscan"},
        {"algorithm": "snn"},
        {"algorithm": "kmeans", "k": 1},
        {"algorithm": "kmeans", "k": 2},
        {"algorithm": "hierarchical", "k": 2},
        {"algorithm": "kmeans", "k": 3, "distance": "mahalanobis"},
    ],
    ids=str,
)
def test_walks_stay_out_however_the_templates_were_grouped(rng, method):
    model = sineless.cluster(TEMPLATES, verdict=False, **method)
    noisy = np.tile(TEMPLATES, (5, 1)) + rng.normal(0, 0.02, (15, 40))
    assert model.assign(noisy).labels.tolist() == model.labels.tolist() * 5
    assert np.mean(model.assign(rng.standard_normal((200, 40)).cumsum(axis=1)).labels >= 0) < 0.03


def test_a_handful_of_one_noisy_shape_shows_a_spread(rng):
    old, new = np.split(TEMPLATES[0] + rng.normal(0, 0.4, (103, 40)), [3])
    model = sineless.cluster(old, k=1, algorithm="kmeans", verdict=False)
    assert np.mean(model.assign(new).labels >= 0) > 0.9


@pytest.mark.parametrize("algorithm", ["kmeans", "hierarchical"])
def test_an_outlier_among_the_members_lets_no_other_in(rng, algorithm):
    rows = np.tile(TEMPLATES, (40, 1)) + rng.normal(0, 0.05, (120, 40))
    rows[0, 10:15] += 2
    model = sineless.cluster(rows, k=3, algorithm=algorithm, verdict=False)
    assert model.assign(rows).labels.tolist() == [-1, *model.labels[1:]]


@pytest.mark.parametrize("algorithm", ["kmeans", "hierarchical"])
def test_points_at_the_thin_edge_of_a_cluster_belong_to_it(rng, algorithm):
    old, new = rng.standard_normal((2, 1000, 2)) + 20 * (np.arange(1000) % 2)[:, None]
    model = sineless.cluster(old, k=2, algorithm=algorithm, verdict=False)
    assert np.mean(model.assign(new).labels == -1) < 0.025
    assert model.assign(np.array([[10.0, 10], [0, 8]])).labels.tolist() == [-1, -1]


def test_without_the_rule_only_what_is_flat_is_left(rng):
    points = np.vstack([rng.normal(0, 1, (60, 2)), rng.normal(20, 1, (60, 2)), [[60, 60]]])
    model = sineless.cluster(points, algorithm={"name": "dbscan", "radius": 3}, verdict=False)
    assert model.labels[-1] == -1 and model.assign(points[-1:]).labels == [-1]
    assert model.assign(points[-1:], reject=False).labels == [model.labels[60]]
    model = sineless.cluster(TEMPLATES, k=3, algorithm="kmeans", verdict=False)
    placed = model.assign(np.array([np.ones(40), -STEPS]), reject=False)
    assert placed.labels[0] == -1 < placed.labels[1]
    assert placed.members["distance"][0] == pytest.approx(np.sqrt(40))
