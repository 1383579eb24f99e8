"""Every stretch of new data is matched, or is listed with -1 and a distance."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import sineless
from sineless.clustering.fitted import Fitted
from tests.dated import days_of, load
from tests.shapes import matched

HOURS = pd.date_range("2024-01-01", periods=24 * 91, freq="h")
READINGS = load(np.random.default_rng(0), HOURS)
OLD, WEEK = READINGS[: 24 * 84], READINGS[24 * 84 :]
MODELS = {
    "default": {},
    "a day": {"windows": {"length": "1d"}},
    "24 steps": {"windows": {"length": 24}},
    "side by side": days_of(),
}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return sineless.cluster(OLD, verdict=False, **MODELS[request.param])


def uncovered(members, steps):
    is_covered = np.zeros(steps, dtype=bool)
    for start, length in zip(members["start"], members["length"], strict=True):
        assert 0 <= start <= steps - length
        is_covered[start : start + length] = True
    assert np.isfinite(np.array(members["distance"], float)).all()
    return steps - is_covered.sum()


@pytest.mark.parametrize("is_dated", [True, False])
def test_an_ordinary_day_matches_alone_and_an_odd_one_is_far(model, is_dated):
    day = WEEK[24:48]
    odd = day + 4 * np.isin(day.index.hour, [1, 2, 13, 14])
    usual, far = (model.assign(one if is_dated else one.to_numpy()).members for one in (day, odd))
    assert list(usual["cluster"]) == [0] and list(far["cluster"]) == [-1]
    assert uncovered(usual, 24) <= 2 and uncovered(far, 24) == 0
    assert far["distance"][0] > 4 * usual["distance"][0]
    assert list(model.assign(odd, reject=False).members["cluster"] >= 0) == [True]


def test_an_ordinary_week_matches(model):
    members = model.assign(WEEK).members
    cut_short = (members["reason"] == "too_short").sum() if "reason" in members else 0
    assert len(matched(members)) + cut_short >= 7 and uncovered(members, 168) < 12


@pytest.mark.parametrize(("first", "end"), [(28, 52), (24, 38), (27, 37)])
def test_a_day_from_another_hour_and_part_of_one_match(model, first, end):
    placed = model.assign(WEEK[first:end])
    assert placed.noise_count == 0 and uncovered(placed.members, end - first) <= 2
    assert "Assigned" in placed.report()
    upside_down = model.assign(-WEEK[first:end])
    assert upside_down.member_count == upside_down.noise_count > 0


def test_the_time_of_day_counts_on_the_calendar():
    model, morning = sineless.cluster(OLD, verdict=False, **days_of()), WEEK[26:38]
    assert model.assign(morning).noise_count == 0
    assert model.assign(morning.shift(4, freq="h")).noise_count == 1


def test_parts_beside_whole_days_say_why_they_are_in_no_cluster():
    placed = sineless.cluster(OLD, verdict=False, **days_of()).assign(WEEK[4:86])
    members = placed.members
    assert list(members["length"]) == [20, 24, 24, 14]
    assert list(members["cluster"]) == [-1, 0, 0, -1]
    assert list(members["reason"] == "too_short") == [True, False, False, True]
    assert "too_short" in placed.notes[-1]


def test_what_lies_beside_a_gap_or_is_flat_is_listed(model):
    week = WEEK.copy()
    week[58:64], week[96:120] = np.nan, 1
    placed = model.assign(week)
    assert uncovered(placed.members, 168) < 6 + 18 and placed.noise_count
    assert placed.report()


def test_too_little_to_have_a_shape_is_refused(model):
    with pytest.raises(sineless.InvalidError, match="nor the 4 that part of a cluster needs"):
        model.assign(WEEK[:3])


@pytest.mark.parametrize("windows", [{}, {"length": 40}])
def test_the_background_of_sparse_shapes_comes_in_pieces_of_their_length(rng, windows):
    def recording():
        values = rng.normal(0, 0.2, 4000)
        for start in np.arange(100, 3700, 370) + rng.integers(0, 250, 10):
            values[start : start + 40] += 3 * np.sin(np.linspace(0, 3, 40) ** 2)
        return values

    model = sineless.cluster(recording(), windows=windows, verdict=False, k=1)
    members, length = model.assign(new := recording()).members, model.lengths[0]
    rest = members.filter(cluster=-1)
    assert len(matched(members)) == 10 and uncovered(members, 4000) == 0
    assert (
        members["start"].is_sorted() and rest["length"].is_between(0.8 * length, 1.2 * length).all()
    )
    assert rest["distance"].min() > 2 * matched(members)["distance"].max()
    assert model.assign(new, reject=False).noise_count == 0


def test_what_sliding_windows_skip_on_purpose_is_not_listed(rng):
    windows = {"mode": "sliding", "length": 10, "step": 30}
    model = sineless.cluster(rng.standard_normal(900), windows=windows, k=2, verdict=False)
    members = model.assign(rng.standard_normal(66)).members
    assert members.select("start", "length").rows() == [(0, 10), (30, 10), (60, 6)]
    with pytest.raises(sineless.InvalidError, match="where the clustering would cut"):
        model.assign(np.append(np.full(10, np.nan), rng.standard_normal(15)))


def test_what_is_derived_is_kept_just_as_long_as_the_result():
    model = sineless.cluster(OLD, verdict=False, **days_of())
    assert model.assign(WEEK) == model.assign(WEEK)
    fitted = weakref.ref(Fitted.of(model._finished))
    assert fitted() is Fitted.of(model._finished)
    del model
    gc.collect()
    assert fitted() is None
