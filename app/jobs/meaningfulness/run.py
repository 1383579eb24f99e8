"""Running a meaningfulness job. Only compute processes import this."""

from dataclasses import asdict
from typing import Any

from app.analysis.meaningfulness.experiment import run_experiment
from app.analysis.meaningfulness.explanation import explain
from app.analysis.progress import Progress
from app.jobs.inputs import Inputs
from app.jobs.meaningfulness.planning import plan
from app.jobs.meaningfulness.schemas import Cell, MeaningfulnessRequest, MeaningfulnessResult

METHOD_VERSION = 1


def run(
    request: MeaningfulnessRequest, inputs: Inputs, progress: Progress
) -> tuple[dict[str, Any], None]:
    reference = inputs.datasets["reference"].recordings if "reference" in inputs.datasets else None
    cells = run_experiment(
        inputs.datasets["data"].recordings, reference, plan(request, inputs), progress
    )
    result = MeaningfulnessResult(
        method_version=METHOD_VERSION,
        cells=[Cell(**asdict(cell)) for cell in cells],
        explanation=explain(cells, request.restarts),
    )
    return result.model_dump(), None
