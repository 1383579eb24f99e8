"""What the explanations of all clusterings share."""

from collections.abc import Callable, Sequence

from sineless.clustering.result import Cluster, ClusteringResult
from sineless.clustering.task import Plan
from sineless.clustering.traits import Portrayed
from sineless.report.descriptions import describe
from sineless.significance.verdict import Grounds, Verdict
from sineless.task import Outcome

TOO_LITTLE = (
    "There is too little data to tell whether {}. This does not mean that nothing is there: {}."
)
_MOST_NAMED = 12

Clustered = Outcome[ClusteringResult]


def into_verdict(
    words: Callable[[ClusteringResult, Verdict, Grounds | None], str],
) -> Callable[[Plan, Clustered], ClusteringResult]:
    """The explanation of a clustering: its descriptions, and these `words` for its verdict."""

    def explain(plan: Plan, outcome: Clustered) -> ClusteringResult:
        result = outcome.result
        assert isinstance(outcome, Portrayed)
        describe(plan.prepared, outcome)
        if result.verdict:
            result.verdict.explanation = words(result, result.verdict, outcome.grounds)
        return result

    return explain


def doubts(clusters: Sequence[Cluster]) -> str:
    """About those that a meaningful job returns and does not call real."""
    parts = [one for one in clusters if one.same_as is not None]
    doubtful = [one for one in clusters if not one.meaningful and one.same_as is None]
    sentences = []
    if len(parts) > _MOST_NAMED:
        sentences.append(f"The data does not part {len(parts)} of the clusters from larger ones.")
    elif parts:
        pairs = ", or ".join(f"cluster {one.id} from cluster {one.same_as}" for one in parts)
        sentences.append(f"The data does not part {pairs}.")
    if len(doubtful) > _MOST_NAMED:
        sentences.append(f"{len(doubtful)} of the clusters may be chance.")
    elif doubtful:
        names = ", ".join(str(one.id) for one in doubtful)
        sentences.append(f"Cluster{'s' * (len(doubtful) > 1)} {names} may be chance.")
    return "".join(f" {sentence}" for sentence in sentences)
