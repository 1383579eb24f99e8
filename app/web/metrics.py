"""/metrics. Figures about jobs come from the database, so every API process gives the same."""

from collections.abc import Iterator
from typing import get_args

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import Histogram, disable_created_metrics, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.db import now
from app.jobs.lifecycle import BUCKETS
from app.jobs.models import UNFINISHED, Job, Status, Tally
from app.web.context import Owner, Running
from app.web.problems import documented
from app.worker.models import WorkerRow
from sineless.registry import KINDS

router = APIRouter(tags=["health"])
disable_created_metrics()  # type: ignore[no-untyped-call]
REQUEST_SECONDS = Histogram(
    "sineless_request_seconds",
    "Time to answer, in this process.",
    ["operation", "status"],
    buckets=[4.0**power for power in range(-4, 4)],
)


@router.get(
    "/metrics",
    summary="Read the metrics",
    response_class=PlainTextResponse,
    responses=documented(401, 503),
)
def metrics(service: Running, _owner: Owner) -> PlainTextResponse:
    """In Prometheus's text format: the queue, job times and endings, workers and requests."""
    with service.database.read() as session:
        text = generate_latest(_Stored(session)) + generate_latest()
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


class _Stored(Collector):
    def __init__(self, session: Session) -> None:
        self._session = session

    def collect(self) -> Iterator[Metric]:
        yield from _queue(self._session)
        yield from _endings(list(self._session.scalars(select(Tally))))


def _queue(session: Session) -> Iterator[Metric]:
    def count(status: str) -> int:
        return session.scalars(select(func.count()).where(Job.status == status)).one()

    oldest = session.scalar(select(func.min(Job.created_at)).where(Job.status == "queued"))
    waited = (now() - oldest).total_seconds() if oldest else 0
    workers = session.scalars(select(func.count()).select_from(WorkerRow)).one()
    yield GaugeMetricFamily("sineless_queue_depth", "Jobs waiting.", count("queued"))
    yield GaugeMetricFamily("sineless_queue_wait_seconds", "Age of the oldest waiting job.", waited)
    yield GaugeMetricFamily("sineless_jobs_running", "Jobs under way.", count("running"))
    yield GaugeMetricFamily("sineless_workers", "Workers not known to be dead.", workers)


def _endings(tallies: list[Tally]) -> Iterator[Metric]:
    ended = CounterMetricFamily("sineless_jobs", "Jobs that have ended.", labels=["kind", "status"])
    times = HistogramMetricFamily("sineless_job_seconds", "Run time of successes.", labels=["kind"])
    for kind in KINDS:
        by_status = {
            status: [tally for tally in tallies if (tally.kind, tally.status) == (kind, status)]
            for status in get_args(Status)
            if status not in UNFINISHED
        }
        for status, group in by_status.items():
            ended.add_metric([kind, status], sum(tally.jobs for tally in group))
        successes = by_status["succeeded"]
        buckets = [
            (str(4.0**power), sum(tally.jobs for tally in successes if tally.bucket <= power))
            for power in BUCKETS
        ]
        everything = ("+Inf", sum(tally.jobs for tally in successes))
        times.add_metric([kind], [*buckets, everything], sum(tally.seconds for tally in successes))
    yield from (ended, times)
