import numpy as np
import pytest

import sineless
from benchmarks.motif_data import joined_cbf, motif_f1, planted
from sineless.motifs.scan import make_probes, scan, scan_space, separation
from sineless.motifs.surprise import fit_null_model, surprises
from sineless.motifs.view import make_view, unit
from tests import naive
from tests.shapes import analyse, found_rows


def two_shapes(length=60):
    steps = np.linspace(0, 1, length)
    return 3 * np.sin(5 * np.pi * steps**2) * np.sin(np.pi * steps) ** 0.5, 4 * (
        steps % 0.5
    ) * 2 - 2


def plant(background, placed):
    truth = []
    for start, label, shape in placed:
        background[start : start + len(shape)] = shape
        truth.append((start, len(shape), label))
    return background, np.array(truth)


def f1(series, truth, length=None, **parameters):
    return motif_f1(
        found_rows(analyse([series], length=length, **{"verdict": False} | parameters)), truth
    )


def test_rows_match_the_slow_twin(rng):
    values = rng.standard_normal((2, 200)).cumsum(axis=1)
    view, starts = make_view(values, 20, 32), np.arange(5, 150, 7)
    expected = unit(naive.rows(values, starts, 20, "z"))
    np.testing.assert_allclose(view.rows(starts), expected, atol=1e-6)


def test_a_scan_finds_each_seeds_best_match(rng):
    space = scan_space(rng.standard_normal((1, 900)), 24)
    found, rows = scan(make_probes(space), space.view), space.view.rows(np.arange(space.view.size))
    agreeing = []
    for seed, matches, values in zip(found.seeds, found.matches, found.surprises, strict=True):
        correlations = np.where(abs(np.arange(len(rows)) - seed) >= 24 + 12, rows @ rows[seed], -1)
        agreeing.append((rows[matches[0]] @ rows[seed]) >= correlations.max() - 1e-6)
        assert np.diff(np.sort([seed, *matches[values > 0]])).min() >= separation(24)
    assert all(agreeing)


@pytest.mark.parametrize("walk", [False, True])
def test_surprise_bounds_the_real_chance_and_rises_with_it(walk, rng):
    noise = rng.standard_normal((1, 200_000))
    view = make_view(noise.cumsum(axis=1) if walk else noise, 16, 32)
    rows = view.rows(np.arange(view.size))
    null_model = fit_null_model(rows[::100])
    top = np.quantile(rows @ rows[500], [0.99, 0.9999]).astype(np.float32)
    common, rare = surprises(top, null_model.volume, null_model.commonness(rows[500:501]))
    assert common < np.log(100) and rare < np.log(10_000)
    assert rare - common == pytest.approx(np.log(100), rel=0.35)


def test_the_default_finds_two_shapes_and_their_length():
    case = planted(6000, 80, 6, seed=3)
    found = analyse([case.values])
    assert motif_f1(found_rows(found), case.truth) == 1
    assert found.chosen == ["windows.length", "algorithm.k"]
    assert found.verdict.meaningful and all(one.meaningful for one in found.clusters)


def test_the_papers_showcase():
    case = joined_cbf(0)
    assert f1(case.values, case.truth, 128, algorithm={"name": "auto", "k": 3}) >= 0.7


def test_modest_stretching():
    case = planted(8000, 100, 8, seed=4, shapes=1, stretch=0.1)
    assert f1(case.values, case.truth, 100) > 0.85


@pytest.mark.parametrize("trouble", ["none", "offset", "spike", "gaps", "stuck", "exact copies"])
def test_two_shapes_four_times_each(trouble, rng):
    shapes, placed = two_shapes(), []
    for index in range(8):
        noise = 0 if trouble == "exact copies" and index % 2 else 0.1
        shape = shapes[index % 2] + noise * rng.standard_normal(60)
        placed.append((150 + 410 * index + rng.integers(80), index % 2, shape))
    series, truth = plant(0.5 * rng.standard_normal(3600), placed)
    for start in (20, 750, 1570, 2400):
        series[start : start + 110] = {"stuck": 0.1, "gaps": np.nan}.get(
            trouble, series[start : start + 110]
        )
    series[3550] = 1e12 if trouble == "spike" else 0
    assert f1(1e9 + series / 1000 if trouble == "offset" else series, truth, 60) == 1


def test_one_shape_matches_itself_at_very_different_scales(rng):
    placed = [
        (
            150 + 410 * index + rng.integers(80),
            0,
            scale * (two_shapes()[0] + 0.1 * rng.standard_normal(60)),
        )
        for index, scale in enumerate([1e-8, 1, 1e6] * 2)
    ]
    assert f1(*plant(0.5 * rng.standard_normal(2800), placed), 60) == 1


