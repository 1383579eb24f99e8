import re

import numpy as np
import pandas as pd
import pytest

import sineless
from tests.shapes import three_families

WEEKS = pd.date_range("2023-01-02", periods=52, freq="W-MON")
KMEANS = {"algorithm": "kmeans", "verdict": False}


def bump(steps, at, width):
    return np.exp(-0.5 * ((np.arange(steps) - at) / width) ** 2)


def sales(rng):
    """Products that peak in mid-July, that rise, and that peak in mid-February."""
    rates = [15 + 90 * bump(52, 28, 1.5), np.linspace(20, 180, 52), 200 + 900 * bump(52, 6, 1.5)]
    counts = np.vstack(
        [rng.poisson(rate, (n, 52)) for rate, n in zip(rates, (14, 12, 10), strict=True)]
    )
    return pd.DataFrame(counts.T, WEEKS, [f"p{i}" for i in range(36)])


def arrays(cluster):
    return (
        np.array(one, float) for one in (cluster.profile_low, cluster.profile, cluster.profile_high)
    )


def test_dated_sales_are_told_in_calendar_words_and_their_own_units(rng):
    frame = sales(rng)
    result = sineless.cluster(frame, k=3, verdict=False)
    july, rising, february = result.clusters
    assert re.fullmatch(r"peaks in July; about 2[12](\.\d)? a week", july.description)
    assert re.fullmatch(r"rising; about (99|10\d) a week", rising.description)
    assert february.description.startswith("peaks in February")
    part = july.distinctive
    assert part.start <= 28 <= part.end < part.start + 8 and part.direction == "higher"
    assert part.start_time == WEEKS[part.start].isoformat() and part.separation == 1
    for cluster in result.clusters:
        own, (low, profile, high) = frame.T.to_numpy()[result.labels == cluster.id], arrays(cluster)
        np.testing.assert_allclose(profile, own.mean(axis=0))
        assert (((low <= own) & (own <= high)).mean(axis=0) >= 2 / 3).all()
        assert (low <= profile).all() and (profile <= high).all()
    page = result.report()
    assert july.description in page and "The profile of cluster 2" in page


def test_the_least_typical_members_are_the_farthest_even_if_a_series_was_left_out(rng):
    frame = sales(rng).astype(float)
    frame.iloc[3:, 0] = np.nan
    frame["p5"] += 40 * bump(52, 40, 2)
    result = sineless.cluster(frame, k=3, align="dates", fill="gap", verdict=False)
    assert result.labels[0] == -1 and result.clusters[0].least_typical[0].series == "p5"
    for cluster in result.clusters:
        own = result.members[result.members.cluster == cluster.id].nlargest(5, "distance")
        assert [one.series for one in cluster.least_typical] == own.series.tolist()


def test_a_profile_keeps_the_peak_that_the_center_aligns(rng):
    series = np.array([50 + 20 * bump(100, 50 + shift, 2) for shift in rng.integers(-8, 9, 30)])
    (cluster,) = sineless.cluster(series, k=1, verdict=False).clusters
    assert series.mean(axis=0).max() < 60 and 68 < max(cluster.profile) <= 70
    assert min(cluster.profile) == pytest.approx(50, abs=0.2) and cluster.distinctive is None


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"transform": "log"}, lambda rows: np.exp(np.log(rows).mean(axis=0))),
        ({"transform": "difference"}, lambda rows: np.diff(rows).mean(axis=0)),
        ({"transform": "returns"}, lambda rows: (np.diff(rows) / rows[:, :-1]).mean(axis=0)),
        ({"season": 4}, lambda rows: rows.mean(0) - np.tile(rows.reshape(-1, 4).mean(0), 6)),
        ({"normalization": "none"}, lambda rows: rows.mean(axis=0)),
    ],
)
@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_a_profile_is_of_what_was_compared_but_never_in_logarithms(rng, options, expected, unit):
    rows = unit * rng.uniform(5, 9, (10, 24))
    (cluster,) = sineless.cluster(rows, k=1, **KMEANS, **options).clusters
    np.testing.assert_allclose(cluster.profile, expected(rows), rtol=1e-7)


