"""Series whose shapes have their own lengths and channels, with the truth about them."""

import numpy as np

SHAPES = [
    lambda t: 3 * np.sin(5 * np.pi * t**2) * np.sin(np.pi * t) ** 0.5,
    lambda t: 8 * (t % 0.5) - 2,
    lambda t: 2 * np.tanh(6 * np.sin(6 * np.pi * t)) * (1 - t / 2),
]


def planted(seed, lengths, channels=None, count=8, stretch=1.0, height=1):
    """(channels, steps), and rows of start, length and shape. Shapes come in random order."""
    rng, parts, truth, at = np.random.default_rng(seed), [], [], 0
    for kind in rng.permutation(count * len(lengths)) % len(lengths):
        wait, length = rng.integers(40, 240), round(lengths[kind] * stretch ** rng.uniform(-1, 1))
        part = np.zeros((height, wait + length))
        part[channels[kind] if channels else slice(None), wait:] = SHAPES[kind](
            np.linspace(0, 0.999, length)
        )
        truth.append((at + wait, length, kind))
        parts.append(part)
        at += wait + length
    values = np.hstack([*parts, np.zeros((height, 100))])
    return values + 0.25 * rng.standard_normal(values.shape), np.array(truth)


def share_found(members, truth):
    """Of the true occurrences: those that a member of their shape's own cluster mostly coincides with."""
    starts, lengths, labels = (
        np.asarray(members[name])[:, None] for name in ("start", "length", "cluster")
    )
    firsts, ends = truth[:, 0], truth[:, 0] + truth[:, 1]
    shared = np.minimum(starts + lengths, ends) - np.maximum(starts, firsts)
    hits = (shared >= 0.7 * (lengths + truth[:, 1] - shared)) & (labels >= 0)
    table = np.zeros((labels.max(initial=0) + 1, truth[:, 2].max() + 1))
    rows, columns = np.nonzero(hits)
    np.add.at(table, (labels[rows, 0], truth[columns, 2]), 1)
    return min(table.max(axis=0).sum(), table.max(axis=1).sum()) / len(truth)
