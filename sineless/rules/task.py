"""The options, result and checks of a search for rules."""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from sineless.clustering.fitted import Fitted
from sineless.clustering.result import ClusteringResult
from sineless.clustering.task import source_clustering
from sineless.data.time.durations import DURATION_HELP, Horizon, in_steps
from sineless.errors import InvalidError
from sineless.options import Seed, Strict, optional
from sineless.task import EXAMPLE_JOB_ID, Inputs, JobKind, TaskResult


class RulesOptions(Strict):
    """Find rules of the form "after shape A, shape B follows within T steps"."""

    within: Horizon | None = Field(
        None,
        description=f"T, from the end of A. {DURATION_HELP} Default: half the shortest to eight times the "
        "longest cluster's length are tried and, for a single shape, times near its mean wait.",
    )
    seed: Seed = 0


class Rule(BaseModel):
    """After `antecedent`, `consequent` starts within `within` steps more often than by chance."""

    antecedent: int = Field(description="A: a cluster's id.")
    consequent: int = Field(description="B: a cluster's id.")
    within: int = Field(description="T: steps from the end of A.")
    within_duration: str | None = optional("T in words, if the data has dates.")
    support: int = Field(description="How often A occurs.")
    confidence: float = Field(description="The share of those that B follows.")
    chance: float = Field(
        description="The share of all positions that B follows. Where timing was tested: the "
        "share of A that B follows when the occurrences are placed at random."
    )
    j_measure: float = Field(description="The information in the rule, in bits per member.")
    p_value: float = Field(
        description="How often chance gives any rule as strong. It takes the clusters as given."
    )
    significant: bool = Field(
        description="Whether the p-value is at most 0.05 and the clustering's verdict marked both "
        "clusters real: it and they are `meaningful`, and neither has `same_as`."
    )

    @property
    def horizon(self) -> str:
        return self.within_duration or f"{self.within:,} step{'s' * (self.within != 1)}"


class RulesResult(TaskResult):
    """The rules that hold at least three times."""

    rules: list[Rule] = Field(description="By J-measure, strongest first.")
    tested: Literal["order", "timing", "nothing"] | None = optional(
        "What was set against chance: the `order` of several shapes, the `timing` of a single one, "
        "or `nothing` if even the most orderly arrangement would fail, so that the p-values say "
        "nothing. Results of earlier releases lack it."
    )
    surrogates: int = Field(description="Chance arrangements that were searched in the same way.")
    explanation: str = Field(description="What the rules show, in plain words.")
    notes: list[str] = Field(description="What was left out, in plain words.")


_EXAMPLES: dict[str, Any] = {
    "shapes": {
        "summary": "Does one shape follow another? (paste in the first clustering example's id)",
        "value": {"job_id": EXAMPLE_JOB_ID},
    }
}
KIND = JobKind(
    "rules",
    "Find which shapes follow which",
    "result.rules",
    RulesOptions,
    RulesResult,
    _EXAMPLES,
    data={},
    follows_up=True,
)


class Plan(NamedTuple):
    source: Fitted
    clustering: ClusteringResult
    within: int | None
    seed: int


def plan(options: RulesOptions, inputs: Inputs) -> Plan:
    source = source_clustering(inputs)
    if source.result.parameters.windows.mode == "whole":
        raise InvalidError(
            "job_id",
            "names a clustering of whole series, which have no order. Cluster with mode 'motif'.",
        )
    fitted = Fitted.of(source)
    within = in_steps(options.within, fitted.prepared.dataset, "within")
    return Plan(fitted, source.result, within, options.seed)


def real_clusters(clustering: ClusteringResult) -> set[int]:
    """The ids that the verdict marked real, each as a cluster of its own."""
    if not (clustering.verdict and clustering.verdict.meaningful):
        return set()
    return {one.id for one in clustering.clusters if one.meaningful and one.same_as is None}
