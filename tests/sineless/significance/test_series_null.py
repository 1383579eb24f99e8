import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

from sineless.data.recordings import Recordings
from sineless.motifs.evidence import _evidence
from sineless.significance.processing import find_filling, reading_interval, rolling_width
from sineless.significance.series_null import fit_null
from sineless.significance.shuffles import _join_blocks, block_shuffle


@pytest.mark.parametrize("summed", [False, True])
def test_joined_blocks_match_the_slow_twin(summed, rng):
    parts, cuts, order = (
        rng.standard_normal((1, 30)),
        np.array([0, 4, 4, 17, 30]),
        np.array([2, 0, 3, 1]),
    )
    out = np.empty((1, 30))
    _join_blocks(parts, cuts, order, summed, np.array([0.6]), np.arange(30), out)
    joined = np.concatenate([parts[0, cuts[block] : cuts[block + 1]] for block in order])
    np.testing.assert_allclose(
        out[0], lfilter([1], [1, -0.6], joined.cumsum() if summed else joined)
    )


@pytest.mark.parametrize("in_surrogate", [False, True])
def test_evidence_matches_the_slow_twin(in_surrogate, rng):
    found = -np.sort(-rng.exponential(4, (6, 10)) - 1)
    found[::2, 0] += 40
    choices, places = rng.uniform(0, 3, 6), np.array([0, 0, 0, 1, 2, 3])
    chance = np.pad(-np.sort(-rng.exponential(1.5, (6, 3, 20)) - 1), [(0, 0), (0, 0), (0, 13)])

    def expected(value, pool, chosen):
        count, excess = np.sum(pool >= 0.999 * value), max(np.sum(pool[:12] - pool[12]), 12)
        fitted = 12 * (1 + max((value - pool[12]) / excess - chosen / 12, 0)) ** -12
        return max(count, fitted if count <= 12 else 0) / 2

    def slow(matches, pools, choice, place):
        def rate(value, chosen=0):
            return max(
                40 * np.exp(chosen - value), *(expected(value, one, chosen) for one in pools)
            )

        is_granted = place and in_surrogate
        twin = 0 if is_granted else max(-np.log(5 * 40 * rate(matches[0], choice)), 0)
        rest = matches if is_granted else matches[1:]
        earned = np.log([rank / (5 * rate(one)) for rank, one in enumerate(rest, 2)])
        first = twin - np.log(place) if place else max(twin, earned[0] - np.log(2))
        return max(first + earned.cumsum().max(), twin)

    scores = _evidence(found, chance, 2, 40.0, 1.0, 5.0, choices, places > 0, in_surrogate)
    assert scores.max() > 0
    slowly = list(map(slow, found, chance, choices, places, strict=True))
    np.testing.assert_allclose(scores, slowly, atol=1e-9)


def test_a_shuffle_says_where_each_step_has_gone(rng):
    data = Recordings.of([rng.standard_normal(300), rng.standard_normal(200)])
    data.values[:, 40:50] = np.nan
    values, shifts = block_shuffle(data, of_moves=False)(8, rng)
    steps = np.flatnonzero(~np.isnan(data.values[0]))
    np.testing.assert_allclose(
        values[0, steps + shifts(steps)] + data.values[0, 0], data.values[0, steps], atol=1e-9
    )


def test_a_shuffle_keeps_each_series_values_and_its_gaps(rng):
    data = Recordings.of([rng.standard_normal((2, 300)), 100 + rng.standard_normal((2, 200))])
    data.values[:, 40:50] = np.nan
    drawn = block_shuffle(data, of_moves=False)(8, rng).values + data.values[:, :1]
    np.testing.assert_array_equal(np.isnan(drawn), np.isnan(data.values))
    for part in (slice(300), slice(300, None)):
        np.testing.assert_allclose(
            np.sort(drawn[:, part]), np.sort(data.values[:, part]), atol=1e-9
        )
    assert np.mean(np.isclose(drawn, data.values)) < 0.2


def test_lines_and_held_readings_are_found_but_a_resting_level_is_data(rng):
    noise, known = rng.standard_normal(400), np.setdiff1d(range(400), range(100, 130))
    bridged = np.interp(range(400), known, noise[known]).round(4)
    held, resting = noise.copy(), noise * (np.cumsum(rng.random(400) < 0.1) % 2)
    held[100:130] = held[99]
    for series in (bridged, held):
        filling = find_filling(Recordings.of([series]))
        assert filling.steps.tolist() == list(range(100, 130))
        np.testing.assert_allclose(filling.apply(series[None].copy())[0], series, atol=1e-4)
    for series in (noise, resting, np.sin(np.arange(400) / 30).round(3)):
        assert not len(find_filling(Recordings.of([series])).steps)


def test_a_rolling_window_and_a_clock_are_measured_but_a_cycle_is_neither(rng):
    noise, steps = rng.standard_normal(3000), np.arange(3000)
    assert rolling_width(Recordings.of([sliding_window_view(noise, 21).std(axis=1)])) == 21
    assert rolling_width(Recordings.of([sliding_window_view(noise.cumsum(), 9).mean(axis=1)])) == 9
    upsampled = Recordings.of([np.interp(steps / 6.5, steps, noise).round(2)])
    assert reading_interval(upsampled) == pytest.approx(6.5, rel=0.02)
    bursts = noise * (steps % 48 < 20)
    for series in (
        noise,
        noise.cumsum(),
        bursts,
        np.sin(steps / 4),
        steps % 24 // 12 + 0.1 * noise,
    ):
        data = Recordings.of([series])
        assert (rolling_width(data), reading_interval(data)) == (1, 1)


@pytest.mark.parametrize("values", [[1.0], [1, 1, 1], [np.nan, 2], np.arange(150.0), np.zeros(150)])
def test_any_series_has_surrogates(values, rng):
    data = Recordings.of([np.array(values)])
    for family in fit_null(data):
        np.testing.assert_array_equal(
            np.isfinite(family.draw(rng)(8).values), np.isfinite(data.values)
        )
