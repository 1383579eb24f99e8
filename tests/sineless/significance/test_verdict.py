import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks.collection_data import ONE_GROUP
from benchmarks.motif_data import joined_cbf
from benchmarks.shape_free import SHAPE_FREE
from sineless.data.generators import cylinder_bell_funnel
from sineless.data.recordings import Recordings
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


def test_shape_free_series_rarely_raise_an_alarm(rng):
    found = [analyse([make(rng.standard_normal(700), rng)]) for make in SHAPE_FREE.values()]
    assert (
        sum(one.verdict.meaningful is False and not len(one.centers) for one in found)
        >= len(found) - 2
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
