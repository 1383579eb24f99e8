"""`Prefer: wait`: holding an answer until the job ends."""

import asyncio
import re
import time
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Header
from fastapi.concurrency import run_in_threadpool

from app.db import OUTAGES
from app.jobs import service as jobs
from app.jobs.models import UNFINISHED
from app.web.context import Service

LONGEST_WAIT = 60
Prefer = Annotated[
    str | None,
    Header(
        description=f"`wait=N` holds the answer until the job ends, up to {LONGEST_WAIT} s.",
        openapi_examples={"wait": {"summary": "Wait for the result", "value": "wait=60"}},
    ),
]


async def read_job(service: Service, owner: str, job_id: str, prefer: str | None) -> dict[str, Any]:
    # RFC 7240: a preference that is not understood is ignored.
    asked = re.search(
        r'(?:^|,)\s*wait\s*=\s*"?(\d+(?:\.\d+)?)', prefer or "", re.IGNORECASE | re.ASCII
    )
    began = time.monotonic()
    deadline = began + min(float(asked[1]), LONGEST_WAIT) if asked else began

    def read() -> dict[str, Any]:
        with service.database.read() as session:
            return jobs.describe(jobs.find(session, owner, job_id))

    with service.endings.listen(job_id) as ended:
        job = await run_in_threadpool(read)
        while True:
            moment = time.monotonic()
            if job["status"] not in UNFINISHED or moment >= deadline or service.endings.closed:
                return job
            # Another process may end the job, so poll too: often at first, then less.
            pause = 0.25 if service.worker else min(0.01 + (moment - began) / 10, 0.25)
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), min(pause, deadline - moment))
            ended.clear()
            # An error here would hide from a submitter that its job was accepted.
            with suppress(*OUTAGES):
                job = await run_in_threadpool(read)
