"""The pages' forms: their fields, and what was typed as the API's own request models."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from app.analysis.parameters import Algorithm, Distance, Recipe, WindowOptions
from app.datasets.reading.schemas import Choices
from app.errors import InvalidError

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Field:
    name: str  # as in the API, so that a refusal's advice can be followed here
    label: str
    help: str
    options: tuple[str, ...] = ()
    is_list: bool = False


def _options(annotation: Any) -> tuple[str, ...]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    if annotation is bool:
        return ("true", "false")
    return tuple(option for part in get_args(annotation) for option in _options(part))


def _offered(model: type[BaseModel], name: str) -> tuple[str, ...]:
    return _options(model.model_fields[name].annotation)


READING_FIELDS = [
    Field(
        name,
        name.replace("_", " ").capitalize(),
        (about.description or "")
        .replace("Repeatable.", "One on each line.")
        .replace("Repeat it", "Use several lines"),
        _offered(Choices, name),
        get_origin(about.annotation) is list,
    )
    for name, about in Choices.model_fields.items()
]
_ALGORITHMS = tuple(
    name for model in get_args(get_args(Algorithm)[0]) for name in _offered(model, "name")
)
JOB_FIELDS = [
    Field(
        "windows.mode",
        "What to cluster",
        "`motif`: shapes that recur. `whole`: entire series. `sliding`, `random`: any windows.",
        _offered(WindowOptions, "mode"),
    ),
    Field("windows.length", "Window length", "In steps or, with dates, such as `1d` or `90min`."),
    Field("windows.step", "Step between windows", "For `sliding` only."),
    Field("algorithm.k", "Number of clusters", "Density algorithms find their own."),
    Field("algorithm.name", "Algorithm", "`snn` and `dbscan` allow for noise.", _ALGORITHMS),
    Field(
        "distance.name",
        "Distance",
        "`sbd` allows for a shift, `dtw` for stretching.",
        _offered(Distance, "name"),
    ),
    Field(
        "normalization",
        "Normalization",
        "`z` compares shapes alone; `none` levels and sizes too.",
        _offered(Recipe, "normalization"),
    ),
    Field("season", "Season to remove", "In steps, such as `12` for months."),
    Field("seed", "Seed", "The same seed gives the same result."),
]


def filled_in(form: Mapping[str, Any], fields: list[Field]) -> dict[str, str]:
    texts = {field.name: str(form.get(field.name, "")).strip() for field in fields}
    return {name: text for name, text in texts.items() if text}


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def reading_choices(typed: dict[str, str]) -> Choices:
    lists = {field.name for field in READING_FIELDS if field.is_list}
    return validated(Choices, {n: lines_of(t) if n in lists else t for n, t in typed.items()})


def job_options(typed: dict[str, str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, text in typed.items():
        group, _, key = name.rpartition(".")
        value = int(text) if text.removeprefix("-").isdecimal() and len(text) < 30 else text
        (options.setdefault(group, {}) if group else options)[key] = value
    if "algorithm" in options:
        options["algorithm"].setdefault("name", "auto")
    return options


def validated(model: type[Model], values: dict[str, Any]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
    # The location also holds positions in lists, and the names of union members.
    path = [p for p in map(str, fault["loc"]) if p.isidentifier() and p not in _ALGORITHMS]
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        message = "does not apply to this algorithm. Leave it empty"
    raise InvalidError(".".join(path), f"{message}.")