def test_a_block_tiled_exactly(rng):
    found = analyse([np.tile(rng.standard_normal(50), 8)])
    assert (found.parameters.windows.length, len(found.centers)) == (50, 1)
    assert len(found.members["start"]) >= 7 and found.members["distance"].max() < 1e-9


def test_a_shape_that_occurs_once_in_each_of_several_recordings(rng):
    starts = [30, 200, 111, 60, 240]
    series = [
        plant(0.5 * rng.standard_normal(320), [(start, 0, two_shapes()[0])])[0] for start in starts
    ]
    members = analyse(series, length=60, verdict=False).members
    assert members["series"].tolist() == [0, 1, 2, 3, 4]
    assert np.ptp(members["start"] - starts) == 0 and abs(members["start"][0] - 30) < 20


def test_a_thousand_beats_and_a_rare_other_kind(rng):
    shapes, kinds = two_shapes(), (np.arange(1000) % 100 == 50).astype(int)
    series = np.concatenate(
        [np.append(shapes[kind], np.zeros(rng.integers(5, 15))) for kind in kinds]
    )
    found = analyse([series + 0.2 * rng.standard_normal(len(series))], length=60, verdict=False)
    assert np.bincount(found.members["cluster"]).tolist() == pytest.approx([990, 10], abs=2)


@pytest.mark.parametrize(
    ("name", "lengths"),
    [("ecg_chfdb15", [155]), ("nyc_taxi", [48, 336]), ("tide_hourly_can1998", [12, 25])],
)
def test_real_series_give_their_natural_length(public_data, name, lengths):
    found = analyse([np.loadtxt(public_data / f"long/{name}.csv", skiprows=1)], verdict=False)
    assert min(abs(found.parameters.windows.length / length - 1) for length in lengths) < 0.05


def bursts(rng, shape, count, steps, noise=0.2):
    """At random places, so that some lie equally far apart by chance."""
    room = len(shape) * 6 // 5
    starts = np.sort(rng.integers(steps - count * room, size=count)) + room * np.arange(count)
    return plant(noise * rng.standard_normal(steps), [(start, 0, shape) for start in starts])


@pytest.mark.parametrize("share", [0.08, 0.25, 0.45])
def test_a_burst_s_length_is_its_own_however_much_calm_surrounds_it(share, rng):
    series, truth = bursts(rng, two_shapes()[0], 14, int(14 * 60 / share))
    assert f1(series, truth) > 0.9


def test_bursts_on_a_walk_are_not_taken_in_pairs():
    case = planted(20_000, 100, 30, seed=1)
    assert f1(case.values, case.truth) > 0.9


@pytest.mark.parametrize("seed", [8, 9, 15])
def test_a_walk_s_ramps_are_no_shapes_beside_bursts(seed):
    case = planted(6000, 80, 8, seed)
    assert f1(case.values, case.truth, 80) > 0.9


def test_a_long_series_gives_its_cycle_and_not_a_multiple(rng):
    series = np.sin(np.arange(200_000) * np.pi / 12) ** 3 + 0.3 * rng.standard_normal(200_000)
    assert analyse([series], verdict=False).parameters.windows.length == 24


def test_a_window_holds_the_burst_rather_than_its_edge(rng):
    series, truth = bursts(rng, np.linspace(2, 0, 30), 8, 2500)
    assert f1(series, truth, 30) > 0.9


def test_the_calm_between_bursts_is_no_shape(rng):
    series, truth = bursts(rng, 1.5 * np.sin(np.linspace(0, 2 * np.pi, 150)), 8, 8000)
    assert f1(series, truth, 200) > 0.9


@pytest.mark.parametrize("missing", [10, 2], ids=["every tenth", "every other"])
def test_a_cycle_is_found_across_short_gaps(rng, missing):
    series = np.sin(np.arange(600) / 6) + 0.1 * rng.standard_normal(600)
    series[1::missing] = np.nan
    found = sineless.cluster(series)
    assert found.period == pytest.approx(12 * np.pi, rel=0.02) and found.member_count >= 14


def test_bridged_gaps_are_no_evidence(rng):
    steps = np.arange(1500)
    for series in (rng.standard_normal(1500), rng.standard_normal(1500).cumsum()):
        found = sineless.cluster(np.where(steps % 50 < 5, np.nan, series))
        assert found.verdict.meaningful is False and not found.clusters


def test_no_bridge_joins_two_series(rng):
    found = sineless.cluster(
        [np.sin(np.arange(200 * part, 200 * part + 199) / 6) for part in range(4)],
        windows={"length": 38},
    )
    assert found.member_count > 10 and (found.members["start"] + 38 <= 199).all()
