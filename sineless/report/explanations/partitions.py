"""The verdict on a division of whole series or of windows, in words."""

from sineless.clustering.result import ClusteringResult
from sineless.data.options import KEEP_LEVEL
from sineless.report.explanations.verdicts import TOO_LITTLE, doubts, into_verdict
from sineless.significance.verdict import Grounds, Verdict

_INSTEAD = {
    "continuum": "As compared here, the data is one continuum: its members shade into each "
    "other, with no gap between. The clusters are a convenient division of it, whose borders could "
    "as well lie elsewhere. Set `k` to the number of parts that suits you.",
    "one_shape": "The data is one group, whose members scatter around one shape. For that shape, "
    "set `k` to 1.",
    "unrelated": "The members have no shape in common, and each is about as far from its nearest "
    "as from the rest, as in noise. If there are groups, it takes more or cleaner data to see them.",
}
_MOST_NAMED = 6


@into_verdict
def of_collection(result: ClusteringResult, verdict: Verdict, _grounds: Grounds | None) -> str:
    return _of_groups(result, verdict)


def _of_groups(result: ClusteringResult, verdict: Verdict) -> str:
    if verdict.meaningful is None:
        return TOO_LITTLE.format("the collection has groups", "send more series")
    if len(result.clusters) < 2:
        return (
            "The collection was not divided into groups, so there is nothing to call real. "
            "Treat it as one."
        )
    if not verdict.meaningful:
        instead = "".join(f" {_INSTEAD[name]}" for name in verdict.findings if name in _INSTEAD)
        is_default = result.parameters.algorithm.name == "auto" and "algorithm.k" in result.chosen
        is_default |= result.parameters.windows.mode != "whole"
        other = "" if is_default else " With `algorithm` and `k` left out, other groups may show."
        return (
            "These clusters are not meaningful: the borders between them are no emptier than "
            f"borders drawn through one group.{instead}{other}"
        )
    between = "Fewer members lie between them than chance leaves anywhere in one group."
    real = sum(bool(one.meaningful) for one in result.clusters)
    if real == result.cluster_count:
        return f"These clusters are real. {between}"
    return (
        f"The data has {real} real groups, not {result.cluster_count}. {between}"
        f"{_unsupported(result)} To get only real clusters, leave `k` and the "
        "algorithm's other parameters out."
    )


def _unsupported(result: ClusteringResult) -> str:
    doubtful = [one for one in result.clusters if not one.meaningful]
    if (count := len(doubtful) + result.unlisted_clusters) > _MOST_NAMED:
        return f" The other {count} clusters are parts of those, or too small to test."
    return "".join(
        f" Cluster {one.id} is too small to test."
        if one.same_as is None
        else f" Cluster {one.id} is one group with cluster {one.same_as}."
        for one in doubtful
    )


@into_verdict
def of_windows(result: ClusteringResult, verdict: Verdict, grounds: Grounds | None) -> str:
    if not result.clusters:
        return "There are no clusters to judge."
    if grounds is None:  # they were judged as a collection
        return _of_groups(result, verdict)
    if verdict.meaningful is None:
        return TOO_LITTLE.format("these clusters are real", "send more data")
    findings = verdict.findings
    by_level = result.parameters.normalization in KEEP_LEVEL and "flat_centers" in findings
    if verdict.meaningful:
        how = (
            "They stand apart, with little in between, which clusters of shape-free data do not."
            if grounds.stands_apart
            else "They are tighter than clusters of shape-free data, around shapes that such data "
            "does not give."
        )
        levels = " They differ in level, not in shape." if by_level else ""
        return f"These clusters are real. {how}{levels}{doubts(result.clusters)}"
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
