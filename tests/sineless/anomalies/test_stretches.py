from datetime import datetime

import numpy as np
import polars as pl
import pytest

import sineless
from benchmarks.anomaly_data import ORDINARY
from sineless.anomalies.stretches.discords import neighbor_distances
from sineless.data.windows import make_windows
from tests import naive

STEPS = np.arange(3000)


def noise(seed=0):
    return np.random.default_rng(seed).standard_normal(len(STEPS))


def sine(seed=0):
    return np.sin(STEPS / 8) + 0.1 * noise(seed)


def raised(values, start=1500, length=30, by=1):
    values = values.copy()
    values[start : start + length] += by
    return values


def meaningful(data, **options):
    return [one for one in sineless.anomalies(data, **options).anomalies if one.meaningful]


def covers(anomaly, start, length, least=0.7):
    ends = anomaly.start + anomaly.length, start + length
    return min(ends) - max(anomaly.start, start) >= least * (max(ends) - min(anomaly.start, start))


def office(weeks=12):
    """Hourly, in a zone whose clocks change on 31 March."""
    hours = pl.datetime_range(
        datetime(2024, 2, 5), datetime(2025, 1, 1), "1h", time_zone="Europe/Berlin", eager=True
    )[: 168 * weeks]
    is_open = hours.dt.hour().is_between(8, 17) & (hours.dt.weekday() < 6)
    return pl.DataFrame(
        {"time": hours, "load": 5 + 10 * is_open.to_numpy() + 0.3 * noise()[: len(hours)]}
    )


def closed(frame, day):
    load = frame["load"].to_numpy().copy()
    load[24 * day + 8 : 24 * day + 18] -= 10
    return frame.with_columns(load=load)


@pytest.mark.parametrize("are_own", [True, False])
@pytest.mark.parametrize("width", [16, 21])
def test_neighbour_distances_agree_with_the_slow_twin(are_own, width):
    values, rng = noise()[None, :400].cumsum(axis=1), np.random.default_rng(0)
    known = make_windows(values, np.delete(np.arange(370), slice(100, 140)), width, "z")
    asked = make_windows(values, np.arange(0, 370, 5), width, "z")
    expected = naive.discord_distances(asked, known, are_own)
    assert neighbor_distances(asked, known, are_own, rng) == pytest.approx(expected, abs=1e-4)


def test_halving_keeps_the_farthest_windows_and_measures_them_exactly():
    values = raised(np.tile(sine(), 4) + 0.1 * np.random.default_rng(1).standard_normal(12_000))[
        None
    ]
    windows = make_windows(values, np.arange(11_980), 16, "offset")
    asked = windows.take(np.arange(0, windows.size, 4))
    found = neighbor_distances(asked, windows, True, np.random.default_rng(0))
    exact = naive.discord_distances(asked, windows, True)
    kept = np.isfinite(found)
    assert kept.mean() < 0.25
    assert kept[np.argsort(-exact)[:30]].all()
    assert found[kept] == pytest.approx(exact[kept], abs=1e-4)


@pytest.mark.parametrize(
    ("difference", "base", "length", "change"),
    [
        ("higher", noise, 1, lambda part: part + 10),
        ("higher", noise, 200, lambda part: part + 4),
        ("lower", sine, 25, lambda part: part - 2),
        ("lower", lambda: 100 + noise().cumsum(), 40, lambda part: 0 * part - 100),
        ("noisier", noise, 80, lambda part: 3.5 * part),
        ("noisier", sine, 60, lambda part: part + 0.6 * noise(1)[:60]),
        ("quieter", noise, 100, lambda part: 0 * part),
        ("missing_cycle", sine, 50, lambda part: 0.1 * noise(1)[:50]),
        ("shape", sine, 50, lambda part: np.sin(np.arange(50) / 2.5)),
    ],
)
def test_an_incident_comes_first_with_its_own_length_and_kind(difference, base, length, change):
    values = base()
    values[1207 : 1207 + length] = change(values[1207 : 1207 + length])
    (found,) = meaningful(values)
    assert covers(found, 1207, length)
    assert found.difference == difference


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_series_seldom_have_anything_unusual(kind):
    rng = np.random.default_rng([5, *kind.encode()])
    drawn = [ORDINARY[kind](rng.standard_normal(1500), rng) for _ in range(8)]
    assert sum(sineless.anomalies(one).verdict.meaningful for one in drawn) <= 1


def test_the_list_is_ranked_and_has_no_overlaps():
    found = sineless.anomalies(raised(sine()), count=30).anomalies
    assert len(found) == 30
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
    spans = np.array(sorted((one.start, one.start + one.length) for one in found))
    assert (spans[1:, 0] >= spans[:-1, 1]).all()


