"""Starting a job, watching it and reading its outcome."""

from collections.abc import AsyncIterator
from contextlib import ExitStack
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from starlette.datastructures import FormData, UploadFile

from app.datasets import service as datasets
from app.datasets import storage
from app.fields import nested_options
from app.jobs import service as jobs
from app.jobs.loading import load_finished
from app.jobs.schemas import REQUESTS
from app.jobs.submission import submit
from app.pages.datasets import dataset_page, delete_dataset
from app.pages.forms import (
    ANOMALY_FIELDS,
    CLUSTERING_FIELDS,
    JOB_FIELDS,
    SHARED_FIELDS,
    checked,
    filled_in,
    lines_of,
)
from app.pages.lists import dataset_rows, job_label
from app.pages.rendering import go_to, new_page_router, page
from app.web import jobs as api
from app.web.context import Owner, Running
from sineless.data.reading.schemas import Choices
from sineless.errors import InvalidError, SinelessError

# Any other kind runs on its defaults.
_FIELDS_BY_KIND = {
    "clustering": CLUSTERING_FIELDS + SHARED_FIELDS,
    "anomalies": ANOMALY_FIELDS + SHARED_FIELDS,
}
_LENGTH = ANOMALY_FIELDS[:1]  # the rest is as in the clustering
_MOST_OFFERED = 30  # datasets

router = new_page_router()


async def _form(request: Request) -> FormData:
    return await request.form(max_files=0)


async def _form_with_file(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=1, max_fields=10) as form:
        yield form


@router.post("/datasets/{id}/jobs")
def start_job(
    id: str,
    form: Annotated[FormData, Depends(_form)],
    request: Request,
    service: Running,
    owner: Owner,
) -> Response:
    typed = filled_in(form, [field for group in JOB_FIELDS.values() for field in group])
    kind, data = str(form.get("kind")), dict[str, Any](dataset_id=id)
    kind = kind if kind in REQUESTS else "clustering"
    selected = _selected(form, service, owner, id)
    try:
        if selected == []:
            raise InvalidError("data.select", "no series is ticked. Tick at least one.")
        if selected:
            data["select"] = selected
        options = nested_options(filled_in(form, _FIELDS_BY_KIND.get(kind, [])))
        job_id = submit(service, owner, checked(REQUESTS[kind], {"data": data} | options))
    except InvalidError as error:
        return dataset_page(request, service, owner, id, error, typed, selected)
    return go_to(f"/jobs/{job_id}")


def _selected(form: FormData, service: Running, owner: str, dataset_id: str) -> list[str] | None:
    """None for all. Boxes carry positions, since a form would alter the line breaks in a name."""
    if "boxes" not in form:
        return lines_of(str(form.get("select", ""))) or None
    with service.database.read() as session:
        dataset = storage.load_outline(session, datasets.find(session, owner, dataset_id))
    ticked = form.getlist("series")
    names = [name for index, name in enumerate(dataset.names) if str(index) in ticked]
    return None if names == dataset.names and dataset.kind != "columns" else names


@router.post("/jobs/{id}/rules")
def start_rules(id: str, service: Running, owner: Owner) -> Response:
    asked = checked(REQUESTS["rules"], {"job_id": id})
    return go_to(f"/jobs/{submit(service, owner, asked)}")


@router.post("/jobs/{id}/anomalies")
def start_anomalies(
    id: str,
    form: Annotated[FormData, Depends(_form_with_file)],
    request: Request,
    service: Running,
    owner: Owner,
) -> Response:
    """With a clustering as what is normal: in a new file, in stored data, or else in its own."""
    typed, file = filled_in(form, _LENGTH), form.get("file")
    chosen = str(form.get("dataset_id", ""))
    with service.database.read() as session:
        own = jobs.find(session, owner, id).request.get("data", {})
    try:
        with ExitStack() as if_refused:
            if isinstance(file, UploadFile) and file.filename:
                new = datasets.read_upload(file.file.read(), Choices(), service.settings)
                new_id = datasets.store(service.database, new, owner, inline=True)["id"]
                if_refused.callback(delete_dataset, new_id, service, owner)
            else:
                new_id = chosen
            data = _like(own, new_id, service, owner) if new_id else own
            asked = {"job_id": id, "data": data} | nested_options(typed)
            job_id = submit(service, owner, checked(REQUESTS["anomalies"], asked))
            if_refused.pop_all()
    except SinelessError as error:
        return _job_page(id, request, service, owner, error, typed | {"dataset_id": chosen})
    return go_to(f"/jobs/{job_id}")


def _like(own: dict[str, Any], dataset_id: str, service: Running, owner: str) -> dict[str, Any]:
    """Of new data that has the series which were chosen for the clustering, only those."""
    with service.database.read() as session:
        names = storage.load_outline(session, datasets.find(session, owner, dataset_id)).names
    has_them = set(own.get("select", ())) <= set(names)
    return (own if has_them else {}) | {"dataset_id": dataset_id}


@router.get("/jobs/{id}")
def show_job(id: str, request: Request, service: Running, owner: Owner) -> Response:
    return _job_page(id, request, service, owner, None, {})


def _job_page(
    id: str,
    request: Request,
    service: Running,
    owner: str,
    refusal: SinelessError | None,
    typed: dict[str, str],
) -> Response:
    from sineless.report.contents import contents

    with service.database.read() as session:
        job = jobs.outline(jobs.find(session, owner, id))
        label = job_label(session, owner, job)
        if job["status"] != "succeeded":
            return page(request, "progress.html", job=job, label=label)
        finished = load_finished(session, owner, id)
        stored = dataset_rows(session, owner, None, _MOST_OFFERED)
    form = {"stored": stored, "anomaly_fields": _LENGTH, "typed": typed}
    return page(request, "outcome.html", refusal, label=label, **form, **contents(finished))


@router.post("/jobs/{id}/cancel")
def cancel_job(id: str, service: Running, owner: Owner) -> Response:
    api.cancel_job(id, service, owner)
    return go_to(f"/jobs/{id}")


@router.post("/jobs/{id}/delete")
def delete_job(id: str, service: Running, owner: Owner) -> Response:
    api.delete_job(id, service, owner)
    return go_to("/")
