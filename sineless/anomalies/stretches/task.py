"""Settling a search for unusual stretches."""

from sineless.anomalies.options import AnomaliesOptions
from sineless.anomalies.task import Plan, scope, settle_data
from sineless.data.time.durations import in_steps
from sineless.task import Inputs


def is_asked_for(options: AnomaliesOptions, inputs: Inputs) -> bool:
    return scope(options, inputs) == "stretches"


def plan(options: AnomaliesOptions, inputs: Inputs) -> Plan:
    draft = settle_data(options, inputs)
    draft.parameters.length = in_steps(options.length, draft.prepared.dataset, "length")
    return draft
