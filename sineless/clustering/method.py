"""Dividing objects into clusters, and testing the division."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.algorithms import has_round_clusters
from sineless.clustering.assembly import Found, assemble
from sineless.clustering.choosing import notes_on_choice
from sineless.clustering.confidence import with_confidence
from sineless.clustering.levels import find_levels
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
    objects = whole_series(plan.prepared, plan.parameters.normalization or "z")
    if plan.is_scaling_open and plan.parameters.normalization == "z":
        plan, objects = _minding_levels(plan, objects)
    used = plan.parameters
    return assemble(plan, divide(objects, used, judge_collection, Streams.of(used.seed), progress))


def _minding_levels(plan: Plan, objects: Objects) -> tuple[Plan, Objects]:
    """The default keeps levels that sharpen the shapes' groups. Any others get a note."""
    asked = plan.parameters
    if not (levels := find_levels(objects.windows)):
        return plan, objects
    note = f"The series' level or size divides them into at least {levels.groups} groups"
    if levels.sharpen_shapes and fitting.is_blended(asked):
        note += (
            ", and their shapes lean the same way, so they were compared as they are. To compare "
            "shapes alone, set `normalization` to 'z'."
        )
        used = asked.model_copy(update={"normalization": "none"})
        plan = plan._replace(parameters=used, chosen=[*plan.chosen, "normalization"])
        objects = whole_series(plan.prepared, "none")
    else:
        note += (
            ", but only their shapes were compared. To let level and size count, set "
            "`normalization` to 'none'."
        )
    return plan, replace(objects, notes=[*objects.notes, note])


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
    found = replace(found, notes=[*found.notes, *notes_on_choice(found.divisions)])
    # Windows that overlap lie on a continuum, on which there is nothing to be sure of.
    if used.windows.mode == "whole" or (used.windows.step or 1) >= windows.length:
        found = with_confidence(windows, metric, found, has_round_clusters(used.algorithm))
    return Found(used, objects, found, metric, assessment)
