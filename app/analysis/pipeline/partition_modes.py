"""The modes that cluster every object: sliding, random and whole."""

from dataclasses import replace
from functools import partial

import numpy as np

from app.analysis.clustering import registry
from app.analysis.distances.registry import metric_for
from app.analysis.motifs.discovery import natural_length
from app.analysis.objects import extract
from app.analysis.parameters import Algorithm, KMeans, KShape, Recipe, WindowOptions, given_k
from app.analysis.pipeline.judging import judge_collection, judge_windows
from app.analysis.pipeline.outcome import Outcome, assemble
from app.analysis.progress import Progress, portion
from app.analysis.recordings import Recordings


def cluster_all(data: Recordings, recipe: Recipe, progress: Progress) -> Outcome:
    sizing, drawing, fitting, judging = np.random.default_rng(recipe.seed).spawn(4)
    options = _settle_windows(data, recipe, sizing)
    recipe = recipe.model_copy(update={"algorithm": _settle_algorithm(recipe)})
    objects = extract(data, options, recipe.normalization or "z", drawing)
    metric, share = metric_for(recipe, objects.windows), 0.5 if recipe.verdict else 0.95
    found = registry.fit(
        objects.windows, recipe.algorithm, metric, fitting, portion(progress, 0.02, share)
    )
    verdict = None
    if recipe.verdict:
        judge = judge_collection if options.mode == "whole" else partial(judge_windows, data)
        verdict, tested = judge(
            recipe, objects.windows, metric, found, judging, portion(progress, share, 0.95)
        )
        if objects.clustered is not None:
            verdict.findings.append("stuck_sensor")
        if 0 < tested < objects.windows.size:
            note = (
                f"The verdict is from a sample of {tested} objects, in data and surrogates alike."
            )
            found = replace(found, notes=[*found.notes, note])
    return assemble(data, recipe, options, objects, found, metric, verdict)


def _settle_algorithm(recipe: Recipe) -> Algorithm:
    """A window's nearest neighbours are its own shifted copies, so for windows `auto` means k-means."""
    if recipe.algorithm.name != "auto" or recipe.windows.mode == "whole":
        return recipe.algorithm
    if recipe.distance and recipe.distance.name == "sbd":
        return KShape(name="kshape", k=recipe.algorithm.k)
    return KMeans(name="kmeans", k=recipe.algorithm.k)


def _settle_windows(data: Recordings, recipe: Recipe, rng: np.random.Generator) -> WindowOptions:
    options = recipe.windows
    if options.mode == "whole":
        return options
    needed = options.count or given_k(recipe.algorithm) or 1
    length = options.length or natural_length(data, rng)
    while (
        not options.length and length > 4 and data.window_count(length, options.step or 1) < needed
    ):
        length = max(length * 9 // 10, 4)  # at 4, the request has been checked to fit
    if options.mode == "sliding":
        return options.model_copy(update={"length": length, "step": options.step or 1})
    count = options.count or max(data.random_window_count(length), given_k(recipe.algorithm) or 1)
    return options.model_copy(
        update={"length": length, "count": min(count, data.window_count(length))}
    )
