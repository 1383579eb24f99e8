"""The figures and settings that a report lists."""

import json
from typing import Any

from app.datasets.dataset import Dataset
from app.reports.dates import duration_label, shares_times, stretch_label
from app.reports.subject import Subject
from app.reports.templating import counted, figure, shorten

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
    if shares_times(dataset):
        return f"{size}, {stretch_label(dataset, 0, 0, longest)}"
    return size


def key_figures(subject: Subject) -> list[Fact]:
    result, clustering = subject.job["result"], subject.clustering
    if "member_count" not in result:
        return []
    facts: list[Fact] = [("Clusters", f"{len(result['clusters']):,}", None)]
    if result["member_count"]:
        left = f"{result['noise_count']:,} in no cluster" if result["noise_count"] else None
        plural = counted(2, subject.noun).split()[1].capitalize()
        facts.append((plural, f"{result['member_count']:,}", left))
    length = clustering["parameters"]["windows"].get("length")
    for name, steps in (("Length", length), ("Repeats every", result.get("period"))):
        if steps:
            lasts = duration_label(subject.dataset, steps)
            facts.append((name, figure(steps, 4), f"steps, or {lasts}" if lasts else "steps"))
    verdict = result.get("verdict")
    if verdict and verdict["surrogates"]:
        tests = f"against {verdict['surrogates']} shape-free datasets"
        facts.append(("p-value", figure(verdict["p_value"], 2), tests))
        facts.append(("Effect size", f"{verdict['effect_size']:.2f}", "from 0 to 1"))
    return facts


def quality_figures(result: dict[str, Any]) -> list[Fact]:
    scores = result.get("quality", {})
    return [
        (name, figure(scores[key]), remark)
        for key, (name, remark) in _QUALITY.items()
        if scores.get(key) is not None
    ]


def settings_used(clustering: dict[str, Any]) -> list[Fact]:
    flat: dict[str, Any] = {}
    for name, value in clustering.get("parameters", {}).items():
        inner = value if isinstance(value, dict) else {"": value}
        flat |= {f"{name}.{key}".rstrip("."): one for key, one in inner.items()}
    return [
        (
            name,
            shorten(value if isinstance(value, str) else json.dumps(_cut(value))),
            "chosen from the data" if name in clustering["chosen"] else None,
        )
        for name, value in flat.items()
    ]


def request_text(request: dict[str, Any]) -> tuple[str, bool]:
    """As JSON, and whether that is all of it."""
    shown = _cut(request)
    lines = (f'  "{name}": {json.dumps(one, ensure_ascii=False)}' for name, one in shown.items())
    return "{\n" + ",\n".join(lines) + "\n}", shown == request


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
