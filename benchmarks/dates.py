"""Accuracy, calibration and speed on collections whose series cover different dates."""

from functools import partial
from itertools import product

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score as agreement

import sineless
from benchmarks import dated_data
from benchmarks.speed.table import fastest

_DATES = np.datetime64("2021-01-04") + 7 * np.arange(dated_data.WEEKS)


def _long(values, known):
    series, weeks = np.nonzero(known)
    return pl.DataFrame({"id": series.astype(str), "date": _DATES[weeks], "value": values[known]})


def _draw(kind, pattern, k, seed):
    rng = np.random.default_rng([2027, seed, k])
    labels = np.arange(rng.integers(30, 130)) % k
    known, cohorts = pattern(rng, len(labels))
    return _long(kind(rng, labels), known).write_csv(), labels, cohorts


def accuracy(server, _options):
    yield (
        "| Kinds | Grouped collections | ARI | ARI, stretched | Meaningful | One-group collections "
        "| False alarms | ARI against the gaps |\n" + "|---" * 8 + "|"
    )
    for name, (grouped, single, patterns) in dated_data.SUITES.items():
        found, chance = [], []
        for seed, (kind, pattern, k) in enumerate(product(grouped, patterns, (2, 3, 4))):
            table, labels, _ = _draw(kind, pattern, k, seed)
            data = server.upload(table)
            job, stretched = (
                server.run(data=data),
                server.run(data=data, align="stretch", verdict=False),
            )
            scores = [agreement(labels, server.clusters(one)) for one in (job, stretched)]
            found.append([*scores, job["result"]["verdict"]["meaningful"] is True])
        for seed, (kind, pattern, _) in enumerate(product(single, patterns, range(4))):
            table, _, cohorts = _draw(kind, pattern, 1, seed)
            job = server.run(data=server.upload(table))
            is_alarm = job["result"]["verdict"]["meaningful"] is True
            chance.append([is_alarm, agreement(cohorts, server.clusters(job))])
        (ari, old, real), (alarms, by_gaps) = np.mean(found, axis=0), np.transpose(chance)
        yield (
            f"| {name} | {len(found)} | {ari:.2f} | {old:.2f} | {real:.0%} | {len(chance)} | "
            f"{alarms.sum():.0f} | {by_gaps.mean():.2f} |"
        )


def speed(server, _options):
    yield (
        "| Series | Starts | k-means: a call, over HTTP | Default: a call, over HTTP | ARI |\n"
        + "|---" * 5
        + "|"
    )
    for count, starts in product((1000, 10_000, 100_000), ("undated", "equal", "ragged")):
        rng, labels = np.random.default_rng(count), np.arange(count) % 3
        values, first = (
            dated_data.curves(rng, labels),
            rng.integers(80 if starts == "ragged" else 1, size=count),
        )
        table = _long(values, np.arange(dated_data.WEEKS) >= first[:, None])
        dataset = sineless.read(values if starts == "undated" else table)
        with sineless.Client(server.url) as client:
            stored, cells = {"dataset_id": client.upload(dataset).id}, []
        for options in ({"algorithm": {"name": "kmeans", "k": 3}, "verdict": False}, {}):
            here, result = fastest(partial(sineless.cluster, dataset, progress=False, **options))
            there = fastest(partial(server.run, data=stored, **options))[0]
            cells.append(f"{here:.2g}, {there:.2g}")
        yield f"| {count:,} | {starts} | {' | '.join(cells)} | {agreement(labels, result.labels):.2f} |"
