"""Whatever a Python user holds, as a dataset."""

import io
import os
from collections.abc import Mapping
from contextlib import nullcontext
from typing import IO, Any

import numpy as np

from sineless.data.building import from_json_form
from sineless.data.dataset import Dataset
from sineless.data.polars_process import with_polars
from sineless.data.reading import arrays
from sineless.data.reading.frames import as_frame
from sineless.data.reading.schemas import LISTED_CHOICES, Choices
from sineless.data.reading.upload import quoted
from sineless.errors import InvalidError
from sineless.limits import Limits, current_limits
from sineless.options import as_json, validated

Source = Any  # a list, an array, a series or frame, a path, a file, a JSON form or a dataset


def read(data: Source, **choices: Any) -> Dataset:
    """Read a file, a frame or an array as the other calls do, to check it or to settle how.

    The choices are the query parameters of an upload, such as `layout="rows"`, `decimal="comma"`
    or `value_column=["load"]`. The dataset's `reading` says what was understood.
    """
    for name in sorted(choices.keys() - Choices.model_fields.keys()):
        known = ", ".join(sorted(Choices.model_fields))
        raise InvalidError(name, f"is not a way of reading. Known: {known}.")
    given = {name: _as_choice(name, value) for name, value in choices.items() if value is not None}
    return as_dataset(data, current_limits(), "data", validated(Choices, given))


def _as_choice(name: str, value: Any) -> Any:
    """A column may be given by a number, and one column without a list."""
    if name in LISTED_CHOICES:
        is_several = np.iterable(value) and not isinstance(value, str)
        return [str(one) for one in (value if is_several else [value])]
    return str(value) if name in ("sheet", "label_column") else value


def as_dataset(
    data: Source,
    limits: Limits,
    field: str,
    asked: Choices | None = None,
    like: Dataset | None = None,
) -> Dataset:
    """An array's axes are taken so that it has the channels of the dataset that it is to be `like`."""
    if isinstance(data, str | bytes | os.PathLike) or hasattr(data, "read"):
        return _as_table("files:read_file", _content(data, limits, field), asked, limits)
    if isinstance(data, Dataset | Mapping):
        _refuse_choices(asked, "data that is read already", set())
        if isinstance(data, Dataset):
            return data
        return from_json_form(as_json(data, field), limits, field)
    if not isinstance(data, np.ndarray) and (frame := as_frame(data, field)):
        try:
            return _as_table("frame_table:read", frame, asked, limits)
        except InvalidError as error:
            (fault,) = error.errors
            raise InvalidError(
                field if fault.field == "file" else fault.field, fault.message
            ) from None
    _refuse_choices(asked, "lists and arrays", {"layout"})
    return arrays.read(
        data,
        asked.layout if asked else None,
        limits,
        field,
        like.recordings.channels if like else None,
    )


def _as_table(reader: str, content: Any, asked: Choices | None, limits: Limits) -> Dataset:
    dataset: Dataset = with_polars(f"{__package__}.{reader}", content, asked or Choices(), limits)
    return dataset


def _refuse_choices(asked: Choices | None, what: str, heeded: set[str]) -> None:
    for name in asked.model_dump(exclude_defaults=True, exclude=heeded) if asked else ():
        raise InvalidError(name, f"does not apply to {what}. Leave it out.")


def _content(data: Any, limits: Limits, field: str) -> bytes:
    try:
        with open(data, "rb") if isinstance(data, str | os.PathLike) else nullcontext(data) as file:  # noqa: PTH123
            content = file if isinstance(file, bytes) else _read_within(file, limits)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidError(
            field, f"{quoted(str(data))} cannot be read: {cause}. Give a file's path."
        ) from None
    limits.check_body(len(content))
    return content


def _read_within(file: IO[Any], limits: Limits) -> bytes:
    """No more than shows that it is over the limit."""
    content = io.BytesIO()
    while content.tell() <= limits.max_body_bytes and (piece := file.read(1 << 24)):
        content.write(piece.encode() if isinstance(piece, str) else piece)
    return content.getvalue()
