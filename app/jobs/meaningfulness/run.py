"""Running a meaningfulness job. Only compute processes import this."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from app.analysis.meaningfulness.experiment import NothingToClusterError, run_experiment
from app.analysis.meaningfulness.explanation import explain
from app.analysis.progress import Progress
from app.datasets.dataset import Dataset
from app.errors import InvalidError
from app.jobs.meaningfulness.planning import plan
from app.jobs.meaningfulness.schemas import Cell, MeaningfulnessRequest, MeaningfulnessResult

METHOD_VERSION = 1


def run(
    request: MeaningfulnessRequest, inputs: Mapping[str, Dataset], progress: Progress
) -> tuple[dict[str, Any], None]:
    reference = inputs["reference"].recordings if "reference" in inputs else None
    try:
        cells = run_experiment(
            inputs["data"].recordings, reference, plan(request, inputs), progress
        )
    except NothingToClusterError:
        raise InvalidError(
            "data", "every window drawn is flat, here or in `reference`. Use longer windows."
        ) from None
    result = MeaningfulnessResult(
        method_version=METHOD_VERSION,
        cells=[Cell(**asdict(cell)) for cell in cells],
        explanation=explain(cells, request.restarts),
    )
    return result.model_dump(), None
