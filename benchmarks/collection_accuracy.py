"""Accuracy and calibration of the default for collections."""

import csv
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.collection_data import ONE_GROUP
from benchmarks.motif_data import collections

PEERS = ("kshape", "kasba", "kmeans")


def accuracy(server, options):
    with Path(options.data, "ucr/published_ari.csv").open() as file:
        published = {row["collection"]: row for row in csv.DictReader(file)}
    scores = []
    for name, rows, labels in collections(options.data):
        data = server.store(series=rows.tolist(), labels=labels.tolist())
        given = server.run(
            data=data, algorithm={"name": "auto", "k": int(labels.max()) + 1}, verdict=False
        )
        chosen = server.run(data=data, verdict=False)
        ours = [job["result"]["quality"]["ari"] for job in (given, chosen)]
        scores.append(ours + [float(published[name][peer]) for peer in PEERS])
    names = ("auto, k given", "auto, k chosen", *(f"{peer}, published" for peer in PEERS))
    yield f"| Mean ARI over {len(scores)} UCR sets | |\n|---|---|"
    for name, score in zip(names, np.mean(scores, axis=0), strict=True):
        yield f"| {name} | {score:.3f} |"


def calibration(server, _options):
    rng, alarms = np.random.default_rng(99), Counter()
    for kind, make in ONE_GROUP.items():
        for _ in range(10):
            series = make(rng, rng.integers(30, 150), rng.integers(30, 130))
            alarms[kind] += (
                server.run(data={"series": series.tolist()})["result"]["verdict"]["meaningful"]
                is True
            )
    kinds = ", ".join(f"{kind} {count}" for kind, count in alarms.most_common() if count)
    yield f"False alarms on one-group collections: {alarms.total()} of {10 * len(alarms)} ({kinds})."
