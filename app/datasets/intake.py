"""A request's body, as JSON or as a file, to a stored dataset."""

from typing import Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import UploadFile

from app.datasets import service as datasets
from app.datasets import storage
from app.datasets.building import build
from app.datasets.dataset import Dataset
from app.datasets.reading.files import read_file
from app.datasets.reading.schemas import Choices
from app.datasets.schemas import InlineData
from app.errors import InvalidError
from app.settings import Settings
from app.web.context import Service
from app.web.routing import parse_json

_INLINE: TypeAdapter[Any] = TypeAdapter(InlineData)


async def accept(
    request: Request, choices: Choices, service: Service, owner: str
) -> dict[str, Any]:
    media_type = request.headers.get("content-type", "").partition(";")[0].lower()
    is_form = media_type.startswith("multipart/")
    content = await (_file_in_form(request) if is_form else request.body())
    read = _read_json if "json" in media_type else read_file
    return await run_in_threadpool(
        lambda: store(read(content, choices, service.settings), service, owner)
    )


def store(dataset: Dataset, service: Service, owner: str) -> dict[str, Any]:
    with service.database.write() as session:
        return datasets.describe(storage.save(session, dataset, owner, inline=False))


async def _file_in_form(request: Request) -> bytes:
    async with request.form(max_files=1, max_fields=50) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise InvalidError("file", "is required, as a file. With curl, write -F file=@NAME.")
        for name in sorted(form.keys() - {"file"}):
            raise InvalidError(name, "is not a field of the form. Options go in the query string.")
        return await file.read()


def _read_json(content: bytes, choices: Choices, settings: Settings) -> Dataset:
    for name in choices.model_dump(exclude_defaults=True):
        raise InvalidError(name, "applies to files, not to JSON. Leave it out.")
    body = parse_json(content, settings)
    try:
        return build(_INLINE.validate_python(body), settings)
    except ValidationError as error:
        faults = [fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults, body=body) from None
