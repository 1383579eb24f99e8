"""Series with known occurrences, series with none, and the F1 measure."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.signal import lfilter

from sineless.data.generators import CBF_CLASSES, cylinder_bell_funnel


class Case(NamedTuple):
    name: str
    values: np.ndarray
    truth: np.ndarray  # rows of start, length, label

    @property
    def length(self):
        return int(np.median(self.truth[:, 1]))


def motif_f1(found, truth):
    """Both are rows of start, length, label.

    A member hits an occurrence when their intersection over union exceeds 0.5. Each occurrence is
    hit at most once, and clusters pair one to one with labels so that hits are the most.
    """
    found = np.reshape(found, (-1, 3))
    if not len(found):
        return 0.0
    (start, length, _), (true_start, true_length, _) = found.T[:, :, None], truth.T
    shared = np.minimum(start + length, true_start + true_length) - np.maximum(start, true_start)
    hit = shared / (length + true_length - shared) > 0.5
    hits = np.array(
        [
            [
                hit[found[:, 2] == c][:, truth[:, 2] == label].any(axis=0).sum()
                for label in np.unique(truth[:, 2])
            ]
            for c in np.unique(found[:, 2])
        ]
    )
    return 2 * hits[linear_sum_assignment(-hits)].sum() / (len(found) + len(truth))


def labelled(folder, pattern="stitched_*"):
    for path in sorted(Path(folder, "motifs").glob(f"{pattern}.truth.csv")):
        name = path.name.removesuffix(".truth.csv")
        table = np.loadtxt(path, delimiter=",", skiprows=1, dtype=str)
        labels = np.unique(table[:, 2], return_inverse=True)[1]
        truth = np.column_stack([table[:, :2].astype(int), labels])
        yield Case(name, np.loadtxt(path.with_name(f"{name}.csv"), skiprows=1), truth)


def joined_cbf(seed):
    rows, labels = cylinder_bell_funnel(30, np.random.default_rng(seed))
    truth = [(128 * index, 128, CBF_CLASSES.index(label)) for index, label in enumerate(labels)]
    return Case(f"cbf_{seed}", rows.ravel(), np.array(truth))


def planted(steps, length, count, seed, shapes=2, stretch=0.0):
    """Smooth random shapes, each `count` times, added to a random walk."""
    rng = np.random.default_rng(seed)
    values, truth = 0.1 * rng.standard_normal(steps).cumsum(), []
    slots = iter(rng.permutation(steps // (2 * length)) * 2 * length)
    for label in range(shapes):
        shape = np.convolve(rng.standard_normal(length), np.hanning(length // 8), "same")
        shape *= 2 * np.hanning(length) ** 0.3 / shape.std()
        for _ in range(count):
            start, size = (
                next(slots) + rng.integers(length // 2),
                round(length * rng.uniform(1 - stretch, 1 + stretch)),
            )
            values[start : start + size] += np.interp(
                np.linspace(0, length - 1, size), range(length), shape
            )
            truth.append((start, size, label))
    return Case(f"planted_{seed}", values, np.array(truth))


def collections(folder):
    """Each UCR set's name, series and labels."""
    for path in sorted(Path(folder, "ucr").glob("*.csv.gz")):
        table = np.loadtxt(path, delimiter=",")
        yield path.name.split(".")[0], table[:, 1:], np.unique(table[:, 0], return_inverse=True)[1]


def stitched(folder, per_set, seed):
    """Fresh series like the stitched ones, from every UCR set whose length is 60 to 520."""
    rng = np.random.default_rng(seed)
    for name, rows, labels in collections(folder):
        if 60 <= rows.shape[1] <= 520:
            for index in range(per_set):
                yield Case(f"{name}_{index}", *_stitch(rows, labels, rng))


