import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks.collection_data import ONE_GROUP
from benchmarks.consistency import checked
from benchmarks.motif_data import buried, joined_cbf, planted
from benchmarks.shape_free import SHAPE_FREE
from sineless.data.generators import cylinder_bell_funnel
from sineless.data.recordings import Recordings
from sineless.motifs.cycles import Line
from sineless.motifs.verdict import with_cycle
from sineless.significance.monte_carlo import Judgement
from sineless.significance.surrogates import FAMILIES, _autoregress, burg, fit_family
from tests.shapes import analyse

K3 = {"name": "kmeans", "k": 3}


def test_the_autoregression_is_recovered_and_simulated(rng):
    innovations = rng.standard_normal(20_000)
    series = lfilter([1], [1, -1.2, 0.5], innovations)
    np.testing.assert_allclose(burg(series, 10)[:2], [1.2, -0.5], atol=0.03)
    np.testing.assert_allclose(
        _autoregress(np.array([-0.5, 1.2]), np.zeros(2), innovations), series, atol=1e-9
    )


@pytest.mark.parametrize("family", [*FAMILIES, "gaussian"])
def test_a_surrogate_keeps_gaps_and_autocorrelation(family, rng):
    series = lfilter([1], [1, -0.8], rng.standard_normal(5000))
    series[:10] = np.nan
    (drawn,) = fit_family(Recordings.of([series]), family)(rng).values
    np.testing.assert_array_equal(np.isnan(drawn), np.isnan(series))
    assert np.corrcoef(drawn[10:-1], drawn[11:])[0, 1] == pytest.approx(0.8, abs=0.04)
    assert abs(np.corrcoef(drawn[10:], series[10:])[0, 1]) < 0.15


# These two have edges or cusps of one form, which the test takes for shapes.
MISTAKEN = {"square of smoothed noise", "on and off through a lag"}


def test_shape_free_series_rarely_raise_an_alarm(rng):
    kinds = [make for kind, make in SHAPE_FREE.items() if kind not in MISTAKEN]
    found = [checked(make(rng.standard_normal(700), rng)) for make in kinds]
    assert (
        sum(one.verdict.meaningful is False and not one.clusters for one in found) >= len(found) - 2
    )


@pytest.mark.xfail(reason="no surrogate keeps the form of their edges", strict=True)
@pytest.mark.parametrize("kind", sorted(MISTAKEN))
def test_smooth_edges_of_one_form_are_no_shape(kind, rng):
    drawn = (SHAPE_FREE[kind](rng.standard_normal(3000), rng) for _ in range(4))
    assert not any(checked(series).verdict.meaningful for series in drawn)


@pytest.mark.parametrize(
    ("kind", "finding"),
    [
        ("white noise", "noise"),
        ("random walk", "random_walk"),
        ("resonant AR", "smoothed_noise"),
        ("running total", "counter"),
        ("sparse sales", "sparse_events"),
        ("on and off", "switching"),
        ("upsampled with jitter", "filled_in"),
        ("bridged gaps", "filled_in"),
        ("21-day volatility", "rolling_statistic"),
    ],
)
def test_what_has_no_shape_is_named(kind, finding, rng):
    verdict = checked(SHAPE_FREE[kind](rng.standard_normal(1500), rng), transform="none").verdict
    assert verdict.meaningful is False and finding in verdict.findings


def test_the_advice_on_a_counter_finds_the_shape_in_it(rng):
    hidden = (20 + buried(rng, 8, 0.5, False)).cumsum()
    assert (
        "'difference'" in checked(rng.random(2000).cumsum(), transform="none").verdict.explanation
    )
    assert [one.size for one in checked(hidden, transform="difference").clusters] == [8]


def test_the_advice_on_switching_labels_the_levels(rng):
    series = SHAPE_FREE["on and off"](rng.standard_normal(1500), rng)
    assert (
        "windows.length to 2, `normalization` to 'none' and k to 2"
        in checked(series).verdict.explanation
    )
    levels = checked(series, windows={"mode": "sliding", "length": 2}, normalization="none", k=2)
    assert levels.verdict.meaningful
    assert sorted(round(np.mean(one.center)) for one in levels.clusters) == [0, 1]


def test_strong_evidence_shows_and_needs_few_surrogates(rng):
    verdict = checked(buried(rng, 12, 0.25, False)).verdict
    assert verdict.p_value <= 0.001 and verdict.surrogates <= 64


@pytest.mark.parametrize("algorithm", ["auto", "kmeans"])
@pytest.mark.parametrize("seed", range(3))
def test_one_shape_stays_one_whatever_k_is(algorithm, seed):
    found = checked(planted(6000, 80, 18, seed, shapes=1).values, k=3, algorithm=algorithm)
    assert len(found.clusters) == 3 and sum(one.meaningful for one in found.clusters) == 1
    assert "Found 1 recurring shape " in found.verdict.explanation


def test_a_k_that_leaves_each_occurrence_alone_still_shows_the_shape(rng):
    found = checked(buried(rng, 8, 0.3, False), k=8, windows={"length": 60})
    assert [one.same_as for one in found.clusters] == [None] + [0] * 7 and found.verdict.meaningful


