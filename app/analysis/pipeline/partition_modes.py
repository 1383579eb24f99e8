"""The modes that cluster every object: sliding, random and whole."""

from dataclasses import replace
from functools import partial

import numpy as np

from app.analysis.arrays import Floats, Ints
from app.analysis.clustering import registry
from app.analysis.clustering.partition import Partition
from app.analysis.motifs.discovery import natural_length
from app.analysis.objects import Objects, extract
from app.analysis.parameters import Finding, Recipe, WindowOptions
from app.analysis.pipeline.outcome import Outcome, assemble
from app.analysis.progress import Progress, portion
from app.analysis.recordings import Recordings
from app.analysis.sampling import sample_indices
from app.analysis.verdict import findings, wording
from app.analysis.verdict.partitions import run_partition_test
from app.analysis.verdict.structure import Structure, measure_structure
from app.analysis.verdict.surrogates import FAMILIES, Draw, dither, fit_family
from app.analysis.verdict.verdict import Judgement, Verdict
from app.analysis.windows import make_windows

VERDICT_SAMPLE = 1000
_RING = 7.0  # isolation that the phases of one wave can reach among themselves


def cluster_all(data: Recordings, recipe: Recipe, progress: Progress) -> Outcome:
    assert recipe.normalization is not None
    sizing, drawing, fitting, judging = np.random.default_rng(recipe.seed).spawn(4)
    options = _settle_windows(data, recipe, sizing)
    objects = extract(data, options, recipe.normalization, drawing)
    share = 0.5 if recipe.verdict else 0.95
    found = registry.fit(objects.windows, recipe.algorithm, fitting, portion(progress, 0.02, share))
    verdict = None
    if recipe.verdict and options.mode != "whole":
        verdict = _judge(data, recipe, objects, found, judging, portion(progress, share, 0.95))
        if objects.windows.size > VERDICT_SAMPLE:
            note = f"The verdict is from a sample of {VERDICT_SAMPLE} objects, in data and surrogates alike."
            found = replace(found, notes=[*found.notes, note])
    return assemble(data, recipe, options, objects, found, verdict)


def _settle_windows(data: Recordings, recipe: Recipe, rng: np.random.Generator) -> WindowOptions:
    options = recipe.windows
    if options.mode == "whole":
        return options
    length = options.length or natural_length(data, rng)
    if options.mode == "sliding":
        return options.model_copy(update={"length": length, "step": options.step or 1})
    count = options.count or max(data.random_window_count(length), recipe.algorithm.k or 1)
    return options.model_copy(
        update={"length": length, "count": min(count, data.window_count(length))}
    )


def _judge(
    data: Recordings,
    recipe: Recipe,
    objects: Objects,
    found: Partition,
    rng: np.random.Generator,
    progress: Progress,
) -> Verdict:
    windows, normalization = objects.windows, recipe.normalization or "z"
    stuck: list[Finding] = ["stuck_sensor"] if objects.clustered is not None else []
    if not len(found.centers):
        return Verdict(Judgement(False), [], 0, "There are no clusters to judge.", stuck)
    sample: Ints = sample_indices(windows.size, VERDICT_SAMPLE, rng)
    tested = windows.take(sample)

    def rerun(values: Floats, starts: Ints, stream: np.random.Generator) -> Structure:
        theirs = make_windows(values, starts, windows.length, normalization)
        return measure_structure(theirs, registry.fit(theirs, recipe.algorithm, stream))

    def on_surrogate(draw: Draw, stream: np.random.Generator) -> Structure:
        return rerun(draw(stream).values, tested.starts, stream)

    def at_other_offsets(stream: np.random.Generator) -> Structure:
        """Shapes that cutting the data anywhere would give are not its own. Regimes are, though."""
        starts = everywhere[sample_indices(len(everywhere), tested.size, stream)]
        theirs = rerun(data.values, starts, stream)
        return theirs._replace(isolation=theirs.isolation.clip(max=0 if keeps_level else _RING))

    everywhere, modelled = data.window_starts(windows.length), dither(data, rng)
    keeps_level = normalization in ("none", "amplitude")
    names = ["gaussian"] if keeps_level else FAMILIES
    families = [partial(on_surrogate, fit_family(modelled, name)) for name in names]
    independent = min(data.random_window_count(windows.length), windows.size)
    test = run_partition_test(
        measure_structure(tested, replace(found, labels=found.labels[sample])),
        [*families, at_other_offsets],
        independent >= max(10, 2 * len(found.centers)),
        rng,
        progress,
    )
    each = findings.cluster_findings(windows, found)
    named = findings.of_most(each) + stuck
    explanation = wording.explain_partition(test, named, of_windows=True)
    return Verdict(test.overall, test.clusters, test.surrogates, explanation, named, each)
