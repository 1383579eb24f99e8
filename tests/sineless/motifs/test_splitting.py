import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from sineless.motifs.motif import Motif
from sineless.motifs.pyramid import make_pyramid, standardized
from sineless.motifs.splitting import carriers, distances, kinds, merge_alike, split
from tests import naive

TIME = np.linspace(0, 1, 60)
WAVE, RAMP = 1.4 * np.sin(4 * np.pi * TIME), 3 * TIME * (TIME < 0.8)
BUMP, PULSE = 3 * np.exp(-(((TIME - 0.5) / 0.1) ** 2)), 1.0 * (np.abs(TIME - 0.5) < 0.25)


def random_shape(rng):
    shape = np.convolve(rng.standard_normal(60), np.hanning(8), "same") * np.hanning(60) ** 0.3
    return shape / shape.std()


def laid_out(shapes, rng, noise=0.1, walk=0.0, jitter=2):
    """The pyramid of a series that holds these shapes, and their family."""
    shapes = [np.atleast_2d(shape) for shape in shapes]
    starts, lengths = 30 + 120 * np.arange(len(shapes)), np.array([s.shape[1] for s in shapes])
    size = len(shapes[0]), starts[-1] + 120
    values = noise * rng.standard_normal(size) + walk * rng.standard_normal(size).cumsum(axis=1)
    for start, shape in zip(starts, shapes, strict=True):
        values[:, start : start + shape.shape[1]] += shape
    starts += rng.integers(-jitter, jitter + 1, len(starts))
    return make_pyramid(values), Motif(starts, lengths, np.arange(len(values)))


def assert_same_partition(labels, truth):
    assert labels.min() >= 0
    np.testing.assert_array_equal(np.equal.outer(labels, labels), np.equal.outer(truth, truth))


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("each", [3, 10, 200])
def test_three_shapes(each, k, rng):
    truth = np.tile(range(3), each)
    shapes = [(WAVE, RAMP, BUMP)[kind] for kind in truth]
    assert_same_partition(split(*laid_out(shapes, rng, walk=0.02), k), truth)


def test_two_noisy_clouds(rng):
    labels = split(*laid_out([WAVE, RAMP] * 15, rng, noise=0.8), None)
    assert_same_partition(labels, [0, 1] * 15)


def test_a_tight_group_amid_strays(rng):
    shapes = [WAVE] * 3 + [random_shape(rng) for _ in range(5)]
    assert split(*laid_out(shapes, rng), None).tolist() == [0] * 3 + [-1] * 5


def test_a_single_stray(rng):
    assert split(*laid_out([WAVE] * 8 + [BUMP], rng), None).tolist() == [0] * 8 + [-1]


@pytest.mark.parametrize("rare", [RAMP, 5 * WAVE], ids=["shape", "size"])
def test_ten_among_a_thousand(rare, rng):
    truth = rng.permutation(1000) < 10
    labels = split(*laid_out([rare if one else WAVE for one in truth], rng, noise=0.2), None)
    np.testing.assert_array_equal(labels, truth)


VARIATIONS = {
    "nothing": lambda shape, other, by: shape,
    "size": lambda shape, other, by: shape * np.exp(by),
    "level": lambda shape, other, by: shape + 3 * by,
    "form": lambda shape, other, by: shape + 0.5 * by * other,
    "pace": lambda shape, other, by: np.interp(TIME + 0.1 * by * np.sin(np.pi * TIME), TIME, shape),
    "duration": lambda shape, other, by: np.interp(
        np.linspace(0, 1, round(60 * 2 ** (by / 2))), TIME, shape
    ),
}


@pytest.mark.parametrize("walk", [0, 0.1])
@pytest.mark.parametrize("varying", VARIATIONS)
def test_continuous_variation_is_one_kind(varying, walk, rng):
    def is_one(count):
        shape, other = random_shape(rng), random_shape(rng)
        shapes = [VARIATIONS[varying](shape, other, by) for by in rng.uniform(-1, 1, count)]
        return not split(*laid_out(shapes, rng, walk=walk), None).any()

    assert np.mean([is_one(count) for count in [3, 4, 6, 10, 20] * 11 + [60, 100, 500]]) >= 0.95


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("each", [3, 100])
def test_one_pulse_at_three_powers_is_three_appliances(each, k, rng):
    powers = rng.permutation([0.2, 2, 7] * each)
    labels = split(*laid_out([power * PULSE for power in powers], rng, noise=0.01), k)
    assert_same_partition(labels, powers)


