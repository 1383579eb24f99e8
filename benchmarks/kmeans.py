"""Sliding k-means and the paper's grid, beside scikit-learn."""

import itertools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from benchmarks.timing import Row, fastest


def z_windows(series, length, dtype=np.float64):
    windows = sliding_window_view(series.astype(dtype), length)
    windows = windows - windows.mean(axis=1, keepdims=True)
    windows /= np.sqrt(np.einsum("ij,ij->i", windows, windows) / length)[:, None]
    return windows


def sliding(server, _options):
    rng = np.random.default_rng(11)
    steps = rng.standard_normal(1_000_000)
    for name, series in (("random walk", steps.cumsum()), ("white noise", steps)):
        yield _sliding_row(server, name, series, rng)


def _sliding_row(server, name, series, rng):
    start = np.vstack([z_windows(series[i : i + 128], 128) for i in rng.choice(999_000, 8)])
    request = {
        "data": server.store(values=series.tolist()),
        "windows": {"mode": "sliding", "length": 128},
        "verdict": False,
        "algorithm": {
            "name": "kmeans",
            "init": start.tolist(),
            "max_iterations": 30,
            "tolerance": 0,
        },
    }

    def peer(algorithm):
        model = KMeans(
            8, init=start, n_init=1, max_iter=30, tol=0, copy_x=False, algorithm=algorithm
        )
        return model.fit(z_windows(series, 128, np.float32)).cluster_centers_

    ours, job = fastest(lambda: server.run(**request))
    timed = {algorithm: fastest(lambda a=algorithm: peer(a)) for algorithm in ("elkan", "lloyd")}
    best = min(timed, key=lambda algorithm: timed[algorithm][0])
    centers = [cluster["center"] for cluster in job["result"]["clusters"]]
    gap = cdist(centers, timed[best][1], "chebyshev").min(axis=1).max()
    return Row(
        f"Sliding k-means, 1,000,000 points of {name}, w 128, k 8, 30 passes",
        ours,
        f"scikit-learn, float32, {best}",
        timed[best][0],
        f"centers within {gap:.0e}",
    )


def grid(server, _options):
    series = np.random.default_rng(12).standard_normal(5000).cumsum()
    data = server.store(values=series.tolist())
    ours, job = fastest(lambda: server.run("meaningfulness", data=data), 2)
    theirs, ratios = fastest(lambda: _plain_grid(series), 1)
    mean = np.mean([cell["ratio"] for cell in job["result"]["cells"]])
    note = f"mean ratio {mean:.3f} and {np.mean(ratios):.3f}; the peer computes no baseline"
    yield Row(
        "The paper's grid, 5,000 points, 100 repeats", ours, "scikit-learn loop", theirs, note
    )


def _plain_grid(series):
    rng = np.random.default_rng(0)

    def runs(values, mode, k, window):
        rows = z_windows(values, window)
        if mode == "random":
            rows = rows[rng.choice(len(rows), len(values) // window, replace=False)]
        return [KMeans(k, init="random", n_init=1).fit(rows).cluster_centers_ for _ in range(3)]

    def mean_distance(first, second):
        return np.mean([cdist(a, b).min(axis=1).sum() for a in first for b in second])

    ratios = []
    for *cell, _ in itertools.product(
        ("sliding", "random"), (3, 5, 7, 11), (8, 16, 32), range(100)
    ):
        own, walk = runs(series, *cell), runs(rng.standard_normal(len(series)).cumsum(), *cell)
        ratios.append(mean_distance(own, own) / mean_distance(own, walk))
    return ratios
