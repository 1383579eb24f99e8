"""Zeros, transforms, ranges, coarser steps and holes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as agreement

import sineless
from sineless.data.preparation.cleaning import choose_open, cleaned
from sineless.data.preparation.options import Preparation
from tests.dated import WEEKS, as_long, days_of, launched, load, products
from tests.shapes import matched

HOURS = pd.date_range("2024-01-01", periods=24 * 60, freq="h")


def values_of(data, **options):
    return cleaned(sineless.read(data), Preparation(**options)).data.values[0]


def chosen_for(data):
    return choose_open(sineless.read(data), Preparation(), False)


@pytest.mark.parametrize("fill", [None, "zero"])
@pytest.mark.parametrize("level", [0.15, 0.8])
def test_weeks_without_a_row_are_weeks_without_sales(rng, level, fill):
    wide = products(rng, level=level)[0]
    found = sineless.cluster(as_long(wide.where(wide > 0)), fill=fill, verdict=False)
    dense = sineless.cluster(wide, verdict=False)
    assert [one.center for one in found.clusters] == [one.center for one in dense.clusters]
    assert found.parameters.fill == "zero" and ("fill" in found.chosen) == (fill is None)
    assert any("taken for zeros" in note for note in found.notes)


def test_no_zeros_are_made_up_before_a_launch(rng):
    wide, family = products(rng, level=1.5)
    sales = as_long(launched(wide.where(wide > 0), 26 * rng.integers(4, size=40)))
    found = sineless.cluster(sales, verdict=False)
    assert found.parameters.fill == "zero_between" and agreement(family, found.labels) == 1


def test_takings_are_counts_of_a_price(rng):
    wide = products(rng, level=0.8)[0] * np.round(rng.uniform(1, 9, 40), 2)
    assert chosen_for(as_long(wide.where(wide > 0)))["fill"] == "zero"


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(1, 6, (156, 20)),
        lambda rng: rng.lognormal(size=(156, 20)),
        lambda rng: 1 + rng.negative_binomial(1, 0.03, (156, 20)),
        lambda rng: np.round(230 + rng.random((156, 20)), 1),
    ],
    ids=["ratings", "readings", "busy counts", "voltages"],
)
def test_other_missing_rows_stay_unknown_and_the_result_says_so(rng, draw):
    wide = pd.DataFrame(draw(rng), WEEKS).add_prefix("p").where(rng.random((156, 20)) > 0.1)
    found = sineless.cluster(as_long(wide), verdict=False)
    assert found.parameters.fill == "gap" and any("'zero'" in note for note in found.notes)


def test_a_running_total_is_analysed_by_its_increments(rng):
    use = load(rng, HOURS).clip(lower=0)
    total = 5000 + use.cumsum()
    total.iloc[700:] -= total.iloc[700]  # the meter was replaced
    found = sineless.cluster(total, verdict=False, **days_of())
    assert found.parameters.transform == "difference" and "transform" in found.chosen
    assert any("running total" in note for note in found.notes)
    assert (found.members["cluster"] == (found.members["start_time"].dt.day_of_week >= 5)).all()
    members = found.members.drop(columns=["confidence", "runner_up"])
    assert found.member_count >= 58 and matched(found.assign(total).members)[list(members)].equals(
        members
    )
    kept = sineless.cluster(total, transform="none", verdict=False, **days_of())
    assert not any("running total" in note for note in kept.notes)


@pytest.mark.parametrize(
    "values",
    [np.arange(500.0), np.arange(500.0) % 100, np.arange(500) // 100, np.sin(np.arange(500) / 200)],
    ids=["ramp", "sawtooth", "levels", "arch"],
)
def test_other_rising_series_are_no_running_totals(values):
    assert chosen_for(values) == {}


def test_transforms_agree_with_pandas(rng):
    series = pd.Series(rng.lognormal(size=50)).where(np.arange(50) != 20)
    for name, expected in (
        ("difference", series.diff()[1:]),
        ("returns", (series / series.shift() - 1)[1:]),
        ("log", np.log(series)),
    ):
        np.testing.assert_allclose(values_of(series.to_numpy(), transform=name), expected)


@pytest.mark.parametrize("transform", ["log", "returns"])
def test_values_that_a_transform_cannot_take_are_refused(transform):
    with pytest.raises(sineless.InvalidError, match="series 'b' has -1"):
        sineless.cluster({"series": [[1, 2], [3, -1]], "names": ["a", "b"]}, transform=transform)


@pytest.mark.parametrize(
    ("since", "until"),
    [
        ("2024-01-10", "2024-01-20"),
        ("2024-02", None),
        (None, "2024-01"),
        ("2024", "2024-01-02T05:00"),
    ],
)
def test_a_range_agrees_with_pandas(rng, since, until):
    series = load(rng, HOURS.tz_localize("Asia/Tokyo"))
    assert (values_of(series, since=since, until=until) == series[since:until]).all()


def test_members_keep_the_steps_of_the_data_as_it_was_given(rng):
    series = load(rng, HOURS)
    found = sineless.cluster(series, since="2024-01-08", resample="3h", verdict=False, **days_of())
    assert found.parameters.windows.length == 8 and (found.members["length"] == 24).all()
    assert found.members["start"].tolist() == list(range(168, 1440, 24))
    assert found.assign(series[: 24 * 7]).members["cluster"].tolist() == [0] * 5 + [1] * 2


def test_a_series_outside_the_range_is_listed(rng):
    wide = launched(products(rng)[0], 104 * (np.arange(40) == 0))
    found = sineless.cluster(as_long(wide), until=2022, verdict=False)
    assert found.members["reason"][0] == "no_values" and len(found.labels) == 40
    with pytest.raises(sineless.InvalidError, match="runs from 2021-01-04"):
        sineless.cluster(wide, since="2030")


@pytest.mark.parametrize(("step", "theirs"), [("6h", "6h"), ("1d", "D"), ("1mo", "MS")])
def test_resampling_agrees_with_pandas(rng, step, theirs):
    times = pd.date_range("2024-01-01", "2024-06-30 23:00", freq="h", tz="Europe/Berlin")
    series = load(rng, times)
    expected = series.tz_localize(None).resample(theirs).mean()
    np.testing.assert_allclose(values_of(series, resample=step, fill="gap"), expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"resample": "10min"}, "a step lasts 1 hour"),
        ({"resample": "5y"}, "single step"),
        ({"since": "March"}, "Write it like"),
        ({"season": "1h"}, "longer season"),
        ({"season": "1y"}, "two cycles"),
        ({"align": "dates"}, "collection of whole series"),
    ],
)
def test_options_that_cannot_work_are_refused(rng, options, cause):
    with pytest.raises(sineless.InvalidError, match=cause):
        sineless.cluster(load(rng, HOURS), **options)


@pytest.mark.parametrize(
    "options", [{"resample": "1d"}, {"since": "2024"}, {"season": "1d"}, {"time_zone": "UTC"}]
)
def test_options_about_dates_are_refused_without_dates(rng, options):
    with pytest.raises(sineless.InvalidError, match=r"no dates|with times"):
        sineless.cluster(rng.standard_normal(300), **options)


@pytest.mark.parametrize("is_json", [False, True])
@pytest.mark.parametrize(
    ("times", "hole"),
    [
        (pd.bdate_range("2020-01-01", periods=700), slice(300, 385)),
        (pd.bdate_range("2020-01-01", periods=700), slice(300, 305)),
        (HOURS[(HOURS.hour >= 8) & (HOURS.hour < 18)], slice(100, 400)),
        (HOURS[(HOURS.hour >= 8) & (HOURS.hour < 18)], slice(103, 106)),
    ],
    ids=["four months", "a week", "thirty days", "three hours"],
)
def test_no_window_spans_a_hole_in_opening_hours(rng, times, hole, is_json):
    series = pd.Series(rng.standard_normal(len(times)), times).drop(times[hole])
    data = {"values": series.tolist(), "times": list(map(str, series.index))} if is_json else series
    found = sineless.cluster(data, windows={"mode": "sliding", "length": 20}, k=2, verdict=False)
    starts, ends = (np.array(found.members[name]) for name in ("start_time", "end_time"))
    assert not ((starts < times[hole][0]) & (ends > times[hole][-1])).any()
    assert found.member_count == len(series) - 2 * 19
    if not is_json:
        assert (sineless.read(series).times.values == times).all()


def test_holidays_are_no_holes():
    days = pd.bdate_range("2020-01-01", periods=700).delete([50, 120, 121, 400])
    assert len(sineless.read(pd.Series(np.arange(696.0) % 7, days)).times.values) == 696


def test_the_papers_experiment_takes_prepared_data(rng):
    series, grid = load(rng, HOURS), {"k": [3], "window": [8], "repeats": 2}
    prepared = sineless.meaningfulness(series, since="2024-02", transform="difference", **grid)
    assert prepared.cells == sineless.meaningfulness(series["2024-02":].diff()[1:], **grid).cells


def test_a_total_keeps_its_days_across_lost_readings_and_a_correction(rng):
    total = (5000 + load(rng, HOURS).clip(lower=0).cumsum())[rng.random(len(HOURS)) > 0.1]
    total.iloc[500:] -= 4
    found = sineless.cluster(total, verdict=False, **days_of())
    assert found.member_count >= 57 and not any("'zero'" in note for note in found.notes)
    assert (found.members["cluster"] == (found.members["start_time"].dt.day_of_week >= 5)).all()


def test_one_refund_does_not_hide_the_zeros(rng):
    wide = products(rng, level=0.8)[0]
    sales = as_long(wide.where(wide > 0))
    sales.loc[100, "value"] = -1
    assert chosen_for(sales)["fill"] == "zero"


def test_single_sales_are_added_up_once_a_step_is_named(rng):
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.choice(60 * 86_400, 90)), "s")
    sales = pd.Series(rng.integers(1, 4, 90), times)
    assert chosen_for(sales)["fill"] == "gap"
    assert (values_of(sales, fill="zero", resample="1d") == sales.resample("D").sum()).all()
    with pytest.raises(sineless.InvalidError, match="no regular step"):
        sineless.cluster(sales, fill="zero")


def test_windows_that_begin_on_a_filled_zero_are_found_again(rng):
    values = np.zeros(900)
    for start in range(40, 860, 59):
        values[start : start + 12] = np.arange(1, 13) * rng.uniform(0.9, 1.1, 12)
    sold = pd.Series(values, pd.date_range("2020-01-01", periods=900))[values > 0]
    data = {"values": sold.tolist(), "times": list(map(str, sold.index))}
    windows = {"mode": "random", "length": 24, "count": 200}
    found = sineless.cluster(data, windows=windows, fill="zero", k=2, verdict=False)
    dense = sineless.cluster(values[40:819], windows=windows, k=2, verdict=False)
    assert found.members["steps_before"].max() > 0
    assert (
        found.assign(data)
        .members["cluster"]
        .equals(dense.assign(values[40:819]).members["cluster"])
    )
    assert found.rules().rules[0].j_measure == dense.rules().rules[0].j_measure


def test_a_far_off_time_swells_nothing(rng):
    times = [*map(str, pd.date_range("2024-01-01", periods=300, freq="s")), "2027-01-01"]
    data = {"values": rng.standard_normal(301).tolist(), "times": times}
    windows = {"mode": "sliding", "length": "1min", "step": "1min"}
    assert sineless.cluster(data, windows=windows, k=2, verdict=False).member_count == 5
    with pytest.raises(sineless.InvalidError, match=r"would swell|two cycles"):
        sineless.cluster(data, season="1y")
    with pytest.raises(sineless.InvalidError, match="Write a duration"):
        sineless.cluster(data, resample="1d " * 33 + "!")
