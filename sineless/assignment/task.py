"""Assignment's options, result and checks."""

from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from sineless.clustering.fitted import Fitted
from sineless.clustering.options import Parameters
from sineless.clustering.other_data import prepare_new
from sineless.clustering.task import source_clustering
from sineless.data import checks
from sineless.data.dataset import Dataset
from sineless.data.gaps import with_bridges
from sineless.data.matrix import distance_rows
from sineless.data.preparation.options import ALIGN_HELP, ZONE_HELP, Align, Zone
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError
from sineless.motifs.task import SHORTEST_MOTIF
from sineless.options import Strict, optional
from sineless.task import EXAMPLE_JOB_ID, Finished, Inputs, JobKind, TaskResult


class AssignmentOptions(Strict):
    """Place new series, or the occurrences in a new recording, in an earlier job's clusters."""

    align: Align | None = optional(f"{ALIGN_HELP} Default: as in the clustering.")
    time_zone: Zone | None = optional(f"{ZONE_HELP} Default: as in the clustering.")
    reject: bool = Field(
        True,
        description="List what is unlike every cluster's members with -1. If false, everything "
        "that has a shape goes to its nearest cluster.",
        exclude_if=lambda rejects: rejects,  # so that older requests keep their fingerprints
    )


class ClusterCount(BaseModel):
    """What one stored cluster received."""

    id: int = Field(description="The cluster's id in the clustering job.")
    size: int = Field(description="New members.")
    weekdays: dict[str, int] | None = optional("As in a clustering, for the new members.")


class AssignmentResult(TaskResult):
    """The counts. The members are at /v1/jobs/{id}/members."""

    clusters: list[ClusterCount] = Field(description="In the clustering job's order.")
    member_count: int = Field(description="Objects listed as members.")
    noise_count: int = Field(
        description="Members with cluster -1: what fits none, or lies between matches."
    )
    notes: list[str] = Field(description="What was left out, filled in or sampled, in plain words.")


_EXAMPLES: dict[str, Any] = {
    "recording": {
        "summary": "Find the shapes in a new recording (paste in the first clustering example's id)",
        "value": {
            "job_id": EXAMPLE_JOB_ID,
            "data": {"generate": {"kind": "cbf", "joined": True, "seed": 1}},
        },
    }
}
KIND = JobKind(
    "assignment",
    "Place new data in stored clusters",
    "result.assign",
    AssignmentOptions,
    AssignmentResult,
    _EXAMPLES,
    data={"data": "Prepared as the clustering's own data was, and lined up with it."},
    follows_up=True,
)


class Plan(NamedTuple):
    source: Fitted
    new: Prepared
    rejects: bool


def plan(options: AssignmentOptions, inputs: Inputs) -> Plan:
    source = source_clustering(inputs)
    new, old, parameters = inputs.datasets["data"], source.dataset, source.result.parameters
    if parameters.is_precomputed or new.kind == "distances":
        return _plan_for_matrix(options, new, source)
    if old.kind != "columns" or old.recordings.count == 1:
        checks.refuse_unchosen_columns(new, "list every one")
    checks.check_channels(new, old, "data")
    width = old.recordings.common_length
    if "points" in (new.kind, old.kind) and (new.recordings.lengths != width).any():
        raise InvalidError(
            "data", f"has another length than what was clustered. Give each {width} values."
        )
    if options.align and parameters.windows.mode != "whole":
        raise InvalidError("align", "is for a clustering of whole series. Leave it out.")
    fitted = Fitted.of(source)
    prepared = prepare_new(new, source.result, fitted.prepared, dict(options))
    if parameters.windows.length:
        length = int(fitted.members["length"].min(initial=parameters.windows.length))
        checks.refuse_points(new, "data")
        _check_room(prepared.data, parameters, length)
    return Plan(fitted, prepared, options.reject)


def _plan_for_matrix(options: AssignmentOptions, new: Dataset, source: Finished[Any]) -> Plan:
    if not source.result.parameters.is_precomputed:
        raise InvalidError(
            "data", "holds distances, but the clustered data does not. Send its like."
        )
    for name in options.model_dump(include={"align", "time_zone"}, exclude_none=True):
        raise InvalidError(name, "does not apply to a matrix of distances. Leave it out.")
    width, count = distance_rows(new, "data").shape[1], source.dataset.recordings.count
    if width != count:
        raise InvalidError(
            "data",
            f"has {width:,} distances in each row. Give each new object its distances to the "
            f"{count:,} clustered objects, in their order.",
        )
    return Plan(Fitted.of(source), Prepared.of(new), options.reject)


def _check_room(data: Recordings, parameters: Parameters, length: int) -> None:
    windows, differs = parameters.windows, parameters.transform in ("difference", "returns")
    data = with_bridges(data, length) if windows.mode == "motif" else data
    fix = "Send more, with the reading before the first." if differs else "Send more."
    # Windows that skip steps may skip all that there is.
    step, least = windows.step or 1, min(length, SHORTEST_MOTIF)
    if step > length and not data.window_count(length, step):
        where = f", which is every {windows.period!r} on the calendar" * bool(windows.period)
        raise InvalidError(
            "data",
            f"has no {length} steps without a gap where the clustering would cut{where}. {fix}",
        )
    if not data.window_count(least):
        raise InvalidError(
            "data",
            f"has no {length} steps without a gap, nor the {least} that part of a cluster needs. "
            f"{fix}",
        )
