"""Starting a job, watching it and reading its outcome."""

from typing import Annotated, Any

from fastapi import Depends, Request, Response
from starlette.datastructures import FormData

from app.datasets import service as datasets
from app.datasets import storage
from app.errors import InvalidError
from app.jobs import routes as api
from app.jobs import service as jobs
from app.jobs.clustering.planning import plan as plan_clustering
from app.jobs.clustering.schemas import ClusteringRequest
from app.jobs.meaningfulness.planning import plan as plan_experiment
from app.jobs.meaningfulness.schemas import MeaningfulnessRequest
from app.jobs.rules.planning import check as check_rules
from app.jobs.rules.schemas import RulesRequest
from app.jobs.submission import submit
from app.pages.datasets import dataset_page
from app.pages.forms import JOB_FIELDS, filled_in, job_options, lines_of, validated
from app.pages.lists import job_label
from app.pages.rendering import go_to, new_page_router, page
from app.reports.subject import load_subject
from app.web.context import Owner, Running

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
        if form.get("kind") == "meaningfulness":
            grid = validated(MeaningfulnessRequest, {"data": data})
            job_id = submit(service, owner, "meaningfulness", grid, plan_experiment)
        else:
            asked = validated(ClusteringRequest, {"data": data} | job_options(typed))
            job_id = submit(service, owner, "clustering", asked, plan_clustering)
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
    asked = validated(RulesRequest, {"job_id": id})
    return go_to(f"/jobs/{submit(service, owner, 'rules', asked, check_rules)}")


@router.get("/jobs/{id}")
def show_job(id: str, request: Request, service: Running, owner: Owner) -> Response:
    from app.reports.contents import contents

    with service.database.read() as session:
        job = jobs.outline(jobs.find(session, owner, id))
        label = job_label(session, owner, job)
        if job["status"] != "succeeded":
            return page(request, "progress.html", job=job, label=label)
        subject = load_subject(session, owner, id)
    return page(request, "outcome.html", label=label, **contents(subject))


@router.post("/jobs/{id}/cancel")
def cancel_job(id: str, service: Running, owner: Owner) -> Response:
    api.cancel_job(id, service, owner)
    return go_to(f"/jobs/{id}")


@router.post("/jobs/{id}/delete")
def delete_job(id: str, service: Running, owner: Owner) -> Response:
    api.delete_job(id, service, owner)
    return go_to("/")
