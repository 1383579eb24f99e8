"""What a search for rules found, in words."""

from typing import Literal

from sineless.clustering.result import ClusteringResult
from sineless.report.phrases import counted, percent
from sineless.rules.task import Plan, Rule, RulesResult, real_clusters
from sineless.significance.verdict import ALPHA
from sineless.task import Outcome

_Words = tuple[Literal["yes", "no", "open"], str, str, str]  # a headline's fields


def of_rules(plan: Plan, outcome: Outcome[RulesResult]) -> RulesResult:
    result = outcome.result
    *_, result.explanation = judge_rules(result, plan.clustering)
    return result


def judge_rules(result: RulesResult, clustering: ClusteringResult) -> _Words:
    """The clustering is consulted again, since a stored rule's `significant` may have ignored it."""
    if not (real := real_clusters(clustering)):
        return _without_real_shapes(clustering)
    if result.tested == "nothing" or (result.tested is None and len(clustering.clusters) < 2):
        return _untestable(result, clustering, len(real))
    strong = [rule for rule in result.rules if rule.p_value <= ALPHA]
    passed = [one for one in strong if one.significant and {one.antecedent, one.consequent} <= real]
    aside = _set_aside(len(strong) - len(passed), clustering)
    if passed:
        return _found(passed, result, aside)
    if result.tested == "timing":
        sentence = "The shape's timing may be chance: do not forecast one occurrence from the last."
        detail = (
            f"Shape {min(real)} follows itself no more reliably than when the occurrences are "
            "placed at random."
        )
        return "no", "No rule", sentence, detail + aside
    shape = "real shape" if aside else "shape"
    sentence = f"No {shape} predicts another beyond chance: do not forecast from their order."
    detail = (
        f"No rule between {shape}s is stronger than what the same search finds by chance. A high "
        "confidence or J-measure alone means little: random walks give those too."
    )
    if clustering.parameters.windows.mode == "motif":
        detail += (
            " Only the order was tested. To test whether the shapes together come in bunches or at "
            "regular intervals, cluster with k 1 and search that job."
        )
    return "no", "No rule", sentence, detail + aside


def _found(passed: list[Rule], result: RulesResult, aside: str) -> _Words:
    best = passed[0]
    after, then, share = f"After shape {best.antecedent}", best.consequent, percent(best.confidence)
    when = f"{'again ' * (best.antecedent == then)}within {best.horizon}"
    outlook = f"expect shape {then}" if best.confidence >= 0.5 else f"watch for shape {then}"
    otherwise = "if placed at random" if result.tested == "timing" else "from anywhere"
    detail = (
        f"{after}, shape {then} follows {when} {share} of the time, against {percent(best.chance)} "
        f"{otherwise}. Significant rules in all: {len(passed)}.{aside}"
    )
    sentence = f"{after}, {outlook} {when}: it follows {share} of the time."
    return "yes", counted(len(passed), "real rule"), sentence, detail


def _set_aside(count: int, clustering: ClusteringResult) -> str:
    if not count:
        return ""
    is_split = any(one.same_as is not None for one in clustering.clusters)
    advice = " Cluster again without k, so that no shape is split." * is_split
    return (
        f" Ignore {counted(count, 'rule')} with a low p-value but a shape that the clustering's "
        f"verdict did not mark as real and distinct.{advice}"
    )


def _without_real_shapes(clustering: ClusteringResult) -> _Words:
    verdict = clustering.verdict
    so = "so no rule among them is significant, whatever its p-value."
    if verdict is None:
        sentence = "The clusters are untested: do not forecast from rules among them yet."
        detail = (
            f"The clustering's verdict was turned off. Its clusters are untested, {so} Cluster "
            "again with the verdict on, and search that job."
        )
        return "open", "Not tested", sentence, detail
    if verdict.meaningful is None:
        sentence = "The clusters may not be real: do not forecast from rules among them yet."
        detail = (
            f"There was too little data to tell whether the clusters are real, {so} Cluster more "
            "data, and search that job."
        )
        return "open", "Undecided", sentence, detail
    why = (
        "None of the clusters passed the clustering's test alone"
        if verdict.meaningful
        else "The clustering's verdict is that its clusters are not meaningful"
    )
    advice = (
        "Search for rules only once a clustering has shapes that are marked real."
        if clustering.parameters.windows.mode == "motif"
        else "Windows follow each other in an orderly way even when their clusters are arbitrary. "
        "Cluster with windows.mode 'motif', and search that job if it finds real shapes."
    )
    sentence = "The clusters were not found to be real: do not forecast from rules among them."
    return "no", "No real shapes", sentence, f"{why}, {so} {advice}"


def _untestable(result: RulesResult, clustering: ClusteringResult, shapes: int) -> _Words:
    if clustering.parameters.windows.mode != "motif" and len(clustering.clusters) < 2:
        why = "All windows are in one cluster, which has no order. Cluster with a larger k."
    elif result.tested is None:
        why = (
            "This search tested only the order of shapes, and one shape has none. Run it again to "
            "test the shape's timing."
        )
    elif shapes == 1 and clustering.parameters.windows.mode == "motif":
        why = (
            "The occurrences are too few, or fill too much of the series, for any timing to stand "
            "out from random placement. If they are few, cluster more data. If they fill the "
            "series, only their order can make a rule, and that takes two real shapes."
        )
    else:
        why = (
            "Even a strict order of these shapes would not stand out from chance: too few of them "
            "come in reach of each other, or all do. Cluster more data, or change 'within'."
        )
    sentence = "No rule could be tested here, so none is confirmed and none is ruled out."
    return "open", "Nothing to test", sentence, why
