"""Settling a search for anomalies against its data, and refusing what cannot work."""

from dataclasses import replace
from typing import Any, NamedTuple

from sineless.anomalies.options import AnomaliesOptions, AnomaliesParameters, Scope
from sineless.anomalies.result import AnomaliesResult
from sineless.assignment import task as assignment
from sineless.clustering.fitted import Fitted
from sineless.clustering.task import source_clustering
from sineless.data import checks
from sineless.data.preparation.cleaning import choose_open, cleaned
from sineless.data.preparation.prepared import Prepared
from sineless.data.preparation.zeros import notes_on_zeros
from sineless.errors import InvalidError
from sineless.task import DATA_HELP, EXAMPLE_JOB_ID, Inputs, JobKind

_FEW_COLUMNS = 5
_DAY = [3, 2, 2, 4, 8, 9, 7, 7, 8, 9, 6, 4]
_READINGS = [_DAY[step % 12] + step * step % 37 / 50 for step in range(240)]
_READINGS[160:166] = [1.2, 1.0, 1.1, 0.9, 1.0, 1.3]
_EXAMPLES: dict[str, Any] = {
    "outage": {
        "summary": "Twenty cycles of readings, with an outage at step 160",
        "value": {"data": {"values": [round(one, 2) for one in _READINGS]}},
    },
    "nothing": {
        "summary": "A random walk, in which nothing is unusual",
        "value": {"data": {"generate": {"kind": "random_walk", "length": 3000}}},
    },
    "monitoring": {
        "summary": "A new recording against stored shapes (paste in the first clustering example's id)",
        "value": {
            "job_id": EXAMPLE_JOB_ID,
            "data": {"generate": {"kind": "cbf", "joined": True, "per_class": 5, "seed": 1}},
        },
    },
    "collection": {
        "summary": "The five most unusual series of a collection",
        "value": {"data": {"generate": {"kind": "cbf"}}, "count": 5},
    },
}
KIND = JobKind(
    "anomalies",
    "Rank what is unusual",
    "sineless.anomalies",
    AnomaliesOptions,
    AnomaliesResult,
    _EXAMPLES,
    data={"data": DATA_HELP},
    follows_up="optionally",
)


class Plan(NamedTuple):
    parameters: AnomaliesParameters
    prepared: Prepared
    chosen: list[str]  # the options of the preparation that the data settled
    normal: Fitted | None = None  # stored clusters that stand for what is normal


def scope(options: AnomaliesOptions, inputs: Inputs) -> Scope:
    dataset = inputs.datasets["data"]
    if options.mode:
        return options.mode
    if inputs.source:
        is_whole = source_clustering(inputs).result.parameters.windows.mode == "whole"
        return "whole" if is_whole else "stretches"
    # A few columns of a table are too few to tell which of them is unusual.
    most = _FEW_COLUMNS if dataset.kind == "columns" else 1
    is_long = dataset.recordings.count <= most and dataset.kind != "points"
    return "stretches" if is_long or options.length is not None else "whole"


def settle_data(options: AnomaliesOptions, inputs: Inputs) -> Plan:
    """For data that is its own measure of what is normal. A `length` is still to be settled."""
    dataset, mode = inputs.datasets["data"], scope(options, inputs)
    if mode == "whole" and options.mode is None and options.align is None:
        checks.refuse_unchosen_columns(dataset, "set `mode`")
    chosen = choose_open(dataset, options, mode == "whole" and options.align is None)
    parameters = _parameters(options, chosen | {"mode": mode})
    prepared = cleaned(dataset, parameters, parameters.align)
    notes = notes_on_zeros(prepared, chosen.get("fill"), parameters.transform)
    listed = [name for name, value in chosen.items() if (name, value) != ("fill", "gap")]
    return Plan(parameters, replace(prepared, notes=(*prepared.notes, *notes)), listed)


def settle_against_clusters(options: AnomaliesOptions, inputs: Inputs) -> Plan:
    """The data is prepared as the clustering's own was."""
    stored = source_clustering(inputs).result.parameters
    for name in options.model_dump(include={"since", "until"}, exclude_none=True):
        raise InvalidError(name, "does not apply with a `job_id`. Send only the wanted times.")
    used = {name: getattr(stored, name) for name in ("fill", "transform", "resample")}
    for name, theirs in used.items():
        if getattr(options, name) not in (None, theirs or "none"):
            raise InvalidError(
                name, "differs from the clustering's, whose preparation is used. Leave it out."
            )
    asked = assignment.AssignmentOptions(align=options.align, time_zone=options.time_zone)
    placed = assignment.plan(asked, inputs)
    used |= {name: getattr(asked, name) or getattr(stored, name) for name in ("align", "time_zone")}
    parameters = _parameters(options, used | {"mode": scope(options, inputs)})
    return Plan(parameters, placed.new, [], placed.source)


def _parameters(options: AnomaliesOptions, settled: dict[str, Any]) -> AnomaliesParameters:
    asked = {name: getattr(options, name) for name in AnomaliesOptions.model_fields}
    return AnomaliesParameters.model_construct(**asked | settled)
