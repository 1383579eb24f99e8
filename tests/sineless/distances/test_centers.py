import numpy as np
import pytest

import sineless
from sineless.distances.barycenter import best_shifts, smooth_barycenter
from sineless.distances.gapped_mean import completed, gapped_mean
from tests import naive


def largest_step(rows):
    return np.nanmax(np.abs(np.diff(rows)))


@pytest.mark.parametrize(("channels", "length", "band"), [(1, 7, 0), (1, 7, 2), (2, 6, 5)])
def test_shifts_are_the_best_that_change_by_one_at_most(rng, channels, length, band):
    center, series = rng.normal(size=(channels, length)), rng.normal(size=(4, channels, length))
    expected = [naive.best_shifts(center, one, band) for one in series]
    np.testing.assert_array_equal(best_shifts(center, series, band), expected)


def test_the_barycenter_of_copies_is_the_copy():
    row = np.array([0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 2.0])
    np.testing.assert_allclose(smooth_barycenter(np.tile(row, (3, 1)), row, 1, 4), row)


@pytest.mark.parametrize(
    "options",
    [{}, {"distance": "msm"}, {"distance": "dtw"}, {"distance": "dtw", "algorithm": "kmeans"}],
)
def test_centers_of_prices_have_no_spike_that_their_members_lack(rng, options):
    prices = np.exp(rng.normal(0, 0.02, (12, 800)).cumsum(axis=1))
    shapes = (prices - prices.mean(axis=1, keepdims=True)) / prices.std(axis=1, keepdims=True)
    result = sineless.cluster(prices, k=2, verdict=False, **options)
    for cluster in result.clusters:
        assert largest_step(cluster.center) <= largest_step(shapes[result.labels == cluster.id])


def test_a_mean_does_not_jump_where_a_row_enters_leaves_or_misses_a_step():
    steps = np.linspace(0, 1, 300)
    rows = np.array([np.sin(6 * steps + phase) for phase in (0, 0.5, 1, 2.5)])
    rows[3, :100] = rows[3, 200] = rows[2, 250:] = np.nan
    assert largest_step(np.nanmean(rows, axis=0)) > 10 * largest_step(rows)
    assert largest_step(gapped_mean(rows)) < 1.2 * largest_step(rows)
    assert largest_step(completed(rows)) < 1.5 * largest_step(rows)


def test_where_deviations_do_not_last_it_is_the_plain_mean(rng):
    rows = rng.normal(size=(30, 400))
    rows[rng.random(rows.shape) < 0.2] = np.nan
    plain = np.nanmean(rows, axis=0)
    rows[:, 7] = plain[7] = np.nan
    np.testing.assert_allclose(gapped_mean(rows), plain, atol=0.02)
