"""Putting a clustering of windows, or of a collection, through its surrogates."""

from dataclasses import replace
from functools import partial

import numpy as np

from app.analysis.arrays import Floats, Ints
from app.analysis.clustering import registry
from app.analysis.clustering.partition import Partition
from app.analysis.distances.metric import Metric
from app.analysis.distances.registry import metric_for
from app.analysis.parameters import Normalization, Recipe, takes_k
from app.analysis.progress import Progress
from app.analysis.recordings import Recordings
from app.analysis.sampling import sample_indices
from app.analysis.verdict import collections, findings, wording
from app.analysis.verdict.partitions import run_partition_test
from app.analysis.verdict.structure import Structure, measure_structure
from app.analysis.verdict.surrogates import FAMILIES, Draw, dither, fit_family
from app.analysis.verdict.verdict import Judgement, Verdict
from app.analysis.windows import Windows, make_windows, windows_of_rows

_RING = 7.0  # isolation that the phases of one wave can reach among themselves
_FEWEST_TESTED, _ENOUGH_OBJECTS = 6, 16


def _sample_size(recipe: Recipe, metric: Metric, found: Partition) -> int:
    """Every surrogate is clustered afresh, so dear distances and algorithms get fewer objects."""
    if not takes_k(recipe.algorithm):
        # A given radius or count of neighbours would mean something else in a small sample.
        is_given = not {"radius", "neighbors"} & {*found.chosen}
        return int(np.clip(np.sqrt(2e9 / metric.cost), 300, 10_000 if is_given else 2000))
    most = 1000 if recipe.algorithm.name == "kmeans" and metric.name == "euclidean" else 400
    return int(np.clip(max(np.sqrt(1.5e8 / metric.cost), 8 * len(found.centers)), 120, most))


def judge_windows(
    data: Recordings,
    recipe: Recipe,
    windows: Windows,
    metric: Metric,
    found: Partition,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Verdict, int]:
    """The verdict, and the number of objects that it rests on."""
    if not len(found.centers):
        return Verdict(Judgement.of(1, 0, True), [], 0, "There are no clusters to judge."), 0
    normalization = recipe.normalization or "z"
    keeps_level = normalization in ("none", "amplitude")
    sample = sample_indices(windows.size, _sample_size(recipe, metric, found), rng)
    tested, everywhere = windows.take(sample), data.window_starts(windows.length)

    def rerun(values: Floats, starts: Ints, stream: np.random.Generator) -> Structure:
        theirs = make_windows(values, starts, windows.length, normalization)
        return measure_structure(
            theirs, registry.fit(theirs, recipe.algorithm, metric_for(recipe, theirs), stream)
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
    named = findings.of_most(each)
    explanation = wording.explain_partition(test, named, of_windows=True, keeps_level=keeps_level)
    return Verdict(
        test.overall,
        test.clusters,
        test.surrogates,
        explanation,
        named,
        each,
        test.surrogate_centers,
    ), tested.size


def judge_collection(
    recipe: Recipe,
    windows: Windows,
    metric: Metric,
    found: Partition,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Verdict, int]:
    k = len(found.centers)
    if windows.size < _FEWEST_TESTED or k < 2:
        judgement = Judgement.of(1, 0, True) if windows.size >= _ENOUGH_OBJECTS else Judgement()
        return Verdict(judgement, [judgement] * k, 0, wording.explain_no_groups(judgement)), 0
    sample = sample_indices(windows.size, _sample_size(recipe, metric, found), rng)
    tested = windows.take(sample)
    rows = tested.to_user_units(tested.rows()).reshape(tested.size, -1, windows.length)

    def rerun(theirs: Windows, stream: np.random.Generator) -> Structure:
        how = metric_for(recipe, theirs)
        return collections.measure_collection(
            theirs, registry.fit(theirs, recipe.algorithm, how, stream), how
        )

    def on_surrogate(
        draw: collections.DrawRows, normalization: Normalization, stream: np.random.Generator
    ) -> Structure:
        return rerun(windows_of_rows(draw(stream), normalization), stream)

    families = [partial(on_surrogate, collections.gaussian(rows), "none")]
    if windows.length >= collections.SHORTEST_SERIES:
        families.append(
            partial(on_surrogate, collections.autoregressive(rows), _as_normalized(rows, recipe))
        )
    observed = collections.measure_collection(
        tested, replace(found, labels=found.labels[sample]), metric_for(recipe, tested)
    )
    if tested.size < windows.size:  # the surrogates' clusters are fitted to a sample, so ours too
        observed = observed._replace(overall_tightness=rerun(tested, rng).overall_tightness)
    test = run_partition_test(observed, families, windows.size >= _ENOUGH_OBJECTS, rng, progress)
    explanation = wording.explain_partition(test, [], of_windows=False)
    return Verdict(
        test.overall,
        test.clusters,
        test.surrogates,
        explanation,
        surrogate_centers=test.surrogate_centers,
    ), tested.size


def _as_normalized(rows: Floats, recipe: Recipe) -> Normalization:
    """The normalization that the rows have had, from us or before they came."""
    if np.allclose(rows.std(axis=2), 1, atol=0.03) and np.allclose(rows.mean(axis=2), 0, atol=0.03):
        return "z"
    if np.allclose(rows.min(axis=2), 0) and np.allclose(rows.max(axis=2), 1):
        return "minmax"
    return recipe.normalization or "z"
