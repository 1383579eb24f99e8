"""What the calls give, and what can be done with it."""

import copy
import html
import pickle
import re
import zipfile
from datetime import timedelta
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import sineless
from sineless.calls import saving

KINDS = np.repeat(range(3), 6)


def test_a_frame_gives_labels_in_its_own_order(sales, rng):
    order = rng.permutation(18)
    result = sineless.cluster(sales.iloc[:, order])
    assert result.verdict.meaningful and adjusted_rand_score(KINDS[order], result.labels) == 1
    assert result.members["series"].tolist() == result.data.names == list(sales.columns[order])
    assert result.members["cluster"].tolist() == result.labels.tolist()
    assert str(result).startswith("Meaningful. Found 3 clusters") and len(repr(result)) < 200


def test_members_come_in_the_data_s_library_with_real_times(meter, shapes):
    members = shapes.members
    assert isinstance(members, pd.DataFrame) and set(members["length"]) == {128}
    assert (members["start_time"] == meter.index[members["start"]]).all()
    frame = pl.DataFrame({"time": meter.index.to_pydatetime().tolist(), "load": meter.to_numpy()})
    theirs = sineless.cluster(frame, windows={"length": timedelta(minutes=128)}, k=np.int64(3))
    assert theirs == shapes and isinstance(theirs.members, pl.DataFrame)
    assert theirs.members["end_time"].to_list() == members["end_time"].to_list()


def test_a_member_in_no_cluster_has_a_distance_and_density_gives_roles():
    points = [[0, 0], [0, 1], [1, 0], [50, 50]]
    members = sineless.cluster(
        points, algorithm={"name": "dbscan", "radius": 2, "min_points": 3}
    ).members
    assert members.select("cluster", "distance", "role").row(3) == (
        -1,
        pytest.approx(np.hypot(50 - 1 / 3, 50 - 1 / 3)),
        "noise",
    )


def test_nothing_found_is_an_empty_table(rng):
    result = sineless.cluster(pd.Series(rng.standard_normal(500).cumsum()))
    assert result.members.shape == (0, 7) and not result.clusters
    with pytest.raises(sineless.InvalidError, match="found no clusters"):
        result.rules()


def test_follow_ups(sales, meter, shapes):
    result = sineless.cluster(sales, k=3)
    assert result.assign(sales + 0.01).labels.tolist() == result.labels.tolist()
    assert result.assign(sales, select="shop 7").labels.tolist() == [result.labels[7]]
    assert shapes.assign(meter).member_count >= 12
    assert {rule.within for rule in shapes.rules(within=300).rules} == {300}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "algorithm.k: Input should be greater than or equal to 1, not 0."),
        ({"k": 2, "algorithm": {"name": "kmeans", "k": 3}}, "k: is given in `algorithm` too"),
        ({"n_clusters": 3}, "n_clusters: is not a known field"),
        ({"season": np.nan}, "season: Input should be a valid integer"),
        ({"distance": len}, "distance: is <built-in function len>"),
        ({"select": ["shop 99"]}, "data.select: there is no series 'shop 99'"),
        ({"time_limit": 0}, "time_limit: Input should be greater than 0"),
    ],
)
def test_bad_options_are_value_errors_of_the_one_family(sales, options, message):
    with pytest.raises(sineless.SinelessError) as caught:
        sineless.cluster(sales, **options)
    assert isinstance(caught.value, ValueError) and str(caught.value).startswith(message)
    again = pickle.loads(pickle.dumps(caught.value))
    assert type(again) is sineless.InvalidError and again.problem() == caught.value.problem()


def test_windows_have_no_labels(shapes):
    with pytest.raises(sineless.InvalidError, match="use `members`"):
        _ = shapes.labels


def test_a_notebook_shows_the_report_in_a_frame(sales, tmp_path):
    result = sineless.cluster(sales.rename(columns={"shop 0": '"><script>'}), k=3)
    shown = result._repr_html_()
    text = html.unescape(
        re.fullmatch(r'<iframe [^<>]* sandbox [^<>]*srcdoc="([^"]*)"></iframe>', shown)[1]
    )
    assert text == result.report(tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in text and "sineless.cluster(" in text and "/v1/jobs" not in text


def test_a_user_s_plot_style_neither_changes_the_report_nor_is_changed(shapes):
    plain = shapes.report()
    with matplotlib.rc_context({"savefig.bbox": "tight", "lines.linestyle": "--"}):
        assert shapes.report() == plain
        assert matplotlib.rcParams["savefig.bbox"] == "tight"


def test_every_kind_is_saved_without_pickle_and_loads_whole(shapes, meter, tmp_path):
    experiment = sineless.meaningfulness(meter, k=[3], window=["8min"], repeats=2)
    for result in (experiment, shapes.rules(), shapes.assign(meter[:1000]), shapes):
        loaded = sineless.load(result.save(tmp_path / "result"))
        assert type(loaded) is type(result) and loaded == result == copy.deepcopy(result)
        assert loaded.report() == result.report()
        with np.load(tmp_path / "result", allow_pickle=False) as arrays:
            assert all(array.dtype != object for array in arrays.values())
    assert loaded.members.equals(shapes.members) and loaded.assign(meter) == shapes.assign(meter)
    assert [path.name for path in tmp_path.iterdir()] == ["result"]


def test_a_result_that_the_first_format_saved_opens():
    assignment = sineless.load(Path(__file__).parents[2] / "stored/assignment-1.npz")
    assert assignment.labels.tolist() == [1, 0] and assignment.data.names == ["high", "low"]
    assert "The new data holds 2 points" in assignment.report()


def test_a_failed_save_keeps_the_earlier_file(shapes, tmp_path, monkeypatch):
    def fill_disk(file, **_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    path = shapes.save(tmp_path / "result")
    monkeypatch.setattr(np, "savez", fill_disk)
    with pytest.raises(sineless.InvalidError, match="No space left"):
        shapes.save(path)
    assert sineless.load(path) == shapes and list(tmp_path.iterdir()) == [path]


def test_other_files_are_refused(shapes, tmp_path, monkeypatch):
    path = shapes.save(tmp_path / "result")
    sound = path.read_bytes()
    flipped = sound[:5000] + bytes([sound[5000] ^ 1]) + sound[5001:]
    for content in (b"", sound[:-100], flipped, pickle.dumps(shapes)):
        path.write_bytes(content)
        with pytest.raises(sineless.InvalidError, match="is not a saved result"):
            sineless.load(path)
    with zipfile.ZipFile(path, "w") as other, other.open("about.npy", "w") as file:
        np.save(file, np.array([print], dtype=object))
    with pytest.raises(sineless.InvalidError, match="is not a saved result"):
        sineless.load(path)
    with monkeypatch.context() as later:
        later.setattr(saving, "FORMAT_VERSION", 2)
        shapes.save(path)
    with pytest.raises(sineless.InvalidError, match="later release"):
        sineless.load(path)
