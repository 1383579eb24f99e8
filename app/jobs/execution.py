"""Carrying out a stored job: load its data, run its kind, store the result."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy.orm import Session

from app.analysis.progress import Progress, StoppedError
from app.datasets import service as datasets
from app.db import Database
from app.jobs import lifecycle, members
from app.jobs.assignment import run as assignment
from app.jobs.assignment.schemas import AssignmentRequest
from app.jobs.clustering import run as clustering
from app.jobs.clustering.schemas import ClusteringRequest
from app.jobs.inputs import Inputs, load_source
from app.jobs.meaningfulness import run as meaningfulness
from app.jobs.meaningfulness.schemas import MeaningfulnessRequest
from app.jobs.models import Job
from app.jobs.rules import run as rules
from app.jobs.rules.schemas import RulesRequest
from app.jobs.schemas import JobRequest
from app.jobs.sharing import SharedJob
from app.settings import Settings

_REQUESTS: dict[str, type[JobRequest]] = {
    "clustering": ClusteringRequest,
    "meaningfulness": MeaningfulnessRequest,
    "assignment": AssignmentRequest,
    "rules": RulesRequest,
}
_RUNS: dict[type[JobRequest], Callable[..., Any]] = {
    ClusteringRequest: clustering.run,
    AssignmentRequest: assignment.run,
    RulesRequest: rules.run,
}


def execute(database: Database, settings: Settings, job_id: str, progress: Progress) -> None:
    check = partial(progress, 0)
    request, inputs = database.persist(partial(_load, settings, job_id), check, writing=False)
    if isinstance(request, MeaningfulnessRequest):
        measured = SharedJob(
            database, job_id, meaningfulness.split(request, inputs), progress
        ).lead()
        result, table = meaningfulness.join(request, inputs, measured), None
    else:
        result, table = _RUNS[type(request)](request, inputs, progress)
    blocks = [] if table is None else members.encode(table)

    def store(session: Session) -> None:
        if lifecycle.succeed(session, job_id, result):
            members.save(session, job_id, blocks)

    database.persist(store, check)


def assist(database: Database, settings: Settings, job_id: str, progress: Progress) -> None:
    """Compute parts of a job that another worker is running."""
    with database.read() as session:
        request, inputs = _load(settings, job_id, session)
    assert isinstance(request, MeaningfulnessRequest)
    SharedJob(database, job_id, meaningfulness.split(request, inputs), progress).assist()


def _load(settings: Settings, job_id: str, session: Session) -> tuple[JobRequest, Inputs]:
    job = session.get(Job, job_id)
    if job is None:
        raise StoppedError
    request = _REQUESTS[job.kind].model_validate(job.request)
    named = {
        name: datasets.resolve(session, job.owner, form, name)
        for name, form in request.data_forms().items()
    }
    return request, Inputs(settings, named, load_source(session, job.owner, job.source_job_id))
