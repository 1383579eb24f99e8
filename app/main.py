"""The web application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi_offline import FastAPIOffline
from pydantic.json_schema import models_json_schema

from app.db import Database
from app.pages.routes import router as pages_router
from app.pages.sign_in import sign_in_form
from app.settings import Settings
from app.web.context import Service
from app.web.datasets import router as datasets_router
from app.web.endings import Endings
from app.web.guard import Guard
from app.web.health import router as health_router
from app.web.jobs import router as jobs_router
from app.web.metrics import router as metrics_router
from app.web.problems import install_handlers
from app.web.reports import router as reports_router
from app.worker.engine import JobQueue, Worker
from sineless.errors import Problem

DESCRIPTION = """Clusters time series, and says whether the clusters are real.

Start with **POST /v1/jobs/clustering**: press *Try it out*, then *Execute*. Every example runs as
it stands. Errors are `application/problem+json`, and name the field and the fix."""


def create_app(settings: Settings, database: Database, with_worker: bool) -> FastAPI:
    endings = Endings()
    worker = Worker(database, settings, endings.announce) if with_worker else None

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        if worker:
            await run_in_threadpool(worker.start)
        yield
        if worker:
            await run_in_threadpool(worker.stop)
        database.close()  # here, since uvicorn goes on to die of the signal that stopped it

    app = FastAPIOffline(
        title="Sineless",
        version=version("sineless"),
        description=DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # the validator is on another site
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = Service(settings, database, JobQueue(database, worker), endings, worker)
    app.add_middleware(Guard, settings=settings, sign_in_form=sign_in_form)
    install_handlers(app)
    api = (jobs_router, reports_router, datasets_router, health_router, metrics_router)
    for router in (*api, pages_router):
        app.include_router(router)
    _document_problems(app)
    return app


def _document_problems(app: FastAPI) -> None:
    """Routes refer to the problem schema by name, since FastAPI would list it as plain JSON."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        _, ours = models_json_schema(
            [(Problem, "serialization")], ref_template="#/components/schemas/{model}"
        )
        document["components"]["schemas"].update(ours["$defs"])
        return document

    app.openapi = openapi  # type: ignore[method-assign]
