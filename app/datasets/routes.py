"""/v1/datasets"""

from typing import Annotated, Any

from fastapi import Query, Request, Response

from app.datasets import intake, storage
from app.datasets import service as datasets
from app.datasets.reading.schemas import Choices
from app.datasets.schemas import DatasetInfo, Generate, Points, Series, SeriesItem, Values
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
)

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
    {"$ref": f"#/components/schemas/{form.__name__}"} for form in (Values, Series, Points, Generate)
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
    request: Request, choices: Annotated[Choices, Query()], service: Running, owner: Owner
) -> Response:
    """Send JSON, or a file: CSV, TSV or spaced text, .xlsx, .npy, .ts or Parquet, gzipped or not.

    The answer's `reading` says how a file was understood, and the query parameters override it.
    The dataset stays until you delete it.
    """
    stored = await intake.accept(request, choices, service, owner)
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
