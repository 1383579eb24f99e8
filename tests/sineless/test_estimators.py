import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import sineless
from tests.shapes import three_families


@parametrize_with_checks([sineless.Clusterer(), sineless.Clusterer(3, algorithm="kmeans")])
def test_scikit_learn_s_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # without it, one check is skipped
    check(estimator)


def test_in_a_pipeline_it_gives_the_library_s_answer(rng):
    rows, kinds = three_families(rng)
    pipeline = make_pipeline(FunctionTransformer(np.tanh), sineless.Clusterer(k=3))
    labels = pipeline.fit_predict(rows)
    assert adjusted_rand_score(kinds, labels) == 1
    assert pipeline[-1].result_ == sineless.cluster(np.tanh(rows), k=3)
    assert pipeline[-1].verdict_.meaningful and pipeline[-1].cluster_centers_.shape == (3, 48)
    fresh = np.vstack([three_families(rng, each=1, noise=0.1)[0], rng.standard_normal(48)])
    assert pipeline.predict(fresh).tolist() == [*labels[::15], -1]


@pytest.mark.parametrize(
    "reshape",
    [
        lambda rows: rows[:, :, None],
        lambda rows: rows[:, None],
        lambda rows: [row[: 48 - index % 3] for index, row in enumerate(rows)],
    ],
)
def test_three_axes_and_unequal_lengths(reshape, rng):
    rows, kinds = three_families(rng)
    model = sineless.Clusterer(3, verdict=False).fit(reshape(rows))
    assert adjusted_rand_score(kinds, model.labels_) == 1
    assert model.predict(reshape(rows)).tolist() == model.labels_.tolist()


def test_masked_values_are_gaps(rng):
    rows, kinds = three_families(rng)
    spoiled = np.ma.masked_greater(np.where(rng.random(rows.shape) < 0.1, 1e6, rows), 1e5)
    assert (
        adjusted_rand_score(kinds, sineless.Clusterer(3, verdict=False).fit_predict(spoiled)) == 1
    )


def test_predict_knows_which_axis_holds_the_channels(rng):
    series = [rng.random((12, length)) for length in range(10, 30)]
    model = sineless.Clusterer(2, verdict=False).fit(series)
    for shorter_than_wide in (series[:1], series[0][None], series[0].T[None]):
        assert model.predict(shorter_than_wide).tolist() == [model.labels_[0]]


def test_with_no_clusters_everything_is_noise(rng):
    model = sineless.Clusterer(algorithm={"name": "dbscan", "radius": 0.0}).fit(rng.random((9, 2)))
    assert model.predict(rng.random((2, 2))).tolist() == [-1, -1]


def test_bad_input_is_of_the_one_family():
    for model, rows in ((sineless.Clusterer(), [1, 2]), (sineless.Clusterer(k=0), np.eye(9))):
        with pytest.raises(sineless.InvalidError):
            model.fit(rows)


def test_rows_that_only_rise_keep_their_features(rng):
    rows = rng.random((12, 30)).cumsum(axis=1)
    assert sineless.Clusterer(k=2, verdict=False).fit(rows).cluster_centers_.shape == (2, 30)
