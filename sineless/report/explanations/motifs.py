"""The verdict on a motif search, in words."""

from sineless.clustering.result import ClusteringResult
from sineless.report.explanations.verdicts import TOO_LITTLE, doubts, into_verdict
from sineless.report.phrases import counted
from sineless.significance.verdict import Finding, Grounds, Verdict

_INSTEAD: dict[Finding, str] = {
    "counter": "The series is a counter, which nearly always rises.",
    "filled_in": "Many of its steps repeat a reading or lie on a line between two, as after "
    "upsampling or bridging gaps. Such pieces look alike in any series, so they are no evidence.",
    "rolling_statistic": "The series behaves like a rolling statistic, whose window makes "
    "look-alike bumps out of noise. If you have the values that it came from, search those.",
    "sparse_events": "The series is mostly one value, with events at unrelated times.",
    "switching": "The series switches between two levels, and stays for no set time. To label the "
    "levels, set windows.mode to 'sliding', windows.length to 2, `normalization` to 'none' and k to 2.",
    "random_walk": "The series wanders or drifts, like a random walk.",
    "smoothed_noise": "The series is like smoothed noise: each value stays near the last few, "
    "which makes waves and plateaus that never repeat.",
    "noise": "The series is like noise, in which one value says little about the next.",
}


@into_verdict
def of_motifs(result: ClusteringResult, verdict: Verdict, _grounds: Grounds | None) -> str:
    clusters, length, period = result.clusters, result.parameters.windows.length, result.period
    words = result.durations
    lasting = (words and words.length) or f"{length} steps"
    every = (words and words.period) or f"{period or 0:.4g} steps"
    if real := {one.id for one in clusters if one.meaningful}:
        occurrences = sum(one.size for one in clusters if real & {one.id, one.same_as})
        cycle = f" The series repeats every {every.removeprefix('1 ')}." if period else ""
        return (
            f"Found {counted(len(real), 'recurring shape')} of {lasting}, with {occurrences} "
            f"occurrences. {'It repeats' if len(real) == 1 else 'They repeat'} more closely than "
            f"chance explains in a series like this.{doubts(clusters)}{cycle} The members list says "
            "where each one occurs."
        )
    if verdict.meaningful is None:
        advice = "send a longer series" + (", or try a shorter windows.length" if length else "")
        return TOO_LITTLE.format("a shape recurs", advice)
    is_given = length and "windows.length" not in result.chosen
    sentences = [
        f"No shape of {lasting if is_given else 'any length'} recurs more closely than in "
        "shape-free series made from the same parts.",
        "The clusters are only the closest matches, and may well be chance." if clusters else "",
        "Leave windows.length out to search all lengths." if is_given else "",
        *(_INSTEAD.get(finding) for finding in verdict.findings),
        _on_increments(result, verdict),
    ]
    return " ".join(filter(None, sentences))


def _on_increments(result: ClusteringResult, verdict: Verdict) -> str:
    transform = result.parameters.transform
    if transform == "difference" and "transform" in result.chosen:
        return "That describes its increments: the data is a counter, so those were searched."
    if transform in (None, "none") and {"counter", "random_walk"} & {*verdict.findings}:
        return "To look for a shape in its changes, set `transform` to 'difference'."
    return ""
