"""Groups of close windows: the table, the groups, and what a job makes of them."""

import numpy as np
import pytest

import sineless
from benchmarks.motif_data import Case, prom_f1
from sineless.motifs.closeness import closeness_at, grain
from sineless.motifs.motif import LengthRange
from sineless.motifs.pairs import close_groups
from sineless.motifs.pyramid import make_pyramid
from tests import naive

ANY_LENGTH = LengthRange(4, 10_000)


def gestures(rng, order, length=50, channels=4, carriers=slice(None)):
    """Smooth pieces end to end. Those of one kind share levels and moves, at an uneven pace."""
    time = np.linspace(0, 1, length)

    def piece():
        waves = np.cos(np.pi * np.outer(np.arange(4), time))
        return rng.standard_normal((channels, 4)) @ waves

    kinds, parts = {kind: piece() for kind in order}, []
    for kind in order:
        parts.append(piece())
        if kind >= 0:
            pace = time + rng.uniform(-0.08, 0.08) * np.sin(np.pi * time)
            own = np.array([np.interp(pace, time, row) for row in kinds[kind]])
            parts[-1][carriers] = (own + 0.25 * parts[-1])[carriers]
    truth = np.array([(length * at, length, kind) for at, kind in enumerate(order) if kind >= 0])
    values = np.hstack(parts)
    return Case("gestures", values + 0.02 * rng.standard_normal(values.shape), truth)


ORDER = [0, -1, -1, 1, 0, -1, 1, -1, -1, 0, -1, 1, -1]


def f1(groups, case):
    found = [
        (start, one.motif.length, index)
        for index, one in enumerate(groups)
        for start in one.motif.starts
    ]
    return prom_f1(found, None, case)


def test_the_table_matches_the_slow_twin(rng):
    values = rng.standard_normal((2, 40)).cumsum(axis=1)
    table = closeness_at(make_pyramid(values), 8).table

    def slope(row):
        moves = np.diff(row) - np.diff(row).mean()
        return moves / np.linalg.norm(moves)

    def log_distance(a, b):
        on_slopes = np.square(slope(a) - slope(b)).sum()
        return (
            2 * np.log(naive.dtw(a[None], b[None], 1) ** 2 + 3e-4) + np.log(on_slopes + 3e-4)
        ) / 6

    for channel, row in enumerate(values):
        rows = np.lib.stride_tricks.sliding_window_view(row, 8)
        rows = (rows - rows.mean()) / (rows.std() * np.sqrt(8))
        logs = np.array([[log_distance(a, b) for b in rows] for a in rows])
        usual = []
        for i in range(33):
            blocks = [range(8), range(8, 16), range(16, 24), range(24, 33)]
            others = [[logs[i, j] for j in block if abs(i - j) >= 7] for block in blocks]
            best = sorted(min(block) for block in others if block)
            usual.append(best[len(best) // 2])
        np.testing.assert_allclose(table[channel], np.median(usual) - logs, atol=2e-3)


@pytest.mark.parametrize("length", [12, 50, 300])
def test_the_grain_is_about_the_length_of_a_piece(length, rng):
    found = [grain(make_pyramid(gestures(rng, ORDER, length).values), ANY_LENGTH) for _ in range(5)]
    assert 0.6 < np.median(found) / length < 1.5


def test_there_is_no_grain_where_windows_are_too_many_or_too_few(rng):
    pyramid = make_pyramid(rng.standard_normal((1, 5000)))
    assert grain(pyramid, LengthRange(10, 50)) is None
    assert grain(pyramid, LengthRange(2400, 2500)) is None


def test_kinds_amid_other_pieces(rng):
    cases = [gestures(rng, ORDER) for _ in range(10)]
    scores = [f1(close_groups(closeness_at(make_pyramid(one.values), 50)), one) for one in cases]
    assert np.mean(scores) > 0.85


def test_a_group_has_its_own_channels(rng):
    case = gestures(rng, [0, -1, -1] * 5, channels=12, carriers=slice(3, 9))
    best = close_groups(closeness_at(make_pyramid(case.values), 50))[0]
    assert f1([best], case) == 1 and set(range(3, 9)) <= set(best.motif.channels)
    assert len(best.motif.channels) <= 8


@pytest.mark.parametrize("calm", [0, 0.01])
def test_calm_stretches_are_no_group(calm, rng):
    values = gestures(rng, [-1] * 14, channels=1).values
    values[:, :150], values[:, 400:500] = (calm * rng.standard_normal(n) for n in (150, 100))
    for motif, _ in close_groups(closeness_at(make_pyramid(values), 50)):
        assert all(values[0, start : start + 50].std() > 2 * calm for start in motif.starts)


def test_no_member_spans_a_gap_or_two_series(rng):
    values = gestures(rng, ORDER).values
    values[:, 70:90], values[:, 370] = np.nan, np.inf
    groups = close_groups(closeness_at(make_pyramid(values), 50))
    starts = np.concatenate([one.motif.starts for one in groups])
    assert all(np.isfinite(values[:, start : start + 50]).all() for start in starts)


UNSEEN = pytest.mark.xfail(
    reason="The evidence for recurrence ignores levels, so these jobs often end with no clusters.",
    strict=True,
)


@pytest.mark.parametrize(
    "windows",
    [
        {"min_length": 35, "max_length": 70},
        pytest.param({}, marks=UNSEEN),
        pytest.param({"length": 50}, marks=UNSEEN),
    ],
    ids=str,
)
def test_a_job_finds_gestures_that_only_resemble_each_other(windows, rng):
    def score(case):
        members = sineless.cluster(case.values[None], windows=windows, verdict=False).members
        return prom_f1(members.select("start", "length", "cluster").to_numpy(), None, case)

    assert np.mean([score(gestures(rng, ORDER)) for _ in range(5)]) > 0.7
