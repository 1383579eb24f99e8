"""The pages' forms: their fields, and what was typed as the API's own request models."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError

from sineless.anomalies.options import AnomaliesOptions
from sineless.clustering.algorithms import ALGORITHMS
from sineless.clustering.options import Parameters
from sineless.data.options import WindowOptions
from sineless.data.reading.schemas import LISTED_CHOICES, Choices
from sineless.distances.options import Distance
from sineless.errors import InvalidError
from sineless.options import refusal


@dataclass(frozen=True)
class FormField:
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
    FormField(
        name,
        name.replace("_", " ").capitalize(),
        (about.description or "") + " One on each line." * (name in LISTED_CHOICES),
        _offered(Choices, name),
        name in LISTED_CHOICES,
    )
    for name, about in Choices.model_fields.items()
]
CLUSTERING_FIELDS = [
    FormField(
        "windows.mode",
        "What to cluster",
        "`motif`: shapes that recur. `whole`: entire series. `sliding`, `random`: any windows.",
        _offered(WindowOptions, "mode"),
    ),
    FormField(
        "windows.length", "Window length", "In steps or, with dates, such as `1d` or `90min`."
    ),
    FormField("windows.min_length", "Shortest shape", "For `motif`: in steps, or such as `2h`."),
    FormField("windows.max_length", "Longest shape", "For `motif`: in steps, or such as `1w`."),
    FormField("windows.step", "Step between windows", "For `sliding` only."),
    FormField("algorithm.k", "Number of clusters", "Density algorithms find their own."),
    FormField(
        "algorithm.name", "Algorithm", "`snn` and `dbscan` allow for noise.", tuple(ALGORITHMS)
    ),
    FormField(
        "distance.name",
        "Distance",
        "`sbd` allows for a shift; `dtw`, `msm` and `twe` for stretching. "
        "`precomputed`: the data is a matrix of distances.",
        _offered(Distance, "name"),
    ),
    FormField(
        "normalization",
        "Normalization",
        "`z` compares shapes alone; `none` levels and sizes too.",
        _offered(Parameters, "normalization"),
    ),
    FormField("season", "Season to remove", "In steps, such as `12`, or with dates, such as `1y`."),
    FormField("windows.origin", "Windows start at", "Such as `06:00`. Default: midnight."),
]
ANOMALY_FIELDS = [
    FormField("length", "Length of each anomaly", "In steps or, with dates, such as `1d`."),
    FormField(
        "mode",
        "What to rank",
        "`stretches` of a recording, or `whole` series of a collection.",
        _offered(AnomaliesOptions, "mode"),
    ),
]
SHARED_FIELDS = [
    FormField(
        "transform",
        "Transform",
        "`returns` for prices, `difference` for running totals.",
        _offered(Parameters, "transform"),
    ),
    FormField(
        "fill",
        "Steps without a value",
        "`zero` for sales that have no row.",
        _offered(Parameters, "fill"),
    ),
    FormField(
        "align",
        "Line series up by",
        "`dates`, each one's `start`, or `stretch` them to one length.",
        _offered(Parameters, "align"),
    ),
    FormField("since", "From", "Such as `2024-03` or `2024-03-01`."),
    FormField("until", "Until", "A year, a month or a day is included whole."),
    FormField("resample", "Average over", "A coarser step, such as `1h` or `1w`."),
    FormField("time_zone", "Time zone", "For times in UTC, such as `Europe/Berlin`."),
    FormField("seed", "Seed", "The same seed gives the same result."),
]
JOB_FIELDS = {
    "For clusters": CLUSTERING_FIELDS,
    "For anomalies": ANOMALY_FIELDS,
    "For both": SHARED_FIELDS,
}


def filled_in(form: Mapping[str, Any], fields: list[FormField]) -> dict[str, str]:
    texts = {field.name: str(form.get(field.name, "")).strip() for field in fields}
    return {name: text for name, text in texts.items() if text}


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def reading_choices(typed: dict[str, str]) -> Choices:
    return checked(
        Choices, {n: lines_of(t) if n in LISTED_CHOICES else t for n, t in typed.items()}
    )


def checked[Model: BaseModel](model: type[Model], values: dict[str, Any]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = error.errors()
    refused = refusal(faults, values)
    if faults[0]["type"] == "extra_forbidden":  # the form offers only fields that exist
        raise InvalidError(refused.errors[0].field, "does not apply here. Leave it empty.")
    raise refused
