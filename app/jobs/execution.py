"""Carrying out a stored job: load its data, run its kind, store the result."""

from collections.abc import Callable
from typing import Any

from app.analysis.progress import Progress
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

KINDS: dict[str, tuple[type[JobRequest], Callable[..., Any]]] = {
    "clustering": (ClusteringRequest, clustering.run),
    "meaningfulness": (MeaningfulnessRequest, meaningfulness.run),
    "assignment": (AssignmentRequest, assignment.run),
    "rules": (RulesRequest, rules.run),
}


def execute(database: Database, job_id: str, progress: Progress) -> None:
    with database.read() as session:
        job = session.get(Job, job_id)
        if job is None:
            return
        model, run = KINDS[job.kind]
        request = model.model_validate(job.request)
        inputs = {
            name: datasets.resolve(session, job.owner, form, name)
            for name, form in request.data_forms().items()
        }
        source = load_source(session, job.owner, job.source_job_id)
    result, table = run(request, Inputs(inputs, source), progress)
    blocks = [] if table is None else members.encode(table)
    with database.write() as session:
        if lifecycle.succeed(session, job_id, result):
            members.save(session, job_id, blocks)
