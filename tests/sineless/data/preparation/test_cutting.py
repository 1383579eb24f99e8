"""Windows start on the calendar's boundaries, in the data's own clock."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import sineless
from tests.dated import as_long, days_of, load
from tests.shapes import matched

BERLIN = pd.date_range("2024-03-04 05:00", "2024-11-10", freq="30min", tz="Europe/Berlin")


def as_text(series):
    return series.to_csv(index_label="time").encode()


def as_json(series):
    return {"values": series.tolist(), "times": [time.isoformat() for time in series.index]}


def as_polars(series):
    times = pl.Series(series.index.tz_convert(None).to_numpy()).dt.replace_time_zone("UTC")
    return pl.DataFrame(
        {"time": times.dt.convert_time_zone(str(series.index.tz)), "load": series.to_numpy()}
    )


def as_parquet(series):
    as_polars(series).write_parquet(content := io.BytesIO())
    return content.getvalue()


def starts_of(found, zone=None):
    starts = pd.DatetimeIndex(found.members["start_time"].to_list())
    return starts.tz_convert(zone) if zone else starts


@pytest.mark.parametrize("form", [lambda one: one, as_text, as_json, as_polars, as_parquet])
def test_days_start_at_local_midnight_across_clock_changes(rng, form):
    found = sineless.cluster(form(load(rng, BERLIN)), verdict=False, **days_of())
    starts = starts_of(found, "Europe/Berlin")
    assert starts.equals(pd.date_range("2024-03-05", "2024-11-09", tz="Europe/Berlin"))
    assert (np.array(found.members["cluster"]) == (starts.day_of_week >= 5)).all()
    lengths = dict(zip(starts.strftime("%m-%d"), found.members["length"], strict=True))
    assert (lengths["03-31"], lengths["04-01"], lengths["10-27"]) == (46, 48, 50)


def test_local_times_without_offsets_keep_their_clock_change_days(rng):
    series = load(rng, BERLIN).tz_localize(None)
    starts = starts_of(sineless.cluster(as_text(series), verdict=False, **days_of()))
    assert starts.equals(pd.date_range("2024-03-05", "2024-11-09"))


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "+05:30", "-03:00"])
def test_a_frame_keeps_any_zone(rng, zone):
    times = pd.date_range("2024-01-01", periods=700, freq="30min", tz=zone)
    found = sineless.cluster(load(rng, times), verdict=False, **days_of())
    assert (starts_of(found, zone).strftime("%H:%M") == "00:00").all()


def test_meters_in_two_zones_each_keep_their_midnight(rng):
    zones = ("America/New_York", "Asia/Tokyo")
    meters = [load(rng, pd.date_range("2024-01-01", periods=336, freq="h", tz=z)) for z in zones]
    found = sineless.cluster(meters, verdict=False, **days_of())
    assert found.members["start"].tolist() == 2 * list(range(0, 336, 24))


def test_a_zone_can_be_given_for_times_in_utc(rng):
    series = load(rng, BERLIN)
    found = sineless.cluster(series.tz_convert("UTC"), time_zone="Europe/Berlin", **days_of())
    assert found.clusters == sineless.cluster(series, **days_of()).clusters
    with pytest.raises(sineless.InvalidError, match="have no offset"):
        sineless.cluster(series.tz_localize(None), time_zone="Europe/Berlin")
    with pytest.raises(sineless.InvalidError, match="Name a zone"):
        sineless.cluster(series, time_zone="../Berlin")


@pytest.mark.parametrize(
    ("step", "length", "origin", "boundaries"),
    [
        ("h", "6h", None, "6h"),
        ("h", "1w", None, "W-MON"),
        ("h", "1mo", None, "MS"),
        ("D", "P7D", "2024-01-07", "W-SUN"),
        ("D", "1mo", None, "MS"),
        ("D", "3mo", None, "QS"),
        ("D", "1y", "2001-04-01", "YS-APR"),
        ("MS", "P1Y", None, "YS"),
    ],
)
def test_periods_start_on_their_boundaries(rng, step, length, origin, boundaries):
    times = pd.date_range("2001-02-07 03:00", periods=3000, freq=step, normalize=step != "h")
    windows = {"mode": "sliding", "length": length, "step": length, "origin": origin}
    series = pd.Series(rng.standard_normal(3000), times)
    found = sineless.cluster(series, windows=windows, k=2, verdict=False)
    edges = pd.date_range(times[0].floor("D"), times[-1] + times.freq, freq=boundaries)
    edges = edges[edges >= times[0]]
    assert starts_of(found).equals(edges[:-1])
    assert found.members["length"].tolist() == np.diff(times.searchsorted(edges)).tolist()
    members = found.members.drop(columns=["confidence", "runner_up"])
    assert matched(found.assign(series).members)[list(members)].equals(members)


def test_a_day_can_start_at_another_hour(rng):
    series = load(rng, BERLIN)
    found = sineless.cluster(series, verdict=False, **days_of(origin="6:00"))
    assert (starts_of(found, "Europe/Berlin").hour == 6).all()
    with pytest.raises(sineless.InvalidError, match="windows that start on the calendar"):
        sineless.cluster(series, windows={"origin": "06:00"})


def test_steps_still_count_from_the_first_reading(rng):
    windows = {"mode": "sliding", "length": 48, "step": 48}
    found = sineless.cluster(load(rng, BERLIN), windows=windows, k=2, verdict=False)
    assert found.members["start"].tolist()[:3] == [0, 48, 96]


def test_a_day_of_opening_hours_has_just_those(rng):
    hours = pd.date_range("2024-01-01", periods=24 * 60, freq="h")
    series = load(rng, hours[(hours.hour >= 7) & (hours.hour < 21)][5:])
    found = sineless.cluster(series, verdict=False, **days_of())
    assert found.parameters.windows.length == 14 and (starts_of(found).hour == 7).all()
    assert found.member_count == 59


@pytest.mark.parametrize("layout", [as_long, lambda wide: wide])
def test_a_slow_series_beside_a_fast_one_keeps_its_days(rng, layout):
    fast = load(rng, pd.date_range("2024-03-01", periods=96 * 20, freq="15min"))
    wide = pd.DataFrame({"fast": fast, "slow": fast.resample("h").mean()})
    members = sineless.cluster(layout(wide), verdict=False, **days_of()).members
    assert members["series"].value_counts().tolist() == [20, 20]
    assert members["cluster"][:20].tolist() == members["cluster"][20:].tolist()


def test_a_shape_that_comes_at_any_hour_is_not_moved_to_midnight(rng):
    values, starts = 0.2 * rng.standard_normal(3000), np.arange(100, 2900, 199)
    for start in starts:
        values[start : start + 24] += 3 * np.sin(np.linspace(0, 3, 24) ** 2)
    series = pd.Series(values, pd.date_range("2024-01-01 05:00", periods=3000, freq="h"))
    found = sineless.cluster(series, windows={"length": "1d"}, k=1)
    assert np.abs(found.members["start"] - starts).max() <= 5
    assert (
        np.abs(matched(found.assign(series).members)["start"] - found.members["start"]).max() <= 1
    )


def test_results_speak_in_the_users_units(rng):
    hours = pd.date_range("2024-01-01", periods=24 * 56, freq="h")
    meters = pd.DataFrame({name: load(rng, hours) for name in ("north", "<south>")})
    found = sineless.cluster(meters, windows={"mode": "motif", "length": "1d"})
    assert "every 24 hours" in found.verdict.explanation and found.durations.step == "1 hour"
    assert list(found.clusters[1].weekdays.values()) == [0, 0, 0, 0, 0, 16, 16]
    assert found.shares["cluster_1"].tolist() == pytest.approx([2 / 7] * 2)
    report = found.report()
    assert all(text in report for text in ("On the calendar", ">12:00<", "Sat<br>16", "29%"))
    assert "<south>" not in report
    rule = found.rules(within="2d").rules[0]
    assert (rule.within, rule.within_duration) == (48, "2 days")


def test_shops_with_other_hours_keep_their_days(rng):
    hours = pd.date_range("2024-01-01", periods=24 * 28, freq="h")
    shops = [
        load(rng, hours[hours.hour.isin(range(*open))]) for open in ((8, 20), (9, 17), (6, 22))
    ]
    found = sineless.cluster(shops, verdict=False, **days_of())
    assert found.shares["members"].tolist() == [28] * 3
    assert any("outside the hours" in note for note in found.notes)


def test_a_given_period_is_kept_whatever_the_shapes_suggest(rng):
    series = load(rng, pd.date_range("2024-01-01", periods=24 * 70, freq="h"))
    found = sineless.cluster(series, windows={"length": "2d", "period": "1d"}, k=2, verdict=False)
    assert found.member_count > 10 and (starts_of(found).hour == 0).all()


def test_months_and_years_are_told_as_such(rng):
    series = pd.Series(rng.standard_normal(1500), pd.date_range("2020-01-01", periods=1500))
    for span, words in (("1mo", "1 month"), ("3mo", "3 months"), ("1y", "1 year")):
        windows = {"mode": "sliding", "length": span, "step": span}
        assert sineless.cluster(series, windows=windows, verdict=False).durations.length == words
