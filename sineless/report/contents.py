"""Everything that a report shows, and the report itself. Importing this loads matplotlib."""

from dataclasses import replace
from functools import singledispatch
from importlib.metadata import version
from typing import Any

import numpy as np

from sineless.anomalies.result import AnomaliesResult
from sineless.assignment.task import AssignmentResult
from sineless.clustering.result import ClusteringResult
from sineless.meaningfulness.result import MeaningfulnessResult
from sineless.report import facts, places, shapes, strays
from sineless.report.anomalies import anomaly_findings
from sineless.report.calendar import calendar_picture, shares_table
from sineless.report.curves import MOST_CHANNELS
from sineless.report.explanations.experiment import about_the_ratio
from sineless.report.headlines import headline
from sineless.report.ratios import ratio_panels
from sineless.report.subject import Subject
from sineless.report.templating import templates
from sineless.report.timeline import timelines
from sineless.report.tree import dendrogram_chart
from sineless.rules.task import RulesResult
from sineless.task import Finished, TaskResult

_VERSION = version("sineless")
_ON_CLUSTERS = ["places.html", "clusters.html", "calendar.html", "evidence.html"]


def render(finished: Finished[Any]) -> str:
    return templates.get_template("report.html").render(contents(finished))


def contents(finished: Finished[Any]) -> dict[str, Any]:
    dataset, result, warnings = finished.dataset, finished.result, finished.dataset.warnings
    parameters = getattr((finished.source or finished).result, "parameters", None)
    is_matrix = getattr(parameters, "is_precomputed", False)
    request, is_whole_request = (
        facts.request_text(finished.request)
        if finished.job
        else facts.call_text(finished.kind, finished.request)
    )
    return {
        "kind": finished.kind.name,
        "job": finished.job,
        "result": result,
        "version": _VERSION,
        "headline": headline(finished),
        "names": facts.names_label(dataset.names),
        "data": facts.data_label(replace(dataset, kind="distances") if is_matrix else dataset),
        "series_count": dataset.recordings.count,
        "channels": dataset.recordings.channels,
        "most_channels": MOST_CHANNELS,
        "warnings": warnings,
        "notes": [note for note in getattr(result, "notes", []) if note not in warnings],
        "reading": dataset.reading,
        "request_text": request,
        "is_whole_request": is_whole_request,
        **{name: [] for name in ("sections", "figures", "settings", "quality", "other_lengths")},
    } | _findings(result, finished)


@singledispatch
def _findings(_result: TaskResult, _finished: Finished[Any]) -> dict[str, Any]:
    """A task's own `sections`, which are templates, and what they show."""
    return {}


@_findings.register
def _of_clustering(result: ClusteringResult, finished: Finished[Any]) -> dict[str, Any]:
    subject = Subject.of(finished)
    return _about_clusters(subject) | {
        "figures": facts.key_figures(subject, result),
        "quality": facts.quality_figures(result.quality),
        "other_lengths": result.other_lengths,
        "sections": [*_ON_CLUSTERS[:2], "strays.html", "divisions.html", *_ON_CLUSTERS[2:]],
        "strays": strays.left_by_shapes(subject),
        "chance": shapes.beside_chance(subject),
        "dendrogram": dendrogram_chart(result.dendrogram),
    }


@_findings.register
def _of_assignment(result: AssignmentResult, finished: Finished[Any]) -> dict[str, Any]:
    subject = Subject.of(finished)
    return _about_clusters(subject) | {
        "figures": facts.key_figures(subject, result),
        "sections": ["strays.html", *_ON_CLUSTERS],
        "strays": strays.unmatched(subject),
    }


@_findings.register
def _of_anomalies(_result: AnomaliesResult, finished: Finished[Any]) -> dict[str, Any]:
    return anomaly_findings(finished)


@_findings.register
def _of_rules(_result: RulesResult, finished: Finished[Any]) -> dict[str, Any]:
    return _about_clusters(Subject.of(finished)) | {"sections": ["rules.html", *_ON_CLUSTERS]}


@_findings.register
def _of_experiment(result: MeaningfulnessResult, finished: Finished[Any]) -> dict[str, Any]:
    return {
        "sections": ["ratios.html"],
        "panels": ratio_panels(result.cells),
        "rows": len({(cell.mode, cell.window) for cell in result.cells}),
        "background": " ".join(about_the_ratio(finished.request["restarts"])),
    }


def _about_clusters(subject: Subject) -> dict[str, Any]:
    clusters = subject.clustering.clusters
    noise, *sizes = np.bincount(
        subject.members["cluster"] + 1, minlength=len(clusters) + 1
    ).tolist()
    return {
        "sections": _ON_CLUSTERS,
        "settings": facts.settings_used(subject.clustering),
        "mode": subject.mode,
        "noun": subject.noun,
        "word": subject.word,
        "parameters": subject.clustering.parameters,
        "clusters": clusters,
        "cluster_count": subject.clustering.cluster_count,
        "sizes": sizes,
        "noise": noise,
        "total": noise + sum(sizes),
        "cards": shapes.cluster_cards(subject),
        "timelines": [] if subject.is_whole else timelines(subject),
        "traced_channel": subject.channel_labels(subject.leading_channels[:1])[0],
        "widest": max((len(subject.channels_of(one.id)) for one in clusters), default=0),
        "has_own_lengths": subject.clustering.has_own_lengths,
        "calendar": calendar_picture(subject),
        "shares": shares_table(subject),
        "scatter": places.scatter(subject),
        "maps": places.maps(subject),
        "chance": None,
        "dendrogram": None,
    }
