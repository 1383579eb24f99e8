"""The tables that hold datasets."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from app.db import Base, Moment
from sineless.data.dataset import Kind


class StoredDataset(Base):
    __tablename__ = "datasets"
    __table_args__ = (Index(None, "owner", "id"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    owner: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(Moment)
    inline: Mapped[bool]  # came inside a job's request, and goes with its last job
    format_version: Mapped[int]
    kind: Mapped[Kind] = mapped_column(String)
    series_count: Mapped[int]
    summary: Mapped[dict[str, Any]] = mapped_column(JSON)


class SeriesBlock(Base):
    """The consecutive series first..end-1 of a dataset."""

    __tablename__ = "series_blocks"

    dataset_id: Mapped[str] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True
    )
    first: Mapped[int] = mapped_column(primary_key=True)
    end: Mapped[int]
    texts: Mapped[dict[str, Any]] = mapped_column(JSON)
    arrays: Mapped[bytes]


class JobDataset(Base):
    """A job's use of a dataset, which keeps the dataset from being deleted."""

    __tablename__ = "job_datasets"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), primary_key=True, index=True)
