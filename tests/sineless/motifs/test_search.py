import numpy as np
import pytest

from benchmarks.shape_free import SHAPE_FREE
from sineless.data.recordings import Recordings
from sineless.kernels.progress import silent
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.scan import _along, _forget, make_probes, scan, scan_space, scan_view
from sineless.motifs.search import around, ladder, make_search
from sineless.motifs.seeds import Seeds, _closest, carrying
from sineless.motifs.verdict import Claim, RecurrenceTest, cluster_claims

STARTS = np.array([60, 290, 470, 730, 900])


def plant(values, rng, starts, length, channels=(0,), lengths=None):
    """Adds a smooth random shape of deviation 1, another in each of the channels."""
    lengths = np.full(len(starts), length) if lengths is None else np.array(lengths)
    for channel in channels:
        shape = np.convolve(rng.standard_normal(length), np.hanning(length // 7), "same")
        for start, own in zip(starts, lengths, strict=True):
            stretched = np.interp(np.linspace(0, length - 1, own), range(length), shape)
            values[channel, start : start + own] += stretched / shape.std()
    return Motif(np.array(starts), lengths, np.array(channels))


def searched(values, rng, least=None, most=None):
    data = Recordings.of([values])
    lengths = around(data, LengthRange(least, most or least)) if least else ladder(data)
    return make_search(data, lengths, rng)


def passes(search, rng, claims=None):
    claims = claims or [Claim(search.scores)]
    test = RecurrenceTest(search, rng, []).settled(claims, silent)
    return [test.judge(one, True).meaningful for one in claims]


def lies_on(lead, motif):
    apart = abs((lead.starts + lead.ends)[:, None] - motif.starts - motif.ends).min(axis=1) / 2
    return bool((apart < (lead.length + motif.length) / 2).all())


def test_each_channel_of_a_scans_row_has_unit_norm_unless_it_is_flat(rng):
    values = rng.standard_normal((3, 200)) * [[1], [1e6], [0]]
    values[0, 50:90], values[1, 150:170] = 0.1, np.nan
    norms = np.linalg.norm(scan_view(values, 20).by_channel(np.array([0, 60, 140])), axis=2)
    np.testing.assert_allclose(norms, [[1, 0, 0], [1, 1, 0], [0, 0, 0]], atol=1e-6)


@pytest.mark.parametrize("shared", [0, 0.9])
def test_surprise_over_channels_bounds_the_real_chance_and_rises_with_it(shared, rng):
    noise = rng.standard_normal((13, 100_000))
    space = scan_space(shared**0.5 * noise[0] + (1 - shared) ** 0.5 * noise[1:], 16)
    probes = make_probes(space, seeds=Seeds.of(np.array([500]), np.ones(12, bool), False))
    products = space.view.rows(np.arange(600, space.view.size)) @ probes.shapes[0]
    levels, surprises = probes.curves
    common, rare = np.interp(np.quantile(products, [0.99, 0.9999]) ** 2, levels[0], surprises[0])
    assert common < np.log(100) and rare < np.log(10_000)
    assert rare - common == pytest.approx(np.log(100), rel=0.35)


def test_small_kernels_match_their_slow_twins(rng):
    xs, ys = np.sort(rng.random((2, 9)))
    for x in (-1.0, *rng.random(5), 2.0):
        assert _along.py_func(x, xs, ys) == pytest.approx(np.interp(x, xs, ys))

    products, positions = rng.standard_normal((30, 5), np.float32), rng.permutation(30)
    is_apart = abs(positions[:, None] - positions[:5]) >= 8
    np.testing.assert_array_equal(
        _closest(products, positions, positions[:5], 8),
        (products * is_apart).max(axis=0, initial=0),
    )

    best, offsets = np.ones((10, 6), np.float32), rng.integers(8, size=(10, 6), dtype=np.int32)
    struck, places = rng.integers(-5, 90, (6, 4)), 8 * np.arange(10)[:, None] + offsets
    _forget(struck, 2, 8, best, offsets)
    np.testing.assert_array_equal(best, abs(places[..., None] - struck).min(axis=2) > 2)


def test_a_seed_is_no_match_of_its_own_parts(rng):
    values = rng.standard_normal((1, 600))
    probes = make_probes(
        scan_space(values, 32), seeds=Seeds.of(np.array([100]), np.ones(1, bool), False)
    )
    moved = scan_view(np.roll(values, 200), 32)
    assert scan(probes, moved).matches[0, 0] == 300
    assert scan(probes, moved, shifts=lambda steps: np.full_like(steps, 200)).surprises.max() < 10


def test_a_channel_carries_a_match_if_it_beats_the_luck_of_so_many():
    found = np.zeros((2, 50))
    found[0, :2], found[1, :20] = (30, 3.5), 3.5
    assert carrying(found)[1].sum(axis=1).tolist() == [1, 20]


@pytest.mark.parametrize(
    ("count", "carriers"), [(2, [1]), (10, [3, 7]), (50, range(9)), (200, [5, 6])]
)
def test_a_shape_in_some_channels_is_found_with_them(count, carriers, rng):
    values = 0.4 * rng.standard_normal((count, 1000))
    motif = plant(values, rng, STARTS, 45, carriers)
    search = searched(values, rng, 45)
    lead = search.leads()[0]
    assert passes(search, rng) == [True]
    assert lies_on(lead, motif) and lead.channels.tolist() == list(carriers)


def test_a_shape_too_faint_for_any_one_channel_is_found_in_all(rng):
    values = 2.2 * rng.standard_normal((30, 1000))
    plant(values, rng, STARTS, 45, range(30))
    assert passes(searched(values, rng, 45), rng) == [True]
    assert passes(searched(values[0], rng, 45), rng) == [False]


def test_constant_and_switching_channels_hide_nothing(rng):
    values = 0.3 * rng.standard_normal((6, 1000))
    motif = plant(values, rng, STARTS, 45, [2])
    values[0], values[1], values[3] = 0, 0.1, SHAPE_FREE["on and off"](values[3], rng)
    search = searched(values, rng)
    lead = search.leads()[0]
    assert passes(search, rng) == [True]
    assert lies_on(lead, motif) and lead.channels.tolist() == [2]


@pytest.mark.parametrize("shared", [0, 0.95])
def test_shape_free_channels_rarely_raise_an_alarm(shared, rng):
    kinds = [
        "white noise",
        "random walk",
        "GARCH",
        "heavy-tailed walk",
        "resonant AR",
        "bridged gaps",
    ]
    alarms = 0
    for kind in kinds:
        noise = rng.standard_normal((7, 500))
        rows = shared**0.5 * noise[0] + (1 - shared) ** 0.5 * noise[1:]
        values = np.array([SHAPE_FREE[kind](row, rng) for row in rows])
        alarms += passes(searched(values, rng), rng)[0]
    assert alarms <= 1


@pytest.mark.parametrize("is_walk", [False, True])
def test_a_near_exact_pair_is_enough(is_walk, rng):
    values = rng.standard_normal((1, 1000))
    values = values.cumsum(axis=1) if is_walk else values
    values[0, 700:780] += values[0, 200:280] - values[0, 700:780] + 0.02 * rng.standard_normal(80)
    if is_walk:  # so that the copy has no jumps at its ends
        values[0, 700:780] += values[0, 699] - values[0, 199]
        values[0, 780:] += values[0, 779] - values[0, 780]
    search = searched(values, rng)
    assert passes(search, rng) == [True]
    assert np.diff(search.leads()[0].starts) == pytest.approx([500], abs=3)


def test_the_ladder_reaches_lengths_of_which_two_fit():
    assert ladder(Recordings.of([np.arange(130.0)]))[-1] == 64


@pytest.mark.parametrize(
    ("allowed", "lengths"),
    [
        ((32, 32), [16, 32, 48, 64]),
        ((5, 5), [5, 7, 10]),
        ((40, 44), [20, 40, 66, 88]),
        ((100, 500), [50, 100, 138, 190, 263, 362, 500]),
    ],
)
def test_the_lengths_around_a_range(allowed, lengths):
    assert around(Recordings.of([np.arange(1000.0)]), LengthRange(*allowed)) == lengths


def test_plain_bumps_pass_at_their_own_length(rng):
    values = 0.001 * rng.standard_normal((1, 1000))
    values[0, STARTS[:, None] + np.arange(32)] += np.hanning(32)
    search, bumps = searched(values, rng, 32), Motif(STARTS, np.full(5, 32), np.array([0]))
    assert (
        passes(search, rng, [Claim(search.scores), *cluster_claims(search, [bumps])]) == [True] * 2
    )


def test_each_motif_is_judged_at_its_own_lengths_and_channels(rng):
    values = 0.1 * rng.standard_normal((4, 1200))
    strong = plant(values, rng, STARTS, 30, [0, 1])
    pair = plant(values, rng, [250, 700], 110, [2])
    uneven = plant(
        values,
        rng,
        np.arange(8) * 140 + rng.integers(50, size=8),
        60,
        [3],
        np.geomspace(42, 84, 8).astype(int),
    )
    elsewhere, chance = (
        strong._replace(channels=np.array([3])),
        strong._replace(starts=np.array([140, 350, 600, 820, 1070])),
    )
    search = searched(values, rng)
    rivals = search.seeds_clear_of([strong])
    claims = cluster_claims(search, [strong, pair, uneven, elsewhere, chance])
    claims[1:] = [one._replace(rivals=rivals) for one in claims[1:]]
    assert passes(search, rng, claims) == [True, True, True, False, False]


def test_seeds_are_clear_of_a_motif_in_other_steps_or_other_channels(rng):
    search = searched(rng.standard_normal((3, 400)), rng)
    motif = Motif(np.array([50, 200]), np.array([20, 40]), np.array([1]))
    taken = np.zeros((3, 400), bool)
    taken[1, 50:70] = taken[1, 200:240] = True
    slowly = [
        not taken[channels, start : start + length].any()
        for length, one in zip(search.lengths, search.weighed, strict=True)
        for start, channels in zip(one.found.seeds, one.chance.probes.seeds.channels, strict=True)
    ]
    assert search.seeds_clear_of([motif]).tolist() == slowly


def test_a_rare_shape_leads_once_a_common_one_is_set_aside(rng):
    values = 0.2 * rng.standard_normal((1, 60_000))
    common = plant(values, rng, np.arange(300) * 200 + rng.integers(30, size=300), 50)
    rare = plant(values, rng, np.array([20, 130, 270]) * 200 + 110, 60)
    search, free = searched(values, rng, 50, 60), np.ones(60_000, bool)
    free[common.starts[:, None] + np.arange(50)] = False
    assert lies_on(search.leads()[0], common) and lies_on(search.leads(free[None])[0], rare)
    assert search.leads(np.zeros((1, 60_000), bool)) == []


def test_three_copies_in_a_long_series_are_found(rng):
    values = 0.2 * rng.standard_normal((1, 200_000))
    motif = plant(values, rng, [31_000, 90_500, 177_777], 90)
    search = make_search(Recordings.of([values]), [64, 91, 128], rng)
    lead = search.leads()[0]
    assert lies_on(lead, motif) and len(lead.starts) == 3 and passes(search, rng) == [True]


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("trouble", ["constant", "gaps", "tiny"])
def test_any_series_can_be_searched(channels, trouble, rng):
    series = rng.standard_normal((2, channels, 9 if trouble == "tiny" else 150))
    series *= trouble != "constant"
    series[0, 0, 40:90] = np.nan
    data = Recordings.of(list(series))
    search = make_search(data, ladder(data), rng)
    assert passes(search, rng) == [False]
    for lead in search.leads() + search.leads(np.ones(search.values.shape, bool)):
        for start, end in zip(lead.starts, lead.ends, strict=True):
            assert end <= search.values.shape[1] and not np.isinf(search.values[:, start:end]).any()
