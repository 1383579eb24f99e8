"""A result in one sentence that says what to do."""

from functools import singledispatch
from typing import Any, Literal, NamedTuple

from sineless.anomalies.result import AnomaliesResult
from sineless.assignment.task import AssignmentResult
from sineless.clustering.result import ClusteringResult
from sineless.meaningfulness.result import MeaningfulnessResult
from sineless.report.explanations.anomalies import judge_anomalies
from sineless.report.explanations.experiment import judge_experiment
from sineless.report.explanations.rules import judge_rules
from sineless.report.phrases import counted, shorten
from sineless.report.subject import Subject
from sineless.rules.task import RulesResult, real_clusters
from sineless.significance.verdict import Verdict
from sineless.task import Finished, TaskResult


class Headline(NamedTuple):
    tone: Literal["yes", "no", "open"]
    label: str
    sentence: str
    detail: str


def headline(finished: Finished[Any]) -> Headline:
    return _headline(finished.result, finished)


@singledispatch
def _headline(result: TaskResult, finished: Finished[Any]) -> Headline:
    """For a task with no sentence of its own."""
    sentence = f"The {finished.kind.name} job is done."
    return Headline("open", "Done", sentence, getattr(result, "explanation", ""))


@_headline.register
def _of_clustering(result: ClusteringResult, finished: Finished[Any]) -> Headline:
    subject, clusters, verdict = Subject.of(finished), result.clusters, result.verdict
    found = counted(
        result.cluster_count, "recurring shape" if subject.mode == "motif" else "cluster"
    )
    if verdict is None:
        sentence = (
            f"Found {found}, untested: do not rely on that yet."
            if clusters
            else "No clusters were found, and no test was run."
        )
        detail = (
            "The verdict was turned off. Clustering finds groups in any data, even in noise, so "
            "run the job again with the verdict on before acting on it."
        )
        return Headline("open", "Not tested", sentence, detail)
    detail = verdict.explanation
    if verdict.meaningful is None:
        sentence = "There is too little data to tell: collect more before drawing conclusions."
        return Headline("open", "Undecided", sentence, detail)
    if not verdict.meaningful:
        return Headline("no", "Not meaningful", _why_not(subject, verdict), detail)
    passed = sum(bool(one.meaningful) for one in clusters)
    real = counted(passed, "recurring shape" if subject.mode == "motif" else "cluster")
    if passed == result.cluster_count:
        them = "it" if passed == 1 else "them"
        sentence = f"Found {real} that chance does not explain: you can build on {them}."
    elif passed:
        sentence = (
            f"Found {real} that chance does not explain, of the {result.cluster_count:,} returned: rely "
            "only on what is marked real."
        )
    else:  # only in results that earlier releases stored
        sentence = "The structure is real as a whole, but do not rely on any one cluster alone."
    return Headline("yes", "Meaningful", sentence, detail)


def _why_not(subject: Subject, verdict: Verdict) -> str:
    count = len(subject.clustering.clusters)
    if subject.is_whole and count < 2:
        return "No separate groups were found: treat the data as one group."
    if not count:
        return "Nothing recurs beyond chance: there is no pattern here to act on."
    if "continuum" in verdict.findings:
        return "The data is one continuum: use these clusters only as a convenient division."
    return "These clusters could be chance: do not base decisions on them."


@_headline.register
def _of_experiment(result: MeaningfulnessResult, _finished: Finished[Any]) -> Headline:
    return Headline(*judge_experiment(result.cells))


@_headline.register
def _of_anomalies(result: AnomaliesResult, finished: Finished[Any]) -> Headline:
    return Headline(*judge_anomalies(result, finished.dataset))


@_headline.register
def _of_assignment(result: AssignmentResult, finished: Finished[Any]) -> Headline:
    subject, total, left = Subject.of(finished), result.member_count, result.noise_count
    if total == left:
        sentence = (
            "Nothing in the new data fits the stored clusters: look into it, or cluster it afresh."
        )
        return Headline("no", "No match", sentence, "The centers that were sought are below.")
    sentence = _how_it_fits(subject, total, left)
    if not (real := real_clusters(subject.clustering)):
        detail = (
            "Those clusters were not shown to be meaningful, so a place in one may mean nothing."
        )
        return Headline("open", "Assigned", sentence, detail)
    if not (doubtful := total - left - sum(one.size for one in result.clusters if one.id in real)):
        detail = "Every cluster that was given a member was found to be meaningful."
        return Headline("yes", "Assigned", sentence, detail)
    detail = (
        f"{counted(doubtful, subject.noun)} went to clusters that were not shown to be real and "
        "distinct, so a place in one may mean nothing. Rely only on places in "
        f"cluster{'s' * (len(real) > 1)} {shorten(', '.join(map(str, sorted(real))), 200)}."
    )
    return Headline("open", "Assigned", sentence, detail)


def _how_it_fits(subject: Subject, total: int, left: int) -> str:
    found, placed = counted(total, subject.noun), counted(total - left, subject.noun)
    if not subject.finished.request.get("reject", True):
        return f"{placed} went to the nearest cluster, however far: check the distances."
    if not left:
        return f"The new data holds {found}, and none falls outside the stored clusters."
    if subject.mode == "motif":  # what lies between the occurrences may be mere background
        rest = f"{counted(left, 'stretch')} that {'fits' if left == 1 else 'fit'} none"
        return f"The new data holds {placed} of the stored shapes, and {rest}."
    return (
        f"Of {found} in the new data, the stored clusters fit all but {left:,}: check what is left."
    )


@_headline.register
def _of_rules(result: RulesResult, finished: Finished[Any]) -> Headline:
    return Headline(*judge_rules(result, Subject.of(finished).clustering))
