"""Settling a ranking of whole series, and refusing what cannot work."""

from sineless.anomalies.options import AnomaliesOptions
from sineless.anomalies.task import Plan, settle_against_clusters, settle_data
from sineless.clustering.task import check_align, source_clustering
from sineless.data.preparation.alignment import as_aligned
from sineless.errors import InvalidError
from sineless.task import Inputs


def plan(options: AnomaliesOptions, inputs: Inputs) -> Plan:
    dataset = inputs.datasets["data"]
    if options.length is not None:
        raise InvalidError(
            "length", "is for stretches, but whole series are ranked here. Leave it out."
        )
    if dataset.kind == "distances":
        raise InvalidError(
            "data", "holds distances, which do not show how an object differs. Send its values."
        )
    check_align(options.align, "whole", dataset)
    if inputs.source:
        return _against_clusters(options, inputs)
    draft = settle_data(options, inputs)
    if draft.prepared.data.count < 2:
        raise InvalidError(
            "data",
            "has a single series or point, and nothing to compare it with. Send more, give a "
            "`job_id`, or set `mode` to 'stretches' to search within a series.",
        )
    return draft._replace(prepared=as_aligned(draft.prepared, draft.parameters.align))


def _against_clusters(options: AnomaliesOptions, inputs: Inputs) -> Plan:
    stored = source_clustering(inputs).result.parameters
    if stored.windows.mode != "whole":
        raise InvalidError(
            "mode", "is 'whole', but the job clustered pieces of series. Leave it out."
        )
    if stored.is_precomputed:
        raise InvalidError(
            "job_id", "names a clustering of distances, which has no values to compare with."
        )
    settled = settle_against_clusters(options, inputs)
    assert settled.normal
    if (settled.normal.members["cluster"] >= 0).sum() < 2:
        raise InvalidError("job_id", "names a job with one clustered series. Give one with more.")
    return settled
