"""Slow, obvious twins of the kernels."""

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
