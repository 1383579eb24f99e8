"""Settling a search for unusual stretches, and refusing what cannot work."""

from sineless.anomalies.options import AnomaliesOptions
from sineless.anomalies.task import Plan, scope, settle_against_clusters, settle_data
from sineless.clustering.task import check_align, source_clustering
from sineless.data.time.durations import in_steps
from sineless.errors import InvalidError
from sineless.limits import Limits, gigabytes
from sineless.task import Inputs

_BYTES_PER_STEP, _BYTES_PER_VALUE = 200, 40  # peaks as measured, rounded up


def is_asked_for(options: AnomaliesOptions, inputs: Inputs) -> bool:
    return scope(options, inputs) == "stretches"


def plan(options: AnomaliesOptions, inputs: Inputs) -> Plan:
    dataset = inputs.datasets["data"]
    if dataset.kind in ("points", "distances"):
        field = "mode" if options.mode else "length" if options.length else "data"
        raise InvalidError(field, f"needs series: {dataset.kind} have no stretches.")
    check_align(options.align, "motif", dataset)
    if inputs.source and source_clustering(inputs).result.parameters.windows.mode == "whole":
        raise InvalidError(
            "mode", "is 'stretches', but the job clustered whole series. Leave it out."
        )
    draft = (settle_against_clusters if inputs.source else settle_data)(options, inputs)
    # New data may be too short to measure a duration on.
    length = in_steps(options.length, (draft.normal or draft).prepared.dataset, "length")
    longest = int(draft.prepared.data.lengths.max())
    if length is not None and not 1 <= length <= longest:
        raise InvalidError("length", f"is {length:,} steps; use 1 to {longest:,}, or leave it out.")
    draft.parameters.length = length
    _check_memory(draft, inputs.limits)
    return draft


def _check_memory(plan: Plan, limits: Limits) -> None:
    both = [one.prepared.data.values for one in (plan, plan.normal) if one]
    needed = sum(one.shape[1] * _BYTES_PER_STEP + one.size * _BYTES_PER_VALUE for one in both)
    if needed > limits.memory_limit:
        raise InvalidError(
            "data",
            f"would take about {gigabytes(needed)}; the limit is {gigabytes(limits.memory_limit)}. "
            f"Send at most {limits.memory_limit / needed:.0%} of it, or set `resample`.",
        )
