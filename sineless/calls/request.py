"""A call's keywords as a checked request, wherever it is to run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sineless.data.dataset import Dataset
from sineless.data.forms import Names
from sineless.data.reading.schemas import Choices
from sineless.data.reading.sources import as_dataset
from sineless.errors import InvalidError
from sineless.limits import current_limits
from sineless.options import Strict, as_json, validated
from sineless.registry import KINDS
from sineless.task import Finished, JobKind, TimeLimit

ShowProgress = bool | Callable[[float], object] | None


class _Selection(Strict):
    select: Names | None = None


@dataclass(frozen=True)
class Request:
    kind: JobKind[Any, Any]
    options: Strict
    data: dict[str, Any]  # by field, as it was given
    select: list[str] | None  # of `data`
    time_limit: float | None
    progress: ShowProgress
    source: Finished[Any] | None

    def read(self, field: str) -> Dataset:
        like = self.source.dataset if self.source else None
        data, options = (
            self.data[field],
            self.source.result.parameters if self.source else self.options,
        )
        is_matrix = field == "data" and getattr(options, "is_precomputed", False)
        # Nothing about a matrix is to be guessed, as it would be about series.
        is_unread = not isinstance(data, Dataset | Mapping)
        asked = Choices(layout="distances") if is_matrix and is_unread else None
        return as_dataset(data, current_limits(), field, asked, like)


Run = Callable[[Request], Finished[Any]]


def keywords_of(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """From a call's `locals()`. Those that it does not know are kept, to be refused by name."""
    named = {name: one for name, one in arguments.items() if name not in ("self", "unknown")}
    return named | dict(arguments["unknown"])


def make_request(
    kind_name: str, keywords: Mapping[str, Any], source: Finished[Any] | None = None
) -> Request:
    """A keyword that is None is left out, as if it had not been given."""
    kind = KINDS[kind_name]
    given = {name: value for name, value in keywords.items() if value is not None}
    data = {name: given.pop(name) for name in kind.data if name in given}
    if kind.data and "data" not in data:
        raise InvalidError("data", "is required. Add it.")
    progress = given.pop("progress", None)
    given = {name: as_json(value, name, "constants") for name, value in given.items()}
    select = _names(given.pop("select")) if kind.data and "select" in given else None
    limit = validated(TimeLimit, {"time_limit": given.pop("time_limit", None)}).time_limit
    for name in ("algorithm", "distance"):
        if isinstance(given.get(name), str):
            given[name] = {"name": given[name]}
    options = validated(kind.options, _with_k(given) if kind_name == "clustering" else given)
    return Request(kind, options, data, select, limit, progress, source)


def _names(select: Any) -> list[str] | None:
    names = select if isinstance(select, list) else [select]
    return validated(_Selection, {"select": [str(name) for name in names]}).select


def _with_k(given: dict[str, Any]) -> dict[str, Any]:
    """`k=3` is short for the algorithm's own k."""
    algorithm = given.get("algorithm", {"name": "auto"})
    if "k" not in given or not isinstance(algorithm, dict):
        return given
    if algorithm.get("k") is not None:
        raise InvalidError("k", "is given in `algorithm` too. Give it once.")
    k = given.pop("k")
    return given | {"algorithm": algorithm | {"k": k}}
