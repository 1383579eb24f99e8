"""Every algorithm and distance, on collections. Peers get their rows normalised already."""

from functools import partial

import numpy as np
from scipy.stats import zscore
from sklearn.cluster import DBSCAN, Birch, KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

from benchmarks.speed import inputs, peers
from benchmarks.speed.inputs import LENGTH, K
from benchmarks.speed.table import Case, Trial
from sineless.data.windows import windows_of_rows
from sineless.distances.metric import all_pairs, make_metric
from sineless.distances.options import Distance


def _agreement(server, truth):
    def score(job, theirs):
        text = f"ARI {adjusted_rand_score(truth, server.clusters(job)):.2f}"
        return text if theirs is None else f"{text} and {adjusted_rand_score(truth, theirs):.2f}"

    return score


def _case(work, usual, request, rivals=None, steep=False, points=False):
    def prepare(server, count):
        rows, truth = (inputs.blobs if points else inputs.families)(count)
        data = server.hold(rows, "points" if points else "rows")
        return Trial(
            partial(server.run, data=data, **request),
            {name: partial(peer, rows) for name, peer in (rivals or {}).items()},
            _agreement(server, truth),
        )

    return Case(work, usual, "x 2" if points else f"x {LENGTH}", prepare, steep)


def _asking(name, distance="euclidean", **options):
    return {"algorithm": {"name": name} | options, "distance": {"name": distance}, "verdict": False}


def _scikit_learn(model, dtype=np.float64):
    return {"scikit-learn": lambda rows: model.fit_predict(rows.astype(dtype))}


def _linkage(method, distance="euclidean", rivals=None, usual=1000):
    if rivals is None:
        metric = {"manhattan": "cityblock"}.get(distance, distance)
        rivals = {"fastcluster": partial(peers.linkage, method=method, metric=metric)}
    if method in ("ward", "single"):
        rivals["fastcluster, on vectors"] = partial(peers.linkage_of_vectors, method=method)
    request = _asking("hierarchical", distance, k=K, linkage=method)
    return _case(f"`hierarchical`, {method}, `{distance}`", usual, request, rivals, True)


def _pairs(name):
    """The distances alone, in this process: a job also finds centers and scores."""

    def prepare(_server, count):
        rows = inputs.families(count)[0]
        windows = windows_of_rows(rows[:, None], "z")
        return Trial(
            partial(all_pairs, windows.rows(), make_metric(Distance(name=name), windows)),
            {"aeon": partial(peers.aeon_pairs, rows, name)},
            lambda ours, theirs: "" if theirs is None else _difference(ours, theirs),
        )

    return Case(f"All pairs, `{name}`", 200, f"x {LENGTH}", prepare, True)


def _difference(ours, theirs):
    return f"within {np.max(np.abs(ours - theirs) / (theirs + 1e-300)):.0e}"


def _neighbors(rows, count=20):
    NearestNeighbors(n_neighbors=count).fit(rows).kneighbors()


def _whitened_linkage(rows):
    """Far quicker than the peer's own Mahalanobis distance."""
    whitened = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)[0]
    return peers.linkage(whitened[:, :-1], "average")


def assignment(server, count):
    source = server.run(data=server.hold(inputs.families(1000)[0]), **_asking("kmeans", k=K))
    centers = np.array([cluster["center"] for cluster in source["result"]["clusters"]])
    rows, truth = inputs.families(count, seed=46)
    return Trial(
        partial(server.run, "assignment", job_id=source["id"], data=server.hold(rows)),
        {"scikit-learn": partial(pairwise_distances_argmin, rows, centers)},
        _agreement(server, truth),
    )


def _textbook(verdict):
    """A world grid of 2.5 degrees over 41 years of months. Walks give thousands of singletons."""

    def prepare(server, count):
        rows = zscore(np.random.default_rng(47).standard_normal((count, 492)).cumsum(1), axis=1)
        request = _asking("jarvis_patrick", neighbors=30, min_shared=18) | {"verdict": verdict}
        return Trial(
            partial(server.run, data=server.hold(rows), **request),
            {"scikit-learn, neighbours alone": partial(_neighbors, rows, 30)},
        )

    work = "`jarvis_patrick` on random walks" + ", with verdict" * verdict
    return Case(work, 10_512, "x 492", prepare, True)