def test_a_profile_does_not_jump_where_a_large_member_enters_or_has_a_gap(rng):
    rows = np.linspace(1, 3, 200) * np.array([1, 2, 3, 2, 1, 50.0])[:, None]
    rows *= rng.normal(1, 0.002, rows.shape)
    rows[5, :80] = rows[5, 150] = np.nan
    (cluster,) = sineless.cluster(list(rows), k=1, align="position", verdict=False).clusters
    np.testing.assert_allclose(cluster.profile, np.linspace(1, 3, 200) * 59 / 6, rtol=0.02)


def test_the_channel_that_differs_is_named(rng):
    series = rng.normal(0, 0.05, (20, 3, 40)) + np.sin(np.arange(40) / 9) + [[0], [10], [20]]
    series[:8, 2] += 2 * bump(40, 30, 1.5)
    cluster = sineless.cluster(series, k=2, **KMEANS).clusters[1]
    assert np.shape(cluster.profile) == (3, 40) and cluster.distinctive.channel == 2
    assert re.match(r"ch\. 2: peaks \w+ step 30; averages about 20\.\d", cluster.description)


def test_kinds_of_day_are_told_by_the_clock_and_the_weekday(rng):
    hours = pd.date_range("2024-01-01", periods=24 * 56, freq="h")
    days = [bump(24, 13 if day % 7 > 4 else 7, 1) for day in range(56)]
    load = pd.Series(1 + 3 * np.concatenate(days) + rng.normal(0, 0.05, len(hours)), hours)
    windows = {"mode": "sliding", "length": "1d", "step": "1d"}
    work, rest = sineless.cluster(load, windows=windows, k=2, verdict=False).clusters
    assert work.description == "peaks at 07:00; averages about 1.3; on weekdays"
    assert rest.description == "peaks at 13:00; averages about 1.3; on weekends"
    windows["step"] = 5  # now they start at any hour
    clusters = sineless.cluster(load, windows=windows, k=3, verdict=False).clusters
    assert not any(":00" in one.description for one in clusters)


def test_a_peak_that_comes_every_year_is_named_by_its_month(rng):
    months = pd.date_range("2010-01-01", periods=72, freq="MS")
    columns = [np.cos((months.month - peak) * np.pi / 6) for peak in [7] * 6 + [1] * 5]
    frame = pd.DataFrame(np.transpose(columns) * 8 + rng.normal(12, 0.2, (72, 11)), months)
    clusters = sineless.cluster(frame, k=2, windows={"mode": "whole"}, verdict=False).clusters
    told = [one.description.split(";")[0] for one in clusters]
    assert told == ["peaks in July each year", "peaks in January each year"]


def test_a_motif_has_a_profile_of_its_own_length(rng):
    series = 100 + rng.normal(0, 0.1, 2000)
    for start in range(100, 1900, 230):
        series[start : start + 50] += 7 * bump(50, 15, 4) + 3 * bump(50, 35, 3)
    cluster = sineless.cluster(series, verdict=False).clusters[0]
    assert len(cluster.profile) == cluster.length
    assert max(cluster.profile) == pytest.approx(107, abs=0.3)
    assert f"lasts about {cluster.length} steps" in cluster.description


def test_points_are_told_by_their_coordinates(rng):
    points = np.vstack([rng.normal([0, 50], 1, (40, 2)), rng.normal([0, 90], 1, (30, 2))])
    low, high = sineless.cluster(points, k=2, **KMEANS).clusters
    assert low.profile == low.center and (high.distinctive.start, high.distinctive.end) == (1, 1)
    assert re.search(r"coordinate 1 mostly 8\d\S* to 9\d", high.description)


@pytest.mark.parametrize("seed", range(5))
def test_nothing_is_claimed_of_noise(seed):
    rows = np.random.default_rng(seed).normal(10, 1, (60, 80))
    (cluster,) = sineless.cluster(rows, k=1, verdict=False).clusters
    assert re.fullmatch(r"averages about [\d.]+", cluster.description)


@pytest.mark.parametrize("seed", range(5))
def test_members_bear_out_what_is_said_and_no_line_is_used_twice(seed):
    rows = np.random.default_rng(seed).normal(size=(150, 60)).cumsum(axis=1)
    result, checked = sineless.cluster(rows, k=12, **KMEANS), 0
    assert len({one.description for one in result.clusters}) == 12
    for cluster in result.clusters:
        own = rows[result.labels == cluster.id]
        for word, sign in (("rising", 1), ("falling", -1)):
            if word in cluster.description:
                checked += 1
                assert np.mean(sign * (own[:, -8:].mean(1) - own[:, :8].mean(1)) > 0) >= 2 / 3
        if span := re.search(r"peaks between steps (\d+) and (\d+)", cluster.description):
            tops, checked = own.argmax(axis=1), checked + 1
            assert np.mean((int(span[1]) - 4 <= tops) & (tops <= int(span[2]) + 4)) >= 0.5
    assert checked > 3


