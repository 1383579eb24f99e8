"""Series with known occurrences, series with none, and the F1 measure."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

from sineless.data.generators import CBF_CLASSES, cylinder_bell_funnel


class Case(NamedTuple):
    name: str
    values: np.ndarray  # (steps,) or (channels, steps)
    truth: np.ndarray  # rows of start, length, label
    channels: dict | None = None  # of each label, where that is only some

    @property
    def length(self):
        return int(np.median(self.truth[:, 1]))


def motif_f1(found, truth, spare_unpaired=False, may_pair=lambda cluster, label: True):
    """Both are rows of start, length, label.

    A member hits an occurrence when their intersection over union exceeds 0.5. Each occurrence is
    hit at most once, and clusters pair one to one with labels so that hits are the most. The PROM
    measure spares the members of unpaired clusters.
    """
    found = np.reshape(found, (-1, 3))
    if not len(found):
        return 0.0
    (start, length, _), (true_start, true_length, _) = found.T[:, :, None], truth.T
    shared = np.minimum(start + length, true_start + true_length) - np.maximum(start, true_start)
    hit = shared / (length + true_length - shared) > 0.5
    clusters, sizes = np.unique(found[:, 2], return_counts=True)
    hits = np.array(
        [
            [
                hit[found[:, 2] == c][:, truth[:, 2] == label].any(axis=0).sum()
                * may_pair(c, label)
                for label in np.unique(truth[:, 2])
            ]
            for c in clusters
        ]
    )
    rows, columns = linear_sum_assignment(-hits)
    reported = sizes[rows].sum() if spare_unpaired else len(found)
    return 2 * hits[rows, columns].sum() / (reported + len(truth))


def prom_f1(found, channels, case):
    """Where a case names channels, a cluster must share half of them, by Jaccard's index."""

    def may_pair(cluster, label):
        own, true = set(channels[cluster]), set(case.channels[label])
        return 2 * len(own & true) >= len(own | true)

    return motif_f1(found, case.truth, True, may_pair if case.channels else lambda *_: True)


def published(folder, name):
    """The sets of a benchmark that others made, each as a list of cases."""
    for path in sorted(Path(folder, name).glob("*.csv.gz")):
        stem = path.name.removesuffix(".csv.gz")
        table = pl.read_csv(path, infer_schema_length=None)
        truths = pl.read_csv(path.with_name(f"{stem}.truth.csv"), infer_schema=False)
        cases = []
        for (series,), rows in table.group_by("series", maintain_order=True):
            values = rows.drop("series").cast(float).to_numpy().T
            own = truths.filter(pl.col("series") == str(series))
            labels = np.unique(own["label"], return_inverse=True)[1]
            truth = np.column_stack([own.select("start", "length").cast(int), labels])
            named = zip(labels, own.get_column("channels", default=[]), strict=False)
            channels = {label: list(map(int, text.split())) for label, text in named}
            values = values[~np.isnan(values).all(axis=1)].squeeze()
            cases.append(Case(f"{stem}_{series}", values, truth, channels or None))
        yield stem, cases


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


def buried(rng, count, noise, is_walk, length=60, steps=2000):
    """Copies of a smooth random shape of deviation 1, on noise of this deviation within a window."""
    shape = np.convolve(rng.standard_normal(length), np.hanning(length // 7), "same")
    values = noise * rng.standard_normal(steps)
    values = values.cumsum() / np.sqrt(length / 6) if is_walk else values
    slots = rng.permutation(steps // (2 * length))[:count] * 2 * length
    for start in slots + rng.integers(length, size=count):
        values[start : start + length] += shape / shape.std()
    return values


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
