"""MSM and TWE, which charge for stretching."""

import numpy as np
import pytest

import sineless
from benchmarks.motif_data import planted
from sineless.distances.metric import all_pairs
from sineless.errors import InvalidError
from tests import naive
from tests.shapes import matched, three_families
from tests.sineless.distances.test_distances import prepared

each = pytest.mark.parametrize("name", ["msm", "twe"])
COSTS = {"msm": {"c": 0.1}, "twe": {"nu": 0.5, "lmbda": 0.2}}
PAIR = np.array(
    [
        [[0, 1, 3, 7, 4, 2, 1, 0], [2, 2, 1, 0, 0, 4, 6, 1]],
        [[1, 0, 0, 2, 3, 8, 5, 1], [0, 3, 2, 2, 0, 0, 5, 7]],
    ]
)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("msm", {}, [10, 23]),
        ("twe", {}, [15.024, 34.84192047]),
        ("msm", COSTS["msm"], [6.4, 17.6]),
        ("twe", COSTS["twe"], [22.8, 40.76020589]),
    ],
)
def test_values_from_aeon(name, options, expected):
    """From aeon 1.7, on one channel and on two."""
    for channels, value in enumerate(expected, 1):
        windows, metric, unit = prepared(PAIR[:, :channels], name, **options)
        assert metric.paired(*windows.rows()[:, None])[0] * unit == pytest.approx(value)


@each
@pytest.mark.parametrize("band", [0, 0.1, 0.4, 1])
@pytest.mark.parametrize("length", [1, 2, 7, 12, 21])
def test_any_band_and_costs_match_the_slow_twin(name, band, length, rng):
    series = 100 + rng.standard_normal((10, 1 + length % 2, length)).cumsum(axis=2)
    windows, metric, unit = prepared(series, name, band=band, **COSTS[name])
    slow, rows = getattr(naive, name), windows.rows()
    expected = np.array(
        [[slow(a, b, int(band * length), **COSTS[name]) for b in series] for a in series[:2]]
    )
    for found in (all_pairs(rows, metric)[:2], metric.between(rows[:2], rows)):
        np.testing.assert_allclose(found * unit, expected, rtol=1e-4)
    np.testing.assert_allclose(metric.paired(rows[[0] * 10], rows) * unit, expected[0], atol=1e-9)


@each
@pytest.mark.parametrize("size", [1e-90, 1e90])
def test_costs_are_in_the_datas_units_however_extreme(name, size, rng):
    series = size * rng.standard_normal((3, 1, 9))
    windows, metric, unit = prepared(series, name)
    expected = [[getattr(naive, name)(a, b) for b in series] for a in series]
    np.testing.assert_allclose(all_pairs(windows.rows(), metric) * unit, expected, rtol=1e-5)


@each
def test_a_center_is_nearer_to_shifted_members_than_their_mean_or_any_of_them(name, rng):
    steps = np.arange(60) - rng.integers(10, 25, (30, 1))
    series = 4 * ((steps > 0) & (steps < 20)) + 0.3 * rng.standard_normal((30, 60))
    windows, metric, _ = prepared(series[:, None], name)
    rows = windows.rows()
    medoid = rows[all_pairs(rows, metric).sum(axis=1).argmin()]
    centers = np.array([metric.center(rows, medoid), medoid, rows.mean(axis=0)])
    assert metric.between(centers, rows).sum(axis=1).argmin() == 0


@each
def test_series_with_gaps_are_clustered_judged_and_assigned(name, rng):
    series, labels = three_families(rng)
    series = np.array(series)
    series[::3, :10] = np.nan
    found = sineless.cluster(series, k=3, algorithm="kmeans", distance=name, align="start")
    assert len(set(zip(labels, found.labels, strict=True))) == 3 and found.verdict.meaningful
    assert (found.assign(series[:6]).labels == found.labels[:6]).all()


def test_the_result_names_the_costs_and_others_are_refused(rng):
    series = rng.standard_normal((5, 12))
    used = sineless.cluster(series, distance={"name": "twe", "nu": 0.5}).parameters.distance
    assert used.model_dump() == {"name": "twe", "band": 1, "nu": 0.5, "lmbda": 1}
    with pytest.raises(InvalidError, match="`c` needs the distance 'msm'"):
        sineless.cluster(series, distance={"name": "twe", "c": 1})
    with pytest.raises(InvalidError, match=r"distance\.band.*Narrow it"):
        sineless.cluster(rng.standard_normal((3, 8000)), distance="msm")


@each
@pytest.mark.parametrize("mode", ["motif", "sliding", "random"])
def test_windows_of_several_channels_are_clustered_and_assigned(name, mode):
    values = planted(1500, 24, 12, seed=1).values
    data, step = np.array([[values, values**2]]), 6 if mode == "sliding" else None
    windows = {"mode": mode, "length": 24, "step": step}
    found = sineless.cluster(data, windows=windows, k=2, algorithm="kmeans", distance=name)
    assert np.isfinite([one.center for one in found.clusters]).all() and found.verdict.p_value
    assert len(matched(found.assign(data).members)) > 0.8 * found.member_count


@each
def test_the_experiment_takes_them(name, rng):
    walk = rng.standard_normal(200).cumsum()
    cells = sineless.meaningfulness(walk, distance=name, k=[3], window=[8], repeats=2).cells
    assert [0 <= cell.ratio < 3 for cell in cells] == [True, True]
