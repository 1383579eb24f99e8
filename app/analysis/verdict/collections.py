"""The test for whole series and points: collections that are one group, and how cleanly each divides.

There are two families of one-group collections, and a result has to beat both:

- `gaussian`: one cloud with the objects' mean and covariance;
- `autoregressive`: the mean shape plus noise with the series' own autocorrelation, normalised as
  the data is. It covers random walks, which normalising pushes into a rising and a falling half,
  whether we normalise them or they came that way.
"""

from collections.abc import Callable

import numpy as np
from scipy.signal import lfilter

from app.analysis.arrays import Floats, Ints
from app.analysis.clustering.partition import Partition
from app.analysis.distances.metric import Metric
from app.analysis.distances.neighbors import nearest_neighbors
from app.analysis.verdict.structure import Structure, measure_structure
from app.analysis.verdict.surrogates import burg
from app.analysis.windows import Windows

DrawRows = Callable[[np.random.Generator], Floats]  # (objects, channels, length)
SHORTEST_SERIES = 12


def gaussian(rows: Floats) -> DrawRows:
    flat = rows.reshape(len(rows), -1)
    mean = flat.mean(axis=0)
    _, sizes, axes = np.linalg.svd(flat - mean, full_matrices=False)
    factors = axes * sizes[:, None] / np.sqrt(len(flat) - 1)
    return lambda rng: (mean + rng.standard_normal((len(flat), len(sizes))) @ factors).reshape(
        rows.shape
    )


def autoregressive(rows: Floats) -> DrawRows:
    mean = rows.mean(axis=0)
    channels = [_noise_like(rest) for rest in (rows - mean).transpose(1, 0, 2)]
    return lambda rng: mean + np.stack([draw(rng) for draw in channels], axis=1)


def _noise_like(rest: Floats) -> DrawRows:
    count, length = rest.shape
    levels = rest.mean(axis=1, keepdims=True)
    rest = rest - levels
    # Short pieces of a walk look stationary, so anything persistent is modelled by its steps.
    walks = np.sum(rest[:, 1:] * rest[:, :-1]) > 0.7 * np.sum(rest**2)
    modelled = np.diff(rest, axis=1) if walks else rest
    weights = np.append(1, -burg(modelled, min(length // 6, 12)))
    lead_in, size = min(4 * length, 200), rest.std()

    def draw(rng: np.random.Generator) -> Floats:
        noise = lfilter([1], weights, rng.standard_normal((count, lead_in + length)))[:, lead_in:]
        noise = noise.cumsum(axis=1) if walks else noise
        noise -= noise.mean(axis=1, keepdims=True)
        return np.asarray(
            noise * size / noise.std() + levels.std() * rng.standard_normal((count, 1))
        )

    return draw


def measure_collection(windows: Windows, found: Partition, metric: Metric) -> Structure:
    """Tightness here is how much more rarely than by chance a near neighbour is in another cluster."""
    structure = measure_structure(windows, found)
    count = int(np.clip(windows.size // (3 * max(len(found.centers), 2)), 1, 10))
    return _with_neighbors(structure, found.labels, nearest_neighbors(windows, metric, count))


def _with_neighbors(structure: Structure, labels: Ints, neighbors: Ints) -> Structure:
    k, members = len(structure.isolation), labels >= 0
    sizes = np.bincount(labels[members], minlength=k)
    # A link to noise counts half: dropping the objects between clusters should not look like a gap.
    theirs = labels[neighbors[members]]
    leaving = np.where(theirs < 0, 0.5, theirs != labels[members, None]).sum(axis=1)
    crossed = np.bincount(labels[members], leaving, k)
    expected = sizes * neighbors.shape[1] * (members.sum() - sizes) / len(labels)
    prior = 0.3 * neighbors.shape[1]
    return structure._replace(
        tightness=np.where(structure.tightness > 0, expected / (crossed + prior), 0),
        overall_tightness=float(expected.sum() / (crossed.sum() + 2 * prior)),
        outlines=structure.outlines[:, :0],
    )
