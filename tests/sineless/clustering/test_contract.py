"""What every algorithm has to do."""

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import sineless
from benchmarks.motif_data import planted
from sineless.clustering.algorithms import ALGORITHMS, Algorithm, takes_k
from tests.shapes import analyse, three_families

every_algorithm = pytest.mark.parametrize("name", ALGORITHMS)


def options_of(name):
    return TypeAdapter(Algorithm).validate_python({"name": name})


def method(name, k=3, distance=None):
    options = options_of(name)
    distance = distance or (None if name == "auto" else options.distances[0])
    algorithm = {"name": name} | ({"k": k} if takes_k(options) else {"attach_noise": True})
    return {"algorithm": algorithm, "distance": distance and {"name": distance}}


@every_algorithm
def test_finds_plain_groups_calls_them_real_and_places_newcomers(name, rng):
    series, labels = three_families(rng)
    found = analyse(series, "whole", **method(name, k=None))
    assert adjusted_rand_score(labels, found.members["cluster"]) == 1
    assert found.verdict.meaningful
    assert found.quality.silhouette > 0.5

    fresh = np.vstack(
        [series, three_families(rng, each=1, noise=0.1)[0], rng.standard_normal((1, 48))]
    )
    clusters = found.members["cluster"].tolist()
    assert found.assign(fresh).labels.tolist() == [
        *clusters,
        *clusters[::15],
        -1,
    ]


@pytest.mark.parametrize(
    ("name", "distance"), [(n, d) for n in ALGORITHMS for d in options_of(n).distances]
)
def test_every_allowed_distance_gives_sound_clusters(name, distance, rng):
    series, labels = three_families(rng, length=16, noise=0.05)
    if distance == "precomputed":
        series = cdist(series, series)
    found = analyse(series, "whole", verdict=False, **method(name, distance=distance))
    sizes = np.bincount(found.members["cluster"][found.members["cluster"] >= 0])
    assert len(sizes) == len(found.centers) and (sizes > 0).all() and (np.diff(sizes) <= 0).all()
    assert np.isfinite(found.centers).all()
    if distance != "mahalanobis":  # whitening makes noise as large as the groups
        assert adjusted_rand_score(labels, found.members["cluster"]) > 0.8


@every_algorithm
def test_copies_are_never_parted(name, rng):
    copies = np.repeat(three_families(rng, each=1)[0], 15, axis=0)
    found = analyse(copies, "whole", verdict=False, **method(name, k=4))
    assert adjusted_rand_score(np.repeat(range(3), 15), found.members["cluster"]) == 1


@every_algorithm
@pytest.mark.parametrize("count", [1, 2, 3])
def test_takes_the_smallest_inputs(name, count, rng):
    found = analyse(rng.random((count, 10)), "whole", **method(name, k=None))
    assert len(found.members["cluster"]) == count
    assert found.verdict.meaningful is None


@every_algorithm
@pytest.mark.parametrize("mode", ["motif", "sliding", "random"])
def test_works_in_every_window_mode_whatever_the_threads(name, mode, monkeypatch):
    values, found = planted(1500, 24, 12, seed=1).values, []
    channels = [np.array([values, values**2])]
    for threads in (1, 2):
        monkeypatch.setattr("sineless.calls.local.CORES", threads)
        found.append(
            analyse(
                channels,
                mode,
                24,
                5 if mode == "sliding" else None,
                verdict=False,
                **method(name, k=2),
            )
        )
    assert found[0].centers.shape[1:] == (2, 24) and len(found[0].centers)
    np.testing.assert_array_equal(found[0].members["cluster"], found[1].members["cluster"])


@every_algorithm
def test_works_in_the_experiment(name, rng):
    walk = rng.standard_normal(200).cumsum()
    cells = sineless.meaningfulness(walk, algorithm=name, k=[3], window=[8], repeats=2).cells
    assert [0 <= cell.ratio < 3 for cell in cells] == [True, True]
