"""Putting a clustering of windows through its surrogates."""

from dataclasses import replace
from functools import partial

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.algorithms import leaves_count_open, takes_k
from sineless.clustering.fitting import metric_for
from sineless.clustering.merging import keep_real
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition
from sineless.data.options import KEEP_LEVEL
from sineless.data.recordings import Recordings
from sineless.data.windows import Windows, make_windows
from sineless.distances.metric import Metric
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.progress import Progress
from sineless.significance.monte_carlo import Assessment, Judgement
from sineless.significance.surrogates import FAMILIES, Draw, dither, fit_family
from sineless.subsequences import findings
from sineless.subsequences.partition_test import run_partition_test
from sineless.subsequences.structure import Structure, measure_structure

_RING = 7.0  # isolation that the phases of one wave can reach among themselves


def judge_windows(
    data: Recordings,
    parameters: Parameters,
    windows: Windows,
    metric: Metric,
    found: Partition,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Partition, Assessment, int]:
    """The clusters to return, their verdict, and the number of objects that this rests on."""
    if not len(found.centers):
        return found, Assessment(Judgement.of(1, 0, True), [], 0), 0
    normalization = parameters.normalization or "z"
    keeps_level = normalization in KEEP_LEVEL
    sample = sample_indices(windows.size, _tested_sample_size(parameters, metric, found), rng)
    tested, everywhere = windows.take(sample), data.window_starts(windows.length)

    def rerun(values: Floats, starts: Ints, stream: np.random.Generator) -> Structure:
        theirs = make_windows(values, starts, windows.length, normalization)
        return measure_structure(
            theirs,
            fitting.fit(theirs, parameters.algorithm, metric_for(parameters, theirs), stream),
        )

    def on_surrogate(draw: Draw, stream: np.random.Generator) -> Structure:
        return rerun(draw(stream).values, tested.starts, stream)

    def at_other_offsets(stream: np.random.Generator) -> Structure:
        """Shapes that cutting the data anywhere would give are not its own. Regimes are, though."""
        theirs = rerun(
            data.values, everywhere[sample_indices(len(everywhere), tested.size, stream)], stream
        )
        return theirs._replace(isolation=theirs.isolation.clip(max=0 if keeps_level else _RING))

    modelled = dither(data, rng)
    families = [
        partial(on_surrogate, fit_family(modelled, name))
        for name in (["gaussian"] if keeps_level else FAMILIES)
    ]
    independent = min(data.random_window_count(windows.length), windows.size)
    test = run_partition_test(
        measure_structure(tested, replace(found, labels=found.labels[sample])),
        [*families, at_other_offsets],
        independent >= max(10, 2 * min(len(found.centers), 10)),
        rng,
        progress,
    )
    each = findings.cluster_findings(windows, found)
    test = replace(test, findings=findings.of_most(each), cluster_findings=each)
    if leaves_count_open(parameters.algorithm):
        found, test = keep_real(windows, metric, found, test)
    return found, test, tested.size


def _tested_sample_size(parameters: Parameters, metric: Metric, found: Partition) -> int:
    """Every surrogate is clustered afresh, so dear distances and algorithms get fewer objects."""
    if not takes_k(parameters.algorithm):
        # A given radius or count of neighbours would mean something else in a small sample.
        is_given = not {"radius", "neighbors"} & {*found.chosen}
        return int(np.clip(np.sqrt(2e9 / metric.cost), 300, 10_000 if is_given else 2000))
    most = 1000 if parameters.algorithm.name == "kmeans" and metric.traits.is_plain else 400
    return int(np.clip(max(np.sqrt(1.5e8 / metric.cost), 8 * len(found.centers)), 120, most))
