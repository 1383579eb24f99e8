"""The verdict on a motif search, in words."""

from sineless.clustering.result import ClusteringResult
from sineless.report.explanations.verdicts import TOO_LITTLE, doubts, into_verdict
from sineless.report.phrases import counted
from sineless.significance.verdict import Grounds, Verdict


@into_verdict
def of_motifs(result: ClusteringResult, verdict: Verdict, _grounds: Grounds | None) -> str:
    clusters, length, period = result.clusters, result.parameters.windows.length, result.period
    words = result.durations
    lasting = (words and words.length) or f"{length} steps"
    every = (words and words.period) or f"{period or 0:.4g} steps"
    cycle = f"The series repeats every {every.removeprefix('1 ')}." if period else ""
    if verdict.meaningful and clusters:
        return (
            f"Found {counted(len(clusters), 'recurring shape')} of {lasting}, with "
            f"{result.member_count} occurrences. They repeat more closely than anything in "
            f"shape-free series with the same statistics.{doubts(clusters)} {cycle}"
        ).strip() + " The members list says where each one occurs."
    if verdict.meaningful:
        return (
            "Something recurs more than it would by chance, but no shape has three clean "
            "occurrences. Try one of the other lengths as windows.length."
        )
    if period and clusters:
        return (
            f"{cycle} That cycle is returned as a cluster. It is a plain oscillation, which the series' "
            "spectrum alone explains; no other shape stands out."
        )
    if verdict.meaningful is None:
        advice = "send a longer series" + (", or try a shorter windows.length" if length else "")
        return TOO_LITTLE.format("a shape recurs", advice)
    where = f"of {lasting} " if length else "of any length "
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
