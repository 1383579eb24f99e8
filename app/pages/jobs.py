"""Starting a job, watching it and reading its outcome."""

from typing import Annotated, Any

from fastapi import Depends, Request, Response
from starlette.datastructures import FormData

from app.datasets import service as datasets
from app.datasets import storage
from app.fields import nested_options
from app.jobs import service as jobs
from app.jobs.loading import load_finished
from app.jobs.schemas import REQUESTS
from app.jobs.submission import submit
from app.pages.datasets import dataset_page
from app.pages.forms import JOB_FIELDS, checked, filled_in, lines_of
from app.pages.lists import job_label
from app.pages.rendering import go_to, new_page_router, page
from app.web import jobs as api
from app.web.context import Owner, Running
from sineless.errors import InvalidError

router = new_page_router()


async def _form(request: Request) -> FormData:
    return await request.form(max_files=0)


@router.post("/datasets/{id}/jobs")
def start_job(
    id: str,
    form: Annotated[FormData, Depends(_form)],
    request: Request,
    service: Running,
    owner: Owner,
) -> Response:
    typed, data = filled_in(form, JOB_FIELDS), dict[str, Any](dataset_id=id)
    selected = _selected(form, service, owner, id)
    try:
        if selected == []:
            raise InvalidError("data.select", "no series is ticked. Tick at least one.")
        if selected:
            data["select"] = selected
        # The form's settings are a clustering's. Any other kind runs on its defaults.
        model = REQUESTS.get(str(form.get("kind")))
        options = {} if model else nested_options(typed)
        asked = checked(model or REQUESTS["clustering"], {"data": data} | options)
        job_id = submit(service, owner, asked)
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


@router.get("/jobs/{id}")
def show_job(id: str, request: Request, service: Running, owner: Owner) -> Response:
    from sineless.report.contents import contents

    with service.database.read() as session:
        job = jobs.outline(jobs.find(session, owner, id))
        label = job_label(session, owner, job)
        if job["status"] != "succeeded":
            return page(request, "progress.html", job=job, label=label)
        finished = load_finished(session, owner, id)
    return page(request, "outcome.html", label=label, **contents(finished))


@router.post("/jobs/{id}/cancel")
def cancel_job(id: str, service: Running, owner: Owner) -> Response:
    api.cancel_job(id, service, owner)
    return go_to(f"/jobs/{id}")


@router.post("/jobs/{id}/delete")
def delete_job(id: str, service: Running, owner: Owner) -> Response:
    api.delete_job(id, service, owner)
    return go_to("/")
