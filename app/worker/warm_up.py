"""Running every kernel once, so that no user's job waits for the compiler or for an import."""

from dataclasses import replace
from typing import Any

import numpy as np

from sineless import registry
from sineless.data.dataset import Dataset, numbered
from sineless.data.generators import cylinder_bell_funnel, random_walks
from sineless.data.recordings import Recordings
from sineless.data.time.times import HOUR, Times, as_dates
from sineless.distances.options import DISTANCES
from sineless.kernels.arrays import Floats
from sineless.limits import Limits
from sineless.registry import KINDS
from sineless.task import Finished, Inputs

_LIMITS = Limits.model_construct()  # the operator's may be too low for these inputs


def _run(
    kind: str, dataset: Dataset, source: Finished[Any] | None = None, **asked: Any
) -> Finished[Any]:
    options = KINDS[kind].options.model_validate(asked)
    outcome = registry.plan(kind, options, Inputs(_LIMITS, {"data": dataset}, source)).run()
    return Finished(KINDS[kind], asked, outcome.result, dataset, outcome.members)


def _cluster(
    dataset: Dataset,
    windows: dict[str, Any],
    name: str,
    distance: str | None = None,
    **options: Any,
) -> Finished[Any]:
    algorithm, metric = {"name": name} | options, distance and {"name": distance}
    return _run(
        "clustering", dataset, windows=windows, algorithm=algorithm, distance=metric, verdict=False
    )


def _as_dataset(rows: Floats) -> Dataset:
    return Dataset(Recordings.of_rows(rows), numbered(len(rows)))


def _windows() -> None:
    walk = _as_dataset(random_walks(1, 20_000, np.random.default_rng(0)))
    for length in (4, 128):  # small and large inputs take different paths
        _cluster(walk, {"mode": "sliding", "length": length}, "kmeans", k=2, max_iterations=1)
    long = {"mode": "sliding", "length": 512, "step": 4}  # enough for a sketch to prune the pairs
    _cluster(walk, long, "jarvis_patrick", neighbors=5, min_shared=1)


def _motifs() -> None:
    shapes = _as_dataset(cylinder_bell_funnel(5, np.random.default_rng(0))[0].reshape(1, -1))
    found = _cluster(shapes, {}, "auto", k=2)
    _run("rules", shapes, found)
    _run("assignment", shapes, found)
    _run("anomalies", shapes, found)


def _collections() -> None:
    rows, labels = cylinder_bell_funnel(6, np.random.default_rng(0))
    collection = replace(_as_dataset(rows[:, ::4]), labels=list(labels))
    for name in ("hierarchical", "birch", "cure", "kmedoids", "em", "som"):
        _cluster(collection, {}, name, k=2)
    _run("anomalies", collection)
    _run("anomalies", collection, _cluster(collection, {}, "auto", k=2))
    for name in ("snn", "dbscan"):
        _cluster(collection, {}, name)
    for distance in ("manhattan", "twe"):
        _cluster(collection, {}, "dbscan", distance)
    _cluster(_as_dataset(np.tile(rows[:, ::4], (2, 1))), {}, "snn")  # with copies
    late = np.where(np.arange(32) < 8 * (np.arange(len(rows))[:, None] % 2), np.nan, rows[:, ::4])
    _cluster(_as_dataset(late), {}, "auto", k=2)  # compared on the steps that they share
    _run("anomalies", _as_dataset(late))
    _cluster(collection, {"mode": "sliding", "length": 4}, "dbscan")  # few dimensions take a tree


def _unusual_stretches() -> None:
    rng, hours = np.random.default_rng(0), np.arange(24 * 28)
    _run("anomalies", _as_dataset(random_walks(1, len(hours), rng)))
    daily = np.sin(hours * np.pi / 12) + rng.normal(0, 0.1, (2, len(hours)))
    daily[:, 300:312] = 3
    _run("anomalies", _as_dataset(daily[:1]), length=12)
    times = Times(as_dates(hours * HOUR), np.zeros(1, np.int64))
    _run("anomalies", Dataset(Recordings.of([daily]), numbered(1), times=times))


_PARTS = (_windows, _motifs, _collections, _unusual_stretches)


def warm_up(first_part: int = 0) -> None:
    """Processes begin with different parts, so on a first start they share the compiling."""
    for index in range(len(_PARTS)):
        _PARTS[(first_part + index) % len(_PARTS)]()
    # An upgrade may replace the files while this process lives.
    for task in registry.TASKS:
        task.load_method()
    for traits in DISTANCES.values():
        traits.load_metric()
