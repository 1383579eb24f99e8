"""The tables that hold jobs. A job's row is the only truth about its state."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.db import Base, Moment

Status = Literal["queued", "running", "succeeded", "failed", "canceled"]
UNFINISHED = ("queued", "running")


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (
        UniqueConstraint("owner", "idempotency_key"),
        Index(None, "owner", "id"),
        Index(None, "status", "owner"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    owner: Mapped[str]
    kind: Mapped[str]
    status: Mapped[Status] = mapped_column(String, default="queued")
    progress: Mapped[float] = mapped_column(default=0.0)
    attempts: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(Moment)
    started_at: Mapped[datetime | None] = mapped_column(Moment)
    finished_at: Mapped[datetime | None] = mapped_column(Moment, index=True)
    idempotency_key: Mapped[str | None]
    fingerprint: Mapped[str | None]  # of the request as sent, to tell a repeat from a change
    source_job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id"), index=True)
    error: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    request: Mapped[dict[str, Any]] = mapped_column(JSON)
    result: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)


class MemberBlock(Base):
    """The members first..end-1 of a job."""

    __tablename__ = "member_blocks"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    first: Mapped[int] = mapped_column(primary_key=True)
    end: Mapped[int]
    arrays: Mapped[bytes]


class JobPart(Base):
    """A piece of an unfinished job that any worker may compute."""

    __tablename__ = "job_parts"
    __table_args__ = (Index(None, "claimed", "job_id", "rank"),)

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    rank: Mapped[int]
    claimed: Mapped[bool]
    arrays: Mapped[bytes | None]  # its result


class Tally(Base):
    """How many jobs have ended in a given way. It outlives the jobs, as a counter must."""

    __tablename__ = "job_tallies"

    kind: Mapped[str] = mapped_column(primary_key=True)
    status: Mapped[str] = mapped_column(primary_key=True)
    bucket: Mapped[int] = mapped_column(primary_key=True)  # they ran for at most 4**bucket s
    jobs: Mapped[int] = mapped_column(BigInteger)
    seconds: Mapped[float]
