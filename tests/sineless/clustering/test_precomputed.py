"""A ready-made matrix of distances as the data."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import zscore
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.utils import get_tags

import sineless
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError
from tests.files import npy

ALGORITHMS = ["auto", "hierarchical", "kmedoids", "dbscan", "snn", "jarvis_patrick"]
PLACES = np.array([0, 1, 2, 3, 20, 21, 22, 23.5])
LINE = np.abs(PLACES - PLACES[:, None])
NAMES = ["class", "year", "id", "lat", "=A1", "2021", "e", "f"]


def cluster(matrix, **options):
    return sineless.cluster(matrix, distance="precomputed", **options)


def blobs(width, count=150, spread=1.5):
    points, labels = make_blobs(count, width, cluster_std=spread, random_state=width)
    return points, labels, cdist(points, points)


@pytest.mark.parametrize("width", [2, 20])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_euclidean_distances_give_what_their_points_give(name, width):
    points, _, matrix = blobs(width)
    ours = cluster(matrix, algorithm=name)
    theirs = sineless.cluster(sineless.read(points, layout="points"), algorithm=name)
    assert ours.labels.tolist() == theirs.labels.tolist()
    assert ours.quality.silhouette == pytest.approx(theirs.quality.silhouette)
    assert ours.verdict.meaningful is theirs.verdict.meaningful
    assert ours.verdict.p_value == pytest.approx(theirs.verdict.p_value)


@pytest.mark.parametrize("decimals", [4, 15])
def test_the_default_treats_a_planes_distances_as_its_points(decimals):
    points = make_moons(700, noise=0.06, random_state=0)[0]
    points = np.vstack([points, points[:20], [[5, 5], [-4, 3]]])
    ours, theirs = cluster(cdist(points, points).round(decimals)), sineless.cluster(points)
    assert ours.labels.tolist() == theirs.labels.tolist()
    assert ours.verdict.meaningful is theirs.verdict.meaningful


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_linkages_of_any_distances_match_scipy(method, rng):
    pairs = rng.random(40 * 39 // 2) + 0.1
    found = cluster(squareform(pairs), k=4, algorithm={"name": "hierarchical", "linkage": method})
    assert adjusted_rand_score(found.labels, fcluster(linkage(pairs, method), 4, "maxclust")) == 1


def test_the_default_linkage_is_average_where_no_points_have_the_distances():
    matrix = squareform(pdist(blobs(5)[0], "cityblock"))
    assert cluster(matrix, algorithm="hierarchical").parameters.algorithm.linkage == "average"


@pytest.mark.parametrize("name", ALGORITHMS)
def test_centers_are_medoids_and_rows_of_distances_are_assigned(name):
    points, _, matrix = blobs(20, 120)
    found = cluster(matrix[:100, :100], algorithm=name, verdict=False)
    for one in found.clusters:
        own, medoid = np.flatnonzero(found.labels == one.id), int(one.typical.series)
        assert matrix[medoid, own].sum() == pytest.approx(matrix[np.ix_(own, own)].sum(0).min())
        np.testing.assert_allclose(one.center, matrix[medoid, :100], atol=1e-12)
        np.testing.assert_allclose(found.members["distance"][own], matrix[medoid, own], atol=1e-12)
    new = cdist(np.vstack([points[100:], np.full(20, 99)]), points[:100])
    placed = found.assign(new).labels
    assert (placed[:-1] == found.labels[new[:-1].argmin(axis=1)]).mean() >= 0.9
    assert placed[-1] == -1
    assert found.assign(new[0]).labels.tolist() == [placed[0]]


def test_objects_at_no_distance_keep_their_own_distances_to_others():
    matrix = np.array([[0, 0, 1, 9], [0, 0, 5, 9], [1, 5, 0, 9], [9, 9, 9, 0]])[::-1, ::-1]
    found = cluster(matrix, k=2, algorithm={"name": "hierarchical", "linkage": "average"})
    assert [merge.height for merge in found.dendrogram.merges] == [3, 9]
    assert found.clusters[0].typical.series in "23"
    assert found.members["distance"].to_list() == [0, 1, 0, 0]


@pytest.mark.parametrize("matrix", [np.zeros((20, 20)), 1 - np.eye(20), 1 - np.eye(2)])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_equal_distances_are_no_groups(name, matrix):
    found = cluster(matrix, algorithm=name)
    assert not found.verdict.meaningful and len(found.labels) == len(matrix)


def test_scaled_random_walks_are_not_taken_for_a_rising_and_a_falling_group():
    for seed in range(6):
        walks = zscore(np.random.default_rng(seed).standard_normal((60, 96)).cumsum(axis=1), axis=1)
        found = cluster(1 - np.corrcoef(walks), k=2, algorithm="kmedoids")
        assert found.verdict.meaningful is False


def changed(row, column, value):
    matrix = LINE.copy()
    matrix[row, column] = value
    return matrix


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (LINE[:5], {}, "is 5 by 8, but a matrix of distances is square"),
        (squareform(LINE), {}, "squareform"),
        (LINE[None], {}, "two axes"),
        ([[0, 1], [1]], {}, "different lengths"),
        ({"series": [[0, 1], [1]]}, {}, "equally long rows"),
        (changed(1, 2, np.nan), {}, "no distance in row '1', column '2'"),
        (changed(1, 2, np.inf), {}, r"data\[1\]\[2\].*finite"),
        (changed(1, 2, -1), {}, "negative distance -1 in row '1'"),
        (changed(3, 3, 1), {}, "1 on its diagonal, in row '3'"),
        (changed(1, 2, 1.5), {}, "not symmetric: it has 1.5 in row '1', column '2', but 1 the"),
        ([[0, 1, 1e9], [2, 0, 1], [1e9, 1, 0]], {}, "not symmetric"),
        (LINE, {"algorithm": "kmeans"}, "use 'kmedoids'"),
        (LINE, {"normalization": "z"}, "normalization: does not apply"),
        (LINE, {"transform": "log"}, "transform: does not apply"),
        (LINE, {"windows": {"length": 4}}, "windows.length: does not apply"),
        (LINE, {"windows": {"mode": "sliding"}}, "windows.mode: does not apply"),
        (LINE, {"reference": PLACES}, "reference: does not apply"),
    ],
)
def test_refusals_name_the_cause(matrix, options, message):
    with pytest.raises(InvalidError, match=message):
        cluster(matrix, **options)


def test_what_cannot_take_a_matrix_says_so():
    data = sineless.read(LINE, layout="distances")
    vast = Recordings(np.broadcast_to(0.0, (1, 10_001**2)), np.arange(10_002) * 10_001)
    for call, message in (
        (lambda: sineless.cluster(data, distance="dtw"), "distances already"),
        (lambda: sineless.cluster(replace(data, recordings=vast)), "the limit is 10,000"),
        (lambda: sineless.meaningfulness(data), "needs series"),
        (lambda: sineless.cluster(data).assign(LINE[:, :5]), "the 8 clustered objects"),
        (lambda: sineless.cluster(LINE).assign(data), "holds distances"),
    ):
        with pytest.raises(InvalidError, match=message):
            call()


def test_rounding_is_forgiven(rng):
    rounded = (LINE * (1 + 1e-7 * rng.standard_normal(LINE.shape)) - 1e-9).astype(np.float32)
    assert cluster(rounded, k=2).labels.tolist() == cluster(LINE, k=2).labels.tolist()


def frame(names):
    return pd.DataFrame(LINE, index=names, columns=names)


def csv(table, **options):
    return io.BytesIO(table.to_csv(**options).encode())


IDS, NUMBERS = [101, 7, 3000, 12, 15, 99, 4, 58], list(range(8))
DAYS = [f"2024-01-0{day}" for day in range(1, 9)]


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (frame(NAMES), NAMES),
        (frame(NAMES)[NAMES[::-1]], NAMES),
        (frame(IDS), IDS),
        (frame(NUMBERS), NUMBERS),
        (pl.DataFrame(LINE, schema=NAMES), NAMES),
        (pl.DataFrame(LINE, schema=NAMES).insert_column(0, pl.Series("name", NAMES)), NAMES),
        (csv(frame(NAMES)), NAMES),
        (csv(frame(NAMES), index=False), NAMES),
        (csv(frame(NAMES), header=False), NAMES),
        (csv(frame(NAMES), index_label=False), NAMES),
        (csv(frame(NAMES), sep=";", decimal=","), NAMES),
        (csv(frame(IDS)), IDS),
        (csv(frame(IDS), index_label="station"), IDS),
        (csv(frame(DAYS)), DAYS),
        (csv(frame(NUMBERS)), NUMBERS),
        (csv(frame(NUMBERS), index=False, header=False), NUMBERS),
        (io.BytesIO(npy(LINE)), NUMBERS),
    ],
)
def test_frames_and_files_keep_their_names(source, names):
    data = sineless.read(source, layout="distances")
    assert (data.kind, data.names) == ("distances", list(map(str, names)))
    np.testing.assert_array_equal(data.recordings.values.reshape(8, 8), LINE)


def test_a_labelled_frame_is_scored_and_a_selection_takes_its_columns_too():
    table = frame(list("abcdefgh")).assign(label=list("xxxxyyyy"))
    assert cluster(table, k=2).quality.ari == 1
    found = cluster(table, k=2, select=["a", "b", "g", "h"])
    assert found.members["series"].tolist() == ["a", "b", "g", "h"] and found.quality.ari == 1


def test_half_a_table_is_refused_by_its_line():
    with pytest.raises(InvalidError, match="line 2, column 'year' has no distance"):
        cluster(csv(frame(NAMES).where(np.tri(8, dtype=bool))))


def test_the_estimator_fits_a_matrix_and_predicts_from_rows():
    model = sineless.Clusterer(2, distance="precomputed").fit(LINE[1:-1, 1:-1])
    assert model.predict(LINE[[0, -1], 1:-1]).tolist() == model.labels_[[0, -1]].tolist()
    assert len(set(model.labels_[[0, -1]])) == 2 and get_tags(model).input_tags.pairwise


def test_the_report_names_medoids_and_draws_no_rows_as_shapes(tmp_path):
    found = cluster(frame(NAMES), k=2)
    assert all(
        one.profile is None and one.typical.series in one.description for one in found.clusters
    )
    report = sineless.load(found.save(tmp_path / "saved.npz")).report()
    assert "8 by 8 distances" in report and "Medoid" in report and "as far apart" in report
    assert "bold line" not in report
    assert "Medoid" in found.assign(LINE[:3] + 0.1).report()
