"""The figures and settings that a report lists."""

import json
from typing import Any

from sineless.anomalies.result import AnomaliesResult
from sineless.assignment.task import AssignmentResult
from sineless.clustering.result import ClusteringResult, Quality
from sineless.data.dataset import Dataset
from sineless.data.preparation.regridding import shared_times
from sineless.report.dates import span_label
from sineless.report.phrases import counted, figure, from_to, plural, shorten
from sineless.report.subject import Subject
from sineless.task import JobKind

Fact = tuple[str, str, str | None]  # what it is, its value, and a remark
_LONGEST_LIST, _MOST_CHARACTERS = 200, 10_000
_QUALITY = {
    "silhouette": ("Silhouette", "from -1 to 1; higher is better separated"),
    "davies_bouldin": ("Davies-Bouldin", "lower is better"),
    "calinski_harabasz": ("Calinski-Harabasz", "higher is better"),
    "dunn": ("Dunn", "higher is better"),
    "ari": ("Adjusted Rand index", "against the known labels; 1 is a perfect match"),
    "nmi": ("Mutual information", "with the known labels, from 0 to 1"),
}


def size_label(kind: str, count: int, shortest: int, longest: int, channels: int) -> str:
    if kind == "distances":
        return f"{count:,} by {longest:,} distances"
    if kind == "points":
        return f"{counted(count, 'point')} of {counted(longest, 'coordinate')}"
    steps = f"{shortest:,} to " * (shortest < longest) + counted(longest, "step")
    return f"{count:,} series of {steps}" + f" in {channels:,} channels" * (channels > 1)


def names_label(names: list[str]) -> str:
    """Empty for many series, and for those that are only numbered."""
    is_telling = len(names) <= 3 and not all(name.isdigit() for name in names)
    return ", ".join(map(shorten, names)) if is_telling else ""


def data_label(dataset: Dataset) -> str:
    data = dataset.recordings
    shortest, longest = int(data.lengths.min()), int(data.lengths.max())
    size = size_label(dataset.kind, data.count, shortest, longest, data.channels)
    if shared_times(dataset):
        return f"{size}, {span_label(dataset, 0, 0, longest)}"
    return size


def key_figures(subject: Subject, result: ClusteringResult | AssignmentResult) -> list[Fact]:
    facts: list[Fact] = [("Clusters", f"{subject.clustering.cluster_count:,}", None)]
    if subject.mode == "motif" and isinstance(result, AssignmentResult):
        facts.append(("Occurrences", f"{result.member_count - result.noise_count:,}", None))
        facts.append(("Other stretches", f"{result.noise_count:,}", "in no cluster"))
    elif result.member_count:
        left = f"{result.noise_count:,} in no cluster" if result.noise_count else None
        facts.append((plural(subject.noun).capitalize(), f"{result.member_count:,}", left))
    own = result if isinstance(result, ClusteringResult) else None
    length = subject.clustering.parameters.windows.length
    if len(lengths := {one for one in subject.clustering.lengths if one}) > 1:
        facts.append(
            ("Lengths", from_to(*map(subject.lasting, (min(lengths), max(lengths)))), None)
        )
        length = None
    for name, steps in (("Length", length), ("Repeats every", own.period if own else None)):
        if lasts := subject.prepared.in_words(steps):
            facts.append((name, lasts, f"{figure(steps, 3)} steps"))
        elif steps:
            facts.append((name, figure(steps, 4), "steps"))
    if own and (verdict := own.verdict) and verdict.surrogates:
        tests = f"against {verdict.surrogates} shape-free datasets"
        tests += ", with a fitted tail" * ((verdict.p_value or 1) < 1 / (verdict.surrogates + 1))
        facts.append(("p-value", figure(verdict.p_value, 2), tests))
        facts.append(("Effect size", f"{verdict.effect_size:.2f}", "from 0 to 1"))
    return facts


def quality_figures(quality: Quality) -> list[Fact]:
    scores = dict(quality)
    return [
        (name, figure(scores[key]), remark)
        for key, (name, remark) in _QUALITY.items()
        if scores[key] is not None
    ]


def settings_used(result: ClusteringResult | AnomaliesResult) -> list[Fact]:
    flat: dict[str, Any] = {}
    for name, value in result.parameters.model_dump(exclude_none=True).items():
        inner = value if isinstance(value, dict) else {"": value}
        flat |= {f"{name}.{key}".rstrip("."): one for key, one in inner.items()}
    return [
        (
            name,
            shorten(value if isinstance(value, str) else json.dumps(_cut(value))),
            "chosen from the data" if name in result.chosen else None,
        )
        for name, value in flat.items()
    ]


def request_text(request: dict[str, Any]) -> tuple[str, bool]:
    """As JSON, and whether that is all of it."""
    shown = _cut(request)
    lines = (f'  "{name}": {json.dumps(one, ensure_ascii=False)}' for name, one in shown.items())
    return "{\n" + ",\n".join(lines) + "\n}", shown == request


def call_text(kind: JobKind[Any, Any], request: dict[str, Any]) -> tuple[str, bool]:
    """The same as a call, for a result that was made in Python."""
    shown = _cut(request)
    lines = (
        f"    {name}={name if name in kind.data else repr(value)},\n"
        for name, value in shown.items()
    )
    return f"{kind.call}(\n{''.join(lines)})", shown == request


def _cut(value: Any) -> Any:
    """Given centers, or a selection of series, can be larger than a whole report may be."""
    if isinstance(value, dict):
        return {name: _cut(inner) for name, inner in value.items()}
    if isinstance(value, list):
        count = sum(len(one) if isinstance(one, list) else 1 for one in value)
        return (
            value
            if count <= _LONGEST_LIST and len(str(value)) <= _MOST_CHARACTERS
            else f"… {count:,} values"
        )
    return value
