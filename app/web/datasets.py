"""/v1/datasets"""

from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from app.datasets import service as datasets
from app.datasets import storage
from app.datasets.schemas import DatasetInfo, SeriesItem, UploadQuery
from app.settings import Settings
from app.web.context import Owner, Running
from app.web.problems import documented
from app.web.routing import (
    Id,
    IdCursor,
    Limit,
    OffsetCursor,
    Page,
    json_response,
    new_router,
    page_by_id,
    parse_json,
)
from sineless.data import archive
from sineless.data.building import from_json_form
from sineless.data.dataset import Dataset
from sineless.data.forms import Distances, Generate, Points, Series, Values
from sineless.data.reading.schemas import Choices
from sineless.errors import InvalidError

router = new_router("/v1/datasets", "datasets")

EXAMPLES: dict[str, Any] = {
    "generated": {
        "summary": "Cylinders, bells and funnels, joined into one series",
        "value": {"generate": {"kind": "cbf", "per_class": 30, "joined": True}},
    },
    "values": {"summary": "One series with a gap", "value": {"values": [1.5, None, 2.0, 2.5]}},
    "series": {
        "summary": "A labelled collection",
        "value": {"series": [[1, 2, 3], [4, 5]], "names": ["north", "south"], "labels": ["a", "b"]},
    },
    "points": {"summary": "Plain vectors", "value": {"points": [[0.1, 2.3], [0.2, 2.1]]}},
}


_FILE = {"type": "string", "format": "binary"}
_FORMS = [
    {"$ref": f"#/components/schemas/{form.__name__}"}
    for form in (Values, Series, Points, Distances, Generate)
]
# FastAPI describes one kind of body for each operation, and this one takes three.
_BODIES = {
    "application/json": {"schema": {"oneOf": _FORMS}, "examples": EXAMPLES},
    "multipart/form-data": {
        "schema": {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
    },
    "application/octet-stream": {"schema": _FILE},
}


@router.post(
    "",
    summary="Store a dataset",
    status_code=201,
    response_model=DatasetInfo,
    responses=documented(400, 413, 415),
    openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
)
async def create_dataset(
    request: Request, query: Annotated[UploadQuery, Query()], service: Running, owner: Owner
) -> Response:
    """Send JSON, or a file: CSV, TSV or spaced text, .xlsx, .npy, .ts or Parquet, gzipped or not.

    The answer's `reading` says how a file was understood, and the query parameters override it.
    The dataset stays until you delete it. The Python client sends a packed form of its own.
    """
    media_type = request.headers.get("content-type", "").partition(";")[0].lower()
    is_form = media_type.startswith("multipart/")
    content = await (_file_in_form(request) if is_form else request.body())
    choices = Choices(**query.model_dump(exclude={"inline"}))
    dataset = await run_in_threadpool(_read, content, media_type, choices, service.settings)
    stored = await run_in_threadpool(datasets.store, service.database, dataset, owner, query.inline)
    return json_response(stored, 201, {"Location": f"/v1/datasets/{stored['id']}"})


@router.get("", summary="List datasets", response_model=Page[DatasetInfo])
def list_datasets(
    service: Running, owner: Owner, limit: Limit = 100, cursor: IdCursor = None
) -> Response:
    """Newest first."""
    with service.database.read() as session:
        return page_by_id(datasets.newest(session, owner, cursor, limit + 1), limit)


@router.get(
    "/{id}", summary="Read a dataset", response_model=DatasetInfo, responses=documented(404)
)
def get_dataset(id: Id, service: Running, owner: Owner) -> Response:
    """Its size and shape, without the values."""
    with service.database.read() as session:
        return json_response(datasets.describe(datasets.find(session, owner, id)))


@router.get(
    "/{id}/series",
    summary="Read a dataset's series",
    response_model=Page[SeriesItem],
    responses=documented(404),
)
def list_series(
    id: Id, service: Running, owner: Owner, limit: Limit = 100, cursor: OffsetCursor = "0"
) -> Response:
    """The values exactly as stored."""
    first, end = int(cursor), int(cursor) + limit
    with service.database.read() as session:
        stored = datasets.find(session, owner, id)
        within = first < stored.series_count
        items = datasets.series_items(storage.load(session, stored, first, end)) if within else []
        return json_response(
            {"items": items, "next": str(end) if end < stored.series_count else None}
        )


@router.delete("/{id}", summary="Delete a dataset", status_code=204, responses=documented(404, 409))
def delete_dataset(id: Id, service: Running, owner: Owner) -> None:
    """Refused with 409 while a job refers to it."""
    with service.database.write() as session:
        datasets.delete(session, owner, id)


async def _file_in_form(request: Request) -> bytes:
    async with request.form(max_files=1, max_fields=50) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise InvalidError("file", "is required, as a file. With curl, write -F file=@NAME.")
        for name in sorted(form.keys() - {"file"}):
            raise InvalidError(name, "is not a field of the form. Options go in the query string.")
        return await file.read()


def _read(content: bytes, media_type: str, choices: Choices, settings: Settings) -> Dataset:
    if "json" not in media_type and media_type != archive.MEDIA_TYPE:
        return datasets.read_upload(content, choices, settings)
    form = "JSON" if "json" in media_type else "packed data"
    for name in choices.model_dump(exclude_defaults=True):
        raise InvalidError(name, f"applies to files, not to {form}. Leave it out.")
    if form == "JSON":
        return from_json_form(parse_json(content, settings), settings)
    return archive.unpacked(content, settings)
