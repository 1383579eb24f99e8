"""Helpers for making and judging test series."""

from types import SimpleNamespace

import numpy as np

import sineless
from sineless.data.dataset import Dataset, numbered
from sineless.data.recordings import Recordings


def run(series, mode, length=None, normalization="z", seed=0, **algorithm):
    """Cluster a list of series with k-means."""
    options = {"normalization": normalization, "seed": seed, "verdict": False}
    return analyse(series, mode, length, algorithm={"name": "kmeans"} | algorithm, **options)


def fit_sine(center):
    """R² and phase (in periods) of the best sinusoid with about one period in the window."""
    steps, best = np.arange(len(center)) - len(center) / 2, (-1, 0)
    for cycles in np.linspace(0.7, 1.3, 25):
        angle = 2 * np.pi * cycles * steps / len(center)
        basis = np.column_stack([np.sin(angle), np.cos(angle), np.ones_like(angle)])
        weights, residual, *_ = np.linalg.lstsq(basis, center)
        share = 1 - residual[0] / (np.var(center) * len(center))
        best = max(best, (share, np.arctan2(weights[1], weights[0]) / (2 * np.pi) % 1))
    return best


def with_nulls(series):
    return [None if np.isnan(value) else value for value in series]


def analyse(series, mode="motif", length=None, step=None, **options):
    """Any clustering of a list of series: its result's fields, and members and centers as arrays."""
    windows = {"mode": mode, "length": length, "step": step}
    dataset = Dataset(Recordings.of(series), numbered(len(series)))
    result = sineless.cluster(dataset, windows=windows, **options)
    centers = [np.atleast_2d(cluster.center) for cluster in result.clusters]
    centers = np.array(centers) if len({one.shape for one in centers}) < 2 else centers
    arrays = {"members": result._finished.members, "centers": centers}
    return SimpleNamespace(**dict(result), **arrays, assign=result.assign)


def found_rows(outcome):
    return np.column_stack([outcome.members[name] for name in ("start", "length", "cluster")])


def three_families(rng, each=15, length=48, noise=0.15):
    steps = np.linspace(0, 1, length)
    shapes = [np.sin(6 * np.pi * steps), np.exp(-60 * (steps - 0.5) ** 2) * 3, 3 * steps]
    labels = np.repeat(range(3), each)
    return np.array(shapes)[labels] + noise * rng.standard_normal((3 * each, length)), labels


def matched(members):
    """Those of a pandas or Polars table that are in a cluster."""
    is_in = members["cluster"] >= 0
    return (
        members[is_in].reset_index(drop=True) if hasattr(members, "loc") else members.filter(is_in)
    )