_NEIGHBORS = {
    "scikit-learn, neighbours alone": _neighbors,
    "faiss, neighbours alone": peers.faiss_neighbors,
}
CASES = {
    "collection": _case("Default request, with verdict", 500, {}),
    "auto": _case("`auto`", 5000, {"algorithm": {"name": "auto", "k": K}, "verdict": False}),
    "kmeans": _case(
        "`kmeans`",
        30_000,
        _asking("kmeans", k=K),
        _scikit_learn(KMeans(K, n_init=3, random_state=0), np.float32)
        | {"faiss": peers.faiss_kmeans},
    ),
    "kmeans-dtw": _case(
        "`kmeans`, `dtw`", 300, _asking("kmeans", "dtw", k=K), {"aeon": peers.aeon_dtw_kmeans}
    ),
    "em": _case(
        "`em`",
        10_000,
        _asking("em", k=K),
        _scikit_learn(GaussianMixture(K, covariance_type="diag", n_init=3, random_state=0)),
    ),
    "som": _case("`som`", 2000, _asking("som", k=K), {"aeon": peers.aeon_som}),
    "kmedoids": _case(
        "`kmedoids`", 300, _asking("kmedoids", k=K), {"aeon": peers.aeon_kmedoids}, True
    ),
    "kshape": _case(
        "`kshape`",
        300,
        _asking("kshape", "sbd", k=K),
        {"aeon": peers.aeon_kshape, "tslearn": peers.tslearn_kshape},
        True,
    ),
    "birch": _case(
        "`birch`", 20_000, _asking("birch", k=K), _scikit_learn(Birch(threshold=6, n_clusters=K))
    ),
    "cure": _case("`cure`", 20_000, _asking("cure", k=K)),
    "dbscan": _case(
        "`dbscan`",
        3000,
        _asking("dbscan", radius=4.5, min_points=10),
        _scikit_learn(DBSCAN(4.5, min_samples=10, n_jobs=-1)),
        True,
    ),
    "dbscan-points": _case(
        "`dbscan`",
        50_000,
        _asking("dbscan", radius=0.5, min_points=10),
        _scikit_learn(DBSCAN(0.5, min_samples=10, n_jobs=-1)),
        points=True,
    ),
    "jarvis-patrick": _case(
        "`jarvis_patrick`",
        3000,
        _asking("jarvis_patrick", neighbors=20, min_shared=3),
        _NEIGHBORS,
        True,
    ),
    "jarvis-patrick-walks": _textbook(False),
    "jarvis-patrick-verdict": _textbook(True),
    "snn": _case(
        "`snn`", 3000, _asking("snn", neighbors=20, min_shared=3, min_points=4), _NEIGHBORS, True
    ),
    **{method: _linkage(method) for method in ("ward", "average", "complete", "single")},
    **{name: _linkage("average", name) for name in ("manhattan", "chebyshev", "cosine")},
    "mahalanobis": _linkage("average", "mahalanobis", {"fastcluster": _whitened_linkage}),
    "dtw": _linkage(
        "average",
        "dtw",
        {
            "dtaidistance": peers.dtaidistance_linkage,
            "aeon": partial(peers.aeon_linkage, name="dtw", window=0.1),
        },
        200,
    ),
    **{
        name: _linkage("average", name, {"aeon": partial(peers.aeon_linkage, name=name)}, 200)
        for name in ("msm", "twe")
    },
    **{f"{name}-pairs": _pairs(name) for name in ("msm", "twe")},
    "sbd": _linkage("average", "sbd", {"aeon": partial(peers.aeon_linkage, name="sbd")}, 200),
    "assignment-centers": Case("Assignment to centers", 30_000, f"x {LENGTH}", assignment),
}