def test_an_incident_that_happens_twice_is_seen_twice():
    values = sine()
    values[402:452] = values[2413:2463] = np.sin(np.arange(50) / 2.5)
    first, second = sorted(meaningful(values), key=lambda one: one.start)
    assert covers(first, 402, 50)
    assert covers(second, 2413, 50)


def test_all_meaningful_ones_are_listed_past_the_tenth():
    values, places = noise(), np.sort(np.random.default_rng(3).choice(100, 15, replace=False)) * 30
    values[places] += 12
    assert sorted(one.start for one in meaningful(values)) == pytest.approx(places, abs=2)


def test_peaks_on_a_schedule_are_usual_and_one_off_it_is_not():
    values = 0.1 * noise()
    values[300::600] += 5
    assert not meaningful(values)
    assert [one.start for one in meaningful(raised(values, 1000, 1, 3))] == [1000]


def test_a_lasting_step_is_reported_where_it_comes():
    found = meaningful(raised(noise(), 1800, 1200, 6))[0]
    assert found.start == pytest.approx(1800, abs=3)
    assert found.difference == "higher"


@pytest.mark.parametrize("days", [3, 7, 14])
def test_an_outage_of_many_cycles_is_one_anomaly_beside_the_usual_cycle(days):
    values = 10 + 5 * np.sin(STEPS[:1440] * np.pi / 12) + 0.3 * noise()[:1440]
    values[500 : 500 + 24 * days] = 0
    (found,) = meaningful(values)
    assert covers(found, 500, 24 * days, 0.9)
    assert (found.difference, found.expected_value) == ("lower", pytest.approx(10, abs=0.5))


@pytest.mark.parametrize("seed", range(4))
def test_a_step_beneath_a_cycle_leaves_both_levels_usual(seed):
    values = 5 * np.sin(STEPS[:1440] * np.pi / 12) + 0.3 * noise(seed)[:1440]
    (found,) = meaningful(raised(values, 700, 740, 8))
    assert (found.start, found.difference) == (pytest.approx(700, abs=12), "higher")


def test_a_small_series_counts_as_much_as_a_large_one():
    columns = {"large": 100 * sine(1), "small": raised(sine(2))}
    assert [(one.series, one.start) for one in meaningful(pl.DataFrame(columns))] == [
        ("small", 1500)
    ]


def test_what_happens_dozens_of_times_is_usual():
    values = noise()
    values[np.random.default_rng(0).choice(3000, 60)] += 12
    assert not meaningful(values)


def test_a_weekday_like_a_sunday_is_unusual_and_summer_time_is_not():
    assert not meaningful(office())
    result = sineless.anomalies(closed(office(), 23))
    (found,) = [one for one in result.anomalies if one.meaningful]
    assert (found.start, found.length, found.difference) == (23 * 24 + 8, 10, "lower")
    assert found.start_time == "2024-02-28T07:00:00Z"
    assert result.cycle_duration == "7 days"
    assert found.traces[0].expected == pytest.approx([15] * 10, abs=0.6)


@pytest.mark.parametrize("weeks", [2, 3])
def test_a_few_weekends_are_not_incidents(weeks):
    assert not meaningful(office(weeks))


def test_a_given_length_is_that_of_every_stretch():
    found = sineless.anomalies(closed(office(), 23), length="1d").anomalies
    assert {one.length for one in found} == {24}
    assert found[0].start <= 23 * 24 + 8 <= found[0].start + 14


def test_only_the_channels_involved_are_named():
    values = np.array([np.sin(STEPS / (5 + i)) + 0.1 * noise(i) for i in range(6)])
    values[[1, 4], 2000:2040] += 1
    values[2, 500] += 3
    found = {one.start: sorted(one.channels) for one in meaningful(values[None])}
    assert found == {2000: [1, 4], 500: [2]}


def test_a_channel_that_leaves_its_fellows_is_unusual():
    common = np.convolve(noise(9), np.hanning(30), "same")
    values = np.array([common + 0.1 * noise(i) for i in range(3)])
    values[1, 900:1000] = (
        np.linspace(common[900], common[999], 100) + np.hanning(100) * 3 + 0.1 * noise(4)[:100]
    )
    found = meaningful(values[None])[0]
    assert covers(found, 900, 100, 0.4)
    assert found.channels[0] == 1


@pytest.mark.parametrize(
    "change", [lambda x: 1e9 + x / 1000, lambda x: x * 1e90, lambda x: x * 1e-200]
)
def test_units_do_not_matter(change):
    plain, changed = (meaningful(one) for one in (raised(sine()), change(raised(sine()))))
    assert [(one.start, one.length, one.difference) for one in changed] == [(1500, 30, "higher")]
    assert changed[0].score == pytest.approx(plain[0].score, rel=1e-3)


