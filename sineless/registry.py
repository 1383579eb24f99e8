"""The tasks, and the one door through which a request becomes one of them."""

from typing import Any

from sineless.anomalies import task as anomalies
from sineless.anomalies.stretches import task as stretches
from sineless.assignment import task as assignment
from sineless.clustering import task as clustering
from sineless.meaningfulness import task as meaningfulness
from sineless.motifs import task as motifs
from sineless.options import Strict
from sineless.report.explanations.anomalies import of_anomalies
from sineless.report.explanations.experiment import of_grid
from sineless.report.explanations.motifs import of_motifs
from sineless.report.explanations.partitions import of_collection, of_windows
from sineless.report.explanations.rules import of_rules
from sineless.rules import task as rules
from sineless.subsequences import task as windows
from sineless.task import Inputs, Planned, Task

# Of the tasks for one kind of job, the first that is asked for runs.
TASKS: list[Task[Any, Any, Any]] = [
    Task("motifs", clustering.KIND, motifs.plan, of_motifs, motifs.is_asked_for),
    Task("subsequences", clustering.KIND, windows.plan, of_windows, windows.is_asked_for),
    Task("clustering", clustering.KIND, clustering.plan, of_collection),
    Task("meaningfulness", meaningfulness.KIND, meaningfulness.plan, of_grid, in_parts=True),
    Task("assignment", assignment.KIND, assignment.plan),
    Task(
        "anomalies.stretches", anomalies.KIND, stretches.plan, of_anomalies, stretches.is_asked_for
    ),
    Task("rules", rules.KIND, rules.plan, of_rules),
]
KINDS = {task.kind.name: task.kind for task in TASKS}


def plan(kind: str, options: Strict, inputs: Inputs) -> Planned:
    task = next(t for t in TASKS if t.kind.name == kind and t.is_asked_for(options, inputs))
    return Planned(task, task.plan(options, inputs), inputs)
