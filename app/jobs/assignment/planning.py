"""Refusing an assignment that cannot work."""

from app.errors import InvalidError
from app.jobs import checks
from app.jobs.assignment.schemas import AssignmentRequest
from app.jobs.inputs import Inputs


def check(request: AssignmentRequest, inputs: Inputs) -> None:
    assert inputs.source
    new, old = inputs.datasets["data"], inputs.source.dataset
    if old.kind != "columns" or old.recordings.count == 1:
        checks.refuse_unchosen_columns(request.data, new, "list every one")
    checks.check_channels(new, old, "data")
    width = old.recordings.common_length
    if "points" in (new.kind, old.kind) and (new.recordings.lengths != width).any():
        raise InvalidError(
            "data", f"has another length than what was clustered. Give each {width} values."
        )
    parameters = inputs.source.result["parameters"]
    checks.check_season(new, parameters.get("season"), "data")
    if length := parameters["windows"].get("length"):
        checks.refuse_points(new, "data")
        if not new.recordings.window_count(length, parameters["windows"].get("step", 1)):
            raise InvalidError(
                "data",
                f"has no {length} steps without a gap where the clustering would cut. Send more.",
            )
