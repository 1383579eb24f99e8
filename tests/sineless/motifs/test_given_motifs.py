"""From motifs to the user. The true motifs stand in for the search, so that answers are exact."""

import numpy as np
import pandas as pd
import pytest

import sineless
from sineless.data.dataset import Dataset
from sineless.data.recordings import Recordings
from sineless.motifs import method
from sineless.motifs.discovery import Discovery
from sineless.motifs.motif import Motif
from sineless.rules.nulls import Events, random_times, shuffled_between_waits
from tests.planted import SHAPES, planted, share_found
from tests.shapes import matched

LENGTHS, CHANNELS = [30, 110, 400], [[1, 4], [0], [4, 5]]


def motifs_of(truth, channels=None):
    return [
        Motif(*truth[truth[:, 2] == kind, :2].T, np.array(channels[kind] if channels else [0]))
        for kind in np.unique(truth[:, 2])
    ]


def as_data(values):
    return Dataset(Recordings.of([values]), ["0"])


@pytest.fixture
def given(monkeypatch):
    def cluster(data, motifs, period=None, **options):
        monkeypatch.setattr(method, "discover", lambda *_: Discovery(motifs, period))
        return sineless.cluster(data, **{"verdict": False} | options)

    return cluster


def three_shapes(seed):
    return planted(seed, LENGTHS, CHANNELS, stretch=1.3, height=6)


def z(rows):
    return (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)


def test_centers_distances_levels_and_sizes_match_the_slow_twin(given):
    values, truth = three_shapes(0)
    values = 5 * values + np.arange(6)[:, None]
    result = given(
        as_data(values), motifs_of(truth, CHANNELS), reference=[np.arange(50.0)[None].repeat(6, 0)]
    )
    members = result.members
    assert np.array_equal(members.select("start", "length", "cluster").to_numpy(), truth)
    for one, channels in zip(result.clusters, CHANNELS, strict=True):
        own = members.filter(cluster=one.id)
        assert (one.length, one.channels) == (round(own["length"].median()), channels)
        pieces = [values[:, a : a + n] for a, n in own.select("start", "length").rows()]
        steps = np.linspace(0, 1, one.length)
        rows = np.array(
            [
                z(np.array([np.interp(steps, np.linspace(0, 1, len(row)), row) for row in piece]))
                for piece in pieces
            ]
        )
        np.testing.assert_allclose(one.center, rows.mean(axis=0), atol=1e-9)
        apart = np.linalg.norm((rows - rows.mean(axis=0))[:, channels], axis=(1, 2))
        np.testing.assert_allclose(own["distance"], apart)
        np.testing.assert_allclose(own["level"], [piece[channels].mean() for piece in pieces])
        sizes = [np.sqrt(piece[channels].var(axis=1).mean()) for piece in pieces]
        np.testing.assert_allclose(own["size"], sizes)
        assert abs(one.correlations["0"]) < 1
    assert result.parameters.windows.length == result.clusters[0].length
    assert result.quality.silhouette > 0.1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "kmeans"},
        {"distance": "dtw"},
        {"normalization": "none"},
        {"algorithm": "dbscan"},
    ],
    ids=str,
)
def test_any_way_of_comparing_sorts_and_assigns_them(given, options):
    values, truth = planted(0, LENGTHS, stretch=1.3)
    result = given(values[0], motifs_of(truth), **options)
    assert share_found(result.members, truth) >= 0.95
    assert sorted(result.lengths) == pytest.approx(LENGTHS, rel=0.25)
    values, truth = planted(1, LENGTHS, stretch=1.2)
    assert share_found(result.assign(values[0]).members, truth) >= 0.9


def test_assignment_finds_each_shape_at_its_own_length_and_on_its_own_channels(given, tmp_path):
    values, truth = three_shapes(0)
    result = given(as_data(values), motifs_of(truth, CHANNELS))
    model = sineless.load(result.save(tmp_path / "model.npz"))
    assert model == result
    values, truth = planted(1, LENGTHS, CHANNELS, stretch=1.2, height=6)
    members = matched(model.assign(as_data(values)).members)
    assert members["cluster"].to_list() == truth[:, 2].tolist()
    assert np.abs(members["length"] / truth[:, 1] - 1).max() < 0.1
    noise = np.random.default_rng(0).standard_normal((6, 3000))
    for placed in (model.assign(as_data(noise)), model.assign(as_data(noise[:, :40]))):
        assert placed.member_count == placed.noise_count > 0


