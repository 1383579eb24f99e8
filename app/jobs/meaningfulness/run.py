"""Running a meaningfulness job. Only compute processes import this."""

from dataclasses import asdict
from typing import Any

from app.analysis.arrays import Floats
from app.analysis.meaningfulness.experiment import parts_of, summarize
from app.analysis.meaningfulness.explanation import explain
from app.analysis.progress import Part
from app.jobs.inputs import Inputs
from app.jobs.meaningfulness.planning import plan
from app.jobs.meaningfulness.schemas import Cell, MeaningfulnessRequest, MeaningfulnessResult

METHOD_VERSION = 1


def split(request: MeaningfulnessRequest, inputs: Inputs) -> dict[str, Part]:
    reference = inputs.datasets["reference"].recordings if "reference" in inputs.datasets else None
    parts = parts_of(inputs.datasets["data"].recordings, reference, plan(request, inputs))
    # During an upgrade, this keeps two methods' numbers out of one result.
    return {f"{METHOD_VERSION} {name}": part for name, part in parts.items()}


def join(request: MeaningfulnessRequest, inputs: Inputs, measured: list[Floats]) -> dict[str, Any]:
    cells = summarize(plan(request, inputs), measured)
    return MeaningfulnessResult(
        method_version=METHOD_VERSION,
        cells=[Cell(**asdict(cell)) for cell in cells],
        explanation=explain(cells, request.restarts),
    ).model_dump()
