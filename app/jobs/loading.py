"""What a job works on, and what it gave, loaded from the store as the library's own types."""

from functools import partial
from typing import Any

from sqlalchemy.orm import Session

from app.datasets import service as datasets
from app.jobs import members
from app.jobs import service as jobs
from app.jobs.recent import Recent
from sineless.data.forms import Stored
from sineless.errors import InvalidError
from sineless.registry import KINDS
from sineless.task import Finished, JobStamp

_SOURCES = Recent()


def load_finished(
    session: Session, owner: str, job_id: str, outline: bool = False
) -> Finished[Any]:
    """With `outline`, the data's values may be left out."""
    job = jobs.find_succeeded(session, owner, job_id)
    assert job.finished_at
    kind, data = KINDS[job.kind], job.request.get("data")
    # A job with data of its own shows only its source's result.
    source = load_source(session, owner, job.source_job_id, outline or bool(data))
    if data:
        outline &= not (job.result or {}).get("parameters", {}).get("transform")  # it needs values
        dataset = datasets.resolve(session, owner, Stored(**data), outline=outline)
    else:
        assert source
        dataset = source.dataset
    return Finished(
        kind,
        job.request,
        kind.result.model_validate(job.result),
        dataset,
        members.load(session, job_id),
        source,
        JobStamp(job.id, job.finished_at),
    )


def load_source(
    session: Session, owner: str, job_id: str | None, outline: bool = False
) -> Finished[Any] | None:
    if job_id is None:
        return None
    job = jobs.find(session, owner, job_id)  # which checks that it is still there, and theirs
    if (kind := job.kind) != "clustering":
        raise InvalidError("job_id", f"names a job of kind '{kind}'. Give a clustering job's id.")
    key = job.id, job.finished_at, outline
    return _SOURCES.get(key, partial(load_finished, session, owner, job_id, outline))