def test_shapes_in_different_channels_may_overlap(given):
    first, second = planted(0, [60]), planted(1, [90])
    steps = min(first[0].shape[1], second[0].shape[1])
    values = np.vstack([first[0][:, :steps], second[0][:, :steps]])
    truth = np.vstack([first[1], second[1] + [0, 0, 1]])
    truth = truth[truth[:, 0] + truth[:, 1] <= steps]
    result = given(as_data(values), motifs_of(truth, [[0], [1]]))
    assert (np.diff(result.members["start"]) < result.members["length"][:-1].to_numpy()).any()
    assert share_found(result.assign(as_data(values)).members, truth) == 1
    assert not any(one.p_value <= 0.05 for one in result.rules().rules)


def test_a_given_length_stays_exact_on_a_shape_s_own_channels(given):
    values, truth = planted(0, [80, 80], [[0], [2]], height=3)
    result = given(as_data(values), motifs_of(truth, [[0], [2]]), windows={"length": 80})
    values, truth = planted(1, [80, 80], [[0], [2]], height=3)
    members = matched(result.assign(as_data(values)).members)
    assert (
        set(members["length"]) == {80}
        and np.abs(members["start"].to_numpy() - truth[:, 0]).max() <= 1
    )


def test_assignment_tells_one_shape_at_two_sizes_apart(given):
    def two_sizes(seed):
        values, truth = planted(seed, [60], count=16)
        truth[::2, 2] = 1
        for start, length, _ in truth[::2]:
            values[:, start : start + length] *= 10
        return values[0], truth

    values, truth = two_sizes(0)
    result, (values, truth) = given(values, motifs_of(truth)), two_sizes(1)
    assert share_found(result.assign(values).members, truth) == 1


def test_a_shape_beneath_a_cycle_is_read_without_it(given):
    def with_cycle(seed):
        values, truth = planted(seed, [40], count=10)
        return values[0] + 20 * np.sin(np.arange(values.shape[1]) * np.pi / 24), truth

    values, truth = with_cycle(0)
    result = given(values, [motifs_of(truth)[0]._replace(season=48.0)])
    (cluster,) = result.clusters
    assert cluster.season == 48 and result.members["size"].max() < 2.5
    assert np.corrcoef(cluster.center, SHAPES[0](np.linspace(0, 1, 40)))[0, 1] > 0.98
    assert "a cycle of 48 steps" in result.report()
    values, truth = with_cycle(1)
    assert share_found(result.assign(values).members, truth) >= 0.9


def test_own_lengths_pass_through_resampling_and_into_the_report(given):
    values, truth = three_shapes(0)
    times = pd.date_range("2024-01-01", periods=2 * values.shape[1], freq="30s")
    frame = pd.DataFrame(values.repeat(2, axis=1).T, times, [f"pump {c}" for c in "abcdef"])
    result = given(sineless.read(frame, channels=True), motifs_of(truth, CHANNELS), resample="1min")
    assert np.array_equal(result.members[["start", "length"]], 2 * truth[:, :2])
    assigned = result.assign(sineless.read(frame, channels=True))
    assert share_found(assigned.members, truth * [2, 2, 1]) == 1
    for report in (result.report(), assigned.report(), result.rules().report()):
        assert "pump b and pump e" in report and "pump c" not in report
        assert all(f"{one.duration} (" in report for one in result.clusters)


