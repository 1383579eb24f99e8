"""Time series clustering that says whether the clusters are real.

    result = sineless.cluster(data)
    result.verdict.meaningful, result.clusters, result.members

`Client` has the same calls, run by a service, and `Clusterer` follows scikit-learn's conventions.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

from sineless.calls.local import run_here as _run_here
from sineless.calls.results import (
    Anomalies,
    Assignment,
    Clustering,
    Meaningfulness,
    Result,
    Rules,
    load,
)
from sineless.calls.tasks import Calls as _Calls
from sineless.data.dataset import Dataset
from sineless.data.reading.sources import read
from sineless.errors import InvalidError, SinelessError

__all__ = [
    "Anomalies",
    "Assignment",
    "Client",
    "Clusterer",
    "Clustering",
    "Dataset",
    "InvalidError",
    "Meaningfulness",
    "Result",
    "Rules",
    "SinelessError",
    "anomalies",
    "cluster",
    "load",
    "meaningfulness",
    "read",
]

_here = _Calls(_run_here)
cluster = _here.cluster
# The tasks' folders have these names too. They are loaded by now, so will not take the names back.
anomalies = _here.anomalies
meaningfulness = _here.meaningfulness

if TYPE_CHECKING:
    from sineless.client import Client
    from sineless.estimators import Clusterer
else:

    def __getattr__(name: str) -> Any:
        """These wait for their first use, since httpx and scikit-learn are slow to import."""
        if name == "__version__":
            return _import_module("importlib.metadata").version(__name__)
        if module := {"Client": "client", "Clusterer": "estimators"}.get(name):
            return getattr(_import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
