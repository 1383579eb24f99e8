"""What is drawn is what was clustered."""

from typing import get_args

import numpy as np
import pytest

from sineless.data.options import Normalization
from sineless.data.windows import windows_of_rows
from sineless.report.chart import make_chart
from sineless.report.shapes import normalize
from sineless.report.thinning import thin_line
from sineless.report.timeline import cover


@pytest.mark.parametrize("normalization", get_args(Normalization))
@pytest.mark.parametrize("scale", [1, 1e-200, 1e90])
def test_members_are_normalised_as_the_kernels_do_it(rng, normalization, scale):
    values = scale * np.array([rng.normal(5, 2, 30), np.full(30, 0.1)])
    windows = windows_of_rows(values[None], normalization)
    expected = windows.to_user_units(windows.rows()).reshape(values.shape)
    margin = 1e-9 * np.abs(expected).max()
    np.testing.assert_allclose(normalize(values, normalization), expected, atol=margin)


def test_thinning_keeps_spikes_and_gaps():
    values = np.zeros(1_000_000)
    values[[123_457, 800_001]], values[500_000:510_000] = (9, -4), np.nan
    x, y = thin_line(values, 2000, len(values)).T
    assert len(y) == 2000 and (np.nanmax(y), np.nanmin(y)) == (9, -4)
    assert abs(x[np.nanargmax(y)] - 123_457) < 1000
    assert abs(x[np.isnan(y)].mean() - 505_000) < 1000


def test_cover_is_the_mean_number_of_members_over_a_step(rng):
    starts, counts = np.sort(rng.choice(970, 60, replace=False)), np.zeros(1000)
    for start in starts:
        counts[start : start + 30] += 1
    expected = counts.reshape(50, 20).mean(axis=1)
    np.testing.assert_allclose(cover(starts, 30, np.arange(0, 1001, 20)), expected)


@pytest.mark.parametrize(
    ("limits", "labels"),
    [
        ((-0.25, 0.25), "-0.2 -0.1 0 0.1 0.2"),
        ((-3e-9, 3e-9), "-2e-09 0 2e-09"),
        ((101_325.01, 101_325.35), "101,325.1 101,325.2 101,325.3"),
        ((0, 65_000), "0 20k 40k 60k"),
    ],
)
def test_tick_labels_have_the_digits_that_they_need(limits, labels):
    ticks = make_chart("a", lambda axes: axes.set_ylim(limits)).y_ticks
    assert [label for _, label in ticks] == labels.split()
