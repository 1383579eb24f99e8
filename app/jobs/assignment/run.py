"""Running an assignment job. Only compute processes import this."""

from typing import Any

import numpy as np

from app.analysis.assignment import assign
from app.analysis.members import Members
from app.analysis.progress import Progress
from app.jobs.assignment.schemas import AssignmentRequest, AssignmentResult, ClusterCount
from app.jobs.clustering.run import as_source
from app.jobs.inputs import Inputs


def run(
    _request: AssignmentRequest, inputs: Inputs, progress: Progress
) -> tuple[dict[str, Any], Members]:
    source = as_source(inputs)
    members, notes = assign(source, inputs.datasets["data"].recordings, progress)
    noise, *sizes = np.bincount(members["cluster"] + 1, minlength=len(source.centers) + 1).tolist()
    result = AssignmentResult(
        clusters=[ClusterCount(id=index, size=size) for index, size in enumerate(sizes)],
        member_count=noise + sum(sizes),
        noise_count=noise,
        notes=[*inputs.datasets["data"].warnings, *notes],
    )
    return result.model_dump(), members
