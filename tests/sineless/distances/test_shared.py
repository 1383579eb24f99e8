"""Distances on the steps that two rows share, against a plain loop."""

import numpy as np
import pytest

from sineless.data.gaps import bridged
from sineless.data.recordings import Recordings
from sineless.data.windows import windows_of_rows
from sineless.distances.metric import make_metric
from sineless.distances.options import Distance
from sineless.distances.overlap import Overlap
from sineless.distances.shared import Shared
from tests import naive

METHODS = ("z", "minmax", "amplitude", "offset", "none")


def gappy(rng, channels):
    series = 1e3 + 5 * rng.standard_normal((12, channels, 40))
    steps = np.arange(40)
    known = (steps >= rng.integers(0, 25, (12, 1))) & (rng.random((12, 40)) > 0.15)
    return np.where(known[:, None], series, np.nan)


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize(("name", "power"), [("euclidean", 2), ("manhattan", 1)])
@pytest.mark.parametrize("method", METHODS)
def test_a_pair_is_normalised_and_measured_on_what_it_shares(rng, method, name, power, channels):
    series, expected = gappy(rng, channels), np.full((12, 12), np.nan)
    for i, j in np.ndindex(12, 12):
        shared = ~np.isnan(series[i, 0] + series[j, 0])
        if (count := shared.sum()) >= 14:
            a, b = (naive.rows(one[:, shared], [0], count, method) for one in series[[i, j]])
            expected[i, j] = (np.sum(np.abs(a - b) ** power) * 40 / count) ** (1 / power)
    windows = windows_of_rows(series, method)
    overlap = Overlap(windows, make_metric(Distance(name=name), windows), method, 14)
    rows, (down, across) = windows.rows(), np.indices((12, 12)).reshape(2, -1)
    for found in (overlap.between(rows, rows).ravel(), overlap.paired(rows[down], rows[across])):
        np.testing.assert_allclose(found * windows.unit, expected.ravel(), rtol=1e-6, atol=1e-6)
    assert np.isnan(expected).any()


@pytest.mark.parametrize("method", METHODS)
def test_without_gaps_it_is_the_plain_distance_to_a_center(rng, method):
    windows = windows_of_rows(rng.standard_normal((20, 1, 30)), method)
    rows, plain = windows.rows(), make_metric(None, windows)
    targets = rows[:3] if method == "minmax" else rows.reshape(4, 5, 30).mean(axis=1)
    found = Shared(windows, plain, method).between(rows, targets)
    np.testing.assert_allclose(found, plain.between(rows, targets), atol=1e-7)


def test_a_center_joins_its_members_parts_on_one_scale(rng):
    shape = np.linspace(0, 1, 60) ** 2
    series = np.tile(shape, (12, 1, 1))
    series[:4, :, :30] = series[4:8, :, 40:] = np.nan
    windows = windows_of_rows(series * rng.uniform(1, 9, (12, 1, 1)), "z")
    rows = windows.rows()
    center = Shared(windows, make_metric(None, windows), "z").center(rows, rows[0])
    np.testing.assert_allclose(center, naive.normalize(shape, "z").astype(float), atol=0.02)


def test_only_short_gaps_inside_a_series_are_bridged():
    gap = np.nan
    data = Recordings.of([[gap, 1, gap, gap, 4, gap], [gap, 2, gap, gap, gap, 6, gap, 8]])
    expected = [gap, 1, 2, 3, 4, gap, gap, 2, gap, gap, gap, 6, 7, 8]
    np.testing.assert_array_equal(bridged(data, 2).values[0], expected)
