from typing import get_args

import numpy as np
import pytest

from sineless.data.options import Normalization
from sineless.data.recordings import Recordings
from sineless.data.windows import make_windows, squared_distances
from tests import naive


def awkward_series(name, rng):
    series = rng.standard_normal(600).cumsum()
    if name == "spike":
        series[100] = 1e15
    if name == "mixed scales":
        series *= np.repeat([1e-8, 1, 1e6], 200)
    if name == "plateaus":
        series[50:150], series[300:380] = 0.1, 0
    return series * {"huge": 1e90, "tiny": 1e-200}.get(name, 1)


@pytest.mark.parametrize("method", get_args(Normalization))
@pytest.mark.parametrize("name", ["walk", "spike", "mixed scales", "plateaus", "huge", "tiny"])
@pytest.mark.parametrize("step", [1, 7, 45])
def test_rows_match_the_slow_twin(name, method, step, rng):
    series, starts = awkward_series(name, rng), np.arange(0, 571, step)
    windows = make_windows(series[None], starts, 30, method)
    expected = naive.rows(series, starts, 30, method)
    size = np.abs(expected).max(axis=1, keepdims=True)
    if method in ("none", "offset"):
        size = size + np.median(np.abs(series))
    assert (np.abs(windows.to_user_units(windows.rows()) - expected) <= 1e-11 * size).all()
    np.testing.assert_allclose(windows.energy, (windows.rows() ** 2).sum(axis=1), rtol=1e-9)


def test_channels_are_normalised_separately(rng):
    values = rng.standard_normal((3, 100)) * [[1], [1000], [0]]
    starts = np.arange(0, 90, 3)
    windows = make_windows(values, starts, 10, "z")
    np.testing.assert_allclose(windows.rows(), naive.rows(values, starts, 10, "z"), atol=1e-12)
    assert not windows.flat.any()


def test_a_large_offset_costs_no_precision():
    wave, starts = 0.001 * np.sin(np.arange(500) / 5), np.arange(450)
    plain, raised = (make_windows(x[None], starts, 50, "z").rows() for x in (wave, wave + 1e9))
    np.testing.assert_allclose(raised, plain, atol=5e-4)  # 1e9 itself rounds to 1e-7


def test_flat_windows_are_exactly_those_inside_a_plateau(rng):
    windows = make_windows(awkward_series("plateaus", rng)[None], np.arange(571), 30, "z")
    assert np.flatnonzero(windows.flat).tolist() == [*range(50, 121), *range(300, 351)]


def test_distances_to_centers(rng):
    series, starts = rng.standard_normal(200), np.arange(181)
    centers, labels = rng.standard_normal((3, 20)), rng.integers(3, size=181)
    expected = ((naive.rows(series, starts, 20, "z") - centers[labels]) ** 2).sum(axis=1)
    windows = make_windows(series[None], starts, 20, "z")
    np.testing.assert_allclose(squared_distances(windows, centers, labels), expected)


def test_windows_avoid_gaps_and_series_ends(rng):
    for _ in range(200):
        series = [rng.standard_normal(n) for n in rng.integers(1, 40, rng.integers(1, 4))]
        for one in series:
            one[rng.random(len(one)) < 0.08] = np.nan
        length, step = rng.integers(2, 8), rng.integers(1, 5)
        data, expected = Recordings.of(series), naive.window_starts(series, length, step)
        assert data.window_starts(length, step).tolist() == expected
        assert data.window_count(length, step) == len(expected)
