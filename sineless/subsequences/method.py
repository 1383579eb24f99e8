"""Clustering every window, or a random draw of them."""

from functools import partial

import numpy as np

from sineless.clustering.algorithms import Algorithm, KMeans, KShape, given_k
from sineless.clustering.assembly import assemble
from sineless.clustering.method import Streams, divide
from sineless.clustering.options import Parameters
from sineless.clustering.result import ClusteringResult
from sineless.clustering.task import Plan
from sineless.clustering.verdict import judge_collection
from sineless.data.checks import SHORTEST_CHOSEN_WINDOW
from sineless.data.objects import extract
from sineless.data.options import WindowOptions
from sineless.data.recordings import Recordings
from sineless.kernels.progress import Progress
from sineless.motifs.discovery import natural_length
from sineless.subsequences.tiles import are_a_collection
from sineless.subsequences.verdict import judge_windows
from sineless.task import Inputs, Outcome


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[ClusteringResult]:
    asked, data = plan.parameters, plan.prepared.data
    streams = Streams.of(asked.seed)
    windows = _settle_windows(data, asked, streams.sizing)
    used = asked.model_copy(update={"algorithm": _settle_algorithm(asked), "windows": windows})
    objects = extract(data, windows, used.normalization or "z", streams.drawing)
    is_collection = used.verdict and are_a_collection(data, windows, objects.windows)
    judge = judge_collection if is_collection else partial(judge_windows, data)
    return assemble(plan, divide(objects, used, judge, streams, progress))


def _settle_algorithm(parameters: Parameters) -> Algorithm:
    """A window's nearest neighbours are its own shifted copies, so for windows `auto` means k-means."""
    if parameters.algorithm.name != "auto":
        return parameters.algorithm
    if parameters.distance and parameters.distance.name not in KMeans.distances:
        return KShape(name="kshape", k=parameters.algorithm.k)
    return KMeans(name="kmeans", k=parameters.algorithm.k)


def _settle_windows(
    data: Recordings, parameters: Parameters, rng: np.random.Generator
) -> WindowOptions:
    options = parameters.windows
    needed = options.count or given_k(parameters.algorithm) or 1
    shortest = SHORTEST_CHOSEN_WINDOW  # at which the request has been checked to fit
    length = options.length or natural_length(data, rng)
    while (
        not options.length
        and length > shortest
        and data.window_count(length, options.step or 1) < needed
    ):
        length = max(length * 9 // 10, shortest)
    if options.mode == "sliding":
        return options.model_copy(update={"length": length, "step": options.step or 1})
    count = options.count or max(
        data.random_window_count(length), given_k(parameters.algorithm) or 1
    )
    return options.model_copy(
        update={"length": length, "count": min(count, data.window_count(length))}
    )
