"""Accuracy, false alarms and power of the default for collections."""

import csv
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix

import sineless
from benchmarks.collection_data import ONE_GROUP, planted_groups
from benchmarks.collection_data_unseen import UNSEEN
from benchmarks.consistency import checked
from benchmarks.motif_data import collections
from benchmarks.tables import header, row
from sineless.data.generators import cylinder_bell_funnel

PEERS = ("randomnet", "kshape", "kasba", "kmeans")
DRAWS, SEEDS = 20, 5
SUITES = {"Written after the method was frozen": UNSEEN, "Used in development": ONE_GROUP}


def accuracy(_server, options):
    with Path(options.data, "ucr/published_ari.csv").open() as file:
        published = {one["collection"]: one for one in csv.DictReader(file)}
    scores = []
    for name, rows, labels in collections(options.data):
        jobs = ({}, {"verdict": False}, {"k": int(labels.max()) + 1, "verdict": False})
        ours = [adjusted_rand_score(labels, sineless.cluster(rows, **job).labels) for job in jobs]
        scores.append(ours + [float(published[name][peer]) for peer in PEERS])
    names = (
        "The default job",
        "k chosen, with the verdict off",
        "k given",
        *(f"{peer}, published, k given" for peer in PEERS),
    )
    yield header("Mean adjusted Rand index", ["Every third set", f"All {len(scores)} sets"])
    means = zip(np.mean(scores[2::3], axis=0), np.mean(scores, axis=0), strict=True)
    for name, pair in zip(names, means, strict=True):
        yield row(name, [f"{one:.3f}" for one in pair])


def is_right(classes, clusters):
    """Whether each object is in the cluster of its class, once they are paired one to one."""
    paired = np.full(np.max(clusters) + 1, -1)
    theirs, ours = linear_sum_assignment(-contingency_matrix(classes, clusters))
    paired[ours] = theirs
    return paired[clusters] == classes


def confidence(_server, options):
    """On the sets whose classes the algorithm finds at all, with a few mistakes."""
    edges = [0.6, 0.8, 0.95]
    bands = ["Under 0.6", "0.6 to 0.8", "0.8 to 0.95", "Above"]
    yield header("Share in the wrong cluster, at a confidence of", [*bands, "Mean AUC", "Sets"])
    for algorithm in ("auto", "kmeans", "hierarchical"):
        found = []
        for _, rows, labels in collections(options.data):
            result = sineless.cluster(
                rows, k=int(labels.max()) + 1, algorithm=algorithm, verdict=False
            )
            right = is_right(labels, result.labels)
            if (
                result.labels.min() >= 0
                and adjusted_rand_score(labels, result.labels) > 0.2
                and (~right).sum() >= 5
            ):
                found.append((right, np.asarray(result.members["confidence"])))
        right, sure = map(np.concatenate, zip(*found, strict=True))
        wrong = [f"{1 - right[np.digitize(sure, edges) == band].mean():.0%}" for band in range(4)]
        yield row(
            algorithm,
            [*wrong, f"{np.mean([roc_auc_score(*one) for one in found]):.2f}", len(found)],
        )


def false_alarms(make, draws=DRAWS, seed=99):
    """For the default job, `auto` with k given and k-means with k given, on 20 to 500 series."""
    rng, alarms = np.random.default_rng(seed), []
    for count in np.geomspace(20, 500, draws).astype(int):
        series, k = make(rng, count, int(rng.integers(30, 130))), int(rng.integers(2, 7))
        jobs = ({}, {"k": k}, {"k": k, "algorithm": "kmeans"})
        alarms.append([checked(series, **job).verdict.meaningful is True for job in jobs])
    return np.sum(alarms, axis=0)


def calibration(_server, _options):
    for suite, kinds in SUITES.items():
        yield header(f"{suite}: false alarms in {DRAWS}", ["Default", "k given", "k-means"])
        counts = []
        for seed, (kind, make) in enumerate(kinds.items()):
            counts.append(false_alarms(make, seed=seed))
            yield row(kind, counts[-1])
        shares = np.mean(counts, axis=0) / DRAWS
        yield row(f"All {len(kinds)} kinds", [f"{share:.1%}" for share in shares]) + "\n"


def power(_server, _options):
    noises = (0.25, 0.5, 1, 1.5, 2, 3)
    yield header("Meaningful, and with the right k, at noise", noises)
    for count, k in ((20, 2), (20, 4), (60, 3), (200, 2), (200, 5)):
        cells = []
        for noise in noises:
            rng = np.random.default_rng([count, k])
            found = [checked(planted_groups(rng, count, 64, k, noise)[0]) for _ in range(DRAWS)]
            real = [len(one.clusters) for one in found if one.verdict.meaningful]
            cells.append(f"{len(real) / DRAWS:.0%}, {real.count(k) / DRAWS:.0%}")
        yield row(f"{count} series in {k} groups", cells)


def real_cases(_server, options):
    yield header(f"Over {SEEDS} seeds", ["Meaningful", "Largest p", "Real clusters"])
    for name, (data, job) in _real_cases(Path(options.data)).items():
        found = [checked(data, seed=seed, **job) for seed in range(SEEDS)]
        real = [sum(bool(cluster.meaningful) for cluster in one.clusters) for one in found]
        passed = sum(one.verdict.meaningful is True for one in found)
        largest = max(one.verdict.p_value for one in found)
        yield row(name, [passed, f"{largest:.2g}", ", ".join(map(str, real))])


def _real_cases(folder):
    def tiles(length):
        return {"windows": {"mode": "sliding", "length": length, "step": length}}

    def ucr(name):
        return np.loadtxt(folder / f"ucr/{name}.csv.gz", delimiter=",")[:, 1:]

    lives = pl.read_csv(folder / "dated/gapminder.csv").select("country", "year", "lifeExp")
    returns = {"transform": "returns", "windows": {"mode": "whole"}}
    return {
        "Taxi days": (folder / "dated/nyc_taxi.csv", tiles("1d")),
        "Taxi days, k 2": (folder / "dated/nyc_taxi.csv", tiles("1d") | {"k": 2}),
        "Taxi days, undated": (folder / "long/nyc_taxi.csv", tiles(48)),
        "Dutch office days": (folder / "long/power_demand_dutch.csv", tiles(96)),
        "Coffee": (ucr("Coffee"), {}),
        "Coffee, k 2": (ucr("Coffee"), {"k": 2}),
        "FaceFour": (ucr("FaceFour"), {}),
        "Cylinder, bell and funnel": (cylinder_bell_funnel(30, np.random.default_rng(0))[0], {}),
        "Life expectancy": (lives, {}),
        "Returns of 20 stocks": (folder / "dated/stocks.csv.gz", returns),
    }
