"""Ranking the unusual series of a collection: accuracy beside peers, false alarms and speed."""

import numpy as np

from benchmarks.collection_data import ONE_GROUP, planted_groups
from benchmarks.motif_data import collections
from sineless.data.generators import cylinder_bell_funnel

MOST_ORDINARY, ODD = 200, 3


def _stretch(rng, row, share):
    width = max(int(len(row) * share), 1)
    start = rng.integers(1, len(row) - width)
    return (np.arange(len(row)) >= start) & (np.arange(len(row)) < start + width)


def _stuck(rng, row):
    where = _stretch(rng, row, 0.25)
    return np.where(where, row[where][0], row)


def _bump(rng, row):
    where, row = _stretch(rng, row, 0.15), row.copy()
    row[where] += 1.5 * row.std() * np.hanning(where.sum() + 2)[1:-1]
    return row


FAULTS = {
    "spike": lambda rng, row: row + 3 * row.std() * _stretch(rng, row, 0),
    "dropout": lambda rng, row: np.where(_stretch(rng, row, 0.05), row.min() - row.std(), row),
    "bump": _bump,
    "stuck": _stuck,
    "noise": lambda rng, row: row + 0.3 * row.std() * rng.standard_normal(len(row)),
    "level": lambda _rng, row: row + 1.5 * row.std(),
    "size": lambda _rng, row: row.mean() + 2.5 * (row - row.mean()),
    "late": lambda _rng, row: np.append(np.full(len(row) // 6, row[0]), row)[: len(row)],
    "backwards": lambda _rng, row: row[::-1],
}


def with_strangers(rng, rows, labels):
    """Up to three classes are ordinary. The last rows are of another."""
    odd, *usual = rng.permutation(labels.max() + 1)[: rng.integers(2, 5)]
    ordinary = rng.permutation(rows[np.isin(labels, usual)])[:MOST_ORDINARY]
    return np.vstack([ordinary, rng.permutation(rows[labels == odd])[:ODD]])


def with_faults(rng, rows, fault):
    """The archive's series are normalised, so each gets a level and a size, as real ones have."""
    rows = rng.permutation(rows)[:MOST_ORDINARY]
    rows = rows * rng.lognormal(0, 0.15, (len(rows), 1))
    rows += rng.normal(0, 0.25 * np.median(rows.std(axis=1)), (len(rows), 1))
    rows[-ODD:] = [fault(rng, one) for one in rows[-ODD:]]
    return rows


def _groups(rng, count, length):
    """A large and tight group, a loose one, and a small one at another level."""
    sizes = [count - count // 3 - 8, count // 3, 8]
    kinds = zip(sizes, (0.1, 0.5, 0.2), (0, 0, 5), strict=True)
    rows = [planted_groups(rng, size, length, 1, noise)[0] + level for size, noise, level in kinds]
    return np.vstack(rows[::-1])


def _shops(rng, count, length):
    rows = 5 + planted_groups(rng, count, length, 2, 0.25)[0]
    return rows * rng.lognormal(3, 1.5, (count, 1))


def _two_levels(rng, count, length):
    rows = planted_groups(rng, count, length, 1, 0.2)[0] + rng.normal(0, 0.2, (count, 1))
    return rows + 20 * (np.arange(count) < count // 8 + 4)[:, None]


SEVERAL_GROUPS = {
    "groups of different size and spread": _groups,
    "shops of any size": _shops,
    "one shape at two levels": _two_levels,
    "cylinder, bell and funnel": lambda rng, count, _: cylinder_bell_funnel(count // 3, rng)[0],
}
