"""/v1/jobs/{id}/report"""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from fastapi import APIRouter, FastAPI
from fastapi.responses import HTMLResponse

from app.reports.subject import load_subject
from app.reports.templating import POLICY, templates
from app.web.context import Owner, Running
from app.web.problems import documented
from app.web.routing import Id, new_router


@asynccontextmanager
async def _preload_charts(_app: FastAPI) -> AsyncIterator[None]:
    """matplotlib is slow to import. Neither the server's start nor its first report should wait."""
    timer = threading.Timer(1, import_module, ["app.reports.contents"])
    timer.start()
    yield
    timer.cancel()


router = new_router("/v1/jobs", "jobs")
router.include_router(APIRouter(lifespan=_preload_charts))


@router.get(
    "/{id}/report",
    summary="Read a job's report",
    response_class=HTMLResponse,
    responses=documented(404, 409),
)
def get_report(id: Id, service: Running, owner: Owner) -> HTMLResponse:
    """The verdict and its charts as one HTML file, which loads nothing else and can be mailed."""
    from app.reports.contents import contents

    with service.database.read() as session:
        subject = load_subject(session, owner, id)
    return HTMLResponse(
        templates.get_template("report.html").render(contents(subject)),
        headers={
            "Content-Security-Policy": POLICY,
            "Content-Disposition": f'inline; filename="report-{id}.html"',
            "Cache-Control": "no-store",
        },
    )
