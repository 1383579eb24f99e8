"""Datasets, jobs, members and workers."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

MOMENT = sa.DateTime(timezone=True)


def required(name: str, kind: sa.types.TypeEngine, *more: sa.ForeignKey) -> sa.Column:
    return sa.Column(name, kind, *more, nullable=False)


def upgrade() -> None:
    op.create_table(
        "datasets",
        sa.Column("id", sa.String(), primary_key=True),
        required("owner", sa.String()),
        required("created_at", MOMENT),
        required("inline", sa.Boolean()),
        required("format_version", sa.Integer()),
        required("kind", sa.String()),
        required("series_count", sa.Integer()),
        required("summary", sa.JSON()),
    )
    op.create_index("ix_datasets_owner_id", "datasets", ["owner", "id"])
    op.create_table(
        "series_blocks",
        required("dataset_id", sa.String(), sa.ForeignKey("datasets.id", ondelete="CASCADE")),
        required("first", sa.Integer()),
        required("end", sa.Integer()),
        required("texts", sa.JSON()),
        required("arrays", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("dataset_id", "first"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String(), primary_key=True),
        required("owner", sa.String()),
        required("kind", sa.String()),
        required("status", sa.String()),
        required("progress", sa.Double()),
        required("attempts", sa.Integer()),
        required("created_at", MOMENT),
        sa.Column("started_at", MOMENT),
        sa.Column("finished_at", MOMENT),
        sa.Column("idempotency_key", sa.String()),
        sa.Column("fingerprint", sa.String()),
        sa.Column("source_job_id", sa.String(), sa.ForeignKey("jobs.id")),
        sa.Column("error", sa.JSON()),
        required("request", sa.JSON()),
        sa.Column("result", sa.JSON()),
        sa.UniqueConstraint("owner", "idempotency_key"),
    )
    op.create_index("ix_jobs_owner_id", "jobs", ["owner", "id"])
    op.create_index("ix_jobs_status_owner", "jobs", ["status", "owner"])
    op.create_index("ix_jobs_source_job_id", "jobs", ["source_job_id"])
    op.create_table(
        "job_datasets",
        required("job_id", sa.String(), sa.ForeignKey("jobs.id", ondelete="CASCADE")),
        required("dataset_id", sa.String(), sa.ForeignKey("datasets.id")),
        sa.PrimaryKeyConstraint("job_id", "dataset_id"),
    )
    op.create_index("ix_job_datasets_dataset_id", "job_datasets", ["dataset_id"])
    op.create_table(
        "member_blocks",
        required("job_id", sa.String(), sa.ForeignKey("jobs.id", ondelete="CASCADE")),
        required("first", sa.Integer()),
        required("end", sa.Integer()),
        required("arrays", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("job_id", "first"),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.String(), primary_key=True),
        required("host", sa.String()),
        required("pid", sa.Integer()),
        required("process_started", sa.Double()),
        required("beats", sa.BigInteger()),
    )
