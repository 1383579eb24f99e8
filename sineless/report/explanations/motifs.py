"""The verdict on a motif search, in words."""

from sineless.clustering.result import ClusteringResult
from sineless.report.explanations.verdicts import TOO_LITTLE, doubts, into_verdict
from sineless.report.phrases import counted, from_to, listed
from sineless.significance.verdict import Finding, Grounds, Verdict

_MOST_LISTED = 4  # lengths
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
    clusters, windows, period = result.clusters, result.parameters.windows, result.period
    words, is_given = result.durations, windows.length and "windows.length" not in result.chosen
    every = (words and words.period) or f"{period or 0:.4g} steps"
    if real := {one.id for one in clusters if one.meaningful}:
        occurrences = sum(one.size for one in clusters if real & {one.id, one.same_as})
        cycle = f" The series repeats every {every.removeprefix('1 ')}." if period else ""
        shapes = sorted((clusters[index] for index in real), key=lambda one: one.length or 0)
        lasting = list(dict.fromkeys(one.duration or f"{one.length} steps" for one in shapes))
        lengths = (
            listed(lasting) if len(lasting) <= _MOST_LISTED else from_to(lasting[0], lasting[-1])
        )
        beneath = [str(one.id) for one in clusters if one.season and one.id in real]
        if beneath:
            names = f"Cluster{'s' * (len(beneath) > 1)} {listed(beneath)}"
            cycle += f" {names} can be seen only once the cycle is removed."
        return (
            f"Found {counted(len(real), 'recurring shape')} of {lengths}, with {occurrences} "
            f"occurrences. {'It repeats' if len(real) == 1 else 'They repeat'} more closely than "
            f"chance explains in a series like this.{doubts(clusters)}{cycle} The members list says "
            "where each one occurs."
        )
    if verdict.meaningful is None:
        advice = "send a longer series" + (", or try a shorter windows.length" if is_given else "")
        shown = " The clusters are only the closest matches." * bool(clusters)
        return TOO_LITTLE.format("a shape recurs", advice) + shown
    sought = "a length in that range" if windows.has_range else "any length"
    if is_given:
        sought = (words and words.length) or f"{windows.length} steps"
    sentences = [
        f"No shape of {sought} recurs more closely than in "
        "shape-free series made from the same parts.",
        "The clusters are only the closest matches, and may well be chance." if clusters else "",
        "Leave windows.length out to search all lengths." if is_given else "",
        "Leave the range out to search all lengths." if windows.has_range else "",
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
