"""The home page, and the lists of past jobs and datasets."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import Request, Response
from sqlalchemy.orm import Session

from app.datasets import service as datasets
from app.jobs import service as jobs
from app.pages.examples import EXAMPLES
from app.pages.rendering import new_page_router, page
from app.web.context import Owner, Running
from app.web.routing import IdCursor
from sineless.report.facts import names_label, size_label

_RECENT, _PER_PAGE = 6, 50

router = new_page_router()


@router.get("/")
def home(request: Request, service: Running, owner: Owner) -> Response:
    from app.pages.previews import thumbnail

    with service.database.read() as session:
        recent = {
            "jobs": _job_rows(session, owner, None, _RECENT),
            "datasets": dataset_rows(session, owner, None, _RECENT),
        }
    return page(request, "home.html", recent=recent, examples=EXAMPLES, thumbnail=thumbnail)


def _list(
    noun: str,
    find: Callable[..., list[dict[str, Any]]],
    request: Request,
    service: Running,
    owner: Owner,
    before: IdCursor = None,
) -> Response:
    with service.database.read() as session:
        rows = find(session, owner, before, _PER_PAGE + 1)
    has_more = len(rows) > _PER_PAGE
    return page(request, "list.html", noun=noun, rows=rows[:_PER_PAGE], has_more=has_more)


def dataset_label(info: dict[str, Any]) -> dict[str, str]:
    """A dataset has no name, so it goes by its columns and its size."""
    sizes = (info[name] for name in ("series_count", "min_length", "max_length", "channel_count"))
    columns = info["reading"]["value_column"] if info["reading"] else []
    names = names_label(columns[:3]) if info["kind"] == "columns" or len(columns) == 1 else ""
    more = ", …" * bool(names and len(columns) > 3)
    return {"names": names + more, "size": size_label(info["kind"], *sizes)}


def job_label(session: Session, owner: str, job: dict[str, Any]) -> dict[str, str]:
    request = job["request"]
    data = request.get("data") or jobs.find(session, owner, request["job_id"]).request["data"]
    label = dataset_label(datasets.describe(datasets.find(session, owner, data["dataset_id"])))
    if "select" in data:
        label["names"] = names_label(data["select"]) or f"{len(data['select']):,} chosen"
    return label | {"dataset_id": data["dataset_id"]}


def _job_rows(session: Session, owner: str, before: str | None, most: int) -> list[dict[str, Any]]:
    return [
        job | job_label(session, owner, job)
        for job in jobs.newest(session, owner, {}, before, most)
    ]


def dataset_rows(
    session: Session, owner: str, before: str | None, most: int
) -> list[dict[str, Any]]:
    return [info | dataset_label(info) for info in datasets.newest(session, owner, before, most)]


router.get("/jobs", name="jobs")(partial(_list, "jobs", _job_rows))
router.get("/datasets", name="datasets")(partial(_list, "datasets", dataset_rows))
