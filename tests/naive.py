"""Slow, obvious twins of the kernels."""

import itertools
import math

import numpy as np


def normalize(window, method):
    window = np.asarray(window, dtype=np.longdouble)
    spread = np.ptp(window)
    if method == "none":
        return window
    if method == "offset":
        return window - window.mean()
    if spread == 0:
        return np.zeros_like(window)
    if method == "minmax":
        return (window - window.min()) / spread
    return (window - window.mean() * (method == "z")) / window.std()


def rows(values, starts, length, method):
    return np.array(
        [
            np.concatenate(
                [normalize(channel[s : s + length], method) for channel in np.atleast_2d(values)]
            )
            for s in starts
        ],
        dtype=float,
    )


def nearest(objects, centers):
    return ((objects[:, None] - centers[None]) ** 2).sum(axis=2).argmin(axis=1)


def lloyd(objects, centers, passes):
    for _ in range(passes):
        labels = nearest(objects, centers)
        centers = np.array([objects[labels == c].mean(axis=0) for c in range(len(centers))])
    return centers, nearest(objects, centers)


def window_starts(series, length, step):
    starts, offset = [], 0
    for one in series:
        fitting = range(0, len(one) - length + 1, step)
        starts += [offset + s for s in fitting if not np.isnan(one[s : s + length]).any()]
        offset += len(one)
    return starts


def dtw(a, b, band):
    """Each is (channels, steps)."""
    steps = a.shape[1]
    table = np.full((steps + 1, steps + 1), np.inf)
    table[0, 0] = 0
    for i in range(steps):
        for j in range(max(i - band, 0), min(i + band + 1, steps)):
            cost = ((a[:, i] - b[:, j]) ** 2).sum()
            table[i + 1, j + 1] = cost + min(table[i, j], table[i, j + 1], table[i + 1, j])
    return np.sqrt(table[-1, -1])


def sbd(a, b):
    correlations = sum(np.correlate(x, y, "full") for x, y in zip(a, b, strict=True))
    return 1 - correlations.max() / np.linalg.norm(a) / np.linalg.norm(b)


def neighbors(distances, count):
    return np.argsort(distances + np.diag(np.full(len(distances), np.inf)), axis=1, kind="stable")[
        :, :count
    ]


def best_shifts(center, series, band):
    """Of all shifts that change by at most one a step, those with the least squared difference."""
    steps = np.arange(center.shape[1])
    tried = (
        np.cumsum([first, *changes])
        for first in range(band + 1)
        for changes in itertools.product((-1, 0, 1), repeat=len(steps) - 1)
    )
    allowed = [one for one in tried if abs(one).max() <= band and (steps + one).max() < len(steps)]
    return min(allowed, key=lambda one: np.square(center - series[:, steps + one]).sum())


def msm(a, b, band=np.inf, c=1.0):
    """Each is (channels, steps). As Stefan, Athitsos and Das define it, channel by channel."""

    def split(new, before, other):
        is_between = min(before, other) <= new <= max(before, other)
        return c + (0 if is_between else min(abs(new - before), abs(new - other)))

    total, steps = 0, a.shape[1]
    for x, y in zip(a, b, strict=True):
        table = np.full((steps + 1, steps + 1), np.inf)
        table[0, 0] = 0
        for i, j in np.ndindex(steps, steps):
            if abs(i - j) <= band:
                table[i + 1, j + 1] = min(
                    table[i, j] + abs(x[i] - y[j]),
                    table[i, j + 1] + split(x[i], x[i - 1], y[j]),
                    table[i + 1, j] + split(y[j], y[j - 1], x[i]),
                )
        total += table[-1, -1]
    return total


def twe(a, b, band=np.inf, nu=0.001, lmbda=1.0):
    """Each is (channels, steps), and starts from zero, as Marteau has it."""
    x, y = (np.vstack([np.zeros(len(one)), one.T]).tolist() for one in (a, b))
    table = np.full((len(x), len(y)), np.inf)
    table[0, 0] = 0
    for i, j in itertools.product(range(1, len(x)), repeat=2):
        if abs(i - j) <= band:
            ends = math.dist(x[i], y[j]) + math.dist(x[i - 1], y[j - 1])
            table[i, j] = min(
                table[i - 1, j - 1] + ends + 2 * nu * abs(i - j),
                table[i - 1, j] + math.dist(x[i], x[i - 1]) + nu + lmbda,
                table[i, j - 1] + math.dist(y[j], y[j - 1]) + nu + lmbda,
            )
    return table[-1, -1]


def discord_distances(asked, known, are_own, neighbors=3):
    """From each window to its nearest, of which a block of a window's length gives at most one."""
    rows, width, out = known.rows(), known.length, []
    blocks = np.flatnonzero(np.diff(known.starts // width, prepend=-1))
    for start, row in zip(asked.starts, asked.rows(), strict=True):
        squares = np.square(rows - row).mean(axis=1)
        squares[are_own & (abs(known.starts - start) < width)] = np.inf
        out.append(np.sqrt(np.sort(np.minimum.reduceat(squares, blocks))[:neighbors].mean()))
    return np.array(out)