def test_a_straight_line_has_no_cycle():
    found = checked(np.arange(1000.0), transform="none")
    assert found.period is None and found.verdict.meaningful is False


def test_exact_pulses_of_several_edges_are_no_rolling_window(rng):
    starts = np.isin(range(3000), np.arange(10) * 290 + rng.integers(200, size=10))
    assert checked(np.convolve(starts, np.repeat([1.0, 0, 2], [12, 9, 7]))).verdict.meaningful


def test_a_cycle_is_judged_by_its_own_line_and_lends_it_to_no_other(rng):
    line, beats = Line(20.0, 0.002, 0.9), np.arange(0, 600, 20)
    chance, scattered = Judgement.of(0.6, 0, True), np.sort(rng.choice(600, 30, replace=False))
    judged = with_cycle([chance] * 3, line, [scattered, beats, beats[::2]])
    assert [one.p_value for one in judged] == [0.6, 0.002, 0.6]


def test_runs_of_an_appliance_that_is_mostly_off_are_real(rng):
    series, run = np.zeros(9000), np.repeat([37, 1, 37], [15, 40, 18])
    for start in np.arange(9) * 1000 + rng.integers(800, size=9):
        series[start : start + len(run)] = run + rng.integers(2, size=len(run))
    found = checked(series)
    assert found.verdict.meaningful and [one.size for one in found.clusters] == [9]


@pytest.mark.parametrize(("name", "largest"), [("ecg_chfdb15", 0.001), ("sunspots_monthly", 0.05)])
def test_real_shapes_pass(public_data, name, largest):
    assert (
        checked(np.loadtxt(public_data / f"long/{name}.csv", skiprows=1)).verdict.p_value <= largest
    )


@pytest.mark.parametrize("steps", [1, 5, 30, 90])
def test_too_little_data_is_said_as_such(steps, rng):
    verdict = analyse([rng.standard_normal(steps)]).verdict
    assert verdict.meaningful is None
    assert "too little data" in verdict.explanation


def test_a_constant_series_is_a_stuck_sensor():
    found = analyse([np.full(500, 0.1)])
    assert (len(found.centers), found.verdict.meaningful, found.verdict.findings) == (
        0,
        False,
        ["stuck_sensor"],
    )


@pytest.mark.parametrize("noise", [0, 0.1, 1])
def test_a_sine_gets_its_cycle_back(noise, rng):
    found = analyse(
        [np.sin(np.arange(1500) * 2 * np.pi / 37.3) + noise * rng.standard_normal(1500)]
    )
    assert found.period == pytest.approx(37.3, rel=0.02)
    assert (len(found.centers), found.parameters.windows.length) == (1, 37)
    assert found.verdict.meaningful
    assert "periodic" in found.verdict.findings and len(found.members["start"]) > 30


def test_a_given_k_returns_chance_matches_as_not_meaningful(rng):
    found = analyse(
        [rng.standard_normal(2000).cumsum()], length=40, algorithm={"name": "auto", "k": 2}
    )
    assert [one.meaningful for one in (found.verdict, *found.clusters)] == [False] * 3


@pytest.mark.parametrize("kind", ["cbf", "walk"])
def test_sliding_kmeans_is_not_meaningful_and_says_why(kind, rng):
    series = joined_cbf(1).values if kind == "cbf" else rng.standard_normal(5000).cumsum()
    verdict = analyse([series], "sliding", 128, algorithm=K3).verdict
    assert verdict.meaningful is False
    assert {"sinusoidal_centers", "trivial_matches"} <= set(verdict.findings)
    assert "sine waves" in verdict.explanation and "'motif'" in verdict.explanation


@pytest.mark.parametrize("regime", [300, 1500])
def test_sliding_kmeans_on_real_regimes_is_meaningful_but_on_a_walks_levels_is_not(regime, rng):
    noise, parameters = (
        rng.standard_normal(3000),
        {"normalization": "none", "algorithm": K3 | {"k": 2}},
    )
    verdict = analyse(
        [4 * (np.arange(3000) // regime % 2) + noise], "sliding", 32, **parameters
    ).verdict
    assert verdict.meaningful and "flat_centers" in verdict.findings
    assert analyse([noise.cumsum()], "sliding", 32, **parameters).verdict.meaningful is False


def test_windows_that_step_by_the_period_are_meaningful():
    assert analyse([joined_cbf(0).values], "sliding", 128, 128, algorithm=K3).verdict.meaningful


@pytest.mark.parametrize("algorithm", [K3, {"name": "auto"}])
def test_one_group_collections_are_not_meaningful_but_cbf_is(algorithm, rng):
    alarms = [
        analyse(make(rng, 50, 40), "whole", algorithm=algorithm).verdict.meaningful
        for make in ONE_GROUP.values()
    ]
    assert alarms.count(False) >= len(alarms) - 1
    assert analyse(cylinder_bell_funnel(30, rng)[0], "whole").verdict.meaningful
