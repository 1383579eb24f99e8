from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sineless.data.windows import windows_of_rows
from sineless.distances.dtw import paired_singles
from sineless.distances.metric import all_pairs, make_metric
from sineless.distances.neighbors import nearest_neighbors
from sineless.distances.options import Distance
from tests import naive

SCIPY = {
    "euclidean": "euclidean",
    "manhattan": "cityblock",
    "chebyshev": "chebyshev",
    "cosine": "cosine",
}
NAMES = [*SCIPY, "mahalanobis", "dtw", "sbd", "msm", "twe"]


def prepared(series, name, **options):
    windows = windows_of_rows(np.asarray(series, dtype=float), "none")
    metric = make_metric(Distance(name=name, **options), windows)
    return windows, metric, windows.unit if metric.traits.has_units else 1


def slow(series, name, band=1):
    flat = series.reshape(len(series), -1)
    if name == "mahalanobis":
        return cdist(flat, flat, name, VI=np.linalg.inv(np.cov(flat.T)))
    if name in SCIPY:
        return cdist(flat, flat, SCIPY[name])
    one = partial(naive.dtw, band=band) if name == "dtw" else getattr(naive, name)
    return np.array([[one(a, b) for b in series] for a in series])


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("name", NAMES)
def test_every_path_matches_the_slow_twin(name, channels, rng):
    series = rng.standard_normal((37, channels, 11)).cumsum(axis=2) + 5
    windows, metric, unit = prepared(series, name)
    rows, expected = windows.rows(), slow(series, name)
    np.testing.assert_allclose(all_pairs(rows, metric) * unit, expected, rtol=1e-4, atol=1e-6)
    np.testing.assert_allclose(
        metric.paired(rows, rows[::-1].copy()) * unit, expected[:, ::-1].diagonal(), atol=1e-9
    )
    if name != "sbd":  # float32 can reorder its near ties
        np.testing.assert_array_equal(
            nearest_neighbors(windows, metric, 5), naive.neighbors(expected, 5)
        )


@pytest.mark.parametrize(
    ("name", "options", "expected"), [("dtw", {"band": 0.25}, 2.44948974), ("sbd", {}, 0.024272954)]
)
def test_values_from_other_toolkits(name, options, expected):
    """From dtaidistance 2.5 with window=3, and tslearn 0.11's normalized_cc."""
    windows, metric, unit = prepared(
        [[[0, 1, 3, 7, 4, 2, 1, 0]], [[1, 0, 0, 2, 3, 8, 5, 1]]], name, **options
    )
    assert metric.paired(*windows.rows()[:, None])[0] * unit == pytest.approx(expected)


def test_a_band_of_zero_is_euclidean_and_a_wider_one_never_raises_it(rng):
    series = rng.standard_normal((6, 1, 20))
    tables = []
    for band in (0, 0.1, 0.3, 1):
        windows, metric, unit = prepared(series, "dtw", band=band)
        tables.append(metric.between(windows.rows(), windows.rows()) * unit)
        np.testing.assert_allclose(tables[-1], slow(series, "dtw", int(band * 20)), atol=1e-5)
        singles = series[:, 0].astype(np.float32)
        np.testing.assert_allclose(
            paired_singles(singles[:3], singles[3:], 1, metric.band), tables[-1].diagonal(3), 1e-4
        )
    np.testing.assert_allclose(tables[0], slow(series, "euclidean"), atol=1e-5)
    assert (np.diff(tables, axis=0) <= 1e-6).all()


@pytest.mark.parametrize("width", [2, 30])
def test_neighbours_are_exact_among_copies_and_far_from_the_origin(width, rng):
    points = np.concatenate(
        [np.zeros((15, width)), rng.random((900, width)), 1e6 + rng.random((900, width))]
    )
    windows, metric, _ = prepared(points[:, None], "euclidean")
    found, distances = nearest_neighbors(windows, metric, 10), cdist(points, points)
    assert not (found == np.arange(len(points))[:, None]).any()
    taken = (
        np.take_along_axis(distances, one, axis=1)
        for one in (found, naive.neighbors(distances, 10))
    )
    np.testing.assert_allclose(*taken)


@pytest.mark.parametrize("name", ["dtw", "sbd", "msm", "twe"])
def test_an_aligned_center_keeps_a_peak_that_the_mean_would_blur(name):
    series = np.exp(-0.3 * (np.arange(60) - np.arange(25, 36)[:, None]) ** 2)
    cheap = {"msm": {"c": 0.01}, "twe": {"lmbda": 0.01}}.get(name, {})  # beside a peak of 1
    windows, metric, _ = prepared(series[:, None], name, **cheap)
    assert series.mean(axis=0).max() < 0.35
    assert windows.to_user_units(metric.center(windows.rows(), windows.rows()[5])).max() > 0.9
