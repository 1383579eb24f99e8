"""Each result's explanation, in words that someone without statistics can act on."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from sineless.clustering.result import ClusteringResult
from sineless.data.options import KEEP_LEVEL
from sineless.meaningfulness.result import Cell, MeaningfulnessResult
from sineless.meaningfulness.task import Grid
from sineless.report.phrases import counted
from sineless.rules.task import RulesResult
from sineless.significance.verdict import Grounds, Judged, Verdict
from sineless.task import Outcome

_TOO_LITTLE = (
    "There is too little data to tell whether {}. This does not mean that nothing is there: {}."
)
_MOST_NAMED = 12
_MODE_NAMES = {
    "motif": "motifs",
    "sliding": "sliding windows",
    "random": "random windows",
    "whole": "whole series",
}

Clustered = Outcome[ClusteringResult]


def _into_verdict(
    words: Callable[[ClusteringResult, Verdict, Grounds | None], str],
) -> Callable[[object, Clustered], ClusteringResult]:
    def explain(_plan: object, outcome: Clustered) -> ClusteringResult:
        result = outcome.result
        if result.verdict:
            result.verdict.explanation = words(result, result.verdict, outcome.grounds)
        return result

    return explain


@_into_verdict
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
            f"shape-free series with the same statistics.{_doubts(clusters)} {cycle}"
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
        return _TOO_LITTLE.format("a shape recurs", advice)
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


@_into_verdict
def of_collection(result: ClusteringResult, verdict: Verdict, grounds: Grounds | None) -> str:
    if grounds is None and verdict.meaningful is None:
        return _TOO_LITTLE.format("the collection has groups", "send more series")
    if grounds is None:
        return (
            "The collection was not divided into groups, so there is nothing to call real. "
            "Treat it as one."
        )
    if verdict.meaningful is None:
        return _TOO_LITTLE.format("these clusters are real", "send more data")
    if verdict.meaningful:
        cleanly = (
            "They divide the collection more cleanly than any one-group collection like it divides."
        )
        return _real(grounds, cleanly) + _doubts(result.clusters)
    return (
        "These clusters are not meaningful: a collection with no groups divides just as cleanly. "
        "The series may be one group, or shade into each other. Try a smaller k, another "
        "normalization or distance or, if they share a cycle, `season`."
    )


@_into_verdict
def of_windows(result: ClusteringResult, verdict: Verdict, grounds: Grounds | None) -> str:
    if grounds is None:
        return "There are no clusters to judge."
    if verdict.meaningful is None:
        return _TOO_LITTLE.format("these clusters are real", "send more data")
    findings = verdict.findings
    by_level = result.parameters.normalization in KEEP_LEVEL and "flat_centers" in findings
    if verdict.meaningful:
        tighter = (
            "They are tighter than clusters of shape-free data, around shapes that such data "
            "does not give."
        )
        levels = " They differ in level, not in shape." if by_level else ""
        return _real(grounds, tighter) + levels + _doubts(result.clusters)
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


def _doubts(clusters: Sequence[Judged]) -> str:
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


def of_rules(_plan: object, outcome: Outcome[RulesResult]) -> RulesResult:
    result = outcome.result
    result.explanation = (
        "No rule is stronger than what the same search finds by chance. A high confidence or "
        "J-measure alone means little: random walks give those too."
    )
    if result.rules and (best := result.rules[0]).significant:
        result.explanation = (
            f"After shape {best.antecedent}, shape {best.consequent} follows within {best.horizon} "
            f"{best.confidence:.0%} of the time, against {best.chance:.0%} from anywhere. "
            f"Significant rules in all: {sum(rule.significant for rule in result.rules)}."
        )
    return result


def of_grid(plan: Grid, outcome: Outcome[MeaningfulnessResult]) -> MeaningfulnessResult:
    result, (meaning, caution) = outcome.result, about_the_ratio(plan.experiment.restarts)
    outcomes = (one.sentence for one in judge_modes(result.cells))
    result.explanation = " ".join([meaning, *outcomes, caution])
    return result


def about_the_ratio(runs: int) -> tuple[str, str]:
    return (
        "The ratio compares how much restarts on your data disagree with how much they differ from "
        f"clusterings of the reference. Near 0 they agree; near {(runs - 1) / runs:.2f} the two "
        "datasets' clusters are interchangeable.",
        "A low ratio does not show that clusters are real: an algorithm that always finds the same "
        "sine waves scores 0 on anything. A clustering job's verdict tests that.",
    )


class JudgedMode(NamedTuple):
    name: str
    is_repeatable: bool | None  # more so than a random walk's clusters; None if that is open
    sentence: str


def judge_modes(cells: Sequence[Cell]) -> list[JudgedMode]:
    return [
        _judge_mode(_MODE_NAMES[mode], [cell for cell in cells if cell.mode == mode])
        for mode in dict.fromkeys(cell.mode for cell in cells)
    ]


def _judge_mode(name: str, cells: Sequence[Cell]) -> JudgedMode:
    pairs = [(c.ratio, c.baseline) for c in cells if c.ratio is not None and c.baseline is not None]
    if not pairs:
        why = "the data and the reference gave equal centers"
        return JudgedMode(name, None, f"With {name} the ratio is undefined: {why}.")
    ratio, baseline = (fmean(column) for column in zip(*pairs, strict=True))
    scores = (
        f"With {name} your data scores {ratio:.2f} and a random walk in its place {baseline:.2f}"
    )
    intervals = [
        (c.interval, c.baseline_interval) for c in cells if c.interval and c.baseline_interval
    ]
    if not intervals:
        advice = "more repeats are needed to say whether they differ"
        return JudgedMode(name, None, f"{scores}; {advice}.")
    lower = sum(own[1] < walk[0] for own, walk in intervals)
    is_repeatable = lower > len(intervals) / 2 and ratio < baseline / 2
    reading = (
        "these clusters are more repeatable than a random walk's"
        if is_repeatable
        else "by this measure the clusters are much like a random walk's"
    )
    count = f"clearly lower in {lower} of {len(intervals)} settings"
    return JudgedMode(name, is_repeatable, f"{scores} ({count}): {reading}.")
