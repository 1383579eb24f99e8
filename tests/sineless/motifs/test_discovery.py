"""What users look for in one series, from the request to the members."""

import numpy as np
import polars as pl
import pytest

import sineless
from benchmarks import motif_data
from benchmarks.motif_data import motif_f1
from sineless.data.recordings import Recordings
from sineless.motifs.cycles import find_line
from tests.planted import SHAPES, planted, share_found


def rows_of(result):
    return np.column_stack([result.members[name] for name in ("start", "length", "cluster")])


def placed(background, shapes, rng):
    """Added in random order, at random places that leave a little room between them."""
    order, truth = rng.permutation(len(shapes)), []
    sizes = np.array([len(shapes[index][0]) * 5 // 4 for index in order])
    waits = np.sort(rng.integers(len(background) - sizes.sum(), size=len(sizes)))
    for index, start in zip(order, waits + sizes.cumsum() - sizes, strict=True):
        shape, label = shapes[index]
        background[start : start + len(shape)] += shape
        truth.append((start, len(shape), label))
    return background, np.array(truth)


def wave(length):
    return SHAPES[0](np.linspace(0, 1, length))


def test_a_short_shape_and_a_long_one_are_not_joined():
    values, truth = planted(2, [24, 240])
    assert share_found(sineless.cluster(values[0]).members, truth) >= 0.9


@pytest.mark.parametrize("windows", [{"length": 40}, {}], ids=["length given", "nothing given"])
def test_plain_bumps(windows, rng):
    values, truth = placed(0.2 * rng.standard_normal(2500), [(3 * np.hanning(40), 0)] * 6, rng)
    result = sineless.cluster(values, windows=windows)
    assert result.verdict.meaningful and motif_f1(rows_of(result), truth) == 1


def test_an_exact_pair_beside_noisy_copies(rng):
    shapes = [(wave(60) + 0.15 * rng.standard_normal(60), 0) for _ in range(6)]
    shapes += [(SHAPES[2](np.linspace(0, 1, 50)), 1)] * 2
    values, truth = placed(np.zeros(2200), shapes, rng)
    values += 0.3 * rng.standard_normal(2200) * (values == 0)
    assert motif_f1(rows_of(sineless.cluster(values)), truth) == 1


def test_a_shape_that_grows_on_a_trend_is_one_shape(rng):
    values, truth = placed(0.1 * rng.standard_normal(2400), [(wave(50) / 2, 0)] * 8, rng)
    result = sineless.cluster((values + 5) * np.linspace(1, 11, 2400))
    assert motif_f1(rows_of(result), truth) == 1


def test_appliances_of_one_shape_are_told_apart_by_size(rng):
    run = np.r_[np.ones(20), np.full(15, 0.3), np.ones(15)]
    shapes = [(power * run, label) for label, power in enumerate([0.5, 2, 7]) for _ in range(6)]
    values, truth = placed(0.2 + 0.02 * rng.standard_normal(6000), shapes, rng)
    result = sineless.cluster(values)
    assert motif_f1(rows_of(result), truth) == 1
    sizes = result.members.group_by("cluster").agg(pl.col("size").median())["size"].sort()
    assert list(sizes / sizes[0]) == pytest.approx([1, 4, 14], rel=0.2)


def test_two_cycles_one_after_the_other(rng):
    teeth, squares = np.tile(np.linspace(0, 6, 30), 6), np.tile(np.repeat([1, -1], 20), 10)
    values = np.concatenate([teeth, np.zeros(150), squares, np.zeros(200)])
    result = sineless.cluster(values + 0.05 * rng.standard_normal(len(values)))
    assert [one.length for one in result.clusters] == pytest.approx([40, 30], abs=2)
    assert [one.size for one in result.clusters] == pytest.approx([10, 6], abs=1)


@pytest.mark.parametrize("windows", [{}, {"length": 30}], ids=["nothing given", "length given"])
def test_incidents_beneath_a_cycle(windows, rng):
    days = 10 * np.sin(np.arange(96 * 60) * np.pi / 48) + 0.3 * rng.standard_normal(96 * 60)
    values, truth = placed(days, [(wave(30) / 1.5, 0)] * 8, rng)
    result = sineless.cluster(values, windows=windows)
    (incident,) = (one for one in result.clusters if one.season)
    found = rows_of(result)
    assert incident.meaningful and incident.season == pytest.approx(96, rel=0.01)
    assert motif_f1(found[found[:, 2] == incident.id], truth) == 1


@pytest.mark.parametrize("noise", [0, 0.3])
def test_a_plain_cycle_has_nothing_beneath_it(noise, rng):
    values = np.sin(np.arange(4000) / 7.7) ** 3 + noise * rng.standard_normal(4000)
    assert [one.length for one in sineless.cluster(values).clusters] == [48]


def test_events_on_a_timetable_are_no_cycle():
    case = motif_data.planted(2000, 50, 6, seed=2)
    result = sineless.cluster(case.values)
    assert result.period is None and max(one.length for one in result.clusters) < 65
    assert motif_f1(rows_of(result), case.truth) == 1


def test_three_copies_in_a_long_series(rng):
    values, truth = placed(0.3 * rng.standard_normal(100_000), [(wave(80), 0)] * 3, rng)
    assert motif_f1(rows_of(sineless.cluster(values, verdict=False)), truth) == 1


def test_early_beats_of_another_form_are_a_second_kind(rng):
    def beat(is_early):
        steps = np.arange(rng.integers(90, 110))
        spike = np.exp(-(((steps - 30) / (6 if is_early else 2)) ** 2)) * (-2 if is_early else 3)
        return (spike + 0.6 * np.exp(-(((steps - 55) / 7) ** 2)))[15 * is_early :]

    values = np.concatenate([beat(index % 9 == 4) for index in range(72)])
    result = sineless.cluster(values + 0.05 * rng.standard_normal(len(values)))
    assert [one.size for one in result.clusters] == pytest.approx([64, 8], abs=2)


def test_taxi_days_are_cut_at_midnight_and_the_week_is_offered(public_data):
    result = sineless.cluster(public_data / "dated/nyc_taxi.csv")
    assert 2 <= len(result.clusters) <= 3 and result.other_lengths == [336]
    assert (rows_of(result)[:, :2] % 48 == 0).all()


def test_brief_events_at_loose_intervals_are_no_cycle(rng):
    values = 0.05 * rng.standard_normal(1400)
    for start in (100, 255, 410, 630, 777, 950, 1111, 1290):
        values[start : start + 8] += [1, 2, -1, 2, 0, -2, 1, 1]
    result = sineless.cluster(np.where(rng.random(1400) < 0.03, np.nan, values))
    assert result.period is None and result.clusters[0].length < 16


def test_windows_longer_than_the_cycle_do_not_overlap(rng):
    values = np.sin(np.arange(1000) * 2 * np.pi / 25) + 0.1 * rng.standard_normal(1000)
    assert np.diff(sineless.cluster(values, windows={"length": 60}).members["start"]).min() >= 52


def test_a_cycle_leaves_out_the_channels_that_lack_it(rng):
    values = np.array([np.sin(np.arange(1000) * 2 * np.pi / 25), *rng.standard_normal((3, 1000))])
    assert [one.channels for one in sineless.cluster(values[None]).clusters] == [[0]]


def test_exact_cycles_are_all_in_phase():
    members = sineless.cluster(np.tile([0, 1, 5, 2, 3, 3, 1, 0, 0, 0.0], 30)).members
    assert len(members) >= 29 and members["distance"].max() < 1e-9


def test_undated_days_are_told_apart_by_their_timing(rng):
    hours, is_weekend = np.arange(48) / 2, np.arange(70) % 7 >= 5
    days = [np.exp(np.cos((hours - 12 - 2 * late) * np.pi / 12)) for late in is_weekend]
    result = sineless.cluster(np.concatenate(days) + 0.05 * rng.standard_normal(70 * 48))
    assert [one.size for one in result.clusters] == pytest.approx([50, 20], abs=2)
    assert result.other_lengths == [336]


def test_a_given_k_keeps_a_shape_beside_a_plain_cycle(rng):
    cycle = np.sin(np.arange(4000) * np.pi / 20)
    values, _ = placed(np.zeros(4000), [(wave(130), 0)] * 6, rng)
    values = np.array([cycle, values]) + 0.1 * rng.standard_normal((2, 4000))
    result = sineless.cluster(values[None], k=2, verdict=False)
    assert [one.length for one in result.clusters] == pytest.approx([40, 130], rel=0.25)


def test_a_heater_and_a_refrigerator_are_told_apart(public_data):
    result = sineless.cluster(
        public_data / "dated/household_power.txt.gz", select=["Global_active_power"]
    )
    sizes = [one["size"].to_numpy() for one in result.members.partition_by("cluster")]
    assert result.period is None  # the heater's rhythm is not the household's
    assert all(one.max() < 3 * one.min() for one in sizes)
    assert max(map(np.min, sizes)) > 5 * min(map(np.max, sizes))


@pytest.mark.parametrize("steps", [600, 601])
@pytest.mark.parametrize("turn", [[0, 1], [0, 1, 3]], ids=str)
def test_a_cycle_of_two_or_three_steps_is_no_noise(turn, steps, rng):
    result = sineless.cluster(np.resize(turn, steps) + 0.2 * rng.standard_normal(steps))
    assert result.verdict.meaningful and result.period == pytest.approx(len(turn), rel=0.01)
    assert [one.length for one in result.clusters] == [2 * len(turn)]


def test_the_valve_s_cycles_are_cut_while_it_is_shut(public_data):
    values = np.loadtxt(public_data / "long/shuttle_valve_tek16.csv", skiprows=1)
    found = rows_of(sineless.cluster(values, verdict=False))
    assert found[:4, 1] == pytest.approx([1000] * 4, rel=0.05)
    assert (values[found[:, 0]] < 0.5).all()


@pytest.mark.parametrize(("share", "is_found"), [(0.14, True), (0.07, False)])
def test_a_line_needs_its_stated_share_of_the_power(share, is_found, rng):
    cycle = np.sqrt(2 * share) * np.sin(2 * np.pi * np.arange(8000) / 50)
    data = Recordings.of([cycle + np.sqrt(1 - share) * rng.standard_normal(8000)])
    assert bool(find_line(data, 0.1, 20)) == is_found
