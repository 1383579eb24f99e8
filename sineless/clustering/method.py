"""Dividing objects into clusters, and testing the division."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.assembly import Found, assemble
from sineless.clustering.confidence import with_confidence
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Partition
from sineless.clustering.result import ClusteringResult
from sineless.clustering.task import Plan
from sineless.clustering.verdict import judge_collection
from sineless.data.objects import Objects, whole_series
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.progress import Progress, portion
from sineless.significance.monte_carlo import Assessment
from sineless.task import Inputs, Outcome

# It gives the clusters to return, their assessment, and the number of objects that this rests on.
Judge = Callable[
    [Parameters, Windows, Metric, Partition, np.random.Generator, Progress],
    tuple[Partition, Assessment, int],
]


class Streams(NamedTuple):
    """One for each stage, so that what one draws cannot change another's result."""

    sizing: np.random.Generator
    drawing: np.random.Generator
    fitting: np.random.Generator
    judging: np.random.Generator

    @classmethod
    def of(cls, seed: int) -> Streams:
        return cls(*np.random.default_rng(seed).spawn(4))


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[ClusteringResult]:
    asked = plan.parameters
    objects = whole_series(plan.prepared, asked.normalization or "z")
    return assemble(
        plan, divide(objects, asked, judge_collection, Streams.of(asked.seed), progress)
    )


def divide(
    objects: Objects, used: Parameters, judge: Judge, streams: Streams, progress: Progress
) -> Found:
    windows, share = objects.windows, 0.5 if used.verdict else 0.95
    metric = fitting.metric_for(used, windows)
    found = fitting.fit(
        windows, used.algorithm, metric, streams.fitting, portion(progress, 0.02, share)
    )
    assessment = None
    if used.verdict:
        found, assessment, tested = judge(
            used, windows, metric, found, streams.judging, portion(progress, share, 0.95)
        )
        if objects.clustered is not None:
            assessment.findings.append("stuck_sensor")
        if 0 < tested < windows.size:
            note = f"The verdict is from a sample of {tested} objects."
            found = replace(found, notes=[*found.notes, note])
    # Windows that overlap lie on a continuum, on which there is nothing to be sure of.
    if used.windows.mode == "whole" or (used.windows.step or 1) >= windows.length:
        found = with_confidence(windows, metric, found, used.algorithm.by_center)
    return Found(used, objects, found, metric, assessment)
