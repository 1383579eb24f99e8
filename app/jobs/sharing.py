"""Spreading one job's parts over workers.

The worker that holds the job leads: it lists the parts, computes those that nobody has claimed,
and joins the results. Idle workers assist. The leader never waits for them: when nothing is left to
claim, it computes what is still unfinished itself, and drops a part as soon as its result arrives.
So an assistant may die or freeze at any moment. Finished parts outlive the leader too.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import delete, exists, func, insert, select, update
from sqlalchemy.orm import Session

from app.db import OUTAGES, Database, take_turn
from app.jobs import lifecycle
from app.jobs.models import Job, JobPart
from sineless.data.blobs import pack, unpack
from sineless.kernels.arrays import Floats
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Part, Progress, StoppedError

_LOOK_SECONDS = 0.1


class _FinishedElsewhereError(Exception):
    pass


def job_to_assist(session: Session, but_not: list[str]) -> str | None:
    has_work = exists().where(JobPart.job_id == Job.id, ~JobPart.claimed)
    running = select(Job.id).where(Job.status == "running", Job.id.not_in(but_not), has_work)
    return session.scalar(running.order_by(Job.id).limit(1))


class SharedJob:
    def __init__(
        self, database: Database, job_id: str, parts: dict[str, Part], progress: Progress
    ) -> None:
        self._database, self._id, self._parts, self._progress = database, job_id, parts, progress
        self._ours = JobPart.job_id == job_id
        self._finished = 0
        self._under_way: dict[str, float] = {}
        self._nothing_to_claim = False

    def lead(self) -> list[Floats]:
        """Every part's result, in order."""
        self._persist(self._list_parts)
        self.assist()
        parallel_map(partial(self._compute, racing=True), self._persist(self._unfinished))
        query = select(JobPart.name, JobPart.arrays).where(self._ours, JobPart.arrays.is_not(None))
        blobs = self._persist(lambda session: session.execute(query).all(), writing=False)
        results = {name: unpack(blob)["result"] for name, blob in blobs if blob}
        if results.keys() != self._parts.keys():  # the job was canceled, or taken over
            raise StoppedError
        return [results[name] for name in self._parts]

    def assist(self) -> None:
        """Compute parts until none is left to claim."""
        parallel_map(lambda _: self._compute_next(), self._parts)

    def _persist[Result](self, action: Callable[[Session], Result], writing: bool = True) -> Result:
        return self._database.persist(action, partial(self._progress, 0), writing)

    def _list_parts(self, session: Session) -> None:
        take_turn(session, self._id)
        # Locked, so that the job cannot end, which clears its parts, before these are in.
        session.execute(select(Job.id).filter_by(id=self._id).with_for_update())
        if not lifecycle.is_open(session, self._id):
            raise StoppedError
        session.execute(delete(JobPart).where(self._ours, JobPart.arrays.is_(None)))
        kept = set(session.scalars(select(JobPart.name).where(self._ours)))
        if stale := kept - self._parts.keys():  # another release split the job differently
            session.execute(delete(JobPart).where(self._ours, JobPart.name.in_(stale)))
        rows = [
            {"job_id": self._id, "name": name, "rank": rank, "claimed": False}
            for rank, name in enumerate(self._parts)
            if name not in kept
        ]
        if rows:
            session.execute(insert(JobPart), rows)

    def _unfinished(self, session: Session) -> list[str]:
        """Those claimed last come first, as their assistants have the furthest to go."""
        session.execute(update(JobPart).where(self._ours, ~JobPart.claimed).values(claimed=True))
        query = select(JobPart.name).where(self._ours, JobPart.arrays.is_(None))
        return list(session.scalars(query.order_by(JobPart.rank.desc())))

    def _compute_next(self) -> None:
        name = None if self._nothing_to_claim else self._persist(self._claim)
        if name is None or name not in self._parts:
            self._nothing_to_claim = True
            return
        try:
            self._compute(name)
        except StoppedError:
            with suppress(*OUTAGES), self._database.write() as session:
                self._update(session, name, claimed=False)
            raise

    def _claim(self, session: Session) -> str | None:
        take_turn(session, self._id)
        self._finished = session.scalars(select(func.count(JobPart.arrays)).where(self._ours)).one()
        free = select(JobPart.name).where(self._ours, ~JobPart.claimed)
        if name := session.scalar(free.order_by(JobPart.rank).limit(1)):
            self._update(session, name, claimed=True)
        return name

    def _update(self, session: Session, name: str, **values: Any) -> None:
        unfinished = update(JobPart).where(
            self._ours, JobPart.name == name, JobPart.arrays.is_(None)
        )
        session.connection().execute(unfinished.values(**values))

    def _compute(self, name: str, racing: bool = False) -> None:
        next_look = 0.0

        def report(share: float) -> None:
            nonlocal next_look
            self._under_way[name] = share
            done = self._finished + sum(self._under_way.copy().values())
            self._progress(done / len(self._parts))
            if racing and share < 1 and time.monotonic() >= next_look:
                next_look = time.monotonic() + _LOOK_SECONDS
                if not self._persist(partial(self._is_unfinished, name), writing=False):
                    raise _FinishedElsewhereError

        with suppress(_FinishedElsewhereError):
            report(0)
            blob = pack({"result": self._parts[name](report)})
            self._persist(partial(self._update, name=name, claimed=True, arrays=blob))
        del self._under_way[name]

    def _is_unfinished(self, name: str, session: Session) -> bool:
        query = select(JobPart.arrays.is_(None)).where(self._ours, JobPart.name == name)
        return bool(session.scalar(query))
