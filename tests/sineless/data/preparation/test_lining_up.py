"""New data and references meet a clustering by date, or by season."""

import numpy as np
import pandas as pd
import pytest

import sineless
from tests.dated import WEEKS, as_long, days_of, launched, load, products
from tests.shapes import matched

MONTHS = pd.date_range("1990-01-01", periods=300, freq="MS")


@pytest.fixture(params=[52, 156], ids=["one year", "three years"])
def model(request, rng):
    return sineless.cluster(products(rng, (28, 42), weeks=WEEKS[: request.param])[0], verdict=False)


@pytest.mark.parametrize(
    ("first", "weeks"),
    [("2021-09-06", 52), ("2024-09-02", 52), ("2025-01-06", 35), ("2026-03-01", 110)],
)
def test_other_years_line_up_by_season(rng, model, first, weeks):
    new, family = products(rng, (28, 42), 10, pd.date_range(first, periods=weeks, freq="7D"))
    labels = model.assign(new).labels
    assert np.mean(labels == model.labels[family]) >= 0.9
    assert not (labels == model.labels[1 - family]).any()


def test_the_lining_up_is_stated_and_can_be_turned_off(rng, model):
    new = products(rng, (28,), 10, pd.date_range("2024-09-02", periods=52, freq="7D"))[0]
    assert any("time of year" in note for note in model.assign(new).notes)
    assert not any("time of year" in note for note in model.assign(new, align="stretch").notes)


def test_daily_data_is_averaged_to_a_weekly_model(rng, model):
    new, family = products(rng, (28, 42), 5, pd.date_range("2021-01-04", periods=364), level=1.5)
    assert np.mean(model.assign(new).labels == model.labels[family]) >= 0.9


def test_what_cannot_be_lined_up_is_refused_with_the_cause(rng):
    wide = products(rng, (5, 15), weeks=WEEKS[:52])[0]
    spring = sineless.cluster(wide[:22], verdict=False)
    for new, cause in (
        (wide[30:], "by date or by season"),
        (wide.resample("MS").mean(), "a value every 1 month"),
        (wide.to_numpy().T, "no dates"),
    ):
        with pytest.raises(sineless.InvalidError, match=cause):
            spring.assign(new)
    assert (spring.assign(wide[:22].to_numpy().T).labels == spring.labels).all()


@pytest.fixture
def climate(rng):
    index = pd.Series(rng.standard_normal(300), MONTHS, name="index")
    signs = np.where(np.arange(20) % 2, 1, -1)
    grid = pd.DataFrame(np.outer(index, signs) + rng.standard_normal((300, 20)), MONTHS)
    return grid.add_prefix("cell "), index


def test_a_reference_is_correlated_on_the_shared_dates(climate):
    grid, index = climate
    index = index[:200].set_axis(MONTHS[:200] + pd.offsets.MonthEnd(0))
    found = sineless.cluster(grid[100:], reference=index, verdict=False)
    for cluster in found.clusters:
        expected = np.corrcoef(cluster.center[:100], index[100:])[0, 1]
        assert cluster.correlations["index"] == pytest.approx(expected) and abs(expected) > 0.9


def test_a_slower_reference_meets_the_centers_means(climate):
    grid, index = climate
    found = sineless.cluster(grid, reference=index.resample("YS").mean(), verdict=False)
    assert all(abs(one.correlations["index"]) > 0.9 for one in found.clusters)


def test_a_reference_of_days_is_cut_at_midnight_too(rng):
    hours = pd.date_range("2024-01-01", periods=24 * 28, freq="h")
    found = sineless.cluster(load(rng, hours), reference=load(rng, hours[13:100]), **days_of())
    assert found.clusters[0].correlations["load"] > 0.95


def test_days_from_noon_fit_a_model_of_days_from_midnight(rng):
    hours = pd.date_range("2024-01-01", periods=24 * 70, freq="h")
    for windows in (days_of()["windows"], {"length": "1d"}):
        model = sineless.cluster(load(rng, hours[: 24 * 56]), windows=windows, verdict=False)
        members = matched(model.assign(load(rng, hours[24 * 56 + 12 :])).members)
        assert len(members) == 13 and (members["start_time"].dt.hour == 0).all()
        assert (members["cluster"] == (members["start_time"].dt.day_of_week >= 5)).mean() > 0.9


@pytest.mark.parametrize("season", ["1w", 168])
def test_one_new_day_gets_the_season_that_was_learnt(rng, season):
    hours = pd.date_range("2024-01-01", periods=24 * 91, freq="h")
    has_bump = np.repeat(rng.permutation(91) % 2, 24)
    series = load(rng, hours) + has_bump * (np.abs(hours.hour - 13) < 3)
    model = sineless.cluster(series[: 24 * 84], season=season, verdict=False, **days_of())
    cluster_of = dict(zip(has_bump[::24], model.members["cluster"], strict=False))
    days = [model.assign(series[24 * day : 24 * day + 24]) for day in range(84, 91)]
    right = [
        one.members["cluster"][0] == cluster_of[has_bump[24 * (84 + i)]]
        for i, one in enumerate(days)
    ]
    assert sum(right) >= 6 and "learnt" in days[0].notes[0]


