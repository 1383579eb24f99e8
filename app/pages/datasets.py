"""Bringing data in, and seeing how it was read."""

from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from app.datasets import service as datasets
from app.datasets import storage
from app.pages.examples import EXAMPLES
from app.pages.forms import JOB_FIELDS, READING_FIELDS, filled_in, reading_choices
from app.pages.lists import dataset_label
from app.pages.rendering import go_to, new_page_router, page
from app.web.context import Owner, Running
from sineless.data.building import build
from sineless.errors import InvalidError, NotFoundError, SinelessError

_MOST_TO_TICK = 60
_MOST_LOADED = 10_000

router = new_page_router()


@router.post("/datasets")
async def upload(request: Request, service: Running, owner: Owner) -> Response:
    async with request.form(max_files=1, max_fields=50) as form:
        file, typed = form.get("file"), filled_in(form, READING_FIELDS)
        content = await file.read() if isinstance(file, UploadFile) else b""

    def store() -> dict[str, Any]:
        if not content:
            raise InvalidError("file", "is missing or empty. Choose a file that holds data.")
        dataset = datasets.read_upload(content, reading_choices(typed), service.settings)
        return datasets.store(service.database, dataset, owner)

    try:
        stored = await run_in_threadpool(store)
    except SinelessError as error:
        return page(request, "unread.html", error, reading_fields=READING_FIELDS, asked=typed)
    # The address keeps the overrides, so that reading the file again starts from them.
    return go_to(f"/datasets/{stored['id']}?{urlencode(typed)}".rstrip("?"))


@router.post("/examples/{name}")
def generate_example(name: str, service: Running, owner: Owner) -> Response:
    if name not in EXAMPLES:
        raise NotFoundError(f"There is no example {name!r}. Choose from {', '.join(EXAMPLES)}.")
    stored = datasets.store(service.database, build(EXAMPLES[name].form, service.settings), owner)
    return go_to(f"/datasets/{stored['id']}")


@router.get("/datasets/{id}")
def show_dataset(id: str, request: Request, service: Running, owner: Owner) -> Response:
    return dataset_page(request, service, owner, id)


@router.post("/datasets/{id}/delete")
def delete_dataset(id: str, service: Running, owner: Owner) -> Response:
    with service.database.write() as session:
        datasets.delete(session, owner, id)
    return go_to("/")


def dataset_page(
    request: Request,
    service: Running,
    owner: str,
    dataset_id: str,
    refusal: SinelessError | None = None,
    typed: dict[str, str] | None = None,
    selected: list[str] | None = None,
) -> Response:
    """After a refused job, it comes back with the `refusal` and what had been filled in."""
    from app.pages.previews import preview

    with service.database.read() as session:
        stored = datasets.find(session, owner, dataset_id)
        info, dataset = datasets.describe(stored), storage.load(session, stored, 0, _MOST_LOADED)
    if selected is None and dataset.kind == "columns":
        selected = dataset.names[:1]  # columns may be unlike quantities
    return page(
        request,
        "dataset.html",
        refusal,
        info=info | dataset_label(info),
        preview=preview(dataset),
        names=dataset.names if stored.series_count <= _MOST_TO_TICK else None,
        selected=selected,
        job_fields=JOB_FIELDS,
        typed=typed or {},
        reading_fields=READING_FIELDS,
        asked=filled_in(request.query_params, READING_FIELDS),
    )
