"""Refusing a search for rules that cannot work."""

from app.errors import InvalidError
from app.jobs.inputs import Inputs
from app.jobs.rules.schemas import RulesRequest


def check(_request: RulesRequest, inputs: Inputs) -> None:
    assert inputs.source
    if inputs.source.result["parameters"]["windows"]["mode"] == "whole":
        raise InvalidError(
            "job_id",
            "names a clustering of whole series, which have no order. Cluster with mode 'motif'.",
        )
