"""Everything that a report's template shows. Importing this loads matplotlib."""

from importlib.metadata import version
from typing import Any

import numpy as np

from app.reports import facts, places, shapes
from app.reports.curves import MOST_CHANNELS
from app.reports.headlines import headline, split_explanation
from app.reports.ratios import ratio_panels
from app.reports.subject import Subject
from app.reports.timeline import timelines
from app.reports.tree import dendrogram_chart

_VERSION = version("sineless")


def contents(subject: Subject) -> dict[str, Any]:
    job, dataset, result = subject.job, subject.dataset, subject.job["result"]
    request, is_whole_request = facts.request_text(job["request"])
    warnings = dataset.warnings
    common = {
        "job": job,
        "result": result,
        "version": _VERSION,
        "headline": headline(subject),
        "names": facts.names_label(dataset.names),
        "data": facts.data_label(dataset),
        "series_count": dataset.recordings.count,
        "channels": dataset.recordings.channels,
        "most_channels": MOST_CHANNELS,
        "figures": facts.key_figures(subject),
        "quality": facts.quality_figures(result),
        "warnings": warnings,
        "notes": [note for note in result.get("notes", []) if note not in warnings],
        "reading": dataset.reading,
        "settings": facts.settings_used(subject.clustering),
        "request_text": request,
        "is_whole_request": is_whole_request,
    }
    if job["kind"] == "meaningfulness":
        background = " ".join(split_explanation(result["explanation"])[1])
        return common | {"panels": ratio_panels(result["cells"]), "background": background}
    return common | _about_clusters(subject)


def _about_clusters(subject: Subject) -> dict[str, Any]:
    clusters, is_own = subject.clustering["clusters"], subject.job["kind"] == "clustering"
    noise, *sizes = np.bincount(
        subject.members["cluster"] + 1, minlength=len(clusters) + 1
    ).tolist()
    return {
        "mode": subject.mode,
        "noun": subject.noun,
        "word": subject.word,
        "parameters": subject.clustering["parameters"],
        "clusters": clusters,
        "sizes": sizes,
        "noise": noise,
        "total": noise + sum(sizes),
        "cards": shapes.cluster_cards(subject),
        "chance": shapes.beside_chance(subject) if is_own else None,
        "timelines": [] if subject.mode == "whole" else timelines(subject),
        "scatter": places.scatter(subject),
        "maps": places.maps(subject),
        "dendrogram": dendrogram_chart(subject.job["result"].get("dendrogram")),
    }
