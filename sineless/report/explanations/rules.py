"""What a search for rules found, in words."""

from sineless.rules.task import RulesResult
from sineless.task import Outcome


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