def test_a_huge_spike_hides_nothing():
    assert [one.start for one in meaningful(raised(raised(sine()), 700, 1, 1e12))] == [700, 1500]


@pytest.mark.parametrize(
    "is_missing", [STEPS % 10 == 0, noise(5) > 0.5, (STEPS > 600) & (STEPS < 1000)]
)
def test_gaps_are_not_unusual_and_hide_nothing(is_missing):
    assert not meaningful(np.where(is_missing, np.nan, sine()))
    assert covers(meaningful(np.where(is_missing, np.nan, raised(sine())))[0], 1500, 30)


def test_no_stretch_spans_two_recordings():
    parts = [sine()[:1000], raised(sine(1), 980, 20)[:1000], sine(2)[:1000]]
    (found,) = meaningful(parts, mode="stretches")
    assert (found.series, found.start + found.length) == ("1", 1000)
    assert covers(found, 980, 20)


def test_flat_and_short_series_get_plain_answers():
    flat = sineless.anomalies(np.ones(500))
    assert (flat.anomalies, flat.verdict.meaningful) == ([], False)
    assert [one.start for one in meaningful(raised(np.ones(500), 77, 1))] == [77]
    assert sineless.anomalies([1, 5, 2]).verdict.meaningful is None


def test_threads_do_not_change_the_answer_and_sampling_is_stated(monkeypatch):
    values = raised(np.concatenate([sine(seed)[:2815] for seed in range(4)]))
    both = sineless.anomalies(values)
    monkeypatch.setattr("sineless.calls.local.CORES", 1)
    assert sineless.anomalies(values) == both
    assert "random sample" in both.notes[0]


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"length": 3001}, "length"),
        ({"length": 0}, "length"),
        ({"length": "1d"}, "length"),
        ({"align": "start"}, "align"),
    ],
)
def test_options_that_cannot_work_are_refused(options, field):
    with pytest.raises(sineless.InvalidError, match=field):
        sineless.anomalies(sine(), **options)


def test_data_beyond_the_memory_limit_is_refused(monkeypatch):
    monkeypatch.setenv("SINELESS_MEMORY_LIMIT", "200MB")
    with pytest.raises(sineless.InvalidError, match="Send at most"):
        sineless.anomalies(np.tile(noise(), 500))


class TestAgainstStoredClusters:
    @pytest.fixture(scope="class")
    @staticmethod
    def model():
        return sineless.cluster(office()[: 168 * 9], windows={"length": "1d"})

    def test_ordinary_days_pass_one_by_one(self, model):
        days = [office()[167 + 168 * 8 + 24 * day :][:24] for day in range(14)]
        assert sum(model.anomalies(one).verdict.meaningful for one in days) <= 1

    def test_a_closed_weekday_alone_is_unusual(self, model):
        day = closed(office(), 72)[24 * 72 - 1 :][:24]
        found = model.anomalies(day).anomalies[0]
        assert (found.meaningful, found.difference) == (True, "lower")
        assert covers(found, 9, 10)

    def test_what_fills_the_new_data_is_still_unusual(self, model):
        week = office()[167 + 168 * 8 :][:168].with_columns(pl.col("load") + 30)
        found = model.anomalies(week).anomalies[0]
        assert (found.meaningful, found.difference) == (True, "higher")
        assert covers(found, 0, 168)

    def test_an_incident_among_the_stored_days_excuses_no_other(self):
        model = sineless.cluster(closed(office(), 23), windows={"length": "1d"})
        assert [one.start for one in model.anomalies().anomalies if one.meaningful] == [560]

    def test_a_new_day_continues_the_series_of_its_name(self):
        meters = office().with_columns(large=10 * pl.col("load"))
        model = sineless.cluster(
            meters[: 168 * 9], windows={"length": "1d"}, select=["load", "large"]
        )
        days = [
            one[24 * 72 - 1 :][:24].select("time", "load")
            for one in (office(), closed(office(), 72))
        ]
        assert [model.anomalies(one).verdict.meaningful for one in days] == [False, True]

    def test_times_in_utc_keep_the_stored_clock(self):
        model = sineless.cluster(office()[: 168 * 10])
        day = office()[24 * 72 :][:24].with_columns(pl.col("time").dt.convert_time_zone("UTC"))
        assert model.anomalies(day).verdict.meaningful is False

    def test_a_clustering_of_whole_series_has_no_stretches(self):
        whole = sineless.cluster(noise().reshape(30, 100), k=2, verdict=False)
        with pytest.raises(sineless.InvalidError, match="whole series"):
            whole.anomalies(noise(), mode="stretches")