def _stitch(rows, labels, rng):
    rows = (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)
    length, classes = rows.shape[1], np.flatnonzero(np.bincount(labels) >= 10)
    classes = rng.choice(classes, rng.integers(1, min(3, len(classes)) + 1), replace=False)
    picks = [
        rng.choice(np.flatnonzero(labels == c), rng.integers(5, 11), replace=False) for c in classes
    ]

    def filler():
        spectrum = np.fft.rfft(rows[rng.integers(len(rows))])
        scrambled = np.fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(len(spectrum))), length)
        return scrambled[: rng.integers(length // 4, length)]

    parts, truth = [filler()], []
    for pick in rng.permutation(np.concatenate(picks)):
        truth.append((sum(map(len, parts)), length, labels[pick]))
        parts += [rows[pick], filler()]
    return np.concatenate(parts), np.array(truth)


def _autoregressive(noise, *weights):
    return lfilter([1], [1, *-np.array(weights)], noise)


def _pink(count, rng):
    spectrum = np.fft.rfft(rng.standard_normal(2 * count))
    return np.fft.irfft(spectrum / np.sqrt(np.arange(1, len(spectrum) + 1)))[:count]


def _garch(noise):
    out, variance = np.empty(len(noise)), 1.0
    for step, shock in enumerate(noise):
        out[step] = shock * np.sqrt(variance)
        variance = 0.02 + 0.1 * out[step] ** 2 + 0.88 * variance
    return out


def _resonant(noise, rng):
    radius, angle = rng.uniform(0.9, 0.99), 2 * np.pi / rng.uniform(10, 80)
    return _autoregressive(noise, 2 * radius * np.cos(angle), -(radius**2))


def _ramp(noise):
    return np.linspace(0, 1, len(noise))


# Each makes a shape-free series from standard normal noise `e` and a generator.
SHAPE_FREE = {
    "white noise": lambda e, rng: e,
    "pink noise": lambda e, rng: _pink(len(e), rng),
    "random walk": lambda e, rng: e.cumsum(),
    "walk with drift": lambda e, rng: (e + rng.uniform(0.03, 0.3)).cumsum(),
    "heavy-tailed walk": lambda e, rng: rng.standard_t(rng.uniform(1.5, 3), len(e)).cumsum(),
    "heavy-tailed noise": lambda e, rng: rng.standard_t(2.5, len(e)),
    "walk under noise": lambda e, rng: e.cumsum() + 4 * rng.standard_normal(len(e)),
    "geometric walk": lambda e, rng: np.exp((0.02 * e + 0.001).cumsum()),
    "resonant AR": _resonant,
    "smoothed noise": lambda e, rng: np.convolve(e, np.hanning(rng.integers(10, 60)), "valid"),
    "GARCH": lambda e, rng: _garch(e),
    "GARCH walk": lambda e, rng: _garch(e).cumsum(),
    "skewed": lambda e, rng: np.exp(_autoregressive(e, 0.95) * rng.uniform(0.15, 0.4)),
    "skewed shocks": lambda e, rng: _autoregressive(rng.exponential(size=len(e)) ** 2, 0.9),
    "quantised": lambda e, rng: np.round(_autoregressive(e, 0.95) / rng.uniform(1, 5)),
    "quantised walk": lambda e, rng: np.round(e.cumsum() / rng.uniform(1, 5)),
    "counts": lambda e, rng: rng.poisson(rng.uniform(0.2, 3), len(e)).astype(float),
    "trending": lambda e, rng: _autoregressive(e, 0.6) + rng.uniform(5, 60) * _ramp(e),
    "curved trend": lambda e, rng: e + rng.uniform(5, 60) * _ramp(e) ** 3,
    "growing variance": lambda e, rng: _autoregressive(e * (0.2 + 3 * _ramp(e)), 0.8),
}


def shape_free(per_kind, seed):
    rng = np.random.default_rng(seed)
    for kind, make in SHAPE_FREE.items():
        for _ in range(per_kind):
            yield kind, make(rng.standard_normal(rng.integers(1000, 6000)), rng)
