"""/v1/jobs/{id}/report"""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from fastapi import APIRouter, FastAPI
from fastapi.responses import HTMLResponse

from app.jobs.loading import load_finished
from app.web.context import Owner, Running
from app.web.problems import documented
from app.web.routing import Id, new_router
from sineless.report.templating import POLICY


@asynccontextmanager
async def _preload_charts(_app: FastAPI) -> AsyncIterator[None]:
    """matplotlib is slow to import. Neither the server's start nor its first report should wait."""
    timer = threading.Timer(1, import_module, ["sineless.report.contents"])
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
    from sineless.report.contents import render

    with service.database.read() as session:
        finished = load_finished(session, owner, id)
    return HTMLResponse(
        render(finished),
        headers={
            "Content-Security-Policy": POLICY,
            "Content-Disposition": f'inline; filename="report-{id}.html"',
            "Cache-Control": "no-store",
        },
    )
