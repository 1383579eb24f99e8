"""Accuracy and false alarms of the default for points."""

from pathlib import Path

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

import sineless
from benchmarks.point_data import BLOBS, CLOUDS, SHAPES, UNSEEN
from benchmarks.tables import header, row

SEEDS, DRAWS = 3, 20
_COLUMNS = ("Default", "No verdict", "k given", "HDBSCAN", "HDBSCAN, best size")
_SMALLEST_CLUSTERS = (5, 10, 15, 25, 50)  # scikit-learn's default first


def cluster(points, **options):
    return sineless.cluster(sineless.read(points, layout="points"), **options)


def chameleon(folder, name):
    path = Path(folder, f"points/chameleon_{name}.csv")
    table = np.loadtxt(path, delimiter=",", skiprows=1, dtype=str)
    labels = np.unique(table[:, 2], return_inverse=True)[1]
    return table[:, :2].astype(float), np.where(table[:, 2] == "noise", -1, labels)


def _scores(points, truth):
    """Noise counts as one group. HDBSCAN's best `min_cluster_size` is picked with the truth."""
    jobs = ({}, {"verdict": False}, {"verdict": False, "k": len(set(truth) - {-1})})
    ours = [adjusted_rand_score(truth, cluster(points, **job).labels) for job in jobs]
    theirs = [
        adjusted_rand_score(truth, HDBSCAN(size, copy=True).fit_predict(points))
        for size in _SMALLEST_CLUSTERS
        if size < len(points)
    ]
    return [*ours, theirs[0], max(theirs)]


def accuracy(_server, options):
    def drawn(kinds):
        streams = np.random.default_rng(7).spawn
        return {name: list(map(make, streams(SEEDS))) for name, make in kinds.items()}

    def public(name):
        return {f"Chameleon {name}": [chameleon(options.data, name)]}

    suites = {
        "Unseen until the method was settled": public("t7.10k") | drawn(UNSEEN),
        "Shapes used in development": public("t4.8k") | drawn(SHAPES),
        "Blobs used in development": drawn(BLOBS),
    }
    for suite, kinds in suites.items():
        yield header(f"{suite}: ARI", _COLUMNS)
        means = []
        for name, cases in kinds.items():
            means.append(np.mean([_scores(*case) for case in cases], axis=0))
            yield row(name, (f"{score:.2f}" for score in means[-1]))
        yield row("Mean", (f"{score:.2f}" for score in np.mean(means, axis=0))) + "\n"


def calibration(_server, _options):
    """One cloud of 30 to 3,000 points, in 1 to 5 dimensions."""
    yield header(f"False alarms in {DRAWS}", ["Default", "k given", "Most noise"])
    for seed, (kind, make) in enumerate(CLOUDS.items()):
        rng, outcomes = np.random.default_rng(seed), []
        for count in np.geomspace(30, 3000, DRAWS).astype(int):
            points = make(rng, (count, rng.choice([1, 2, 2, 2, 3, 5])))
            found, given = cluster(points), cluster(points, k=int(rng.integers(2, 7)))
            alarms = [one.verdict.meaningful is True for one in (found, given)]
            outcomes.append([*alarms, np.mean(found.labels < 0)])
        default, with_k, noise = np.transpose(outcomes)
        yield row(kind, [int(default.sum()), int(with_k.sum()), f"{noise.max():.1%}"])
