"""Putting a clustering of a collection through its surrogates."""

from dataclasses import replace
from functools import partial

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.algorithms import takes_k
from sineless.clustering.fitting import metric_for
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition
from sineless.clustering.partition_test import run_partition_test
from sineless.clustering.structure import Structure, measure_collection
from sineless.data.options import Normalization
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.metric import Metric
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Floats, sample_indices
from sineless.kernels.progress import Progress
from sineless.significance import collections
from sineless.significance.monte_carlo import Assessment, Judgement

_FEWEST_TESTED, _ENOUGH_OBJECTS = 6, 16


def tested_sample_size(parameters: Parameters, metric: Metric, found: Partition) -> int:
    """Every surrogate is clustered afresh, so dear distances and algorithms get fewer objects."""
    if not takes_k(parameters.algorithm):
        # A given radius or count of neighbours would mean something else in a small sample.
        is_given = not {"radius", "neighbors"} & {*found.chosen}
        return int(np.clip(np.sqrt(2e9 / metric.cost), 300, 10_000 if is_given else 2000))
    most = 1000 if parameters.algorithm.name == "kmeans" and metric.traits.is_plain else 400
    return int(np.clip(max(np.sqrt(1.5e8 / metric.cost), 8 * len(found.centers)), 120, most))


def judge_collection(
    parameters: Parameters,
    windows: Windows,
    metric: Metric,
    found: Partition,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Assessment, int]:
    k = len(found.centers)
    if windows.size < _FEWEST_TESTED or k < 2:
        judgement = Judgement.of(1, 0, True) if windows.size >= _ENOUGH_OBJECTS else Judgement()
        return Assessment(judgement, [judgement] * k, 0), 0
    sample = sample_indices(windows.size, tested_sample_size(parameters, metric, found), rng)
    tested = windows.take(sample)
    rows = metric.on_one_scale(tested.rows()) if isinstance(metric, Shared) else tested.rows()
    rows = tested.to_user_units(rows).reshape(tested.size, -1, windows.length)
    gaps = np.isnan(rows)  # surrogates get the same, so that the pattern of gaps is no evidence

    def rerun(theirs: Windows, stream: np.random.Generator) -> Structure:
        how = metric_for(parameters, theirs)
        return measure_collection(
            theirs, fitting.fit(theirs, parameters.algorithm, how, stream), how
        )

    def on_surrogate(
        draw: collections.DrawRows, normalization: Normalization, stream: np.random.Generator
    ) -> Structure:
        drawn = draw(stream)
        drawn[gaps] = np.nan
        return rerun(windows_of_rows(drawn, normalization), stream)

    # A distance for gaps normalises each pair again, and expects rows that have been already.
    own = parameters.normalization if gaps.any() else None
    families = [partial(on_surrogate, collections.gaussian(rows), own or "none")]
    if windows.length >= collections.SHORTEST_SERIES:
        families.append(
            partial(
                on_surrogate,
                collections.autoregressive(rows),
                own or _as_normalized(rows, parameters),
            )
        )
    observed = measure_collection(
        tested, replace(found, labels=found.labels[sample]), metric_for(parameters, tested)
    )
    if tested.size < windows.size:  # the surrogates' clusters are fitted to a sample, so ours too
        observed = observed._replace(overall_tightness=rerun(tested, rng).overall_tightness)
    test = run_partition_test(observed, families, windows.size >= _ENOUGH_OBJECTS, rng, progress)
    return test, tested.size


def _as_normalized(rows: Floats, parameters: Parameters) -> Normalization:
    """The normalization that the rows have had, from us or before they came."""
    if np.allclose(rows.std(axis=2), 1, atol=0.03) and np.allclose(rows.mean(axis=2), 0, atol=0.03):
        return "z"
    if np.allclose(rows.min(axis=2), 0) and np.allclose(rows.max(axis=2), 1):
        return "minmax"
    return parameters.normalization or "z"