def test_days_are_cut_at_midnight_and_other_shapes_are_left_alone(given, rng):
    times = pd.date_range("2024-03-04 13:00", periods=24 * 56, freq="h", tz="Europe/Berlin")
    busy = np.exp(-((times.hour - np.where(times.day_of_week < 5, 8, 17)) ** 2) / 8).to_numpy()
    frame = pd.DataFrame({"load": busy, "other": 0}, times) + rng.normal(0, 0.05, (len(times), 2))
    days = Motif(np.arange(3, len(times) - 24, 24), np.full(55, 23), np.array([0]))
    bursts = Motif(np.array([100, 333, 710]), np.array([8, 9, 10]), np.array([1]))
    result = given(sineless.read(frame, channels=True), [days, bursts])
    assert [one.size for one in result.clusters] == [39, 16, 3]
    for members in (result.members, result.assign(sineless.read(frame, channels=True)).members):
        cut = members[members["cluster"].isin([0, 1])]
        assert len(cut) == 55 and not times[cut["start"]].hour.any()
        assert set(cut["length"]) == {23, 24}  # the clock changes once
    assert result.members.query("cluster == 2")["start"].tolist() == [100, 333, 710]


def sequence(rng, kinds, wait):
    """`wait` gives the steps that follow a shape of some length."""
    lengths = np.array([20, 200])[kinds]
    spans = lengths + np.array([wait(one) for one in lengths])
    truth = np.column_stack([np.cumsum(spans) - spans, lengths, kinds])
    return rng.standard_normal(spans.sum()), motifs_of(truth)


@pytest.mark.parametrize("rhythm", ["from each end", "from each start"])
def test_unequal_lengths_alone_make_no_rule(given, rng, rhythm):
    def wait(length):
        return rng.integers(10, 30) + (rhythm == "from each start") * (220 - length)

    options = {"windows": {"min_length": 20, "max_length": 200}}
    results = [given(*sequence(rng, rng.integers(2, size=120), wait), **options) for _ in range(6)]
    assert sum(min(one.p_value for one in result.rules().rules) <= 0.05 for result in results) <= 1


def test_a_rule_s_wait_counts_from_each_member_s_own_end(given, rng):
    values, motifs = sequence(rng, np.arange(40) % 2, lambda length: 5 if length == 200 else 300)
    (rule,) = given(values, motifs).rules(within=5).rules
    assert (rule.antecedent, rule.consequent, rule.confidence) == (1, 0, 19 / 20)
    assert rule.p_value < 0.01


def test_chance_gives_each_member_room_for_its_own_length(rng):
    events = Events(np.array([0, 30, 100, 150]), np.array([10, 60, 20, 45]), np.arange(4))
    null = random_times(events, Recordings.of([np.zeros(200)]), 1, 200)
    for _ in range(100):
        starts, lengths, labels = null.draw(rng)
        assert (starts + lengths <= [*starts[1:], 200]).all()
        assert np.array_equal(lengths, events.lengths[labels])
        starts, lengths, _ = shuffled_between_waits(events, np.zeros(4, int), np.full(4, 200), rng)
        assert (np.diff(starts) - lengths[:-1]).tolist() == [20, 10, 30]


def test_assignment_misses_no_shape_for_its_sharp_edges(given):
    values, truth = planted(0, [80, 80], count=12)
    result = given(values[0], motifs_of(truth + np.array([-11, 32, 0])))
    values, truth = planted(1, [80, 80], count=100)
    assert share_found(result.assign(values[0]).members, truth) >= 0.98


def test_own_lengths_in_several_recordings_with_gaps(given):
    (first, early), (second, late) = (planted(seed, [50, 150], stretch=1.2) for seed in range(2))
    for values, truth in ((first, early), (second, late)):
        values[0, truth[:, 0] + 10] = np.nan
    steps = np.vstack([early, late + np.array([first.shape[1] + 1, 0, 0])])
    result = given([first[0], second[0]], motifs_of(steps), windows={"mode": "motif"})
    assert np.array_equal(
        result.members.select("start", "length", "cluster"), np.vstack([early, late])
    )
    assigned = result.assign([first[0], second[0]])
    assert share_found(assigned.members.filter(series="1"), late) == 1
    assert "Level (mean)" in assigned.report()
    assert "Level (mean)" not in result.assign(np.zeros(500)).report()
