"""The options, result and checks of a search for rules."""

from typing import Any

from pydantic import BaseModel, Field

from sineless.clustering.task import source_clustering
from sineless.errors import InvalidError
from sineless.options import MOST_STEPS, Seed, Strict
from sineless.task import EXAMPLE_JOB_ID, Inputs, JobKind, TaskResult


class RulesOptions(Strict):
    """Find rules of the form "after shape A, shape B follows within T steps"."""

    within: int | None = Field(
        None,
        ge=1,
        le=MOST_STEPS,
        description="T, from the end of A. Default: a half to eight window lengths are tried.",
    )
    seed: Seed = 0


class Rule(BaseModel):
    """After `antecedent`, `consequent` starts within `within` steps more often than by chance."""

    antecedent: int = Field(description="A: a cluster's id.")
    consequent: int = Field(description="B: a cluster's id.")
    within: int = Field(description="T: steps from the end of A.")
    support: int = Field(description="How often A occurs.")
    confidence: float = Field(description="The share of those that B follows.")
    chance: float = Field(description="The share of all positions that B follows.")
    j_measure: float = Field(description="The information in the rule, in bits per member.")
    p_value: float = Field(description="How often chance gives any rule as strong.")
    significant: bool = Field(description="Whether the p-value is at most 0.05.")


class RulesResult(TaskResult):
    """The rules that hold at least three times."""

    rules: list[Rule] = Field(description="By J-measure, strongest first.")
    surrogates: int = Field(description="Chance labellings that were searched in the same way.")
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


def plan(options: RulesOptions, inputs: Inputs) -> RulesOptions:
    if source_clustering(inputs).result.parameters.windows.mode == "whole":
        raise InvalidError(
            "job_id",
            "names a clustering of whole series, which have no order. Cluster with mode 'motif'.",
        )
    return options
