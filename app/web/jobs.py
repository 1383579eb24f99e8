"""/v1/jobs"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from fastapi import Body, Header, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from sqlalchemy.orm import Session

from app.datasets import service as datasets
from app.jobs import export, members
from app.jobs import service as jobs
from app.jobs.models import Job, Status
from app.jobs.schemas import JOBS, REQUESTS, AnyJob, JobRequest, KindName, Member, Shares
from app.jobs.submission import submit
from app.web.context import Owner, Running
from app.web.problems import documented
from app.web.routing import (
    Id,
    IdCursor,
    Limit,
    OffsetCursor,
    Page,
    json_response,
    new_router,
    page_by_id,
)
from app.web.waiting import Prefer, read_job
from sineless.anomalies.result import Anomaly
from sineless.anomalies.table import as_columns
from sineless.clustering.result import KCandidate, other_division
from sineless.data.dataset import Dataset
from sineless.data.export import as_csv
from sineless.data.forms import Stored
from sineless.errors import ConflictError

router = new_router("/v1/jobs", "jobs")

IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=255,
        description="Makes a retry safe: a repeat returns the same job; a changed body is refused.",
    ),
]


def _add_submission(model: type[JobRequest]) -> None:
    kind = model.kind

    async def accept(
        request: Annotated[model, Body(openapi_examples=kind.examples)],  # type: ignore[valid-type]
        service: Running,
        owner: Owner,
        prefer: Prefer = None,
        idempotency_key: IdempotencyKey = None,
    ) -> Response:
        job_id = await run_in_threadpool(submit, service, owner, request, idempotency_key)
        answer = await read_job(service, owner, job_id, prefer)
        return json_response(answer, 202, {"Location": f"/v1/jobs/{job_id}"})

    router.add_api_route(
        f"/{kind.name}",
        accept,
        methods=["POST"],
        name=f"submit_{kind.name}",
        summary=kind.summary,
        description=f"{model.__doc__} A job that got its 202 is stored, and survives a restart.",
        status_code=202,
        response_model=JOBS[kind.name],
        responses=documented(404, 409, 413, 415, 429),
    )


for _model in REQUESTS.values():
    _add_submission(_model)


@router.get("", summary="List jobs", response_model=Page[AnyJob])
def list_jobs(
    service: Running,
    owner: Owner,
    status: Annotated[Status | None, Query(description="Only jobs in this state.")] = None,
    kind: Annotated[KindName | None, Query(description="Only jobs of this kind.")] = None,
    limit: Limit = 100,
    cursor: IdCursor = None,
) -> Response:
    """Newest first, without their results."""
    with service.database.read() as session:
        found = jobs.newest(session, owner, {"status": status, "kind": kind}, cursor, limit + 1)
    return page_by_id(found, limit)


@router.get("/{id}", summary="Read a job", response_model=AnyJob, responses=documented(404))
async def get_job(id: Id, service: Running, owner: Owner, prefer: Prefer = None) -> Response:
    """Its state and, once it has succeeded, its result."""
    return json_response(await read_job(service, owner, id, prefer))


@router.post(
    "/{id}/cancel", summary="Cancel a job", response_model=AnyJob, responses=documented(404)
)
def cancel_job(id: Id, service: Running, owner: Owner) -> Response:
    """Safe to repeat. A job that has already ended stays as it is."""
    with service.database.write() as session:
        answer = jobs.describe(jobs.cancel(session, owner, id))
    service.endings.announce(id)
    return json_response(answer)


@router.delete("/{id}", summary="Delete a job", status_code=204, responses=documented(404, 409))
def delete_job(id: Id, service: Running, owner: Owner) -> None:
    """Stops it if it is running. Inline data goes with the last job that uses it."""
    with service.database.write() as session:
        jobs.delete(session, owner, id)
    service.endings.announce(id)


Format = Annotated[Literal["json", "csv"], Query(description="`csv` streams them all.")]
RowLimit = Annotated[int, Query(ge=1, le=100_000, description="Most items in the answer.")]
OtherK = Annotated[
    int | None,
    Query(
        ge=1,
        description="The division into so many clusters, of the result's `k_candidates`. Unless it is "
        "the one that was returned, members have only their place and `cluster`.",
    ),
]
AllK = Annotated[
    bool, Query(description="Add each other division's cluster, in columns such as `cluster_k4`.")
]
_ALSO_AS_CSV: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/csv": {"schema": {"type": "string"}}}},
    **documented(404, 409),
}


@router.get(
    "/{id}/members",
    summary="List what was clustered",
    response_model=Page[Member],
    responses=_ALSO_AS_CSV,
)
def list_members(
    id: Id,
    service: Running,
    owner: Owner,
    cluster: Annotated[int | None, Query(ge=-1, description="Only this cluster's members.")] = None,
    k: OtherK = None,
    all_k: AllK = False,
    format: Format = "json",
    limit: RowLimit = 1000,
    cursor: OffsetCursor = "0",
) -> Response:
    """Each window or series with its cluster, in series and start order."""
    with service.database.read() as session:
        job, count, dataset = _with_members(session, owner, id)
        choice = export.Choice(cluster, None if k is None else _other_k(job, k), all_k)
        if format == "json":
            page = export.json_page(session, id, dataset, choice, int(cursor), limit)
            return Response(page, media_type="application/json")
    rows = export.csv_pieces(service.database, id, dataset, choice, count)
    return _download(rows, f"members-{id}.csv")


@router.get(
    "/{id}/shares",
    summary="List each series' share of each cluster",
    response_model=Page[Shares],
    responses=_ALSO_AS_CSV,
)
def list_shares(
    id: Id,
    service: Running,
    owner: Owner,
    format: Format = "json",
    limit: RowLimit = 1000,
    cursor: OffsetCursor = "0",
) -> Response:
    """Such as each meter's share of each kind of day, in the dataset's order."""
    with service.database.read() as session:
        job, _, dataset = _with_members(session, owner, id)
        assert job.result
        found, clusters = members.load(session, id), len(job.result["clusters"])
    if format == "csv":
        return _download(export.shares_csv_pieces(found, dataset, clusters), f"shares-{id}.csv")
    page = export.shares_page(found, dataset, clusters, int(cursor), limit)
    return Response(page, media_type="application/json")


@router.get(
    "/{id}/anomalies",
    summary="List what is unusual",
    response_model=Page[Anomaly],
    responses=_ALSO_AS_CSV,
)
def list_anomalies(
    id: Id,
    service: Running,
    owner: Owner,
    format: Format = "json",
    limit: RowLimit = 1000,
    cursor: OffsetCursor = "0",
) -> Response:
    """An anomalies job's ranked list. As CSV it has ranks, channels' names and series' attributes."""
    with service.database.read() as session:
        job = jobs.find_succeeded(session, owner, id)
        assert job.result
        if (listed := job.result.get("anomalies")) is None:
            raise ConflictError(
                f"Job {id} is of kind '{job.kind}', which ranks no anomalies. Send its data to "
                "/v1/jobs/anomalies."
            )
        if format == "json":
            end = int(cursor) + limit
            more = str(end) if end < len(listed) else None
            return json_response({"items": listed[int(cursor) : end], "next": more})
        dataset = _outline(session, job)
    columns = as_columns([Anomaly(**one) for one in listed], dataset)
    return _download(iter([as_csv(columns, dataset)]), f"anomalies-{id}.csv")


def _outline(session: Session, job: Job) -> Dataset:
    return datasets.resolve(session, job.owner, Stored(**job.request["data"]), outline=True)


def _with_members(session: Session, owner: str, id: str) -> tuple[Job, int, Dataset]:
    """The job, the number of its members, and the outline of its data."""
    job = jobs.find_succeeded(session, owner, id)
    if (count := members.count(session, id)) is None:
        raise ConflictError(
            f"An anomalies job has no members. Its list is at /v1/jobs/{id}/anomalies, as CSV too."
            if job.kind == "anomalies"
            else f"A {job.kind} job has no members. Its result is in the job itself."
        )
    return job, count, _outline(session, job)


def _other_k(job: Job, k: int) -> int | None:
    assert job.result
    count = len(job.result["clusters"]) + job.result.get("unlisted_clusters", 0)
    candidates = [KCandidate(**one) for one in job.result.get("k_candidates", ())]
    return other_division(k, count, candidates)


def _download(rows: Iterator[bytes], name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(rows, headers=headers, media_type="text/csv")
