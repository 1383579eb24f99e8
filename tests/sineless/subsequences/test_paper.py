"""The central facts of Keogh and Lin's paper."""

import numpy as np
import pytest

from sineless.data.generators import CBF_CLASSES, cylinder_bell_funnel
from tests import naive
from tests.shapes import fit_sine, run


@pytest.mark.parametrize("seed", range(3))
def test_sliding_windows_give_three_sine_waves_a_third_of_a_period_apart(seed):
    instances, _ = cylinder_bell_funnel(30, np.random.default_rng(seed))
    centers = run([instances.ravel()], "sliding", 128, k=3).centers[:, 0]
    fits, phases = zip(*map(fit_sine, centers), strict=True)
    assert min(fits) > 0.97
    ordered = np.sort(phases)
    np.testing.assert_allclose(np.diff(ordered, append=ordered[0] + 1), 1 / 3, atol=0.04)


def test_the_same_instances_clustered_whole_give_the_three_shapes(rng):
    instances, labels = cylinder_bell_funnel(30, rng)
    centers = run(instances, "whole", k=3, restarts=10).centers[:, 0]
    normalised = np.array([naive.normalize(row, "z") for row in instances], dtype=float)
    shapes = [normalised[np.array(labels) == name].mean(axis=0) for name in CBF_CLASSES]
    likeness = np.corrcoef(centers, shapes)[:3, 3:]
    assert sorted(likeness.argmax(axis=1)) == [0, 1, 2]
    # Not closer, because k-means also sorts the instances by how long their shape lasts.
    assert likeness.max(axis=1).min() > 0.75
    assert np.mean([fit_sine(center)[0] for center in centers]) < 0.93


def test_theorem_1_the_mean_of_all_sliding_windows_is_nearly_flat(rng):
    series = cylinder_bell_funnel(30, rng)[0].ravel()
    count = len(series) - 127
    mean = run([series], "sliding", 128, "none", k=1).centers[0, 0]
    np.testing.assert_allclose(np.diff(mean), (series[count:] - series[:127]) / count, atol=1e-12)
    assert np.ptp(mean) < 0.02 * series.std()

    found = run([series], "sliding", 128, "none", k=3, tolerance=0)
    sizes = np.bincount(found.members["cluster"])
    np.testing.assert_allclose(np.average(found.centers[:, 0], axis=0, weights=sizes), mean)
