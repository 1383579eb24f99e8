"""Carrying out a stored job: load its data, hand it to the library, store the result."""

from functools import partial

from sqlalchemy.orm import Session

from app.datasets import service as datasets
from app.db import Database
from app.jobs import lifecycle, members
from app.jobs.loading import load_source
from app.jobs.models import Job
from app.jobs.schemas import REQUESTS, JobRequest
from app.jobs.sharing import SharedJob
from app.settings import Settings
from sineless import registry
from sineless.kernels.progress import Progress, StoppedError
from sineless.task import Inputs


def execute(database: Database, settings: Settings, job_id: str, progress: Progress) -> None:
    check = partial(progress, 0)
    planned = registry.plan(
        *database.persist(partial(_load, settings, job_id), check, writing=False)
    )
    if planned.task.in_parts:
        outcome = planned.join(SharedJob(database, job_id, planned.split(), progress).lead())
    else:
        outcome = planned.run(progress)
    result, blocks = outcome.result.to_dict(), members.encode(outcome.members)

    def store(session: Session) -> None:
        if lifecycle.succeed(session, job_id, result):
            members.save(session, job_id, blocks)

    database.persist(store, check)


def assist(database: Database, settings: Settings, job_id: str, progress: Progress) -> None:
    """Compute parts of a job that another worker is running."""
    with database.read() as session:
        loaded = _load(settings, job_id, session)
    SharedJob(database, job_id, registry.plan(*loaded).split(), progress).assist()


def _load(settings: Settings, job_id: str, session: Session) -> tuple[str, JobRequest, Inputs]:
    job = session.get(Job, job_id)
    if job is None:
        raise StoppedError
    request = REQUESTS[job.kind].model_validate(job.request)
    named = {
        name: datasets.resolve(session, job.owner, form, name)
        for name, form in request.data_forms().items()
    }
    source = load_source(session, job.owner, job.source_job_id)
    return job.kind, request, Inputs(settings, named, source)
