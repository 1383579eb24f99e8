"""Verdicts in words that someone without statistics can act on."""

from collections.abc import Sequence

from app.analysis.parameters import Finding
from app.analysis.verdict.partitions import PartitionTest
from app.analysis.verdict.verdict import Judgement

_TOO_LITTLE = (
    "There is too little data to tell whether {}. This does not mean that nothing is there: {}."
)
_MOST_NAMED = 12
_TO_MOTIFS = "To find the shapes that really recur, use windows.mode 'motif'."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def _doubts(clusters: Sequence[Judgement]) -> str:
    doubtful = [str(index) for index, one in enumerate(clusters) if not one.meaningful]
    if not doubtful:
        return ""
    if len(doubtful) == len(clusters):
        return " No single cluster is strong enough to pass the test alone."
    if len(doubtful) > _MOST_NAMED:
        return f" {len(doubtful)} of the clusters do not pass the test alone."
    which = (
        f"Cluster {doubtful[0]} does"
        if len(doubtful) == 1
        else f"Clusters {', '.join(doubtful)} do"
    )
    return f" {which} not pass the test alone."


def explain_motifs(
    overall: Judgement,
    clusters: Sequence[Judgement],
    members: int,
    length: int | None,
    period: float | None,
) -> str:
    cycle = f"The series repeats every {period:.4g} steps." if period else ""
    if overall.meaningful and clusters:
        return (
            f"Found {_count(len(clusters), 'recurring shape')} of {length} steps, with {members} "
            "occurrences. They repeat more closely than anything in shape-free series with the same "
            f"statistics.{_doubts(clusters)} {cycle}"
        ).strip() + " The members list says where each one occurs."
    if overall.meaningful:
        return (
            "Something recurs more than it would by chance, but no shape has three clean "
            "occurrences. Try one of the other lengths as windows.length."
        )
    if period and clusters:
        return (
            f"{cycle} That cycle is returned as a cluster. It is a plain oscillation, which the series' "
            "spectrum alone explains; no other shape stands out."
        )
    if overall.meaningful is None:
        advice = "send a longer series" + (", or try a shorter windows.length" if length else "")
        return _TOO_LITTLE.format("a shape recurs", advice)
    where = f"of {length} steps " if length else "of any length "
    advice = (
        "Leave windows.length out to search all lengths."
        if length
        else "More data may reveal a faint one."
    )
    asked = " The clusters are only the closest matches, and may well be chance."
    return (
        f"No shape {where}recurs more closely than in shape-free series with the same statistics."
        f"{asked if clusters else ''} {advice}"
    )


def explain_partition(
    test: PartitionTest, findings: Sequence[Finding], of_windows: bool, keeps_level: bool = False
) -> str:
    by_level = keeps_level and "flat_centers" in findings
    if test.overall.meaningful:
        how = (
            "They stand apart, with little in between, which clusters of shape-free data do not."
            if test.stands_apart
            else "They are tighter than clusters of shape-free data, around "
            "shapes that such data does not give."
            if of_windows
            else "They divide the collection more cleanly than any one-group collection like it divides."
        )
        levels = " They differ in level, not in shape." if by_level else ""
        return f"These clusters are real. {how}{levels}{_doubts(test.clusters)}"
    if test.overall.meaningful is None:
        return _TOO_LITTLE.format("these clusters are real", "send more data")
    if not of_windows:
        return (
            "These clusters are not meaningful: a collection with no groups divides just as cleanly. "
            "The series may be one group, or shade into each other. Try a smaller k, another "
            "normalization or distance or, if they share a cycle, `season`."
        )
    if "sinusoidal_centers" in findings:
        why = "Their centers are sine waves, which windows cut at arbitrary offsets give whatever the data."
    elif "flat_centers" in findings and not by_level:
        why = "Their centers are nearly flat, since their members have no shape in common."
    elif by_level:
        why = (
            "They only slice the series' range into levels, as they would for any wandering series."
        )
    elif test.likeness >= 0.9:
        why = "Shape-free series with the same statistics give the same centers."
    else:
        why = "They neither stand apart nor fit their members well enough to be told from shape-free data's."
    trivial = (
        " Most members are one stretch shifted by a few steps."
        if "trivial_matches" in findings
        else ""
    )
    return f"These clusters are not meaningful. {why}{trivial} {_TO_MOTIFS}"


def explain_no_groups(overall: Judgement) -> str:
    if overall.meaningful is None:
        return _TOO_LITTLE.format("the collection has groups", "send more series")
    return "The collection was not divided into groups, so there is nothing to call real. Treat it as one."
