"""Clustering collections, beside dtaidistance, tslearn, fastcluster and scikit-learn."""

import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from app.analysis.generators import cylinder_bell_funnel
from benchmarks.timing import Row, fastest


def _walks(count, length):
    return zscore(np.random.default_rng(31).standard_normal((count, length)).cumsum(axis=1), axis=1)


def _time(server, rows, **request):
    data = server.store(series=rows.tolist())
    seconds, job = fastest(lambda: server.run(data=data, verdict=False, **request), 2)
    return seconds, [member["cluster"] for member in server.members(job)]


def dtw(server, _options):
    from dtaidistance import dtw

    rows = _walks(1000, 256)
    ours, _ = _time(
        server, rows, distance={"name": "dtw"}, algorithm={"name": "hierarchical", "k": 5}
    )
    theirs, _ = fastest(lambda: dtw.distance_matrix_fast(rows, window=26), 1)
    yield Row(
        "Average linkage under DTW, 1,000 x 256", ours, "dtaidistance, the distances alone", theirs
    )


def kshape(server, _options):
    from tslearn.clustering import KShape

    rows, labels = cylinder_bell_funnel(300, np.random.default_rng(32))
    ours, found = _time(server, rows, algorithm={"name": "kshape", "k": 3, "restarts": 1})
    model, rows = KShape(3, random_state=0), zscore(rows, axis=1)
    model.fit(rows[:30])  # compiles
    theirs, other = fastest(lambda: model.fit_predict(rows), 1)
    note = (
        f"ARI {adjusted_rand_score(labels, found):.2f} and {adjusted_rand_score(labels, other):.2f}"
    )
    yield Row("k-Shape, 900 x 128, one start", ours, "tslearn", theirs, note)


def ward(server, _options):
    import fastcluster

    rows = _walks(10_000, 128)
    ours, found = _time(server, rows, algorithm={"name": "hierarchical", "k": 8, "linkage": "ward"})
    theirs, tree = fastest(lambda: fastcluster.linkage(rows, "ward"), 1)
    note = f"ARI between them {adjusted_rand_score(found, fcluster(tree, 8, 'maxclust')):.2f}"
    yield Row("Ward, 10,000 x 128", ours, "fastcluster", theirs, note)


def snn(server, _options):
    rows = _walks(10_512, 492)
    ours, _ = _time(
        server, rows, algorithm={"name": "snn", "neighbors": 20, "min_shared": 5, "min_points": 8}
    )
    theirs, _ = fastest(lambda: NearestNeighbors(n_neighbors=20).fit(rows).kneighbors(), 2)
    yield Row("SNN, 10,512 x 492", ours, "scikit-learn, the neighbours alone", theirs)


def large(server, _options):
    walks = server.store(generate={"kind": "random_walk", "count": 1_000_000, "length": 32})
    shapes = server.store(generate={"kind": "cbf", "per_class": 33_334})
    for name, size, data in (
        ("birch", "1,000,000 x 32", walks),
        ("cure", "1,000,000 x 32", walks),
        ("auto", "100,000 x 128", shapes),
    ):
        request = {"data": data, "algorithm": {"name": name, "k": 3}, "verdict": False}
        seconds, job = fastest(lambda request=request: server.run(**request), 1)
        ari = job["result"]["quality"]["ari"]
        note = f"process peak so far {server.peak_memory() / 1e6:.0f} MB" + (
            f"; ARI {ari:.2f}" if ari else ""
        )
        yield Row(f"`{name}`, {size}", seconds, note=note)
