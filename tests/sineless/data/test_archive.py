"""The packed form is input from outside, like any file."""

import numpy as np
import pytest

import sineless
from sineless.data import archive
from sineless.data.blobs import pack
from sineless.limits import Limits

FORM = {
    "series": [[1, None, 3], [4, 5]],
    "names": ["Größe", "=1+1"],
    "labels": ["a", 1],
    "attributes": {"lat": [1.0, None]},
    "times": ["2024-01-01T00:00:00Z", "2024-01-02T00:00:00Z", "2024-01-03T00:00:00.5Z"],
}


def test_a_dataset_comes_back_whole():
    sent = sineless.read(FORM)
    back = archive.unpacked(bytes(archive.packed(sent)), Limits())
    np.testing.assert_array_equal(back.recordings.values, [[1, np.nan, 3, 4, 5]])
    assert (back.names, back.labels, back.attributes) == (
        FORM["names"],
        ["a", 1],
        FORM["attributes"],
    )
    assert back.times.at(1, np.arange(2)) == FORM["times"][:2]


@pytest.mark.parametrize(
    "change",
    [
        {"values": np.array([[1, 2, 3, 4, np.inf]])},
        {"values": np.array([[1, 2, 3, np.nan, np.nan]])},
        {"values": np.ones(5)},
        {"values": np.ones((1, 5), dtype=">f8")},
        {"lengths": np.array([6, -1])},
        {"lengths": np.array([2, 2])},
        {"lengths": np.array([2, 2, 1])},
        {"lengths": np.array(["3", "2"])},
        {"time_firsts": np.array([1, 0])},
        {"time_firsts": np.array([0, -1])},
        {"times": np.array([1, np.nan, 3])},
        {"times": np.array([0, 1, 2**62], dtype="datetime64[us]")},
        {"about": np.zeros(3)},
    ],
)
def test_unsound_arrays_are_refused(change):
    content = bytes(pack(archive.to_arrays(sineless.read(FORM)) | change))
    with pytest.raises(sineless.InvalidError, match="is not a packed dataset"):
        archive.unpacked(content, Limits())


@pytest.mark.filterwarnings("ignore")  # NumPy's, on headers that it has to mend
def test_a_changed_byte_gives_a_refusal_or_a_sound_dataset(rng):
    sound, refused = archive.packed(sineless.read(FORM)), 0
    for _ in range(1500):
        content = bytearray(sound)
        content[rng.integers(len(content))] = rng.integers(256)
        try:
            assert archive.unpacked(bytes(content), Limits()).recordings.offsets[-1] == 5
        except sineless.InvalidError:
            refused += 1
    assert refused > 1000
