"""Helpers for making and judging test series."""

import numpy as np

from app.analysis.parameters import Recipe
from app.analysis.pipeline import cluster
from app.analysis.recordings import Recordings


def run(series, mode, length=None, normalization="z", seed=0, **algorithm):
    """Cluster a list of series with k-means."""
    recipe = {
        "windows": {"mode": mode, "length": length},
        "normalization": normalization,
        "algorithm": {"name": "kmeans"} | algorithm,
        "seed": seed,
        "verdict": False,
    }
    return cluster(Recordings.of(series), Recipe.model_validate(recipe))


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


def analyse(series, mode="motif", length=None, step=None, **recipe):
    """Any clustering of a list of series, with its verdict unless that is turned off."""
    recipe = {
        "windows": {"mode": mode, "length": length, "step": step},
        "normalization": "z",
    } | recipe
    return cluster(Recordings.of(series), Recipe.model_validate(recipe))


def found_rows(outcome):
    return np.column_stack([outcome.members[name] for name in ("start", "length", "cluster")])


def three_families(rng, each=15, length=48, noise=0.15):
    steps = np.linspace(0, 1, length)
    shapes = [np.sin(6 * np.pi * steps), np.exp(-60 * (steps - 0.5) ** 2) * 3, 3 * steps]
    labels = np.repeat(range(3), each)
    return np.array(shapes)[labels] + noise * rng.standard_normal((3 * each, length)), labels
