"""Whole series are compared on the dates that they share."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as agreement

import sineless
from sineless.clustering.algorithms import ALGORITHMS
from tests.dated import WEEKS, as_long, launched, products
from tests.shapes import three_families


@pytest.fixture
def staggered(rng):
    wide, family = products(rng)
    cohort = rng.integers(4, size=len(family))
    return launched(wide, 26 * cohort), family, cohort


def test_products_group_by_season_in_either_layout(staggered):
    wide, family, _ = staggered
    found, from_long = sineless.cluster(wide), sineless.cluster(as_long(wide))
    assert agreement(family, found.labels) == 1 and found.verdict.meaningful
    assert found.parameters.align == "dates" and "align" in found.chosen
    assert found.verdict == from_long.verdict and found.notes == from_long.notes
    assert [one.center for one in found.clusters] == [one.center for one in from_long.clusters]
    assert found.members["start_time"].equals(from_long.members["start_time"])
    assert found.times[0] == "2021-01-04T00:00:00" and len(found.times) == 156


def test_stretching_can_be_asked_for(staggered):
    wide, _, cohort = staggered
    found = sineless.cluster(as_long(wide), align="stretch", verdict=False)
    assert found.parameters.align == "stretch" and "align" not in found.chosen
    assert all(len(set(cohort[found.labels == one.id])) <= 2 for one in found.clusters)
    assert (sineless.cluster(wide, align="stretch", verdict=False).labels == found.labels).all()


def test_life_cycles_are_compared_from_their_starts(rng):
    family, launch = np.arange(30) % 2, rng.integers(0, 80, 30)
    age = np.arange(156)[:, None] - launch
    sales = np.where(family, np.exp(-np.abs(age) / 8), 1 - np.exp(-np.abs(age) / 8))
    wide = launched(pd.DataFrame(sales + 0.05 * rng.standard_normal(age.shape), WEEKS), launch)
    found = sineless.cluster(wide.add_prefix("p"), align="start", verdict=False)
    assert agreement(family, found.labels) == 1
    assert (found.members["start"] == launch).all()


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_algorithm_takes_ragged_series(staggered, name):
    wide, family, _ = staggered
    k = {"k": 2} if "k" in ALGORITHMS[name].model_fields else {}
    found = sineless.cluster(wide, algorithm=name, verdict=False, **k)
    placed = found.labels >= 0
    assert placed.mean() > 0.7
    assert all(len(set(family[found.labels == one.id])) == 1 for one in found.clusters)
    assert np.mean(found.assign(wide).labels == found.labels) > 0.8


@pytest.mark.parametrize("distance", ["manhattan", "chebyshev", "cosine", "dtw"])
@pytest.mark.parametrize("normalization", ["z", "minmax", "amplitude", "offset", "none"])
def test_every_comparison_takes_ragged_series(staggered, distance, normalization):
    wide, family, _ = staggered
    found = sineless.cluster(
        wide, k=2, distance=distance, normalization=normalization, verdict=False
    )
    assert agreement(family, found.labels) == 1


def test_a_distance_that_needs_every_step_is_refused(staggered):
    with pytest.raises(sineless.InvalidError, match="all have the same steps"):
        sineless.cluster(staggered[0], distance="mahalanobis")


def test_series_that_never_meet_are_grouped_through_those_between(rng):
    wide, family = products(rng, (10, 28, 45))
    first = rng.integers(0, 96, len(family))
    found = sineless.cluster(launched(wide, first, first + 60), verdict=False)
    assert agreement(family, found.labels) == 1


@pytest.mark.parametrize("is_dated", [True, False])
@pytest.mark.parametrize("trend", [0, 8])
def test_blanks_make_no_cluster(rng, trend, is_dated):
    values = rng.standard_normal((156, 60)) + trend * np.linspace(0, 1, 156)[:, None] ** 2
    is_late = np.arange(60) % 2
    wide = launched(pd.DataFrame(values, WEEKS).add_prefix("p"), 90 * is_late)
    found = sineless.cluster(wide if is_dated else wide.to_numpy().T, windows={"mode": "whole"})
    assert found.parameters.align == ("dates" if is_dated else "position")
    assert found.verdict.meaningful is False and agreement(is_late, found.labels) < 0.2


def test_nothing_is_made_up_before_a_family_starts(rng):
    wide, family = products(rng)
    found = sineless.cluster(launched(wide, 52 * family), verdict=False)
    late = found.clusters[found.labels[1]].center
    assert late[:52] == [None] * 52 and None not in late[52:]
    assert "<svg" in found.report()


@pytest.mark.parametrize("layout", [as_long, lambda wide: wide])
def test_a_series_that_shares_too_little_is_listed_with_the_reason(rng, layout):
    wide, family = products(rng)
    found = sineless.cluster(layout(launched(wide, 152 * (np.arange(40) == 7))), verdict=False)
    row = found.members.iloc[7]
    assert (row["cluster"], row["reason"], row["length"]) == (-1, "shares_too_little", 4)
    assert found.noise_count == 1 and any("'p7'" in note for note in found.notes)
    assert agreement(np.delete(family, 7), np.delete(found.labels, 7)) == 1


def test_a_few_series_from_another_era_do_not_undo_the_rest(rng, staggered):
    wide, family, _ = staggered
    old = products(rng, each=2, weeks=WEEKS - pd.Timedelta(weeks=520))[0].add_prefix("old ")
    found = sineless.cluster(pd.concat([as_long(wide), as_long(old)], ignore_index=True))
    assert agreement(family, found.labels[:40]) == 1 and (found.labels[40:] == -1).all()


@pytest.mark.parametrize("hours_apart", [24, 0.6])
def test_separate_recordings_are_compared_as_if_undated(rng, hours_apart):
    rows, _ = three_families(rng, each=8)
    rows = [row[: len(row) - index % 5] for index, row in enumerate(rows)]
    starts = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(24) * hours_apart, "h")
    dated = [
        pd.Series(row, pd.date_range(start, periods=len(row), freq="min"))
        for row, start in zip(rows, starts, strict=True)
    ]
    found = sineless.cluster(dated, verdict=False)
    assert found.parameters.align == "stretch" and "separate recordings" in found.notes[0]
    undated = sineless.cluster(rows, verdict=False)
    for ours, theirs in zip(found.clusters, undated.clusters, strict=True):
        # Only the words differ, in which a number of steps becomes a duration.
        assert dict(ours, description="") == dict(theirs, description="")
    if hours_apart == 24:
        with pytest.raises(sineless.InvalidError, match="no two series"):
            sineless.cluster(dated, align="dates")


def test_readings_meet_though_their_clocks_differ(rng):
    wide, family = products(rng)
    long = as_long(launched(wide, 10 * (np.arange(40) % 3)))
    late = long["id"].str[1:].astype(int) % 5
    long["time"] += pd.to_timedelta(late, "D") + pd.to_timedelta(
        rng.integers(900, size=len(long)), "s"
    )
    found = sineless.cluster(long, verdict=False)
    assert agreement(family, found.labels) == 1 and len(found.times) == 156


def test_years_line_up_like_dates(rng):
    wide, family = products(rng)
    wide = launched(wide, 20 * (np.arange(40) % 3)).set_axis(np.arange(1860, 2016))
    found = sineless.cluster(as_long(wide).rename(columns={"time": "year"}), verdict=False)
    assert agreement(family, found.labels) == 1 and found.times[:2] == [1860, 1861]


def test_prices_group_by_sector_in_their_returns(rng):
    days, sector = pd.bdate_range("2019-01-01", periods=900), np.arange(24) % 3
    market, *own = rng.standard_normal((4, 900))
    returns = market + np.array(own)[sector] + rng.standard_normal((24, 900))
    prices = pd.DataFrame(100 * np.exp(0.01 * returns.cumsum(axis=1).T), days).add_prefix("s")
    prices = launched(prices, 200 * rng.integers(3, size=24))
    found = sineless.cluster(prices, transform="returns", windows={"mode": "whole"})
    assert agreement(sector, found.labels) == 1 and found.verdict.meaningful


@pytest.mark.parametrize(
    "lives",
    [
        [(13 * number, 104) for number in range(40)],
        [(85 * (number // 20), 104) for number in range(40)],
        [(0, 156) if number < 14 else (130, 26) for number in range(40)],
    ],
    ids=["a rolling catalogue", "two cohorts that barely meet", "mostly new products"],
)
def test_products_that_overlap_little_still_go_by_their_dates(rng, lives):
    weeks, (firsts, lengths) = (
        pd.date_range("2010-01-04", periods=620, freq="7D"),
        np.array(lives).T,
    )
    wide, family = products(rng, (28, 44), weeks=weeks)
    found = sineless.cluster(as_long(launched(wide, firsts, firsts + lengths)), verdict=False)
    assert found.parameters.align == "dates" and agreement(family, found.labels) == 1


def test_numbered_weeks_line_up_but_the_steps_of_gestures_do_not(rng):
    wide, family = products(rng)
    weeks = as_long(launched(wide, 0, rng.integers(60, 156, 40)).set_axis(np.arange(1, 157)))
    found = sineless.cluster(weeks, verdict=False)
    assert found.parameters.align == "dates" and agreement(family, found.labels) == 1
    gestures = {f"g{n}": pd.Series(np.sin(np.linspace(0, 9, n))) for n in range(50, 110, 5)}
    assert sineless.cluster(as_long(pd.DataFrame(gestures)), k=1).parameters.align == "stretch"


@pytest.mark.parametrize("align", ["start", "position"])
def test_new_series_skip_the_steps_that_the_clustered_ones_lacked(rng, align):
    sales = as_long(products(rng)[0].drop(WEEKS[50:70]))
    found = sineless.cluster(sales, align=align, verdict=False)
    assert (found.assign(sales).labels == found.labels).all()


def test_sectors_show_though_stocks_follow_the_market_unequally(rng):
    sector = np.arange(24) % 4
    market, *own = rng.standard_normal((5, 1000))
    betas, noise = rng.uniform(0.5, 1.5, (24, 1)), np.exp(rng.uniform(-0.3, 0.8, (24, 1)))
    returns = betas * market + 0.7 * np.array(own)[sector] + noise * rng.standard_normal((24, 1000))
    frame = pd.DataFrame(returns.T, pd.bdate_range("2019-01-01", periods=1000)).add_prefix("s")
    found = sineless.cluster(frame, windows={"mode": "whole"}, verdict=False)
    assert agreement(sector, found.labels) == 1 and "follow one shape" in found.notes[-1]


def test_a_few_blanks_do_not_change_how_undated_shapes_are_compared(rng):
    rows, labels = three_families(rng, each=15)
    rows[:3, -15:] = np.nan
    found = sineless.cluster(rows, k=3, verdict=False)
    assert found.parameters.align == "stretch" and agreement(labels, found.labels) == 1


def test_blanks_in_a_second_channel_make_no_cluster(rng):
    family = np.arange(20) % 2
    series = np.sin(np.arange(60) / 4 + 2 * family[:, None, None]) + rng.normal(0, 0.2, (20, 2, 60))
    series[:6, 1, :25] = np.nan
    assert agreement(family, sineless.cluster(series, verdict=False).labels) == 1


def test_k_shape_still_shifts_series_that_have_blanks(rng):
    family, middles = np.arange(40) % 2, rng.integers(40, 70, (40, 1))
    apart = np.arange(100) - middles
    rows = np.exp(-0.5 * (apart / 4) ** 2) * np.where(family[:, None], np.sign(apart), 1)
    rows += rng.normal(0, 0.03, rows.shape)
    rows[::3, :25] = np.nan
    found = sineless.cluster(rows, k=2, algorithm="kshape", verdict=False)
    assert found.parameters.align == "position" and agreement(family, found.labels) == 1


def test_an_exact_step_is_not_rounded(rng):
    wide = pd.DataFrame(
        rng.standard_normal((600, 12)), pd.date_range("2024", periods=600, freq="59min")
    )
    wide.iloc[5, 0] = np.nan
    assert len(sineless.cluster(wide, verdict=False).times) == 600
