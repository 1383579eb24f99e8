"""The types that options share, and the words in which a wrong option is refused."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from sineless.errors import FieldProblem, InvalidError

LARGEST_VALUE = 1e100  # its square, summed over any window, is still a finite float
MOST_STEPS = 2**31 - 1
MOST_CLUSTERS = 1000


class Strict(BaseModel):
    """Refuses unknown fields, and text or booleans where a number belongs."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


def optional(description: str, **constraints: Any) -> Any:
    """A field that is left out while it is None.

    A request's fingerprint is made from its JSON, so a retry still matches after an upgrade.
    """
    return Field(None, description=description, exclude_if=lambda one: one is None, **constraints)


Number = Annotated[float, Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]
Vector = Annotated[list[Number], Field(min_length=1, fail_fast=True)]
NumberOfClusters = Annotated[int, Field(ge=1, le=MOST_CLUSTERS)]
Seed = Annotated[int, Field(ge=0, le=2**63 - 1, description="The same seed gives the same result.")]


_NUMBER: TypeAdapter[float] = TypeAdapter(Number, config=Strict.model_config)
_MOST_ERRORS = 10
_FIXES = {
    "missing": "is required. Add it",
    "extra_forbidden": "is not a known field. Remove it or check its spelling against /docs",
    "finite_number": "is not a finite number. Write null for a gap",
    "union_tag_not_found": "needs its {discriminator}. Add it",
}


def validated[Model: BaseModel](model: type[Model], values: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise refusal(error.errors(), values) from None


def refusal(faults: Sequence[Mapping[str, Any]], given: Any) -> InvalidError:
    """pydantic's faults in `given`, each with its field and its fix."""
    first, *rest = (
        FieldProblem(field=_path(fault["loc"], given) or "body", message=f"{_message(fault)}.")
        for fault in faults[:_MOST_ERRORS]
    )
    return InvalidError(first.field, first.message, *rest)


def _message(fault: Mapping[str, Any]) -> str:
    kind, context, given = fault["type"], fault.get("ctx", {}), fault.get("input")
    if kind in _FIXES:
        return _FIXES[kind].format(**context)
    if kind == "value_error":
        return str(context["error"])
    if limits := [context[bound] for bound in ("ge", "le") if abs(context.get(bound, 0)) > 1e99]:
        return f"is {reprlib.repr(given)}, beyond the limit of {limits[0]:g}. Rescale the values"
    return str(fault["msg"]) + ("" if isinstance(given, dict) else f", not {reprlib.repr(given)}")


def _path(location: Sequence[str | int], given: Any) -> str:
    """The location as the user wrote it, without the names that pydantic gives union members."""
    path = ""
    given = given if isinstance(given, dict | list) else {}
    for part in location:
        if isinstance(given, list) and isinstance(part, int):
            path, given = f"{path}[{part}]", given[part]
        elif isinstance(given, dict) and not _is_tag(part, given):
            path, given = f"{path}.{part}", given.get(part)
    return path.lstrip(".")


def _is_tag(part: str | int, given: dict[Any, Any]) -> bool:
    named = part in (given.get("name"), given.get("kind"))
    return part not in given and (named or str(part).startswith("<"))


def check_number(value: Any, field: str) -> None:
    try:
        _NUMBER.validate_python(value)
    except ValidationError as error:
        raise InvalidError(field, f"{_message(error.errors()[0])}.") from None


def as_json(value: Any, field: str, nan: Literal["null", "constants"] = "null") -> Any:
    """In JSON's own types, which the checks expect. Arrays become lists, and durations text."""

    def plain(other: Any) -> Any:
        if isinstance(other, range):
            return list(other)
        if getattr(getattr(other, "dtype", None), "kind", None) in ("M", "m"):
            other = np.asarray(other)
            other = other.astype(f"{other.dtype.kind}8[us]")
        return other.to_list() if hasattr(other, "to_list") else other.tolist()

    try:
        return from_json(to_json(value, fallback=plain, inf_nan_mode=nan))
    except ValueError, AttributeError:
        raise InvalidError(
            field, f"is {reprlib.repr(value)}. Give numbers, text, lists or dicts."
        ) from None
