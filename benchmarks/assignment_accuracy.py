"""How often assignment refuses series that are like the members, and accepts strangers."""

from collections import defaultdict

import numpy as np
from scipy.signal import resample

import sineless
from benchmarks.motif_data import collections
from benchmarks.tables import header, row

METHODS = {
    "default": {},
    "k-means": {"algorithm": "kmeans"},
    "k-medoids, DTW": {"algorithm": "kmedoids", "distance": "dtw"},
    "k-Shape": {"algorithm": "kshape"},
    "hierarchical": {"algorithm": "hierarchical"},
}
MOST_MEMBERS = (20, 200)
MOST_STEPS, MOST_SENT = 256, 200
COLUMNS = [
    "Refused: held-out members",
    "members sent again",
    "Accepted: another class",
    "other sets",
    "random walks",
    "fast sines",
    "white noise",
]


def trial(rows, labels, others, most, rng):
    """The series to cluster, k, and what to send for each column. One class is kept out."""
    steps, is_kept_out = min(rows.shape[1], MOST_STEPS), labels == rng.integers(labels.max() + 1)
    rows = resample(rows, steps, axis=1)
    inside = rng.permutation(rows[~is_kept_out])
    members, held_out = np.split(inside, [min(len(inside) // 2, most)])
    cycles = rng.uniform(steps / 12, steps / 4, (50, 1))
    sent = [
        held_out[:MOST_SENT],
        members,
        rows[is_kept_out][:MOST_SENT],
        np.vstack([resample(rng.permutation(one)[:3], steps, axis=1) for one in others]),
        rng.standard_normal((50, steps)).cumsum(axis=1),
        np.sin(2 * np.pi * (cycles * np.arange(steps) / steps + rng.random((50, 1)))),
        rng.standard_normal((50, steps)),
    ]
    return members, int(np.clip(labels.max(), 2, max(len(members) // 5, 2))), sent


def shares(sets, chosen):
    """For each method and size, the means over the `chosen` sets."""
    found = defaultdict(list)
    for index in chosen:
        _, rows, labels = sets[index]
        others = [one[1] for one in sets if one is not sets[index]]
        for most in MOST_MEMBERS:
            members, k, sent = trial(
                rows, labels, others, most, np.random.default_rng([index, most])
            )
            for name, options in METHODS.items():
                model = sineless.cluster(members, k=k, verdict=False, **options)
                refused = np.array([np.mean(model.assign(one).labels < 0) for one in sent])
                found[f"{name}, up to {most} members"].append([*refused[:2], *1 - refused[2:]])
    return {name: np.mean(each, axis=0) for name, each in found.items()}


def table(title, means):
    yield header(title, COLUMNS)
    for name, values in (means | {"Mean": np.mean(list(means.values()), axis=0)}).items():
        yield row(name, [f"{one:.1%}" for one in values])
    yield ""


def accuracy(_server, options):
    sets = list(collections(options.data))
    unseen = range(2, len(sets), 3)
    yield from table("Every third set, unseen until the rule was frozen", shares(sets, unseen))
    seen = [index for index in range(len(sets)) if index not in unseen]
    yield from table("Used in development", shares(sets, seen))
