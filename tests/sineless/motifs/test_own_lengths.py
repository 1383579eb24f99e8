"""Motifs of their own lengths and channels, from the request to the result."""

import numpy as np
import pandas as pd
import pytest

import sineless
from sineless.data.options import WindowOptions
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError
from sineless.motifs.task import allowed_lengths
from tests.planted import SHAPES, planted, share_found
from tests.shapes import matched


def test_three_lengths_come_from_one_job_and_are_found_again():
    values, truth = planted(0, [30, 110, 400])
    result = sineless.cluster(values[0])
    assert sorted(one.length for one in result.clusters) == pytest.approx([30, 110, 400], rel=0.2)
    assert all(one.meaningful and len(one.center) == one.length for one in result.clusters)
    assert share_found(result.members, truth) >= 0.9
    values, truth = planted(1, [30, 110, 400])
    assert share_found(result.assign(values[0]).members, truth) >= 0.85


def test_each_occurrence_has_its_own_length():
    values, truth = planted(0, [100], count=12, stretch=2**0.5)
    members = sineless.cluster(values[0], verdict=False).members
    assert share_found(members, truth) >= 0.9 and np.ptp(members["length"].to_numpy()) > 40


def test_a_shape_in_two_channels_of_ten():
    values, truth = planted(0, [60], [[3, 7]], height=10)
    result = sineless.cluster(values[None], verdict=False)
    assert result.clusters[0].channels == [3, 7] and len(result.clusters[0].center) == 10
    assert share_found(result.members, truth) >= 0.85


def test_a_clear_pair(rng):
    values, truth = planted(1, [120], count=2)  # seed 0 would repeat the noise that is added below
    values = np.append(values, 0.25 * rng.standard_normal(1000))
    assert share_found(sineless.cluster(values, windows={"length": 120}, k=1).members, truth) == 1


def test_more_than_32_channels():
    values, truth = planted(0, [60], count=5, height=40)
    result = sineless.cluster(values[None], windows={"length": 60}, verdict=False)
    assert share_found(result.members, truth) == 1


@pytest.mark.parametrize(
    "windows",
    [
        {"min_length": 40, "max_length": 90},
        {"min_length": 60, "max_length": 60},
        {"min_length": 70},
        {"max_length": 50},
    ],
    ids=str,
)
def test_members_keep_to_the_range_and_the_parameters_are_a_request(windows):
    values, _ = planted(0, [60])
    result = sineless.cluster(values[0], windows=windows, verdict=False)
    least, most = windows.get("min_length", 4), windows.get("max_length", 10_000)
    for members in (result.members, matched(result.assign(planted(1, [60])[0][0]).members)):
        assert len(members) and members["length"].is_between(least, most).all()
    assert result.parameters.windows.length == result.clusters[0].length
    again = sineless.cluster(values[0], **result.to_dict()["parameters"])
    assert set(again.members["length"]) == {result.clusters[0].length}


def test_a_range_of_durations_implies_motifs_in_a_collection():
    times = pd.date_range("2024-01-01", periods=1000, freq="min")
    frame = pd.DataFrame({name: planted(name, [60])[0][0, :1000] for name in range(2)}, times)
    windows = {"min_length": "45min", "max_length": "80min"}
    used = sineless.cluster(
        frame, select=["0", "1"], windows=windows, verdict=False
    ).parameters.windows
    assert (used.mode, used.min_length, used.max_length) == ("motif", 45, 80)


@pytest.mark.parametrize(
    ("windows", "field", "advice"),
    [
        ({"min_length": 50, "max_length": 40}, "windows.min_length", "Swap"),
        ({"min_length": 0}, "windows.min_length", "use 4 to 150"),
        ({"min_length": 151}, "windows.min_length", "use 4 to 150"),
        ({"length": 151}, "windows.length", "use 4 to 150"),
        ({"max_length": 3}, "windows.max_length", "at least 4"),
        ({"max_length": "1d"}, "windows.max_length", "no dates"),
        ({"length": 30, "max_length": 20}, "windows.length", "either one length or a range"),
        ({"mode": "sliding", "min_length": 20}, "windows", "needs mode 'motif'"),
    ],
)
def test_a_range_that_cannot_work_is_refused(rng, windows, field, advice):
    with pytest.raises(InvalidError, match=advice) as refused:
        sineless.cluster(rng.standard_normal(300), windows=windows)
    assert refused.value.errors[0].field == field


def test_by_default_two_occurrences_have_to_fit_between_the_gaps():
    values = np.zeros(1000)
    values[100:105] = values[600:700] = np.nan
    assert allowed_lengths(Recordings.of([values]), WindowOptions()) == (4, 300)


def test_a_range_shows_its_best_shapes_even_if_they_are_chance(rng):
    result = sineless.cluster(
        rng.standard_normal(1500).cumsum(), windows={"min_length": 30, "max_length": 60}
    )
    assert result.verdict.meaningful is False and result.clusters
    assert not any(one.meaningful for one in result.clusters)


def test_too_little_data_shows_its_best_shapes_as_undecided(rng):
    values = rng.standard_normal(120)
    for start in (10, 50, 95):
        values[start : start + 16] += SHAPES[1](np.linspace(0, 0.999, 16))
    result = sineless.cluster(values)
    assert result.verdict.meaningful is None and result.clusters
    assert all(one.meaningful is None for one in result.clusters)
