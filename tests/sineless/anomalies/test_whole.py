"""Ranking the unusual series of a collection, by itself or against stored clusters."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

import sineless
from sineless.anomalies.whole import method
from sineless.anomalies.whole.neighborhood import Judged, Neighborhood
from sineless.anomalies.whole.verdict import own_p_values
from sineless.errors import InvalidError

TIME = np.linspace(0, 1, 64)
WAVE, PEAK = np.sin(4 * np.pi * TIME), 3 * np.exp(-(((TIME - 0.3) / 0.1) ** 2))
RAMP = 3 * TIME


def noisy(rng, shape, count, noise=0.1):
    return shape + noise * rng.standard_normal((count, len(shape)))


def two_groups(rng, count=80):
    return np.vstack([noisy(rng, WAVE, count // 2), noisy(rng, PEAK, count // 2)])


def shops(rng, count=150):
    return (5 + two_groups(rng, count)) * rng.lognormal(3, 1.5, (count, 1))


def opened_late(rng, rows):
    firsts = rng.integers(36, size=(len(rows), 1)) * rng.integers(2, size=(len(rows), 1))
    return np.where(np.arange(64) < firsts, np.nan, rows)


def ragged(rng, count):
    lengths = rng.integers(50, 80, count)
    return [noisy(rng, np.sin(np.linspace(0, 9, length)), 1)[0] for length in lengths]


def meaningful(result):
    return sorted(int(one.series) for one in result.anomalies if one.meaningful)


ODDITIES = {
    "shape": lambda rng, row: noisy(rng, np.sign(np.sin(20 * TIME)), 1)[0],
    "level": lambda rng, row: row + 3,
    "size": lambda rng, row: 3 * row,
    "noise": lambda rng, row: noisy(rng, row, 1, 0.6)[0],
    "spike": lambda rng, row: row + 3 * (np.arange(64) == 20),
    "dropout": lambda rng, row: np.where(abs(TIME - 0.62) < 0.05, 0, row),
    "timing": lambda rng, row: np.roll(row, 6),
    "dead": lambda rng, row: np.zeros(64),
}


@pytest.mark.parametrize("times", [1, 3])
@pytest.mark.parametrize("oddity", ODDITIES)
def test_odd_series_come_first_even_with_twins(rng, oddity, times):
    rows = two_groups(rng)
    rows[:times] = ODDITIES[oddity](rng, rows[0])
    result = sineless.anomalies(rows)
    assert meaningful(result) == list(range(times))
    scores, p_values = np.array([(one.score, one.p_value) for one in result.anomalies]).T
    assert len(scores) == 80
    assert (np.diff(scores) <= 0).all()
    assert (np.diff(p_values) >= 0).all()


def test_what_was_expected_is_in_the_users_units(rng):
    rows = 1000 + 50 * two_groups(rng)
    rows[3] += 200
    first = sineless.anomalies(rows).anomalies[0]
    assert (first.series, first.start, first.length, first.difference) == ("3", 0, 64, "higher")
    assert (first.value, first.expected_value) == pytest.approx((1200, 1000), abs=5)
    assert first.traces[0].observed == pytest.approx(rows[3])
    assert first.traces[0].expected == pytest.approx(1000 + 50 * WAVE, abs=10)


@pytest.mark.parametrize("unit", [1e-200, 1e90])
def test_units_do_not_matter(rng, unit):
    rows = two_groups(rng)
    plain, scaled = (sineless.anomalies(one, count=5).anomalies for one in (rows, rows * unit))
    assert [one.score for one in scaled] == pytest.approx([one.score for one in plain], rel=1e-3)


def test_the_odd_channel_is_named(rng):
    block = np.stack([1e4 * two_groups(rng), noisy(rng, RAMP, 80) / 1e3, np.ones((80, 64))], axis=1)
    block[7, 1] = block[7, 1, ::-1]
    result = sineless.anomalies(block)
    assert (meaningful(result), result.anomalies[0].channels) == ([7], [1])


def test_each_group_has_its_own_spread_and_a_small_one_is_ordinary(rng):
    rows = np.vstack([noisy(rng, WAVE, 90, 0.03), noisy(rng, PEAK, 50, 0.7), noisy(rng, RAMP, 8)])
    assert meaningful(sineless.anomalies(rows)) == []
    rows[0] += 0.3 * np.sin(30 * TIME)  # far less than the loose group's noise
    assert meaningful(sineless.anomalies(rows)) == [0]


def test_among_shops_of_any_size_the_shape_counts(rng):
    rows = shops(rng)
    rows[4], rows[9] = rows[4, ::-1], 0
    result = sineless.anomalies(rows)
    assert meaningful(result) == [4, 9]
    reversed_one = next(one for one in result.anomalies if one.series == "4")
    assert np.mean(reversed_one.traces[0].expected) == pytest.approx(rows[4].mean(), rel=0.1)


ORDINARY = {
    "noise": lambda rng: rng.standard_normal((60, 40)),
    "walks": lambda rng: rng.standard_normal((60, 40)).cumsum(axis=1),
    "groups": two_groups,
    "shops": shops,
    "opened late": lambda rng: opened_late(rng, 5 + two_groups(rng)),
    "ragged": lambda rng: ragged(rng, 60),
    "one is a step short": lambda rng: [*two_groups(rng), noisy(rng, WAVE, 1)[0, :-1]],
    "one value is repeated": lambda rng: [
        *two_groups(rng),
        noisy(rng, WAVE, 1)[0, [0, 0, *range(2, 64)]],
    ],
    "counts": lambda rng: rng.poisson(rng.lognormal(-0.5, 1, (100, 1)), (100, 40)),
    "counters": lambda rng: rng.poisson(rng.lognormal(-0.5, 1, (100, 1)), (100, 40)).cumsum(axis=1),
    "copies": lambda rng: np.tile(WAVE, (20, 1)),
    "flat": lambda rng: np.ones((20, 10)),
    "points": lambda rng: {"points": rng.standard_normal((200, 2))},
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_nothing_is_unusual_among_ordinary_series(rng, kind):
    verdicts = [sineless.anomalies(ORDINARY[kind](rng), count=1).verdict for _ in range(20)]
    assert sum(one.meaningful for one in verdicts) <= 1


def test_ragged_series_keep_their_own_lengths(rng):
    series = ragged(rng, 40)
    series[5] = -series[5]
    result = sineless.anomalies(series)
    assert (meaningful(result), result.anomalies[0].length) == ([5], len(series[5]))


def test_dated_series_are_compared_on_the_dates_that_they_have(rng):
    rows = opened_late(rng, 5 + two_groups(rng))
    rows[2] = np.where(np.arange(64) < 20, np.nan, 10 - noisy(rng, 5 + WAVE, 1)[0])
    series, steps = np.nonzero(~np.isnan(rows))
    dates = np.datetime64("2024-01-01") + steps
    frame = pl.DataFrame({"shop": series.astype(str), "date": dates, "sales": rows[series, steps]})
    result = sineless.anomalies(frame)
    assert (meaningful(result), result.parameters.align) == ([2], "dates")
    assert result.anomalies[0].start_time.startswith("2024-01-21")


def test_points_are_judged_by_their_own_group_in_any_units(rng):
    points = np.vstack([rng.normal(0, 0.1, (200, 2)), rng.normal(10, 2, (100, 2)), [[3, 0]]])
    result = sineless.anomalies({"points": points * [1, 1e6]})
    assert meaningful(result) == [300]
    assert result.anomalies[0].traces[0].expected[0] == pytest.approx(0, abs=0.3)


def test_dozens_of_odd_series_do_not_hide_each_other_among_many(rng):
    rows = two_groups(rng, 2000)
    rows[:60] += 3 * np.eye(60, 64)
    assert meaningful(sineless.anomalies(rows, count=100)) == list(range(60))


def test_a_far_point_is_meaningful_in_a_normal_cloud(rng):
    for _ in range(10):
        points = np.vstack([rng.standard_normal((200, 2)), [19, 1]])
        assert 200 in meaningful(sineless.anomalies({"points": points}))


def test_a_view_with_a_heavy_tail_does_not_hide_what_another_shows(rng):
    views = np.column_stack([rng.exponential(2, 300), rng.standard_normal(300).clip(0)])
    scores, none = np.arange(300.0)[::-1], np.empty(0)
    verdicts = []
    for first in ([12, 0], [0, 12]):
        views[0] = first
        verdicts.append(own_p_values(Judged(scores, views, none, none))[0] <= 0.05)
    assert verdicts == [False, True]


def test_an_ordinary_series_is_not_said_to_differ(rng):
    rows = two_groups(rng)
    rows[0] *= -1
    first, *_, last = sineless.anomalies(rows).anomalies
    assert "than expected" in first.description
    assert last.description == "much as expected"


def test_a_few_series_are_ranked_without_a_verdict(rng):
    result = sineless.anomalies(np.vstack([noisy(rng, WAVE, 3), noisy(rng, PEAK, 1)]))
    assert result.anomalies[0].series == "3"
    assert (result.verdict.meaningful, result.anomalies[0].p_value) == (None, None)


def test_many_series_are_compared_with_a_sample_in_linear_memory(rng, monkeypatch):
    monkeypatch.setattr(method, "_MOST_ORDINARY", 200)
    rows = two_groups(rng, 8000)
    rows[[5, 7000]] *= -1
    sineless.anomalies(rows[:300], count=1)  # so that compiling is not counted
    tracemalloc.start()
    result = sineless.anomalies(rows, count=20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert meaningful(result) == [5, 7000]
    assert any("sample of 200" in note for note in result.notes)
    assert peak < 15 * rows.nbytes  # all pairs would take 125 times


def test_neighbours_are_the_nearest(rng):
    rows, others = rng.standard_normal((60, 30)), rng.standard_normal((9, 30))
    found = Neighborhood(rows, np.full(60, 60))
    assert (found.own == cdist(rows, rows).argsort(axis=1)[:, 1:8]).all()
    assert (found.of(others) == cdist(others, rows).argsort(axis=1)[:, :7]).all()


@pytest.mark.parametrize(
    ("data", "options", "field"),
    [
        (np.eye(9), {"mode": "whole", "length": 4}, "length"),
        (WAVE, {"mode": "whole"}, "data"),
        ({"distances": 1 - np.eye(9)}, {}, "data"),
        (np.eye(9), {"align": "dates"}, "align"),
    ],
)
def test_what_cannot_work_is_refused(data, options, field):
    with pytest.raises(InvalidError, match=f"^{field}: "):
        sineless.anomalies(data, **options)


def stored(rows, **options):
    return sineless.cluster(rows, **{"k": 2, "algorithm": "kmeans", "verdict": False} | options)


def test_one_new_series_has_a_calibrated_p_value(rng):
    p_values = []
    for _ in range(15):
        model = stored(two_groups(rng))
        p_values += [model.anomalies(one[None]).verdict.p_value for one in two_groups(rng, 10)]
    assert np.mean(np.array(p_values) <= 0.05) <= 0.08
    assert np.mean(np.array(p_values) <= 0.3) == pytest.approx(0.3, abs=0.12)


@pytest.mark.parametrize("oddity", ODDITIES)
def test_new_copies_of_an_oddity_do_not_hide_each_other(rng, oddity):
    model, new = stored(two_groups(rng)), two_groups(rng, 120)
    new[:100] = ODDITIES[oddity](rng, new[0])
    assert meaningful(model.anomalies(new[:1])) == [0]
    assert meaningful(model.anomalies(new)) == list(range(100))


def test_a_stored_model_is_measured_once(rng, monkeypatch):
    model, new = stored(two_groups(rng)), two_groups(rng, 2)
    first = model.anomalies(new).anomalies
    monkeypatch.delattr(method, "_ordinary")
    assert model.anomalies(new).anomalies == first


def test_a_small_stored_cluster_is_normal_and_stored_noise_is_not(rng):
    strays = [ODDITIES["shape"](rng, None), -PEAK]
    rows = np.vstack([two_groups(rng), noisy(rng, RAMP, 3), strays])
    model = sineless.cluster(rows, algorithm={"name": "dbscan", "radius": 3, "min_points": 3})
    assert (model.labels[-5:] >= 0).tolist() == [True, True, True, False, False]
    assert meaningful(model.anomalies(np.vstack([noisy(rng, RAMP, 2), strays]))) == [2, 3]


def test_a_stray_in_a_stored_cluster_does_not_excuse_its_like(rng):
    rows = two_groups(rng)
    rows[0] += 3
    assert meaningful(stored(rows).anomalies()) == [0]


def test_a_large_model_is_sampled_with_all_its_clusters(rng):
    rows = np.vstack([noisy(rng, WAVE, 4000), noisy(rng, PEAK, 5)])
    algorithm = {"name": "kmeans", "init": [WAVE.tolist(), PEAK.tolist()]}
    model = stored(rows, algorithm=algorithm, normalization="none")
    assert [one.size for one in model.clusters] == [4000, 5]
    result = model.anomalies(np.vstack([noisy(rng, PEAK, 1), noisy(rng, RAMP, 1)]))
    assert meaningful(result) == [1]
    assert any("sample" in note for note in result.notes)


def test_new_series_are_prepared_as_the_clustered_ones_were(rng):
    model = stored(np.exp(two_groups(rng)), transform="log")
    new = np.exp(np.vstack([two_groups(rng, 6), -PEAK]))
    result = model.anomalies(new, transform="log")
    assert (meaningful(result), result.parameters.transform) == ([6], "log")
    assert result.anomalies[0].traces[0].observed == pytest.approx(-PEAK)
    for field, value in {"transform": "none", "fill": "zero", "since": 3, "length": 9}.items():
        with pytest.raises(InvalidError, match=f"^{field}: "):
            model.anomalies(new, **{field: value})


def test_new_points_are_judged_against_stored_ones(rng):
    model = stored({"points": np.vstack([rng.normal(0, 1, (60, 2)), rng.normal(20, 1, (60, 2))])})
    assert meaningful(model.anomalies({"points": [[0.3, 0], [20, 19.5], [10, 10]]})) == [2]