def test_clusters_that_nothing_else_tells_apart_name_a_member(rng):
    rows = three_families(rng, each=6, noise=1e-6)[0][:6]
    clusters = sineless.cluster(rows, k=6, **KMEANS).clusters
    assert len({one.description for one in clusters}) == 6


def test_a_member_of_no_cluster_has_its_distance_to_the_nearest_center(rng):
    points = np.vstack([rng.normal(0, 0.1, (20, 2)), rng.normal(5, 0.1, (20, 2)), [[9, 9]]])
    algorithm = {"name": "dbscan", "radius": 1, "min_points": 3}
    result = sineless.cluster(points, algorithm=algorithm, verdict=False)
    nearest = np.linalg.norm(points[20:40].mean(axis=0) - 9)
    for members in (result.members, result.assign(points).members):
        assert (members["cluster"][-1], members["distance"][-1]) == (-1, pytest.approx(nearest))


def test_past_the_limit_every_label_is_kept_and_only_the_largest_are_listed(rng):
    places = np.column_stack([np.arange(1300.0), np.zeros(1300)])
    points = np.vstack([places, np.add(places[:1100], [0, 0.1]), places[:5] - [0, 0.1]])
    algorithm = {"name": "dbscan", "radius": 0.3, "min_points": 1}
    result = sineless.cluster(points, algorithm=algorithm, verdict=False)
    assert (len(result.clusters), result.unlisted_clusters) == (1000, 300)
    assert len(set(result.labels)) == 1300 and result.clusters[4].size == 3
    assert sum(one.profile is not None for one in result.clusters) == 12
    assert any("1,300 clusters" in note for note in result.notes)
    again = result.assign(points)
    assert (again.labels == result.labels).all() and again.member_count == len(points)
    np.testing.assert_allclose(again.members["distance"], result.members["distance"], atol=1e-9)
    assert result.shares.shape == (len(points), 1003)
    assert "largest of 1,300 clusters" in result.report() and again.report()


def test_thousands_of_single_windows_give_a_small_result_that_rules_can_use(rng):
    algorithm = {"name": "dbscan", "radius": 0.01, "min_points": 1}
    series = pd.Series(rng.normal(size=1500), pd.date_range("2024", periods=1500, freq="h"))
    windows = {"mode": "sliding", "length": 16}
    result = sineless.cluster(series, windows=windows, algorithm=algorithm, verdict=False)
    assert (len(result.clusters), result.cluster_count) == (12, 1485)
    assert not any(rule.significant for rule in result.rules().rules) and result.report()


def test_an_occurrence_in_no_cluster_has_a_distance_too(rng):
    series = rng.normal(0, 0.05, 2400)
    for index, start in enumerate(range(100, 2300, 220)):
        second = 3 + 3 * (index == 4)
        series[start : start + 50] += 7 * bump(50, 15, 4) + second * bump(50, 35, 3)
    algorithm = {"name": "dbscan", "radius": 0.5, "min_points": 3}
    members = sineless.cluster(
        series, windows={"length": 50}, algorithm=algorithm, verdict=False
    ).members
    outside, inside = (members.filter(members["cluster"] == one)["distance"] for one in (-1, 0))
    assert len(outside) and outside.null_count() == 0 and outside.min() > inside.max()


def test_a_rhythm_is_told_at_any_phase_but_two_pulses_are_none(rng):
    def told(rows):
        noisy = rows + rng.normal(0, 0.05, (20, 72))
        return sineless.cluster(noisy, k=1, verdict=False).clusters[0].description

    steps = np.arange(72)
    waves = np.sin(steps * np.pi / 6 + rng.uniform(0, 7, (20, 1)))
    assert told(waves).startswith("repeats about every 12 steps")
    assert "repeats" not in told((abs(steps - 12) < 7) | (abs(steps - 60) < 7))
