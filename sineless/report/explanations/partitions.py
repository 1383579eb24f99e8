"""The verdict on a division of whole series or of windows, in words."""

from sineless.clustering.result import ClusteringResult
from sineless.data.options import KEEP_LEVEL
from sineless.report.explanations.verdicts import TOO_LITTLE, doubts, into_verdict
from sineless.significance.verdict import Grounds, Verdict


@into_verdict
def of_collection(result: ClusteringResult, verdict: Verdict, grounds: Grounds | None) -> str:
    if grounds is None and verdict.meaningful is None:
        return TOO_LITTLE.format("the collection has groups", "send more series")
    if grounds is None:
        return (
            "The collection was not divided into groups, so there is nothing to call real. "
            "Treat it as one."
        )
    if verdict.meaningful is None:
        return TOO_LITTLE.format("these clusters are real", "send more data")
    if verdict.meaningful:
        cleanly = (
            "They divide the collection more cleanly than any one-group collection like it divides."
        )
        return _real(grounds, cleanly) + doubts(result.clusters)
    return (
        "These clusters are not meaningful: a collection with no groups divides just as cleanly. "
        "The series may be one group, or shade into each other. Try a smaller k, another "
        "normalization or distance or, if they share a cycle, `season`."
    )


@into_verdict
def of_windows(result: ClusteringResult, verdict: Verdict, grounds: Grounds | None) -> str:
    if grounds is None:
        return "There are no clusters to judge."
    if verdict.meaningful is None:
        return TOO_LITTLE.format("these clusters are real", "send more data")
    findings = verdict.findings
    by_level = result.parameters.normalization in KEEP_LEVEL and "flat_centers" in findings
    if verdict.meaningful:
        tighter = (
            "They are tighter than clusters of shape-free data, around shapes that such data "
            "does not give."
        )
        levels = " They differ in level, not in shape." if by_level else ""
        return _real(grounds, tighter) + levels + doubts(result.clusters)
    if "sinusoidal_centers" in findings:
        why = "Their centers are sine waves, which windows cut at arbitrary offsets give whatever the data."
    elif "flat_centers" in findings and not by_level:
        why = "Their centers are nearly flat, since their members have no shape in common."
    elif by_level:
        why = (
            "They only slice the series' range into levels, as they would for any wandering series."
        )
    elif grounds.likeness >= 0.9:
        why = "Shape-free series with the same statistics give the same centers."
    else:
        why = "They neither stand apart nor fit their members well enough to be told from shape-free data's."
    trivial = (
        " Most members are one stretch shifted by a few steps."
        if "trivial_matches" in findings
        else ""
    )
    return (
        f"These clusters are not meaningful. {why}{trivial} To find the shapes that really recur, "
        "use windows.mode 'motif'."
    )


def _real(grounds: Grounds, otherwise: str) -> str:
    apart = "They stand apart, with little in between, which clusters of shape-free data do not."
    return f"These clusters are real. {apart if grounds.stands_apart else otherwise}"
