"""Running a rules job. Only compute processes import this."""

from typing import Any

import numpy as np

from app.analysis.progress import Progress
from app.analysis.rules import find_rules
from app.jobs.clustering.run import as_source
from app.jobs.inputs import Inputs
from app.jobs.rules.schemas import Rule, RulesRequest, RulesResult


def run(request: RulesRequest, inputs: Inputs, progress: Progress) -> tuple[dict[str, Any], None]:
    found, surrogates, notes = find_rules(
        as_source(inputs), request.within, np.random.default_rng(request.seed), progress
    )
    rules = [Rule(**rule) for rule in found]
    return RulesResult(
        rules=rules, surrogates=surrogates, explanation=_explain(rules), notes=notes
    ).model_dump(), None


def _explain(rules: list[Rule]) -> str:
    if not rules or not rules[0].significant:
        return (
            "No rule is stronger than what the same search finds by chance. A high confidence or "
            "J-measure alone means little: random walks give those too."
        )
    best = rules[0]
    return (
        f"After shape {best.antecedent}, shape {best.consequent} follows within {best.within} steps "
        f"{best.confidence:.0%} of the time, against {best.chance:.0%} from anywhere. Significant "
        f"rules in all: {sum(rule.significant for rule in rules)}."
    )
