"""What the explanations of all clusterings share."""

from collections.abc import Callable, Sequence

from sineless.clustering.result import ClusteringResult
from sineless.significance.verdict import Grounds, Judged, Verdict
from sineless.task import Outcome

TOO_LITTLE = (
    "There is too little data to tell whether {}. This does not mean that nothing is there: {}."
)
_MOST_NAMED = 12

Clustered = Outcome[ClusteringResult]


def into_verdict(
    words: Callable[[ClusteringResult, Verdict, Grounds | None], str],
) -> Callable[[object, Clustered], ClusteringResult]:
    def explain(_plan: object, outcome: Clustered) -> ClusteringResult:
        result = outcome.result
        if result.verdict:
            result.verdict.explanation = words(result, result.verdict, outcome.grounds)
        return result

    return explain


def doubts(clusters: Sequence[Judged]) -> str:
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