def test_a_yearly_season_follows_the_calendar_across_leap_years(rng):
    days = pd.date_range("2019-03-01", "2025-02-28")
    christmas = 50.0 * ((days.month == 12) & (days.day == 24))
    wide = pd.DataFrame(christmas[:, None] + rng.standard_normal((len(days), 10)), days)
    found = sineless.cluster(wide, season="1y", normalization="none", k=1, verdict=False)
    assert np.abs(found.clusters[0].center).max() < 2


def test_a_late_starter_too_short_for_the_season_is_left_out(rng):
    wide = products(rng)[0]
    wide.iloc[:100, 3] = np.nan
    found = sineless.cluster(wide, season="1y", verdict=False)
    assert found.members["reason"][3] == "too_short" and found.noise_count == 1


def test_days_in_utc_are_not_taken_for_local_days(rng):
    hours = pd.date_range("2024-01-01", periods=24 * 35, freq="h", tz="America/New_York")
    model = sineless.cluster(load(rng, hours[: 24 * 28]), verdict=False, **days_of())
    new = load(rng, hours[24 * 28 :]).tz_convert("UTC")
    with pytest.raises(sineless.InvalidError, match="the new data is in UTC"):
        model.assign(new)
    assert (
        model.assign(new, time_zone="America/New_York").members["cluster"].tolist()
        == [0] * 5 + [1] * 2
    )


def test_new_products_get_no_zeros_before_their_launch(rng):
    def sparse(wide):
        return as_long(wide.where(wide > 0))

    model = sineless.cluster(sparse(products(rng, level=1.5)[0]), verdict=False)
    new, family = products(rng, each=4, weeks=WEEKS[:112] + pd.Timedelta(weeks=156), level=1.5)
    labels = model.assign(sparse(launched(new, 60 * (np.arange(8) >= 4)))).labels
    assert model.parameters.fill == "zero" and (labels == model.labels[family]).all()


def test_new_series_that_are_all_flat_are_in_no_cluster(rng):
    model = sineless.cluster(rng.standard_normal((12, 30)), verdict=False)
    assert model.assign(np.ones((2, 30))).labels.tolist() == [-1, -1]


def test_a_season_of_trading_days_is_counted_in_steps_for_new_data_too(rng):
    days = pd.bdate_range("2022-01-03", periods=420).delete([30, 90, 200, 310])
    series = pd.Series(5 * (np.arange(416) % 21 == 0) + rng.standard_normal(416), days)
    model = sineless.cluster(series, season=21, windows={"mode": "sliding", "length": 8}, k=3)
    assert model.assign(series).members["cluster"].equals(model.members["cluster"])


def test_a_trailing_year_is_used_whole(rng):
    model = sineless.cluster(products(rng, (3, 12), weeks=WEEKS[:52])[0], verdict=False)
    new, family = products(rng, (3, 12), 10, WEEKS[16:68])
    assert (model.assign(new).labels == model.labels[family]).all()


def test_another_years_chance_events_keep_no_series_out_but_another_shape_does(rng):
    def year(weeks, peaks):
        wide, family = products(rng, peaks, 10, weeks, level=200)
        return wide * rng.lognormal(0, 0.15, (52, len(peaks)))[:, family], family

    model = sineless.cluster(year(WEEKS[:52], (28, 42))[0], verdict=False)
    new, family = year(WEEKS[104:], (28, 42))
    assert (model.assign(new).labels == model.labels[family]).all()
    assert (model.assign(year(WEEKS[104:], (10,))[0]).labels == -1).all()


def test_a_slower_reference_still_covers_the_whole_day(rng):
    hours = pd.date_range("2024-01-01", periods=24 * 28, freq="h")
    found = sineless.cluster(load(rng, hours), reference=load(rng, hours[:100:2]), **days_of())
    assert found.clusters[0].correlations["load"] > 0.9
    with pytest.raises(sineless.InvalidError, match="too seldom"):
        sineless.cluster(load(rng, hours), reference=load(rng, hours[::24]), **days_of())


def test_separate_recordings_are_stretched_at_any_rate(rng):
    def recordings(step):
        starts = pd.date_range("2024-01-01", periods=12, freq="D")
        minutes = np.arange(0, 120, step)
        return [
            pd.Series(np.sin(minutes / (5 + 9 * (i % 2))), start + pd.to_timedelta(minutes, "min"))
            for i, start in enumerate(starts)
        ]

    model = sineless.cluster(
        [one + rng.normal(0, 0.1, 120) for one in recordings(1)], verdict=False
    )
    assert (model.assign(recordings(2)).labels == model.labels).all()
