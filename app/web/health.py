"""Probes for load balancers and orchestrators."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import select

from app.jobs.models import Job
from app.web.context import Running
from app.web.problems import documented
from sineless.errors import UnavailableError

router = APIRouter(prefix="/health", tags=["health"])


class Health(BaseModel):
    """A passed probe."""

    status: Literal["ok"] = Field("ok", description="Always `ok`; a failed probe is a 503.")


@router.get("/live", summary="Check that the process is up")
async def live() -> Health:
    """Answers as long as the server runs."""
    return Health()


@router.get("/ready", summary="Check that jobs can be taken", responses=documented(503))
def ready(service: Running) -> Health:
    """200 once the database answers and the embedded worker, if there is one, is warm."""
    with service.database.read() as session:
        session.execute(select(Job.id).limit(1))
    if service.worker and not service.worker.is_warm:
        raise UnavailableError("The worker is warming up. The first start compiles its kernels.")
    return Health()