def test_a_given_k_joins_whole_appliances(rng):
    powers = rng.permutation([0.2, 2, 7] * 50)
    labels = split(*laid_out([power * PULSE for power in powers], rng, noise=0.01), 2)
    assert set(labels) == {0, 1} and len(set(zip(labels, powers, strict=True))) == 3


@pytest.mark.parametrize(
    "sizes", [np.linspace(1, 11, 8), np.geomspace(1, 11, 300), [1e-8, 1, 1e6] * 2]
)
def test_sizes_that_are_one_kind(sizes, rng):
    shapes = [size * (WAVE + 0.1 * rng.standard_normal(60)) for size in sizes]
    assert not split(*laid_out(shapes, rng, noise=0, jitter=0), None).any()


def test_levels_count_if_they_take_turns(rng):
    def labels(levels):
        return split(*laid_out([WAVE + level for level in levels], rng, jitter=0), None)

    assert_same_partition(labels([0, 5] * 6), [0, 1] * 6)
    assert not labels([0] * 6 + [5] * 6).any()


def test_timing_counts_only_where_nothing_may_shift(rng):
    family = laid_out([BUMP, np.roll(BUMP, 7)] * 10, rng, jitter=0)
    assert not split(*family, None).any()
    assert_same_partition(split(*family, None, may_shift=False), [0, 1] * 10)


@pytest.mark.parametrize("each", [6, 60])
def test_kinds_that_differ_in_one_channel_of_ten(each, rng):
    first = np.array([random_shape(rng) for _ in range(10)])
    second = first.copy()
    first[4], second[4] = WAVE, RAMP
    pyramid, family = laid_out([first, second] * each, rng)
    family = family._replace(channels=np.arange(1, 10))
    labels = split(pyramid, family, None)
    assert_same_partition(labels, [0, 1] * each)
    assert [own.tolist() for own in carriers(pyramid, family, labels)] == [[4], [4]]
    assert carriers(pyramid, family, 0 * labels)[0].tolist() == family.channels.tolist()


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("shape", [WAVE, 0 * WAVE], ids=["wave", "flat"])
@pytest.mark.parametrize("count", [1, 2, 3, 7, 100])
def test_k_is_met_as_far_as_there_are_occurrences(count, shape, noise, rng):
    family = laid_out([shape] * count, rng, noise, jitter=0)
    assert not split(*family, None).any()
    for k in (1, 2, 5, 40):
        assert set(split(*family, k)) - {-1} == set(range(min(k, count)))


def test_clusters_that_are_one_kind_merge(rng):
    found = split(*laid_out([WAVE] * 8 + [RAMP] * 4 + [BUMP], rng), None)
    labels = np.array([0] * 4 + [2] * 4 + [1] * 3 + [-1, 3])
    assert merge_alike(found, labels).tolist() == [0, 1, 0, 3]


def test_kinds_from_any_distances(rng):
    points = rng.standard_normal((40, 10))
    assert not kinds(squareform(pdist(points)), has_scale=False).any()
    points[:20] += 4
    labels = kinds(squareform(pdist(points)), has_scale=False)
    assert_same_partition(labels, np.arange(40) < 20)


def test_distances_match_the_slow_twin(rng):
    pyramid, family = laid_out([[WAVE, RAMP], [BUMP, WAVE], [RAMP, RAMP], [WAVE, BUMP]], rng)

    def window(index, shift=0.0, stretch=1.0):
        start = family.starts[[index]] + 60 * (shift + (1 - stretch) / 2)
        return standardized(
            pyramid.read(Motif(start, np.array([60 * stretch]), family.channels), 48)
        )[0]

    def on_slopes(*rows):
        a, b = (standardized(row[3:] - row[:-3]) for row in rows)
        return naive.dtw(a[None], b[None], 4)

    def slow(i, j):
        options = [
            (window(moved, shift / 96, 1.06**power), window(still))
            for moved, still in ((i, j), (j, i))
            for shift in range(-14, 15)
            for power in (-1, 0, 1)
        ]
        best = zip(*max(options, key=lambda pair: np.vdot(*pair)), strict=True)
        return np.mean([np.sqrt(np.linalg.norm(a - b) * on_slopes(a, b)) for a, b in best])

    expected = squareform([slow(i, j) for i in range(4) for j in range(i + 1, 4)])
    np.testing.assert_allclose(distances(pyramid, family), expected, atol=1e-4)
