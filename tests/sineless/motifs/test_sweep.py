"""The kernels that read and match windows of any length, beside their slow twins."""

import numpy as np
import pytest

from sineless.motifs.coherence import coherence
from sineless.motifs.ends import fit_ends
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.pyramid import make_pyramid, standardized
from sineless.motifs.sweep import climb, peaks, sweep
from tests.planted import planted

BOTH = np.arange(2)


def stretched(rows, start, length, width):
    places = start + (np.arange(width) + 0.5) * length / width - 0.5
    return np.array([np.interp(places, np.arange(len(row)), row) for row in rows])


def blurred(rows):
    return np.array([np.convolve(row, [1, 3, 3, 1])[2:-1:2] / 8 for row in rows])


def correlation(a, b):
    return np.mean([np.corrcoef(x, y)[0, 1] for x, y in zip(a, b, strict=True)])


def test_reading_matches_the_slow_twin(rng):
    values = rng.standard_normal((2, 400))
    pyramid = make_pyramid(values)
    windows = Motif(np.array([7, 40, 40]), np.array([25, 80, 113]), BOTH)
    rows = np.ldexp(pyramid.read(windows, 40), pyramid.powers[:, None])
    np.testing.assert_allclose(rows[0], stretched(values, 7, 25, 40))
    halved, quartered = (blurred(values), blurred(blurred(values)))
    np.testing.assert_allclose(rows[1], halved[:, 20:60])
    levels, share = (
        (stretched(halved, 20, 56.5, 40), stretched(quartered, 10, 28.25, 40)),
        np.log2(113 / 80),
    )
    np.testing.assert_allclose(rows[2], np.average(levels, 0, [1 - share, share]))


def test_windows_hold_short_gaps_but_no_long_one_and_no_second_series():
    values = np.arange(200.0)[None]
    values[0, 20:22], values[0, 80:90], values[0, 150] = np.nan, np.nan, np.inf
    windows = Motif(np.array([-1, 10, 56, 70, 90, 140, 151, 180]), np.full(8, 24), BOTH[:1])
    assert np.flatnonzero(make_pyramid(values).holds(windows)).tolist() == [1, 2, 4, 6]


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_sweep_matches_the_slow_twin(offset, rng):
    values, shape = rng.standard_normal((2, 600)).cumsum(axis=1), rng.standard_normal((2, 20))
    lengths = [16, 20, 26]
    found, best = sweep(make_pyramid(values + offset), shape, BOTH, np.array(lengths), 0.2)
    outline, whole = make_pyramid(shape), Motif(np.array([0]), np.array([20]), BOTH)
    slow = np.zeros((600, 3))
    for index, length in enumerate(lengths):
        for start in range(601 - length):
            window = values[:, start : start + length]
            slow[start, index] = correlation(window, outline.read(whole, length)[0])
    np.testing.assert_allclose(best, slow.max(axis=1)[found.starts], atol=1e-5)
    assert found.lengths.tolist() == [lengths[slow[start].argmax()] for start in found.starts]
    assert slow.max(axis=1).argmax() in found.starts


def test_peaks_match_the_slow_twin(rng):
    values = rng.integers(8, size=200).astype(np.float32)
    firsts = np.maximum(np.arange(200) - 3, 0)
    slow = [
        i
        for i in range(200)
        if values[i] > 2 and firsts[i] + values[firsts[i] : i + 4].argmax() == i
    ]
    assert peaks(values, 2.0, 3).tolist() == slow


def test_a_climb_ends_on_the_occurrence():
    values, truth = planted(0, [100], count=6, stretch=1.3, height=2)
    pyramid, true = make_pyramid(values), Motif(truth[:, 0], truth[:, 1], BOTH)
    shape = standardized(standardized(pyramid.read(true, 128)).sum(axis=0))
    rough = Motif(true.starts + 3, true.lengths - 4, BOTH)
    found, fits, _ = climb(pyramid, rough, shape[None], np.zeros(6, int), LengthRange(4, 200), True)
    assert abs(np.array(found[:2]) - true[:2]).max() <= 2
    slow = [
        correlation(stretched(values, *one, 128), shape) for one in zip(*found[:2], strict=True)
    ]
    np.testing.assert_allclose(fits, slow, atol=1e-6)


@pytest.mark.parametrize("length", [50, 100, 180])
def test_ends_and_channels_move_to_the_shape(length):
    values, truth = planted(0, [100], [[1, 4]], height=6)
    true = Motif(truth[:, 0], truth[:, 1], np.array([1]))
    fitted = fit_ends(make_pyramid(values), true.resized(length), LengthRange(4, 400))
    assert fitted.channels.tolist() == [1, 4]
    assert abs(np.array([fitted.starts - true.starts, fitted.ends - true.ends])).max() <= 15


def test_noise_and_calm_have_no_coherence(rng):
    windows = Motif(np.arange(8) * 100, np.full(8, 60), BOTH[:1])
    noise, copies = rng.standard_normal((1, 800)), np.tile(rng.standard_normal(100), (1, 8))
    found = [coherence(make_pyramid(one), windows) for one in (noise, 0 * noise, copies)]
    assert found[0] < 2 and found[1] == 0 and found[2] > 50
